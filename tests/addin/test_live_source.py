"""Reading, through xlwings' own Windows and macOS back ends."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from tests.support.excel.application import Content
from tests.support.excel.com import WINDOW
from xlregress.sources.addresses import Area, parse_area
from xlregress.sources.live.book import LiveBook
from xlregress.sources.live.errors import BusyError, ExcelError
from xlregress.sources.live.source import LiveSource
from xlregress.sources.source import Fault, NamedRange, SheetInfo

ROWS = [["x", "y"], [1, 2.5], [2, 4.5], [3, 6.0]]
MIXED = [
    ["price", "day", "flag", "note"],
    [1.23456789, datetime(2024, 2, 29, 13, 30), True, "007"],
    ["#N/A", datetime(1999, 12, 31), False, None],
    [-2146826243.0, "#DIV/0!", None, "=A2&A2"],
]


def as_currency(sheet):
    sheet["A2"].number_format = "$#,##0.00"


def read(area=None):
    return LiveSource(LiveBook.active()).read("Data", area and parse_area(area))


def rows_of(grid):
    return [[cell or None for cell in row] for row in zip(*grid.columns.values(), strict=True)]


def check_mixed(grid):
    assert grid.columns[1] == ("price", 1.23456789, Fault("#N/A"), -2146826243.0)
    assert grid.columns[2] == ("day", MIXED[1][1], MIXED[2][1], Fault("#DIV/0!"))
    assert [type(cell) for cell in grid.columns[2][1:3]] == [datetime, datetime]
    assert grid.columns[3][1:3] == (True, False)
    assert grid.columns[4][1] == "007"


def test_currency_dates_and_errors_arrive_whole(excel, opened):
    opened(excel, MIXED, adjust=as_currency)
    check_mixed(read())


def test_libreoffice_gives_the_same_cells(calc, opened):
    def adjust(sheet):
        as_currency(sheet)
        sheet["A3"], sheet["B4"] = "=NA()", "=1/0"
        sheet.row_dimensions[3].hidden = True

    opened(calc, MIXED, adjust=adjust)
    grid = read()
    check_mixed(grid)
    assert grid.hidden_rows == {3}


def test_a_newer_error_is_not_taken_for_a_number(excel, opened):
    opened(excel, ROWS).document.put("Data", 3, 2, [[Fault("#SPILL!")]])
    assert read().columns[2][2] == Fault("#SPILL!")


def test_a_number_too_large_for_its_date_format_spoils_no_other_cell(excel, opened):
    days = [datetime(2024, 1, day) for day in range(1, 10)]
    book = opened(excel, [["x", "day"], *([1.5, day] for day in days)])
    book.document.put("Data", 5, 2, [[Content(20240104.0, None, "yyyy-mm-dd")]])
    assert read().columns == {1: ("x", *[1.5] * 9), 2: ("day", *days[:3], 20240104.0, *days[4:])}


@pytest.mark.parametrize("excel", ["mac"], indirect=True)
def test_a_column_that_comes_back_as_one_missing_value_is_not_taken_for_empty(excel, opened):
    opened(excel, ROWS).withholds_values = True
    with pytest.raises(ExcelError, match="left some cells out"):
        read("A1:A4")


def test_dates_in_a_1904_workbook_are_the_dates_shown(excel, opened):
    opened(excel, MIXED, adjust=lambda sheet: setattr(sheet.parent, "epoch", MAC_EPOCH))
    assert read().columns[2][2] == datetime(1999, 12, 31)


@pytest.mark.parametrize(
    ("area", "expected"),
    [
        ("B2", [[2.5]]),
        ("A2:B2", [[1, 2.5]]),
        ("B2:B3", [[2.5], [4.5]]),
        ("B:D", [["y"], [2.5], [4.5], [6]]),
        ("3:9", [[2, 4.5], [3, 6]]),
        ("F1:G9", []),
    ],
)
def test_any_shape_is_read_as_rows_and_clipped_to_the_used_cells(excel, opened, area, expected):
    opened(excel, ROWS)
    assert rows_of(read(area)) == expected


def test_unsaved_edits_are_read(excel, opened):
    opened(excel, ROWS).document.put("Data", 5, 1, [[4, 8.5]])
    assert rows_of(read())[-1] == [4, 8.5]


@pytest.mark.parametrize("hidden", [set(), {2}, set(range(2, 900, 2)), set(range(1, 902))])
def test_hidden_rows_are_read_and_marked_however_many_there_are(excel, opened, hidden):
    book = opened(excel, [["x"], *([n] for n in range(900))])
    book.document.page("Data").hidden_rows = hidden
    grid = read()
    assert (len(grid.rows), grid.hidden_rows) == (901, hidden)


def test_hidden_rows_are_found_where_a_semicolon_parts_the_areas(excel, opened):
    book = opened(excel, [[row] for row in range(1, 200)])
    book.separator, book.document.page("Data").hidden_rows = ";", set(range(2, 199, 2))
    assert read().hidden_rows == set(range(2, 199, 2))


@pytest.mark.parametrize("excel", ["windows"], indirect=True)
def test_hidden_rows_are_found_with_r1c1_references_on(excel, opened):
    opened(excel, ROWS).document.page("Data").hidden_rows = {2, 4}
    excel.r1c1 = True
    assert read().hidden_rows == {2, 4}


def test_an_empty_row_is_not_called_hidden(excel, opened):
    opened(excel, [*ROWS, [], [5, 9]])
    assert read().hidden_rows == set()


def test_merges_and_formats_are_found(excel, opened):
    def adjust(sheet):
        sheet.merge_cells("A1:B1")
        sheet.merge_cells("A3:A4")
        for cell in sheet["B"]:
            cell.number_format = "0.0%"

    opened(
        excel, [["Title"], ["team", "y"], ["a", 1], [None, 2], ["b", 3], [None, 4]], adjust=adjust
    )
    grid = read()
    assert grid.merges == [Area(1, 1, 1, 2), Area(3, 1, 4, 1)]
    assert set(grid.formats.values()) == {"0.0%"}


def test_sheets_tables_and_names_are_listed(excel, opened):
    def adjust(sheet):
        sheet.add_table(Table(displayName="Sales", ref="A1:B4", totalsRowCount=1))
        sheet.parent.defined_names["Block"] = DefinedName("Block", attr_text="Data!$A$1:$B$3")
        sheet.parent.defined_names["Rate"] = DefinedName("Rate", attr_text="0.2")
        sheet.parent.create_sheet("Secret").sheet_state = "veryHidden"

    opened(excel, ROWS, adjust=adjust)
    source = LiveSource(LiveBook.active())
    assert (source.file, source.path) == ("sales.xlsx", None)
    assert source.sheets() == [SheetInfo("Data"), SheetInfo("Secret", hidden=True)]
    assert source.named_ranges() == [
        NamedRange("Sales", "Data", (Area(1, 1, 4, 2),), is_table=True, has_totals_row=True),
        NamedRange("Block", "Data", (Area(1, 1, 3, 2),)),
    ]


def test_a_table_with_its_header_off_gives_its_column_names(excel, opened):
    book = opened(excel, ROWS[1:])
    book.document.tables("Data").append(("T", Area(1, 1, 3, 2), False, False, ["x", "y"]))
    assert LiveSource(LiveBook.active()).named_ranges()[0].headers == ("x", "y")


@pytest.mark.parametrize("address", ["B3", "A1:A4,C1:D4", "A:B", "2:3"])
def test_the_selection_keeps_all_its_areas(excel, opened, address):
    opened(excel, ROWS).select("Data", address)
    live = LiveBook.active()
    assert (live.active_sheet(), live.selection()) == ("Data", address)


@pytest.mark.parametrize(
    ("address", "words"),
    [(None, "No cells are selected"), (",".join(f"A{n}" for n in range(1, 99)), "too many pieces")],
)
def test_a_chart_or_a_cut_off_address_is_no_selection(excel, opened, address, words):
    opened(excel, ROWS).select("Data", address)
    with pytest.raises(ExcelError, match=words):
        LiveBook.active().selection()


def test_a_selection_in_another_workbook_is_not_taken_for_ours(excel, opened):
    opened(excel, ROWS)
    live = LiveBook.active()
    excel.open()
    with pytest.raises(ExcelError, match=r'Switch to "sales\.xlsx"'):
        live.selection()


def test_a_cell_being_edited_gives_a_message_not_an_endless_wait(excel, opened):
    opened(excel, ROWS)
    live = LiveBook.active()
    excel.editing = True
    for attempt in (LiveBook.active, live.selection, lambda: LiveSource(live).read("Data")):
        with pytest.raises(BusyError, match="press Enter or Esc"):
            attempt()


def test_a_workbook_closed_meanwhile_gives_a_message(excel, opened):
    book = opened(excel, ROWS)
    source = LiveSource(LiveBook.active())
    excel.close(book)
    with pytest.raises(ExcelError, match="has been closed"):
        source.read("Data")


@pytest.mark.parametrize("protected_view", [False, True])
def test_no_workbook_or_protected_view_gives_a_message(excel, opened, protected_view):
    if protected_view:
        opened(excel, ROWS)
        excel.active = None
    with pytest.raises(ExcelError, match="Enable Editing"):
        LiveBook.active(WINDOW if excel.platform == "windows" else None)


@pytest.mark.parametrize("excel", ["mac"], indirect=True)
def test_a_mac_that_denies_automation_says_where_to_allow_it(excel, opened):
    opened(excel, ROWS)
    excel.automation_denied = True
    with pytest.raises(ExcelError, match="Privacy & Security > Automation"):
        LiveBook.active()


@pytest.mark.parametrize("excel", ["windows"], indirect=True)
def test_of_several_excels_the_one_whose_button_was_clicked_is_used(excel, opened, monkeypatch):
    opened(excel, ROWS)
    monkeypatch.setattr(sys.modules["xlwings._xlwindows"], "get_excel_hwnds", lambda: [1, WINDOW])
    assert LiveBook.active(WINDOW).name == "sales.xlsx"


def test_the_exit_hook_that_kills_excel_or_runs_a_macro_is_removed(excel, opened):
    opened(excel, ROWS)
    assert [hook.__name__ for hook in excel.exit_hooks] == ["cleanup"]
    LiveBook.active()
    assert excel.exit_hooks == []


def test_calls_from_any_thread_reach_excel_on_one(excel, opened):
    opened(excel, ROWS)
    source = LiveSource(LiveBook.active())
    with ThreadPoolExecutor(3) as pool:
        assert [rows_of(grid) for grid in pool.map(source.read, ["Data"] * 6)] == [ROWS] * 6
    assert len(excel.threads - {threading.get_ident()}) == len(excel.threads) == 1


def test_a_long_sheet_is_read_in_blocks(excel, opened, monkeypatch):
    monkeypatch.setattr("xlregress.sources.live.grid.BLOCK_CELLS", 6)
    rows = [[n, -n] for n in range(1, 11)]
    opened(excel, rows).document.page("Data").hidden_rows = {3, 4, 10}
    grid = read()
    assert (rows_of(grid), grid.hidden_rows) == (rows, {3, 4, 10})


def test_hidden_columns_and_every_currency_are_found(excel, opened):
    def adjust(sheet):
        for cell in sheet["B"]:
            cell.number_format = "[$£-809]0" if cell.row % 2 else '"$"0'

    book = opened(excel, [["x", "y"], *([n, n] for n in range(60))], adjust=adjust)
    book.document.page("Data").hidden_columns = {1}
    grid = read()
    assert grid.hidden_columns == {1}
    assert ["£" in grid.formats[row, 2] for row in range(2, 62)] == [False, True] * 30
