"""What a shared report is made from: one set of rows, rounded, with the rows then left behind."""
