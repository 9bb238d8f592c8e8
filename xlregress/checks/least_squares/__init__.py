"""The checks that work from the QR of a least-squares fit."""
