"""The arithmetic that finds the coefficients."""
