"""The readers of workbook files: xlsx, xlsm, xlsb, xls and ods."""
