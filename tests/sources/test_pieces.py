import xlsxwriter

from xlregress.sources.addresses import Area
from xlregress.sources.opening import open_source
from xlregress.sources.source import Fault
from xlregress.sources.workbook import xlsx


def test_a_sheet_read_in_pieces_keeps_every_cell_in_its_place(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "_PIECE_BYTES", 2_000)
    expected = {(row, 3): row / 4 for row in [*range(5, 900), *range(1_200, 2_000)]}
    expected |= {(row, 4): f"text {row % 7}" for row in range(5, 700)}
    expected |= {(1_500, 1): True, (1_999, 9): "far right"}
    path = tmp_path / "long.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for (row, column), value in expected.items():
            sheet.write(row - 1, column - 1, value)
        sheet.write_formula("E1700", "=1/0", None, "#DIV/0!")
        sheet.set_row(1_799, options={"hidden": True})
    grid = open_source(path).read("Data")
    found = {
        (row, number): cell
        for number, column in grid.columns.items()
        for row, cell in zip(grid.rows, column, strict=True)
        if cell is not None
    }
    assert found == expected | {(1_700, 5): Fault("#DIV/0!")}
    assert grid.hidden_rows == {1_800}


def test_the_top_of_a_long_sheet_is_read_with_its_merges_and_without_the_rest(tmp_path):
    path = tmp_path / "long.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        sheet.merge_range("A1:B1", "Title")
        sheet.write_column(1, 0, [row**0.5 for row in range(2, 30_000)])
    source = open_source(path)
    top = source.read("Data", Area(1, 1, 20, 2))
    assert (top.rows[-1], top.columns[1][8], top.merges) == (1_000, 3, [Area(1, 1, 1, 2)])
    assert source.read("Data").rows[-1] == 29_999
