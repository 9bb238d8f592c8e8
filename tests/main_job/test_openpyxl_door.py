import io
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
from openpyxl.drawing import image

import xlregress
from tests.batch.support import HEADER, as_json, estimates, rows, slope, workbook


@pytest.fixture
def path(tmp_path):
    return workbook(tmp_path / "sales.xlsx", Notes=[["Twice", "=Data!A2*2"]])


@pytest.mark.parametrize("given", [lambda book: book, lambda book: book["Data"]])
def test_save_writes_the_workbook_as_it_stands_with_sheets_that_refresh(path, tmp_path, given):
    book = openpyxl.load_workbook(path)
    for line in rows(35)[30:]:
        book["Data"].append(line)
    result = xlregress.fit(given(book), "sales")
    book["Notes"]["A2"] = "typed after the fit"
    modified = book.properties.modified
    files = result.save(tmp_path / "out")
    assert (book.sheetnames, book.properties.modified, files.notes) == (
        ["Data", "Notes"],
        modified,
        [],
    )
    copy = openpyxl.load_workbook(files.workbook)
    assert copy.sheetnames[:3] == ["Data", "Notes", "Summary"]
    assert list(copy["Notes"].values) == [("Twice", "=Data!A2*2"), ("typed after the fit", None)]
    (model,) = as_json("refresh", files.workbook)["models"]
    assert estimates(model)["spend"] == pytest.approx(slope(rows(35)))


def test_a_workbook_made_in_memory(tmp_path):
    book = openpyxl.Workbook()
    for line in (HEADER, *rows()):
        book.active.append(line)
    files = xlregress.fit(book, "sales").save(tmp_path)
    assert as_json("refresh", files.workbook)["changes"][0]["kept"] == {}


def test_a_workbook_of_values_only_says_that_its_copy_has_no_formulas(path, tmp_path):
    files = xlregress.fit(openpyxl.load_workbook(path, data_only=True), "sales").save(tmp_path)
    assert "values in place of any formulas" in files.message


def test_a_read_only_workbook_is_copied_whole_even_once_closed(path, tmp_path):
    book = openpyxl.load_workbook(path, read_only=True, data_only=True)
    result = xlregress.fit(book, "sales")
    assert next(book["Data"].values) == tuple(HEADER)
    book.close()
    files = result.save(tmp_path)
    assert openpyxl.load_workbook(files.workbook)["Notes"]["B1"].value == "=Data!A2*2"
    assert files.message == ""
    with pytest.raises(xlregress.DataError, match="has been closed"):
        xlregress.fit(book, "sales")


def test_macros_are_kept(path, tmp_path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/vbaProject.bin", b"macros")
    files = xlregress.fit(openpyxl.load_workbook(path, keep_vba=True), "sales").save(tmp_path)
    with zipfile.ZipFile(files.workbook) as archive:
        assert (files.workbook.suffix, archive.read("xl/vbaProject.bin")) == (".xlsm", b"macros")


def test_a_picture_can_still_be_saved_by_its_owner(path, tmp_path, monkeypatch):
    def as_pillow(stream):
        return SimpleNamespace(size=(9, 9), format="PNG", fp=stream)

    monkeypatch.setattr(image, "_import_image", as_pillow)
    book = openpyxl.load_workbook(path)
    book["Notes"].add_image(image.Image(io.BytesIO(b"pixels")))
    ours = xlregress.fit(book, "sales").save(tmp_path).workbook
    book.save(tmp_path / "theirs.xlsx")
    for saved in (ours, tmp_path / "theirs.xlsx"):
        with zipfile.ZipFile(saved) as archive:
            assert archive.read("xl/media/image1.png") == b"pixels"


def test_only_an_open_workbook_can_be_added_to_and_asking_imports_no_xlwings(path):
    script = (
        "import sys, openpyxl, xlregress\n"
        "try: xlregress.fit(openpyxl.load_workbook(sys.argv[1]), 'sales').add_sheets()\n"
        "except xlregress.UsageError as error: print(error, 'xlwings' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.stdout.endswith("Use save() to write a copy with the sheets added. False\n")
