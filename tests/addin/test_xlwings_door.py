import threading

import pytest

import xlregress
from tests.batch.support import HEADER, rows, slope


@pytest.fixture
def book(excel, opened):
    """As the caller holds it. Another workbook is in front."""
    import xlwings

    opened(excel, [HEADER, *rows()])
    excel.open()
    return xlwings.apps.active.books["sales.xlsx"]


@pytest.mark.parametrize(
    ("given", "count"),
    [
        (lambda book: book, 30),
        (lambda book: book.sheets["Data"], 30),
        (lambda book: book.sheets["Data"].range("B4"), 30),
        (lambda book: book.sheets["Data"].range("A1:C21"), 20),
    ],
)
def test_a_book_sheet_or_range_is_fitted_and_gets_the_sheets(excel, book, given, count):
    result = xlregress.fit(given(book), "sales")
    assert result.coefficients["spend"] == pytest.approx(slope(rows(count)))
    added = result.add_sheets()
    assert excel.books[0].sheet_names() == ["Data", *added.sheets]
    assert added.sheets[0] == "Summary"
    assert excel.threads == {threading.get_ident()}


def test_the_ribbon_refreshes_what_python_added(excel, book, click):
    xlregress.fit(book, "sales").add_sheets()
    excel.books[0].document.put("Data", 32, 1, rows(33)[30:])
    assert "33 rows fitted, 3 more" in click(excel, "refresh").told[0]


def test_mistakes_and_a_busy_excel_are_errors_of_ours(excel, book):
    with pytest.raises(xlregress.UsageError, match="sheet is given twice"):
        xlregress.fit(book.sheets["Data"], "sales", sheet="Other")
    with pytest.raises(xlregress.UsageError, match="Pass a Book, a Sheet or a Range"):
        xlregress.fit(book.app, "sales")
    result = xlregress.fit(book, "sales")
    excel.close(excel.books[0])
    with pytest.raises(xlregress.XlregressError, match="closed or renamed"):
        result.add_sheets()
