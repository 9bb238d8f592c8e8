from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.making import fitted, read
from xlregress.data.cells.readings import DATE, NUMBER, QUANTITY, read_cells
from xlregress.data.prepare.cases import read_cases
from xlregress.data.prepare.profile import profile
from xlregress.data.tables.finder import find_table
from xlregress.errors import XlregressError
from xlregress.sources.source import UNCACHED, Fault, Grid, OneGrid
from xlregress.spec import Spec

pytestmark = pytest.mark.filterwarnings("error")

NUMERALS = st.text("0123456789 ,.'-+()%$€eEk:/\xa0−٣²\n\0\x1b[m=\"", max_size=12)
WORDS = st.sampled_from(["x", "y", "Total", "Average", "n/a", "kg", "East", "Note: a", "Jan 2024"])
CELLS = st.one_of(
    st.none(),
    st.integers(0, 6),
    st.integers(0, 6),
    st.integers(2020, 2023),
    st.floats(),
    WORDS,
    NUMERALS,
    st.dates() | st.datetimes() | st.times() | st.booleans(),
    st.sampled_from([UNCACHED, Fault("#N/A")]),
)
ROWS = st.lists(st.lists(CELLS, max_size=5), max_size=7)
RANGES = st.sampled_from([None, None, "A1:D9", "B:C", "B2", "A2:B4,A6:B9", "2:5"])


def sheet_of(rows):
    return OneGrid(Grid.from_rows(rows))


@settings(max_examples=250)
@given(ROWS, ROWS, RANGES, st.sampled_from([(), ("x",), ("log(x)",), ("month(x)",)]))
def test_any_sheet_gives_a_ledger_that_adds_up_or_our_own_error(above, below, cells, terms):
    source = sheet_of([*above, ["x", "y"], [1, 2], *below])
    with suppress(XlregressError):
        dataset = read(source, "y", terms, range=cells)
        assert all(entry.reason for entry in dataset.ledger.excluded)
    with suppress(XlregressError):
        table = find_table(source, Spec(y="", range=cells))
        assert len(profile(table, Spec(y=""))) == len(table.names)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(1, 99), st.integers(100, 999)), min_size=6, max_size=15),
    st.integers(0, 3),
    st.sampled_from([[], [["Report"]], [["Report"], []], [["On", date(2024, 1, 1)], []]]),
    st.sampled_from([[], [["Source: us"]], [[], ["Checked by", "Al"]]]),
    st.sampled_from([None, "Total", ""]),
)
def test_a_table_is_found_whatever_surrounds_it(pairs, indent, above, below, total):
    rows = [["name", "x", "y"], *([f"n{at}", x, y] for at, (x, y) in enumerate(pairs))]
    rows += [] if total is None else [[total, *map(sum, zip(*pairs, strict=True))]]
    dataset = read(sheet_of([*above, *([None] * indent + row for row in rows + below)]), "y", "x")
    assert list(zip(fitted(dataset, "x"), fitted(dataset, "y"), strict=True)) == pairs


@settings(max_examples=300)
@given(st.lists(NUMERALS | st.text(max_size=8), max_size=6))
def test_a_text_is_read_the_same_alone_as_among_others(texts):
    texts += [text.replace("1", "7").replace("0", "3") for text in texts]
    together = read_cells(texts)
    for at, text in enumerate(texts):
        alone = read_cells([text])
        if alone.sorts[0] in (NUMBER, QUANTITY):
            assert str(alone.first[0]) == str(together.first[at])


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=3, max_size=5),
    st.sampled_from([",.", ".,", " ,", "\xa0.", "'."]),
    st.sampled_from(["{}", "${}", "{} €", " {} "]),
    st.sampled_from(["-{}", "−{}", "({})", "{}-"]),
)
def test_amounts_survive_every_way_of_writing_them(cents, marks, currency, minus):
    def written(amount):
        text = currency.format(f"{abs(amount) / 100:,.2f}".translate(str.maketrans(",.", marks)))
        return minus.format(text) if amount < 0 else text

    assert read_cells(list(map(written, cents))).likeliest().tolist() == [c / 100 for c in cents]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_keeps_every_digit(number):
    assert read_cells([repr(number)]).first[0] == number


@given(
    st.dates(date(1930, 1, 1), date(2029, 12, 31)),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%y", "%d %b %Y", "%b %d, %Y", "%d%b%Y"]),
)
def test_dates_survive_every_way_of_writing_them(day, style):
    readings = read_cells([day.strftime(style)])
    assert (readings.sorts[0], readings.first[0]) == (
        DATE,
        (day - datetime(1970, 1, 1).date()).days,
    )


@given(st.lists(st.sampled_from(["x", "g", "=", ",", " ", "1", "a", '"', "1,234"])).map("".join))
def test_any_case_is_read_or_refused(text):
    dataset = read({"x": [1, 5, 7, 2], "g": list("abab"), "y": [1, 2, 9, 4]}, "y")
    with suppress(XlregressError):
        assert read_cases(dataset, text).size == 1
