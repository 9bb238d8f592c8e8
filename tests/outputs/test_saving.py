"""What a run does to the folder: names, earlier files, file modes and hidden copies."""

import os
import signal
import stat
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import xlregress
from tests.batch.support import rows, workbook
from tests.support.command import invoke
from xlregress.deliver.staging import Access, clear_abandoned, staging

on_unix = pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")


@pytest.fixture
def book(tmp_path):
    return workbook(tmp_path / "sales.xlsx")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def hidden(folder):
    return sorted(folder.glob(".xlregress-*.tmp"))


def test_keep_others_gives_each_model_its_own_name_and_replaces_only_that(book):
    def save(**options):
        files = xlregress.fit(book, "sales", **options).save(keep_others=True)
        return files.html.name, len(files.replaced)

    assert save(x="spend") == ("sales.regression.html", 0)
    assert save(x=["spend", "region"]) == ("sales.regression-2.html", 0)
    assert save(x="spend", intercept=False) == ("sales.regression-3.html", 0)
    assert save() == ("sales.regression-2.html", 2)


def test_a_second_save_says_what_it_replaced_and_removed(book):
    result = xlregress.fit(book, "sales")
    first, second = result.save(email="a@example.com"), result.save()
    assert (first.notes, second.removed) == ([], (first.email,))
    assert second.notes == [
        'Replaced the earlier "sales.regression.xlsx" and "sales.regression.html".',
        'Removed "sales.regression.eml", which belonged to the earlier results.',
    ]


@on_unix
@pytest.mark.parametrize(
    ("given", "expected"), [(0o600, 0o600), (0o400, 0o600), (0o640, 0o640), (0o777, 0o644)]
)
def test_results_are_no_more_readable_than_their_input(book, given, expected, monkeypatch):
    book.chmod(given)
    link, waiting = os.link, []
    monkeypatch.setattr(os, "link", lambda *paths: waiting.append(mode(paths[0])) or link(*paths))
    before = os.umask(0o022)
    try:
        files = xlregress.fit(book, "sales").save(email="a@example.com")
    finally:
        os.umask(before)
    assert {*waiting, *map(mode, (files.workbook, files.html, files.email))} == {expected}


@on_unix
def test_another_group_gains_nothing_by_the_inputs_group_rights(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "chown", refuse)
    with staging(tmp_path, Access(0o660, os.getegid() + 1)) as stage:
        assert mode(stage.write([b"pay"])) == 0o600


@on_unix
def test_the_hidden_copies_of_a_killed_run_are_cleared_by_the_next(book):
    script = (
        "import os, sys, xlregress\n"
        "os.link = lambda *_: os.kill(os.getpid(), 9)\n"
        "xlregress.fit(sys.argv[1], 'sales').save()"
    )
    assert subprocess.run([sys.executable, "-c", script, book]).returncode == -signal.SIGKILL
    assert any(path.read_bytes().startswith(b"PK") for path in hidden(book.parent))
    Path(book.parent, ".xlregress-0123456789abcdef.tmp").write_bytes(b"of the first release")
    xlregress.fit(book, "sales").save()
    assert hidden(book.parent) == []


def test_the_hidden_copies_of_a_run_under_way_are_left(tmp_path):
    with staging(tmp_path, Access()) as stage:
        waiting = stage.write([b"half"])
        clear_abandoned(tmp_path)
        assert waiting.read_bytes() == b"half"
    assert hidden(tmp_path) == []


def test_the_command_names_the_draft_that_it_removed(book):
    invoke("fit", book, "--y", "sales", "--email", "a@example.com")
    assert 'Removed "sales.regression.eml"' in invoke("fit", book, "--y", "sales").stdout


def test_the_copy_is_of_the_workbook_that_was_fitted(book):
    result = xlregress.fit(book, "sales")
    workbook(book, rows(40))
    assert openpyxl.load_workbook(result.save().workbook)["Data"].max_row == 31
