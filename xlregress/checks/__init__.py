"""The report card: every threshold and its wording."""
