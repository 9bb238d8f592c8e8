"""Years over the cases, and zeros or percentages under them, are in doubt."""

import numpy as np
import pytest

import xlregress
from tests.data.making import HEADER, STAFF, workbook
from tests.data.making import read as read_sheet
from xlregress.errors import AmbiguityError

PAY = [[name, 100 * salary + 7, 100 * bonus + 3] for name, salary, bonus in STAFF]
ZEROS = [None, 0, 0]

IN_DOUBT = {
    "a year": ([["Year", 2024, 2024], *PAY], [2]),
    "two years": ([["FY", 2023, 2024], *PAY], [2]),
    "one unused row": ([*PAY, ZEROS], [7]),
    "more unused rows than cases": ([*PAY, *[ZEROS] * 6], [7, 8, 9, 10, 11, 12]),
    "unused rows over the total": ([*PAY, ZEROS, ZEROS, ["Total", 7535, 7515]], [7, 8]),
    "months to come": ([*PAY, ["Nov", 0, 0], ["Dec", 0, 0]], [7, 8]),
    "shares": ([*PAY, ["% of plan", 0.93, 0.97]], [7]),
    "shares in hundreds": ([*PAY, ["Growth %", 93, 1500]], [7]),
    "an index and a change": ([*PAY, ["Index", 104, 98], ["vs 2023", -40, 12]], [7, 8]),
    "fractions under any label": ([*PAY, ["Attainment", 0.93, 0.97]], [7]),
}
CASES = {
    "one amount like a year": [["Flo", 2024, 1800], *PAY],
    "round amounts": [["Flo", 2000, 2000], *PAY],
    "years throughout": [[name, 2000 + a, 2000 + b] for name, a, b in STAFF],
    "a named zero": [*PAY, ["Flo", 0, 0]],
    "sorted down to zero": [*PAY, ["Flo", 40, 0], ["Gus", 0, 0], ["Hal", 0, 0]],
    "a strength": [*PAY, ["Milk 2%", 1300, 1100]],
    "a name like a comparison": [*PAY, ["Growth Partners", 1300, 1100]],
    "a small case": [*PAY, ["Flo", 31, 12]],
}


def read(*rows):
    return read_sheet(workbook(*rows), x="salary")


def in_doubt(dataset):
    rows = []
    for doubt in dataset.doubts:
        if isinstance(value := doubt.other.value, str):
            first, last = map(int, value.split(":"))
            value = range(first, last + 1)
        rows += np.ravel(value).tolist()
    return rows


@pytest.mark.parametrize("kind", IN_DOUBT)
def test_an_odd_first_or_last_row_is_in_doubt(kind):
    rows, expected = IN_DOUBT[kind]
    assert in_doubt(read(HEADER, *rows)) == expected


@pytest.mark.parametrize("kind", CASES)
def test_a_case_that_only_resembles_one_is_not(kind):
    dataset = read(HEADER, *CASES[kind])
    assert (dataset.ledger.fitted, dataset.doubts) == (len(CASES[kind]), ())


def test_unused_rows_may_be_numbered_in_advance():
    rows = [[at, *row[1:]] for at, row in enumerate([*PAY, ZEROS, ZEROS], 1)]
    assert in_doubt(read(["no", *HEADER[1:]], *rows)) == [7, 8]


def test_the_question_says_what_is_odd_and_its_answer_gives_the_clean_fit():
    book = workbook(HEADER, *PAY, ZEROS, ZEROS)
    with pytest.raises(AmbiguityError, match="A7 is blank, and row 7 has only zeros, like a row"):
        xlregress.fit(book, "bonus", "salary")
    slope, intercept = np.polyfit(*np.array([row[1:] for row in PAY]).T, 1)
    found = xlregress.fit(book, "bonus", "salary", exclude="7:8").coefficients
    assert list(found.values()) == pytest.approx([intercept, slope])
