"""A refresh carries over what the user did to a result sheet, or keeps that sheet."""

import shutil
from copy import copy
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Alignment, Border, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.pagebreak import Break

from tests.batch.support import as_json, fitted, sheet_names, workbook
from tests.support.command import invoke
from tests.support.libreoffice import convert
from tests.support.needs import EXAMPLES, needs_libreoffice


@pytest.fixture(scope="module")
def todays(tmp_path_factory):
    return fitted(workbook(tmp_path_factory.mktemp("fit") / "sales.xlsx", Notes=[["Mine"]]))


@pytest.fixture(params=["today", "first release"])
def made(request, todays):
    return (
        todays if request.param == "today" else Path(__file__).parent / "first_release/dated.xlsx"
    )


def changed(path, folder, change):
    """openpyxl forgets charts' names and formulas' values, so the charts and Calculator go."""
    book = openpyxl.load_workbook(path)
    for sheet in book:
        sheet._charts = []
    del book["Calculator"]
    change(book)
    book.save(folder / "mine.xlsx")
    return folder / "mine.xlsx"


def refreshed(path):
    printed = as_json("refresh", path)
    return printed["changes"][0]["kept"], Path(printed["files"]["workbook"])


def set_up(book):
    book["Residuals"].sheet_state, book["Effects"].sheet_state = "hidden", "veryHidden"
    book["Summary"].protection.password = "secret"
    book["Summary"].sheet_view.zoomScale = 140
    book["Summary"].oddHeader.center.text = "Confidential & private"
    book["Summary"].column_dimensions["B"].width = 31
    book["Predictions"].column_dimensions["C"].hidden = True
    book.move_sheet("Predictions", -book.sheetnames.index("Predictions"))
    book.move_sheet("Summary", 9)


def test_hiding_protection_widths_and_order_last_through_every_refresh(made, tmp_path):
    path = changed(made, tmp_path, set_up)
    mine = openpyxl.load_workbook(path)
    for _ in range(2):
        kept, path = refreshed(path)
        book = openpyxl.load_workbook(path)
        summary = book["Summary"]
        assert kept == {}
        assert [name for name in book.sheetnames if name in mine.sheetnames] == mine.sheetnames
        assert [book[n].sheet_state for n in mine.sheetnames] == [s.sheet_state for s in mine]
        assert summary.protection.sheet
        assert summary.protection.password == mine["Summary"].protection.password
        assert not book["Predictions"].protection.sheet
        assert summary.sheet_view.zoomScale == 140
        assert summary.oddHeader.center.text == mine["Summary"].oddHeader.center.text
        assert summary.column_dimensions["B"].width == 31
        assert book["Predictions"].column_dimensions["C"].hidden


def font(**parts):
    def change(sheet):
        new = copy(sheet["C6"].font)
        for name, value in parts.items():
            setattr(new, name, value)
        sheet["C6"].font = new

    return change


FORMATS = {
    "typeface": font(name="Arial"),
    "size": font(sz=18),
    "bold": font(b=True),
    "italic": font(i=True),
    "colour": font(color="FFFF0000"),
    "struck out": font(strike=True),
    "number": lambda sheet: setattr(sheet["C6"], "number_format", "0.000"),
    "hidden row": lambda sheet: setattr(sheet.row_dimensions[8], "hidden", True),
    "drop-down list": lambda sheet: sheet.add_data_validation(
        DataValidation("list", '"ok,check"', sqref="K6:K30")
    ),
    "row group": lambda sheet: sheet.row_dimensions.group(6, 7),
    "column group": lambda sheet: sheet.column_dimensions.group("C"),
    "page break": lambda sheet: sheet.row_breaks.append(Break(6)),
    "column break": lambda sheet: sheet.col_breaks.append(Break(2)),
}
RECORDED_FORMATS = {
    "decimals": lambda sheet: setattr(sheet["C6"], "number_format", "#,##0.000000"),
    "centred": lambda sheet: setattr(sheet["C6"], "alignment", Alignment("center")),
    "boxed": lambda sheet: setattr(sheet["C6"], "border", Border(left=Side("thick"))),
    "tall row": lambda sheet: setattr(sheet.row_dimensions[8], "height", 40),
}


def kept_after(change, made, folder):
    return refreshed(changed(made, folder, lambda book: change(book["Predictions"])))[0]


@pytest.mark.parametrize("name", FORMATS)
def test_one_reformatted_cell_keeps_its_sheet_alone(made, tmp_path, name):
    assert kept_after(FORMATS[name], made, tmp_path) == {"Predictions": "reformatted or filtered"}


@pytest.mark.parametrize("name", RECORDED_FORMATS)
def test_so_does_a_format_that_we_might_have_used(todays, tmp_path, name):
    assert list(kept_after(RECORDED_FORMATS[name], todays, tmp_path)) == ["Predictions"]


def test_a_page_break_among_our_own_keeps_its_sheet(todays, tmp_path):
    assert openpyxl.load_workbook(todays)["Summary"].row_breaks.brk
    path = changed(todays, tmp_path, lambda book: book["Summary"].row_breaks.append(Break(5)))
    assert list(refreshed(path)[0]) == ["Summary"]


def test_the_successor_of_a_hidden_sheet_that_is_kept_is_hidden_too(todays, tmp_path):
    def change(book):
        book["Residuals"]["Z1"], book["Residuals"].sheet_state = "my note", "hidden"

    path = changed(todays, tmp_path, change)
    said = invoke("refresh", path).stdout
    assert 'New sheets have replaced "Summary", "Predictions" and "Effects".' in said
    assert 'Kept "Residuals" with the old figures: it has been edited.' in said
    book = openpyxl.load_workbook(tmp_path / "mine.regression.xlsx")
    assert book["Residuals (2)"].sheet_state == "hidden"


@needs_libreoffice
def test_sheets_that_libreoffice_merely_saved_are_replaced_and_keep_our_widths(tmp_path):
    fits = {
        "houses": ("--y", "log(price)", "--toolpak"),
        "sales": ("--y", "sales", "--by", "region"),
        "bonus": ("--y", "bonus", "--solver", "gradient-descent"),
    }
    made = [
        Path(as_json("fit", shutil.copy(EXAMPLES / f"{n}.xlsx", tmp_path), *o)["files"]["workbook"])
        for n, o in fits.items()
    ]
    for ours, saved in zip(made, convert(made, "xlsx", tmp_path / "saved"), strict=True):
        kept, path = refreshed(saved)
        assert kept == {}
        assert set(sheet_names(path)) <= set(sheet_names(ours))
        before, after = (openpyxl.load_workbook(each)["Summary"] for each in (ours, path))
        assert after.column_dimensions["L"].width == before.column_dimensions["L"].width


@needs_libreoffice
def test_what_was_set_up_in_libreoffice_is_carried_over_too(todays, tmp_path):
    (saved,) = convert([changed(todays, tmp_path, set_up)], "xlsx", tmp_path / "saved")
    kept, path = refreshed(saved)
    book = openpyxl.load_workbook(path)
    assert (kept, book["Summary"].protection.sheet) == ({}, True)
    assert book["Summary"].column_dimensions["B"].width == pytest.approx(31, abs=0.5)
    assert book["Residuals"].sheet_state == "hidden"
