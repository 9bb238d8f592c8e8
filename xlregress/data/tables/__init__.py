"""Where a table lies on its sheet, what its columns are called and which rows are cases."""
