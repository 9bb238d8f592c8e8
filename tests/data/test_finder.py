from datetime import date

import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from tests.data.making import (
    BONUSES,
    HEADER,
    SALARIES,
    STAFF,
    findings,
    fitted,
    is_the_staff,
    left_out,
    read,
    saved,
    workbook,
)
from xlregress.data.tables.finder import find_table
from xlregress.errors import DataError, UnknownColumnError
from xlregress.sources.opening import open_source
from xlregress.sources.sheet_mark import SHEET_MARK
from xlregress.spec import Spec
from xlregress.variables import Unit

TABLE = [HEADER, *STAFF]
NUMBERS = [row[1:] for row in TABLE]
RATES = [["item", "rate"], ["tax", 0.2], ["fee", 0.1], ["tip", 0.3]]
DETAILS = [["Exported", date(2024, 1, 31)], ["By", "Payroll"], ["Rows", 5]]


def beside(left, right, gap=1):
    width = max(map(len, left)) + gap
    rows = range(max(len(left), len(right)))
    left, right = ([*side, *[[]] * len(rows)] for side in (left, right))
    return [[*left[at], *[None] * (width - len(left[at])), *right[at]] for at in rows]


LAYOUTS = {
    "offset": [[], [], *([None, None, *row] for row in TABLE)],
    "title": [["Bonus review"], [], *TABLE],
    "title with no gap": [["Bonus review"], ["Draft"], *TABLE],
    "title over two columns": [["Bonus review"], *NUMBERS],
    "title with a year": [["Bonus review", None, 2024], *TABLE],
    "details": [*DETAILS, [], *TABLE],
    "details with no gap": [*DETAILS, *TABLE],
    "details over two columns": [*DETAILS, [], *NUMBERS],
    "details on top of two columns": [*DETAILS, *NUMBERS],
    "units": [HEADER, [None, "$", "(thousands)"], *STAFF],
    "groups": [[None, "Pay", None], *TABLE],
    "gap under the header": [HEADER, [], *STAFF],
    "empty rows": [*TABLE[:2], [], [], *TABLE[2:4], [], *TABLE[4:]],
    "every other row empty": [row for each in TABLE for row in (each, [])],
    "note": [*TABLE, ["Source: payroll, March"]],
    "notes after a gap": [*NUMBERS, [], ["Notes"], ["* unaudited"], ["Rate", 0.2], ["By", "Al"]],
    "stray number far below": [*NUMBERS, *[[]] * 40, [7]],
    "table to the right": beside(TABLE, RATES),
    "table to the left": beside([[], *RATES], TABLE),
    "title between two": beside([["Rates", None, "Staff"], *RATES], [[], *TABLE], gap=0),
    "table below": [*TABLE, [], *RATES],
    "titled table below": [*NUMBERS, [], ["Rates"], ["low", "high"], [1, 2], [3, 5], [4, 9]],
    "table of years below": [*TABLE, [], ["site", 2023, 2024], ["A", 1, 2], ["B", 3, 5]],
    "wider table above": [[*"abcd"], [1, 2, 3, 4], [5, 3, 1, 2], [], *TABLE],
    "spacer column": [[row[0], row[1], None, row[2]] for row in TABLE],
    "wrapped header": [["name", "Salary\n", " BO\nNUS"], *STAFF],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_finds_the_table_and_nothing_else(load, layout):
    dataset = load(LAYOUTS[layout], x="salary")
    target, predictor = dataset.variables
    assert (fitted(dataset, predictor), fitted(dataset, target)) == (SALARIES, BONUSES)
    assert dataset.ledger.read == 5


@pytest.mark.parametrize("layout", LAYOUTS)
def test_finds_the_table_with_no_columns_named(layout):
    table = find_table(open_source(workbook(*LAYOUTS[layout])), Spec(y=""))
    assert table.headers.find("salary")


def test_rows_keep_the_numbers_that_the_user_sees(load):
    assert load(LAYOUTS["empty rows"]).rows.tolist() == [2, 5, 6, 8, 9]


def test_units_row_gives_the_units(load):
    dataset = load(LAYOUTS["units"])
    assert dataset.variables["salary"].unit == Unit(prefix="$")
    assert dataset.variables["bonus"].unit == Unit(suffix=" thousands")


@pytest.mark.parametrize("first", [["Al", "absent", "sick"], ["Al", "n/a", "-"], ["Al"]])
def test_a_first_row_with_no_numbers_is_not_taken_for_the_header(load, first):
    dataset = load([HEADER, first, *STAFF], x="salary")
    assert is_the_staff(dataset)
    assert dataset.ledger.left_out == 1


@pytest.mark.parametrize("gap", [[], [[]]])
def test_a_row_of_stray_words_does_not_end_the_table(load, gap):
    dataset = load([*TABLE[:3], *gap, ["Al", "closed", "closed"], *TABLE[3:]], x="salary")
    assert is_the_staff(dataset)


def test_section_headings_and_repeated_headers_are_in_the_ledger(load):
    rows = [NUMBERS[0], ["North"], *NUMBERS[1:3], NUMBERS[0], ["South"], *NUMBERS[3:]]
    dataset = load(rows)
    assert is_the_staff(dataset)
    assert left_out(dataset) == {
        "A2": "heading or note",
        "A5": "repeated header",
        "A6": "heading or note",
    }
    assert not findings(dataset)


def test_rows_to_predict_may_follow_a_gap(load):
    dataset = load([*TABLE, [], ["Flo", 13], [None, 16]], x="salary")
    assert dataset.rows[dataset.to_predict].tolist() == [8, 9]


def test_two_tables_that_fit_are_both_listed(load):
    with pytest.raises(DataError, match=r"A1:C6.* and .*A8:C13.*range="):
        load([*TABLE, [], *TABLE])
    assert load([*TABLE, [], *TABLE], range="A1:C13").ledger.fitted == 10


def test_columns_of_two_tables_are_not_mixed(load):
    with pytest.raises(UnknownColumnError):
        load(beside(TABLE, RATES), x="rate")


def test_unknown_column_suggests_from_the_nearest_table(load):
    with pytest.raises(UnknownColumnError, match='Did you mean "salary"'):
        load(beside(RATES, TABLE), x="slary")


def test_a_merged_two_row_header_tells_repeated_names_apart(tmp_path):
    rows = [["name", 2023, None, 2024, None], [None, "pay", "bonus", "pay", "bonus"]]
    book = workbook(*rows, *([name, 1, 2, pay, bonus] for name, pay, bonus in STAFF))
    for cells in ("A1:A2", "B1:C1", "D1:E1"):
        book["Data"].merge_cells(cells)
    dataset = read(saved(book, tmp_path), "2024 bonus", "2024 pay")
    assert fitted(dataset, "2024 pay") == SALARIES
    assert dataset.id_name == "name"


def test_a_header_on_two_rows_answers_to_both_together(load):
    dataset = load([["Staff", "Annual", "Year-end"], *TABLE], "year-end bonus", "salary")
    assert fitted(dataset, "Year-end bonus") == BONUSES


def test_repeated_and_blank_headers(load):
    rows = [["", "pay", "pay"], *STAFF]
    with pytest.raises(DataError, match=r'columns B and C .*"pay \(B\)" or "pay \(C\)"'):
        load(rows, "pay")
    dataset = load(rows, "pay (C)")
    assert (dataset.formula.predictors, dataset.id_name) == (("pay (B)",), "Column A")


@pytest.mark.parametrize("names", [("name", 2023, 2024), (None, 2023, 2024), ("dose", 10, 20)])
@pytest.mark.parametrize("cells", [None, "A1:C6"])
def test_numbers_as_headers(load, names, cells):
    dataset = load([names, *STAFF], str(names[2]), str(names[1]), range=cells)
    assert fitted(dataset, str(names[2])) == BONUSES


@pytest.mark.parametrize("cells", [None, "A1:C5", "B:C"])
def test_no_header_means_columns_by_letter(load, cells):
    assert fitted(load(STAFF, "C", "b", range=cells), "B") == SALARIES


def test_a_first_row_that_looks_like_years_is_data_if_columns_are_named_by_letter(load):
    assert fitted(load([[1995, 2000], [50, 70], [80, 95], [20, 31]], "B", "A"), "A")[0] == 1995


def test_header_option_overrides_the_shape(load):
    assert load(STAFF, "25", "20", header=True).ledger.read == 4
    assert left_out(load(TABLE, "C", "B", header=False)).keys() == {"B1", "C1"}


@pytest.mark.parametrize(
    ("cells", "found"),
    [
        ("$A$1:$C$6", "A1:C6"),
        ("b:c", "B1:C6"),
        ("1:6", "A1:F6"),
        ("A1:C999", "A1:C6"),
        ("B4", "A1:C6"),
        ("A2:C6", "A1:C6"),
        ("B1:B6,C1:C6", "B1:B6,C1:C6"),
        ("A1:C3,A4:C6", "A1:C3,A4:C6"),
    ],
)
def test_forms_of_range(load, cells, found):
    dataset = load(beside(TABLE, RATES), x="salary", range=cells)
    assert is_the_staff(dataset)
    assert dataset.origin.range == found


def test_whole_columns_stop_at_the_next_table(load):
    assert is_the_staff(load([*TABLE, [], *RATES], x="salary", range="A:C"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "Dta"}, 'no sheet "Dta".*Did you mean "Data"'),
        ({"range": "A1-C6"}, "not a range"),
        ({"range": "X1:Z9"}, "no table in Data!X1:Z9"),
        ({"range": "B1:B6,C2:C6"}, "do not line up"),
    ],
)
def test_a_bad_selection_is_explained(options, message):
    with pytest.raises(DataError, match=message):
        read(workbook(*TABLE), **options)


