import email
import errno
import io
import json
import os
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from xlregress.data.dataset import Origin
from xlregress.deliver.outputs import Identity, is_untouched_output, write_outputs
from xlregress.errors import DeliveryError
from xlregress.spec import Spec


def workbook(text):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = text
    book.save(buffer)
    return buffer.getvalue()


def write(folder, text="first", source="sales.xlsx", table="Data!A1", target="y", stem="sales"):
    identity = Identity(source and folder / source, table, target)
    contents = {".xlsx": workbook(text), ".html": f"<p>{text}</p>".encode()}
    return write_outputs(folder, stem, identity, contents).paths


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def first_cell(path):
    return openpyxl.load_workbook(path).active["A1"].value


def test_each_format_still_reads_with_its_stamp(tmp_path):
    contents = {
        ".xlsx": workbook("text"),
        ".html": b"<!doctype html><p>text",
        ".eml": b"Subject: Pay\r\n\r\nBody\r\n",
        ".pdf": b"%PDF-1.4\ntrailer\nstartxref\n9\n%%EOF\n",
        ".json": b'{"schema": 1}',
    }
    files = write_outputs(tmp_path, "sales", Identity(tmp_path / "secret.csv", "", "y"), contents)
    assert names(tmp_path) == sorted(f"sales.regression{suffix}" for suffix in contents)
    assert first_cell(files[".xlsx"]) == "text"
    message = email.message_from_bytes(files[".eml"].read_bytes())
    assert (message["Subject"], message.get_payload()) == ("Pay", "Body\r\n")
    assert json.loads(files[".json"].read_bytes())["schema"] == 1
    assert files[".pdf"].read_bytes().endswith(b"\nstartxref\n9\n%%EOF\n")
    assert all(map(is_untouched_output, files.paths.values()))
    assert not any(b"secret" in path.read_bytes() for path in files.paths.values())


def test_a_workbook_that_already_has_a_stamp_gets_only_the_new_one(tmp_path):
    earlier = write(tmp_path)[".xlsx"]
    again = write_outputs(tmp_path, "b", Identity(earlier, "", ""), {".xlsx": earlier.read_bytes()})
    with zipfile.ZipFile(again[".xlsx"]) as archive:
        assert archive.read("docProps/custom.xml").count(b"xlregress-output") == 1
        assert archive.testzip() is None


def test_the_same_run_replaces_its_output_even_after_the_folder_moves(tmp_path):
    write(tmp_path / "old")
    folder = (tmp_path / "old").rename(tmp_path / "new")
    assert first_cell(write(folder, "second")[".xlsx"]) == "second"
    assert names(folder) == ["sales.regression.html", "sales.regression.xlsx"]


@pytest.mark.parametrize(
    "other", [{"source": "sales.csv"}, {"table": "Data!F1"}, {"target": "z"}, {"source": None}]
)
def test_another_source_range_or_target_takes_the_next_name(tmp_path, other):
    first, second = write(tmp_path), write(tmp_path, "second", **other)
    assert [path.name for path in second.values()] == [
        "sales.regression-2.xlsx",
        "sales.regression-2.html",
    ]
    assert first_cell(first[".xlsx"]) == "first"


def test_a_found_table_keeps_its_identity_as_it_grows_but_a_named_range_does_not():
    def identity(cells, asked):
        return Identity.of(Path("a.xlsx"), Origin("a.xlsx", "S", cells), Spec(y="y", range=asked))

    assert identity("A1:C9", None) == identity("A1:C20", None)
    assert identity("A1:C9", "A1:C9") != identity("A1:C20", "A1:C20")


def test_an_output_that_was_saved_since_is_kept(tmp_path):
    path = write(tmp_path)[".xlsx"]
    book = openpyxl.load_workbook(path)
    book.active["A1"] = "mine"
    book.save(path)
    assert not is_untouched_output(path)
    for text in ("second", "third"):
        assert write(tmp_path, text)[".xlsx"].name == "sales.regression-2.xlsx"
    assert first_cell(path) == "mine"


def test_an_edit_that_leaves_the_stamp_in_place_is_noticed(tmp_path):
    path = write(tmp_path)[".html"]
    path.write_bytes(path.read_bytes().replace(b"first", b"FIRST"))
    assert write(tmp_path)[".html"].name == "sales.regression-2.html"


