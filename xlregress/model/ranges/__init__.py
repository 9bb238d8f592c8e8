"""Ranges that hold where the errors are not equal and independent.

Everything here works in an orthonormal basis of the design, on weighted residuals.
"""