@pytest.fixture(params=["file", "openpyxl"])
def opened(request, tmp_path):
    return lambda book: saved(book, tmp_path) if request.param == "file" else book


@pytest.mark.parametrize("cells", [None, "staff", "Pay", "'Data'!A1:C7"])
def test_excel_table_and_defined_name_on_a_later_sheet(opened, cells):
    book = workbook(*TABLE, ["Whatever", 1, 2], Notes=[["Read me first"]], Rates=RATES)
    book["Data"].add_table(Table(displayName="Staff", ref="A1:C7", totalsRowCount=1))
    book.defined_names["Pay"] = DefinedName("Pay", attr_text="Data!$B$1:$C$6")
    dataset = read(opened(book), range=cells)
    assert is_the_staff(dataset)
    assert dataset.origin.name == ("Pay" if cells == "Pay" else "Staff")


def test_result_sheets_and_hidden_copies_are_passed_over(opened):
    book = workbook(*TABLE, Residuals=[["Residuals"], [f"{SHEET_MARK} 1.0"], [], *TABLE], Old=TABLE)
    book["Old"].sheet_state = "hidden"
    assert read(opened(book)).origin.sheet == "Data"
    assert read(opened(book), sheet="old").origin.sheet == "Old"
    with pytest.raises(DataError, match="results that xlregress wrote"):
        read(opened(book), sheet="Residuals")