def test_the_input_is_never_replaced_even_when_it_is_our_own_output(tmp_path):
    made = write(tmp_path, source="sales.regression.xlsx")[".xlsx"]
    assert made.name == "sales.regression.xlsx"
    again = write(tmp_path, "second", source=made.name, stem=made.stem)
    assert again[".xlsx"].name == "sales.regression-2.xlsx"
    assert first_cell(made) == "first"


@pytest.mark.parametrize(
    ("stem", "expected"),
    [
        ("sales.regression", "sales"),
        ("sales.Regression-12", "sales"),
        ("Q1.2026 sales", "Q1.2026 sales"),
        ("con", "_con"),
        ("LPT1.old", "_LPT1.old"),
        ("console", "console"),
        ("../a:b?\n", "_a_b__"),
        ("", "results"),
        ("売" * 100, "売" * 73),
    ],
)
def test_names(tmp_path, stem, expected):
    assert write(tmp_path, stem=stem)[".html"] == tmp_path / f"{expected}.regression.html"


def test_a_file_held_open_leaves_the_earlier_set_whole(tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in write(tmp_path).values()}
    replace = Path.replace

    def refuse_html(self, target):
        if Path(target).suffix == ".html":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", refuse_html)
    with pytest.raises(DeliveryError, match=r"sales\.regression\.html.*open in Excel"):
        write(tmp_path, "second")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch):
    def fill_up(*_):
        yield b"the start of a file"
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("xlregress.deliver.outputs.stamped", fill_up)
    with pytest.raises(DeliveryError, match="No space left"):
        write(tmp_path)
    assert names(tmp_path) == []


def test_a_file_in_place_of_the_folder(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(DeliveryError, match="it is a file"):
        write(tmp_path / "out")


def test_a_disk_without_links(tmp_path, monkeypatch):
    def no_links(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", no_links)
    write(tmp_path)
    assert names(tmp_path) == ["sales.regression.html", "sales.regression.xlsx"]


def test_a_name_taken_halfway_through_is_given_up_whole(tmp_path, monkeypatch):
    link, rival = os.link, tmp_path / "sales.regression.html"

    def rival_arrives(*paths):
        link(*paths)
        rival.write_text("theirs")

    monkeypatch.setattr(os, "link", rival_arrives)
    write(tmp_path)
    assert names(tmp_path) == ["sales.regression-2.html", "sales.regression-2.xlsx", rival.name]
    assert rival.read_text() == "theirs"


def test_many_writers_of_one_name_each_get_a_whole_set(tmp_path):
    texts = [f"run {number}" for number in range(16)]
    with ThreadPoolExecutor(16) as pool:
        sets = list(pool.map(lambda text: write(tmp_path, text, target=text), texts))
    assert len(names(tmp_path)) == 32
    for text, files in zip(texts, sets, strict=True):
        assert first_cell(files[".xlsx"]) == text
        assert files[".html"].read_text().startswith(f"<p>{text}</p>")


def test_an_output_is_known_under_any_name(tmp_path):
    assert is_untouched_output(Path(shutil.copy(write(tmp_path)[".xlsx"], tmp_path / "copy.xlsx")))
    assert not is_untouched_output(tmp_path / "missing.xlsx")


def write_with_extras(folder):
    contents = {".html": b"<p>", ".pdf": b"%PDF", ".eml": b"Subject: Old\r\n\r\n"}
    identity = Identity(folder / "sales.xlsx", "Data!A1", "y")
    return write_outputs(folder, "sales", identity, contents).paths


def test_an_earlier_pdf_or_draft_is_not_left_beside_newer_results(tmp_path):
    write_with_extras(tmp_path)
    write(tmp_path)
    assert names(tmp_path) == ["sales.regression.html", "sales.regression.xlsx"]


def test_a_draft_that_was_edited_stays_with_its_own_set(tmp_path):
    draft = write_with_extras(tmp_path)[".eml"]
    draft.write_bytes(draft.read_bytes() + b"Dear Ana")
    assert write(tmp_path)[".html"].name == "sales.regression-2.html"
    assert len(names(tmp_path)) == 5


def test_an_earlier_draft_held_open_leaves_the_earlier_set_whole(tmp_path, monkeypatch):
    before = {path: path.read_bytes() for path in write_with_extras(tmp_path).values()}
    unlink = Path.unlink

    def refuse_draft(self, missing_ok=False):
        if self.suffix == ".eml":
            raise PermissionError(errno.EACCES, "Access is denied")
        unlink(self, missing_ok)

    monkeypatch.setattr(Path, "unlink", refuse_draft)
    with pytest.raises(DeliveryError, match=r"sales\.regression\.eml"):
        write(tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
