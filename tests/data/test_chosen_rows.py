"""--exclude and --include, and how they keep to their rows."""

import pytest
from msgspec import structs

from tests.data.making import HEADER, STAFF, findings, fitted, left_out, read, workbook
from xlregress.data.tables.finder import find_table
from xlregress.errors import DataError
from xlregress.following import describe_row, pin_rows
from xlregress.sources.opening import open_source
from xlregress.spec import Spec

STALE = ["All staff", 81, 83]
BARE = [row[1:] for row in (HEADER, *STAFF)]


def table_of(rows):
    return find_table(open_source(workbook(*rows)), Spec(y="bonus"))


def pins(rows, *numbers):
    spec = pin_rows(Spec(y="bonus", x=("salary",), exclude=numbers), table_of(rows))
    return spec.exclude


def after(rows, exclude):
    return read(workbook(*rows), x="salary", exclude=exclude)


@pytest.mark.parametrize("rows", [(3, 4), ("3", " 4"), ("3:4",), ("4-3",)])
def test_rows_are_named_by_their_numbers(rows):
    dataset = after([HEADER, *STAFF], rows)
    assert left_out(dataset) == {"A3": "left out by request", "A4": "left out by request"}
    assert "rows_lost" not in findings(dataset)


@pytest.mark.parametrize("row", [1, 7, 0, -2, "Ann", "", "9" * 30])
def test_a_number_that_is_no_row_of_data_is_refused(row):
    with pytest.raises(DataError, match="is not the number of a row of data in Data!A1:C6"):
        after([HEADER, *STAFF], (row,))


def test_a_row_that_adds_up_can_be_kept():
    book = workbook(HEADER, *STAFF, ["Total", 75, 75])
    assert read(book, x="salary", include=(7,)).ledger.fitted == 6


@pytest.mark.parametrize(
    ("rows", "cell"),
    [
        ([HEADER, *STAFF, ["Flo", 11, 9], STALE], "A8"),
        ([["Title"], [], HEADER, *STAFF[1:], STALE], "A8"),
        ([HEADER, STAFF[3], STALE, STAFF[4], *STAFF[:3]], "A3"),
        ([[*row, 1] for row in (HEADER, STALE, *STAFF)], "A2"),
        ([row[::-1] for row in (HEADER, STALE, *STAFF)], "A2"),
    ],
    ids=["inserted", "deleted", "sorted", "column added", "columns moved"],
)
def test_a_pin_follows_its_row(rows, cell):
    dataset = after(rows, pins([HEADER, *STAFF, STALE], 7))
    assert left_out(dataset) == {cell: "left out by request"}
    assert not findings(dataset)


def test_a_pin_knows_an_edited_row_by_its_name():
    dataset = after([HEADER, ["All staff", 90, 95], *STAFF], pins([HEADER, *STAFF, STALE], 7))
    assert left_out(dataset) == {"A2": "left out by request"}
    assert findings(dataset)["chosen_row_edited"].detail == "It is now row 2."


def test_a_category_does_not_name_a_row():
    rows = [
        [team, *row[1:]] for team, row in zip(["team", *"AAABA"], [HEADER, *STAFF], strict=True)
    ]
    dataset = after([*rows[:4], ["B", 14, 13], rows[5]], pins(rows, 5))
    assert dataset.ledger.left_out == 0


def test_a_row_that_has_gone_takes_no_other_with_it():
    dataset = after([HEADER, *STAFF, ["Flo", 11, 9]], pins([HEADER, *STAFF, STALE], 7))
    assert dataset.ledger.left_out == 0
    assert "It was row 7." in findings(dataset)["chosen_row_gone"].detail


def test_one_of_two_equal_rows_is_left_out_until_one_is_deleted():
    exclude = pins([*BARE, BARE[1]], 7)
    assert fitted(after([BARE[0], BARE[1], *BARE[1:]], exclude), "salary").count(20) == 1
    assert after(BARE, exclude).ledger.left_out == 0


def test_equal_rows_that_were_all_left_out_stay_out():
    exclude = pins([*BARE, BARE[1]], 2, 7)
    assert 20 not in fitted(after([BARE[0], BARE[1], *BARE[1:]], exclude), "salary")
    assert 20 not in fitted(after(BARE, exclude), "salary")


def test_a_pin_as_it_was_stored_still_finds_its_row_in_either_kind_of_file(load):
    dataset = load(
        [HEADER, STALE, *STAFF], x="salary", exclude=("7/7e067f7abb71.893271cce8.1.e83d8b5f49",)
    )
    assert left_out(dataset) == {"A2": "left out by request"}
    assert not findings(dataset)


def test_pinning_twice_changes_nothing():
    table = table_of([HEADER, *STAFF, STALE])
    spec = pin_rows(Spec(y="bonus", exclude=(7,), include=("2:3",)), table)
    assert len(spec.include) == 2
    assert pin_rows(structs.replace(spec, exclude=(*spec.exclude, 7)), table) == spec


def test_a_pin_is_described_by_where_its_row_is_now():
    (pin,) = pins([HEADER, *STAFF, STALE], 7)
    assert describe_row(pin, table_of([HEADER, STALE, *STAFF])) == 'row 2 ("All staff")'
    assert describe_row(pin, table_of([HEADER, *STAFF])) == "what was row 7, which has gone"
