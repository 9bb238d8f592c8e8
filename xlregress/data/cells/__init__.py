"""What one cell could be: a number, a date, a time or a word."""
