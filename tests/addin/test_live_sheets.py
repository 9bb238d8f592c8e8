"""Writing: the sheets arrive whole or not at all, and Excel is left as it was found."""

import sqlite3
from contextlib import closing
from datetime import datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH

from tests.addin.sample import assert_same_numbers, sales, values
from tests.support.excel.application import RefusalError
from xlregress import api
from xlregress.addin.host import FileHost, LiveHost
from xlregress.data.tables.finder import find_table
from xlregress.deliver import folders
from xlregress.deliver import live as delivery
from xlregress.sources.live.book import LiveBook
from xlregress.sources.live.errors import BusyError
from xlregress.spec import Spec

SPEC = Spec(y="sales", sheet="Data")


def write(spec=SPEC):
    host = LiveHost(LiveBook.active())
    return host.write(api.run(host.source(), spec))


def fail_on_copy(excel, number, act):
    copies = []

    def before_copy(sheet):
        copies.append(sheet)
        if len(copies) == number:
            act()

    excel.before_copy = before_copy


def refuse():
    raise RefusalError("Copy method of Worksheet class failed")


def test_excel_is_quiet_while_we_write_and_restored_after(excel, opened):
    book = opened(excel, sales())
    excel.settings |= {"display_alerts": False, "calculation": "manual"}
    before, during = dict(excel.settings), []
    excel.before_copy = lambda sheet: during.append(dict(excel.settings))
    message = write()
    assert all(f'"{name}"' in message for name in book.sheet_names()[1:])
    assert not any(during[0][name] for name in ("screen_updating", "enable_events"))
    assert (excel.settings, excel.books, excel.active) == (before, [book], book)
    assert list(folders.workbooks_folder().rglob("*.xlsx")) == []


def test_charts_come_along_though_the_user_has_turned_off_copying_objects(excel, opened):
    book = opened(excel, sales())
    excel.settings["copy_objects_with_cells"] = False
    write()
    assert book.document.charts("Summary")
    assert excel.settings["copy_objects_with_cells"] is False


def test_a_second_run_must_wait_until_the_first_has_restored_excel(excel, opened):
    def second_run():
        lock = folders.workbooks_folder() / "writing.lock"
        with closing(sqlite3.connect(lock, timeout=0)) as other:
            other.execute("BEGIN EXCLUSIVE")

    opened(excel, sales())
    fail_on_copy(excel, 1, second_run)
    with pytest.raises(sqlite3.OperationalError, match="locked"):
        write()
    second_run()


def test_names_in_use_are_avoided_whatever_their_case_or_kind(excel, opened):
    book = opened(excel, sales())
    write()
    first, second, *_ = book.sheet_names()[1:]
    excel.close(book)
    book = opened(excel, sales(), adjust=lambda sheet: sheet.parent.create_sheet(first.upper()))
    book.chart_sheets[second] = []
    write()
    names = [name.casefold() for name in book.tab_names()]
    assert len(names) == len(set(names)) > 4


def test_text_that_excel_would_parse_arrives_as_text(excel, opened):
    def as_text(sheet):
        for cell in sheet[1]:
            cell.data_type = "s"

    book = opened(excel, [["1-2", "007", "=A1", "sales"], *sales()[1:]], adjust=as_text)
    write()
    summary = book.document.page(book.active).cells.values()
    assert {"007", "=A1"} <= {cell.value for cell in summary if not cell.formula}


def test_dates_are_right_in_a_1904_workbook(excel, opened):
    rows = [*sales(), ["East", datetime(2024, 3, 17), 40, None]]
    book = opened(excel, rows, adjust=lambda sheet: setattr(sheet.parent, "epoch", MAC_EPOCH))
    write()
    cells = [cell for page in book.document.pages[1:] for cell in page.cells.values()]
    dates = {cell.as_date(date1904=True) for cell in cells} - {None}
    assert datetime(2024, 3, 17) in dates
    assert max(dates).year < 2026


