"""Tables that touch, share names or run along rows, and the cells around them."""

import pytest
from openpyxl.worksheet.table import Table

import xlregress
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
    workbook,
)
from tests.data.test_finder import RATES, beside
from xlregress.errors import AmbiguityError, DataError

TABLE = [HEADER, *STAFF]
NUMBERS = [row[1:] for row in TABLE]
OTHERS = [["Flo", 11, 30], ["Gus", 19, 8], ["Hal", 14, 22]]
SWAPPED = [[name, bonus, salary] for name, salary, bonus in (HEADER, *OTHERS)]
TOOLPAK = [
    *(["SUMMARY OUTPUT"], [], ["Regression Statistics"], ["Multiple R", 0.94], ["R Square", 0.88]),
    *(["Observations", 5], [], ["ANOVA"], [None, "df", "SS"], ["Regression", 1, 268.0]),
    *(["Residual", 3, 38.0], ["Total", 4, 306.0]),
]


def answers(rows, **options):
    with pytest.raises(AmbiguityError) as question:
        xlregress.fit(workbook(*rows), "bonus", "salary", **options)
    return [remedy.value for remedy in question.value.remedies]


@pytest.mark.parametrize(
    ("rows", "ranges"),
    [
        ([["North"], *TABLE, ["South"], HEADER, *OTHERS], ["A2:C7", "A9:C12", "A2:C12"]),
        ([*TABLE, *SWAPPED], ["A1:C6", "A7:C10"]),
        ([*TABLE, [], *SWAPPED], ["A1:C6", "A8:C11"]),
        ([*TABLE, [], ["Al", "absent", "sick"], *OTHERS], ["A1:C11", "A1:C6"]),
        ([*TABLE, ["team", "hours", "rate"], *OTHERS], ["A1:C6", "A1:C10"]),
    ],
    ids=["titled", "another order", "another order, apart", "words after a gap", "another header"],
)
def test_where_a_table_ends_is_asked_and_each_answer_settles_it(rows, ranges):
    assert answers(rows) == [f"Data!{each}" for each in ranges]
    for each in ranges:
        assert not read(workbook(*rows), x="salary", range=each).doubts


def test_another_header_over_a_single_column_of_numbers_is_in_doubt():
    rows = [
        ["team", "bonus"],
        *zip("ABABA", BONUSES, strict=True),
        ["team", "age"],
        ["A", 41],
        ["B", 35],
    ]
    assert read(workbook(*rows)).doubts[0].other.value == "Data!A1:B6"


def test_a_long_gap_does_not_cut_cases_off():
    cases = list(zip("ABABA", BONUSES, strict=True))
    assert read(workbook(["team", "bonus"], *cases, *[[]] * 15, *cases)).ledger.fitted == 10


def test_a_range_over_two_orders_of_the_columns_is_refused(load):
    with pytest.raises(DataError, match="A7:C7 repeats the header in another order"):
        load([*TABLE, *SWAPPED], range="A1:C10")


@pytest.mark.parametrize("between", [[], [["Page 2 of 2"]], [["Staff"]]])
def test_a_header_repeated_on_each_page_does_not_end_the_table(load, between):
    dataset = load([["Staff"], *TABLE[:4], *between, HEADER, *TABLE[4:]], x="salary")
    assert is_the_staff(dataset)
    assert not dataset.doubts


def test_a_table_that_touches_and_shares_a_name_is_another(load):
    dataset = load([*TABLE, ["name", "salary", "age"], *OTHERS], x="salary")
    assert is_the_staff(dataset)
    assert findings(dataset)["cells_beneath"].detail.endswith("A7:C10.")


def with_table(rows, **options):
    book = workbook(*rows)
    book["Data"].add_table(Table(displayName="Staff", **options))
    return book


def test_rows_just_under_an_excel_table_are_part_of_it():
    dataset = read(with_table([*TABLE, ["Total", 75, 75], [], *RATES], ref="A1:C4"), x="salary")
    assert is_the_staff(dataset)
    assert (dataset.origin.range, left_out(dataset)) == ("A1:C7", {"A7": "total row"})


def test_rows_under_a_table_that_is_asked_for_by_name_are_listed():
    dataset = read(with_table(TABLE, ref="A1:C4"), x="salary", range="Staff")
    assert findings(dataset)["cells_beneath"].detail == "They are in Data!A5:C6."


def test_rows_a_little_below_an_excel_table_are_in_doubt():
    (doubt,) = read(with_table([*TABLE, [], *OTHERS], ref="A1:C6"), x="salary").doubts
    assert doubt.other.value == "Data!A1:C10"


@pytest.mark.parametrize("scratch", [[[None, 3], [None, 4]], [["check", None, 4]], [["a"], [1]]])
def test_scratch_cells_far_below_are_listed_and_are_no_lost_rows(load, scratch):
    dataset = load([*TABLE, *[[]] * 20, *scratch], x="salary")
    assert (dataset.ledger.read, list(findings(dataset))) == (5, ["cells_beneath"])


