import csv
import json
from email import message_from_bytes, policy
from html import escape

import openpyxl
import pytest

import xlregress
from tests.support.command import invoke
from tests.support.direction import ADVERTS, LEVELS, PRICE, REGION, TARGET, columns, out_of_order
from xlregress.render.direction import MARK, in_order
from xlregress.render.email import render_email


@pytest.fixture(scope="module")
def result():
    return xlregress.fit(columns(), y=TARGET)


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "מכירות.csv"
    table = columns()
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(table), *zip(*table.values(), strict=True)])
    return path


@pytest.fixture
def misread(browser):
    """Shows each text in the direction of its first letter, as a cell or a subject line does."""
    page = browser.new_page()

    def texts_out_of_order(texts):
        page.set_content("".join(f'<pre dir="auto">{escape(text)}</pre>' for text in texts))
        return out_of_order(page)

    yield texts_out_of_order
    page.close()


@pytest.mark.parametrize(
    "marked",
    [
        "Café = 3 − 2 × 面积²",
        "|מחיר| = 5 - 2 × |שטח|",
        "|תל אביב|, |חיפה|. |עכו|",
        '"|מחיר בש"ח|" and "|דירת 3 חדרים|"',
        "|אזור|[|באר-שבע|] × |גיל_2|^2",
        "|می\u200cخواهم| 12",
        "x|\u200f| = 1 + 2",
    ],
)
def test_each_name_is_marked_whole_and_once(marked):
    expected = marked.replace("|", MARK)
    assert in_order(marked.replace("|", "")) == expected
    assert in_order(expected) == expected


def test_the_measure_sees_an_unmarked_equation(result, misread):
    assert misread([result.report().equation])


def test_an_override_reverses_nothing(misread):
    assert misread([in_order(f"\u202e{PRICE}\u2067 adds 12 to 34")]) == []


def test_the_report_and_its_form(result, show):
    page = show(result.report())
    page.get_by_label(ADVERTS).and_(page.locator("input")).fill("9000")
    page.get_by_label(PRICE).and_(page.locator("input")).fill("900")
    assert f"{MARK}{PRICE}{MARK}" in page.inner_text("#caveat")
    assert out_of_order(page) == []


def test_the_email(result, browser, misread):
    sent = message_from_bytes(bytes(render_email(result.report(), [], {})), policy=policy.default)
    assert TARGET in sent["Subject"]
    assert misread([sent["Subject"], *sent.get_body(("plain",)).get_content().splitlines()]) == []
    with browser.new_page() as page:
        page.set_content(sent.get_body(("html",)).get_content())
        assert out_of_order(page) == []


def test_the_terminal_and_the_sheets(source, misread):
    *summary, wrote = invoke("fit", source, "--y", TARGET).stdout.split("Wrote ", 1)
    assert misread(summary[0].splitlines()) == []
    assert MARK not in wrote
    book = openpyxl.load_workbook(source.with_suffix(".regression.xlsx"))
    texts = {
        sheet.title: [cell for row in sheet.values for cell in row if isinstance(cell, str)]
        for sheet in book
    }
    phrases = [text for text in texts["Summary"] if " × " in text or text.endswith((".", "]"))]
    assert any(TARGET in text for text in phrases)
    assert misread(phrases) == []
    assert {ADVERTS, REGION, *LEVELS} <= set(texts["Calculator"])
    assert MARK not in str([cell.value for row in book["Residuals"]["A4:F64"] for cell in row])


def test_a_name_copied_with_its_marks_is_found_and_json_has_none(source):
    reference = in_order(f"{REGION}={LEVELS[2]}")
    printed = invoke("fit", source, "--y", in_order(TARGET), "--reference", reference, "--json")
    text = json.dumps(json.loads(printed.stdout), ensure_ascii=False)
    assert f"{REGION}[{LEVELS[0]}]" in text and f"{REGION}[{LEVELS[2]}]" not in text
    assert MARK not in text