def test_awkward_cells_give_the_numbers_of_the_command_line(excel, opened, tmp_path):
    rows = [["Sales by shift"], [*sales()[0], "start", "took"]]
    rows += [
        [*row, time(at % 9, 15), timedelta(hours=at * at % 31)]
        for at, row in enumerate(sales()[1:])
    ]
    rows[5][2], rows[7][2] = "#N/A", "12.5"
    rows.append(["Total", None, "=SUM(C3:C32)", "=SUM(D3:D32)"])

    def adjust(sheet):
        sheet.merge_cells("A1:F1")
        sheet.merge_cells("A10:A11")
        for cell in sheet["D"]:
            cell.number_format = "$#,##0.00"

    book = opened(excel, rows, adjust=adjust)
    write()
    assert_same_numbers(book, book.active, tmp_path / "sales.xlsx", "--y", "sales")


@pytest.mark.parametrize(
    ("name", "setting", "words"),
    [
        ("sales.xls", None, "old .xls format"),
        ("sales.csv", None, "only one sheet"),
        ("sales.regression.xlsx", "protected", "structure is protected"),
        ("sales.xlsx", "rounds", "precision as displayed"),
    ],
)
def test_a_book_that_cannot_take_sheets_gets_one_beside_it(
    excel, opened, click, tmp_path, name, setting, words
):
    book = opened(excel, sales(), name)
    book.select("Data", "D2")
    if setting:
        setattr(book, setting, True)
    (message,) = click(excel, "quick-fit").told
    separate = excel.active
    assert words in message
    assert str(folders.workbooks_folder() / separate.name) in message
    assert (book.sheet_names(), excel.books) == (["Data"], [book, separate])
    assert_same_numbers(separate, separate.active, tmp_path / "sales.xlsx", "--y", "sales")


@pytest.mark.parametrize("excel", ["mac"], indirect=True)
def test_a_copy_that_a_mac_blames_on_a_missing_object_still_gives_the_results(excel, opened):
    def lose_the_sheet():
        raise LookupError

    book = opened(excel, sales())
    fail_on_copy(excel, 2, lose_the_sheet)
    assert "a workbook of their own" in write()
    assert book.sheet_names() == ["Data"]


def test_a_copy_refused_halfway_leaves_no_sheet_behind(excel, opened):
    book = opened(excel, sales())
    before = dict(excel.settings)
    fail_on_copy(excel, 2, refuse)
    assert "Copy method of Worksheet class failed" in write()
    assert (book.sheet_names(), book.active, excel.settings) == (["Data"], "Data", before)
    assert [each.name for each in excel.books] == ["sales.xlsx", "sales results.regression.xlsx"]


def test_a_refresh_refused_halfway_puts_the_old_sheets_back(excel, opened, click):
    book = opened(excel, sales())
    write()
    before = {name: values(book, name) for name in book.sheet_names()}
    fail_on_copy(excel, 2, refuse)
    assert "workbook of their own" in click(excel, "refresh").told[0]
    assert {name: values(book, name) for name in book.sheet_names()} == before


def test_tidying_up_waits_for_someone_who_starts_typing_halfway(excel, opened, monkeypatch):
    book = opened(excel, sales())
    before = dict(excel.settings)
    fail_on_copy(excel, 2, lambda: setattr(excel, "editing", True))
    monkeypatch.setattr(delivery.time, "sleep", lambda _: setattr(excel, "editing", False))
    with pytest.raises(BusyError):
        write()
    assert (book.sheet_names(), excel.settings, excel.books) == (["Data"], before, [book])


def test_a_file_gets_its_results_in_a_copy_beside_it(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Data"
    for row in sales():
        workbook.active.append(row)
    workbook.save(tmp_path / "sales.xlsx")
    host = FileHost(tmp_path / "sales.xlsx")
    message = host.write(api.run_on(find_table(host.source(), SPEC), SPEC))
    copy = tmp_path / "sales.regression.xlsx"
    assert str(copy) in message
    assert openpyxl.load_workbook(copy).sheetnames[0] == "Data"