@pytest.mark.parametrize(
    "rows",
    [[*TABLE, *TOOLPAK], [*TABLE, [], *TOOLPAK], beside(TABLE, TOOLPAK, 0), beside(TABLE, TOOLPAK)],
    ids=["touching beneath", "beneath", "touching beside", "beside"],
)
def test_toolpak_output_is_no_part_of_the_table(load, rows):
    dataset = load([[*row, *[None] * (7 - len(row))] for row in rows])
    assert is_the_staff(dataset)
    assert (dataset.formula.predictors, dataset.ledger.read, dataset.doubts) == (("salary",), 5, ())


def test_columns_near_the_table_are_listed(load):
    skipped = load(beside(NUMBERS, RATES)).ledger.skipped
    assert [(each.column, each.reason) for each in skipped] == [
        ("item", "beside the table"),
        ("rate", "beside the table"),
    ]


def test_a_lone_column_beyond_a_spacer_is_part_of_the_table(load):
    assert is_the_staff(load([[salary, None, bonus] for salary, bonus in NUMBERS]))


def test_a_hidden_sheet_is_used_unasked_only_if_no_visible_one_is_like_it():
    book = workbook(*TABLE, Rates=RATES)
    book["Data"].sheet_state = "hidden"
    assert "hidden_sheet" in findings(read(book))
    book["Rates"]["B1"] = "salary"
    with pytest.raises(AmbiguityError, match='Only the hidden sheet "Data"'):
        read(book)
    assert is_the_staff(read(book, sheet="Data"))


ALONG_ROWS = [
    ["Pay by year"],
    [],
    [None, 2019, 2020, 2021, 2022, 2023, 2024, "Total"],
    ["salary", *SALARIES, 16, 91],
    ["bonus", *BONUSES, "n/a", 75],
]


@pytest.mark.parametrize("cells", [None, "A3:H5", "C4"])
def test_series_along_rows_are_read_and_their_cells_named(load, cells):
    dataset = load(ALONG_ROWS, x="salary", range=cells)
    assert is_the_staff(dataset)
    assert dataset.origin.range == "A3:H5"
    assert left_out(dataset) == {"G5": "marked as missing", "H3": "total row"}
    assert dataset.ledger.excluded[1].reason.startswith("Column H is a total")


def test_series_along_rows_need_no_predictor_named(load):
    assert is_the_staff(load([list(series) for series in zip(*TABLE, strict=True)]))


def test_a_letter_stands_for_a_named_column_and_the_name_is_saved():
    result = xlregress.fit(workbook(*TABLE), "bonus", "log(B)")
    assert '"x":["log(salary)"]' in result.saved_model()
    with pytest.raises(DataError, match='no column "B"'):
        read(workbook(["N", "P", "bonus"], *STAFF), x="B")


def test_a_case_in_a_column_is_left_out_by_its_letter(load):
    assert fitted(load(ALONG_ROWS, x="salary", exclude=("b",)), "bonus") == BONUSES[1:]


def test_a_group_over_names_in_either_order_covers_them(load):
    rows = [[2023, None, 2024, None], ["salary", "bonus", "bonus", "salary"]]
    rows += [[salary, bonus, at, at * at] for at, (_, salary, bonus) in enumerate(STAFF)]
    assert fitted(load(rows, "2023 bonus", "2023 salary"), "2023 bonus") == BONUSES
    with pytest.raises(DataError, match="heads columns B and C"):
        load(rows)


@pytest.mark.parametrize("gap", [[], [None]])
@pytest.mark.parametrize("y", ["Units sold", "Units", "sold"])
def test_an_exact_name_beats_a_piece_of_another(load, gap, y):
    rows = [[None, *gap, "salary", "Units"], ["salary", *gap, "change", "sold"]]
    rows += [[salary, *gap, at * at, bonus] for at, (_, salary, bonus) in enumerate(STAFF)]
    assert fitted(load(rows, y, "salary"), "salary") == SALARIES


@pytest.mark.parametrize("mark", ["\u200f", "\u061c", "\u2067"])
def test_an_unseen_mark_in_a_name_does_not_matter(load, mark):
    assert load([["x", f"{mark}שכר"], *NUMBERS[1:]], "שכר").ledger.fitted == 5
    assert load([["x", "שכר"], *NUMBERS[1:]], f"שכר{mark}").ledger.fitted == 5


@pytest.mark.parametrize(
    ("text", "has_row_names"),
    [
        ('"x"\t"y"\n"1"\t4\t2\n"2"\t5\t7\n"3"\t9\t8\n', True),
        ("x,y\nMazda,4,2.0\nFiat,5,7.0\nVolvo,9,8.0\n", True),
        ("x,y\n4,2,000\n5,7,000\n9,8,000\n", False),
        ("x,y\n4,2,5\n5,7,1\n9,8,0\n", False),
    ],
)
def test_a_header_one_short_has_row_names_unless_a_comma_splits_numbers(
    tmp_path, text, has_row_names
):
    (path := tmp_path / "r.csv").write_text(text)
    if has_row_names:
        assert fitted(read(path, "y"), "x") == [4, 5, 9]
    else:
        with pytest.raises(DataError, match="too many fields"):
            read(path, "y", "x")