def test_a_long_sheet_with_other_columns_is_not_loaded(tmp_path):
    source = open_source(saved(workbook(*TABLE, Log=[RATES[0], *RATES[1:] * 500]), tmp_path))
    read_whole, reader = [], source.read
    source.read = lambda sheet, area: read_whole.append(area or sheet) or reader(sheet, area)
    assert is_the_staff(read(source))
    assert "Log" not in read_whole


def test_a_form_whose_cells_are_merged_across(opened):
    book = workbook(*([row[1], None, row[2]] for row in TABLE))
    for row in range(1, 7):
        book["Data"].merge_cells(f"A{row}:B{row}")
    assert is_the_staff(read(opened(book)))


def test_a_label_merged_down_belongs_to_each_row(opened):
    teams = ["team", "A", None, "B", None, None]
    book = workbook(*([*row, team] for row, team in zip(TABLE, teams, strict=True)))
    book["Data"].merge_cells("D2:D3")
    book["Data"].merge_cells("D4:D6")
    assert fitted(read(opened(book)), "team") == list("AABBB")


def test_hidden_rows_are_fitted_and_counted_unless_visible_only(opened):
    book = workbook(*TABLE)
    book["Data"].row_dimensions[3].hidden = True
    dataset = read(opened(book))
    assert is_the_staff(dataset)
    assert findings(dataset)["hidden_rows"].rows == (3,)
    visible = read(opened(book), visible_only=True)
    assert left_out(visible) == {"A3": "hidden row"}
    assert "rows_lost" not in findings(visible)
