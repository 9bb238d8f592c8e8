import json
import os
import re
import shutil
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import openpyxl
import pytest

from tests.batch.support import (
    HEADER,
    as_json,
    estimates,
    fitted,
    listing,
    retype,
    rows,
    slope,
    snapshot,
    workbook,
)
from tests.support.command import invoke
from tests.support.needs import needs_chromium
from xlregress.batch.state import STATE_FILE, open_state
from xlregress.cli.commands import cli

pytestmark = pytest.mark.usefixtures("in_process")


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def batch(*arguments, status=0):
    """By input, its entry in the index."""
    printed = as_json("batch", *arguments, status=status)
    return {each["input"]: each for each in printed["workbooks"]}


def statuses(*arguments):
    return {name: each["status"] for name, each in batch(*arguments).items()}


def test_folders_are_mirrored_and_equal_names_never_collide(tmp_path):
    for seed, name in enumerate(["in/sales.xlsx", "in/north/deep/sales.XLSX"]):
        workbook(Path(name), rows(seed=seed))
    lines = [HEADER, *rows(seed=2)]
    Path("in/sales.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    for name in ("~$sales.xlsx", "._sales.xlsx", "notes.docx"):
        Path("in", name).write_text("not data")
    before = snapshot(Path("in"))
    found = batch("in", "in/sales.xlsx", "--y", "sales", "--out", "out")
    stems = ("north/deep/sales", "sales.csv", "sales")
    assert listing(Path("out")) == [
        *(f"index.{kind}" for kind in ("html", "json", "xlsx")),
        *(f"{stem}.regression.{kind}" for stem in stems for kind in ("html", "xlsx")),
    ]
    for seed, name in enumerate(["sales.xlsx", "north/deep/sales.XLSX", "sales.csv"]):
        assert estimates(found[name]["models"][0])["spend"] == pytest.approx(slope(rows(seed=seed)))
    assert snapshot(Path("in")) == before


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        (["in/*.xlsx"], ["[27] a.xlsx"]),
        (["in/[27] a.xlsx"], ["[27] a.xlsx"]),
        (["in/**/b.*"], ["x/b.xlsx"]),
        (["in/*"], ["[27] a.xlsx", "x/b.xlsx"]),
        (["in/x", "other"], ["in/x/b.xlsx", "other/b.xlsx"]),
    ],
)
def test_globs_and_several_folders(paths, expected):
    for name in ("in/[27] a.xlsx", "in/x/b.xlsx", "other/b.xlsx"):
        workbook(Path(name))
    assert list(batch(*paths, "--y", "sales", "--out", "out", "--dry-run")) == expected


def test_bad_and_missing_files_are_named_and_stop_nothing():
    workbook(Path("in/good.xlsx"))
    Path("in/cut.xlsx").write_bytes(Path("in/good.xlsx").read_bytes()[:500])
    outcome = invoke("batch", "in", "in/gone.xlsx", "in/*.ods", "--y", "sales")
    assert outcome.exit_code == 1
    assert "1 workbook fitted; 3 failed." in outcome.stdout
    sheet = openpyxl.load_workbook("in/index.xlsx")["Problems"]
    for name in ("cut.xlsx", "gone.xlsx", "in/*.ods"):
        assert f"Failed: {name}: " in outcome.stderr
        assert name in Path("in/index.html").read_text("utf-8")
        assert name in [cell.value for cell in sheet["A"]]


def test_the_index_compares_the_workbooks_and_links_to_their_reports():
    names = ["=1+1 #2 & 100%.xlsx", "東京/a b.xlsx"]
    for seed, name in enumerate(names):
        workbook(Path("in", name), rows(seed=seed))
    batch("in", "--y", "sales", "--out", "out", "--title", "<b>Sales</b>")
    page = Path("out/index.html").read_text("utf-8")
    assert "<b>" not in page
    links = set(map(unescape, re.findall(r'<a href="([^"]+)"', page)))
    assert [Path("out", unquote(link)).is_file() for link in links] == [True, True]
    header, *lines = openpyxl.load_workbook("out/index.xlsx")["Coefficients"].iter_rows(min_row=4)
    column = [cell.value for cell in header].index("spend")
    for seed, line in enumerate(lines):
        assert (line[0].value, line[0].data_type) == (names[seed], "s")
        assert line[0].hyperlink.target in links
        assert line[column].value == pytest.approx(slope(rows(seed=seed)))
    assert len(json.loads(Path("out/index.json").read_bytes())["workbooks"]) == len(lines) == 2


def test_the_index_says_when_coefficients_are_measured_from_different_levels():
    workbook(Path("in/a.xlsx"))
    workbook(Path("in/b.xlsx"), [[*line[:2], line[2].replace("East", "North")] for line in rows()])
    batch("in", "--y", "sales")
    cells = [cell.value for cell in openpyxl.load_workbook("in/index.xlsx")["Coefficients"]["C"]]
    assert cells[3:] == ["region measured from", "East", "North"]


@needs_chromium
def test_each_report_can_be_printed():
    workbook(Path("in/a.xlsx"))
    batch("in", "--y", "sales", "--pdf")
    assert Path("in/a.regression.pdf").read_bytes().startswith(b"%PDF")


def test_a_second_run_does_only_what_changed():
    for name in "abcd":
        workbook(Path(f"in/{name}.xlsx"))
    arguments = ("in", "--y", "sales")
    batch(*arguments)
    files, times = listing(Path("in")), Path("in/a.xlsx").stat()
    workbook(Path("in/a.xlsx"), rows(seed=1))
    os.utime("in/a.xlsx", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("in/b.regression.html").unlink()
    Path("in/c.xlsx").touch()
    assert list(statuses(*arguments).values()) == ["done", "done", "unchanged", "unchanged"]
    assert set(statuses(*arguments, "--x", "spend").values()) == {"done"}
    assert listing(Path("in")) == files


def test_a_changed_template_is_a_change():
    workbook(Path("in/a.xlsx"))
    template = Path("look/html/report.html")
    template.parent.mkdir(parents=True)
    for text in ("First", "Other"):
        template.write_text(text)
        batch("in", "--y", "sales", "--templates", "look")
        assert Path("in/a.regression.html").read_text().startswith(text)


def test_saved_models_run_and_only_untouched_outputs_are_skipped():
    for name in "abc":
        fitted(workbook(Path(f"source/{name}.xlsx")), "--out", "in")
    retype(Path("in/a.regression.xlsx"), [HEADER, *rows(40)])
    shutil.copy("in/b.regression.xlsx", "in/renamed.xlsx")
    found = batch("in")
    assert {name: each["models"][0]["n"] for name, each in found.items()} == {
        "a.regression.xlsx": 40,
        "renamed.xlsx": 30,
    }
    assert "10 more than at the last run" in Path("in/index.html").read_text("utf-8")
    assert statuses("in") == dict.fromkeys(found, "unchanged")
    assert not list(Path("in").glob("*.regression*.regression*"))


def test_the_users_own_index_is_left_alone():
    workbook(Path("in/index.xlsx"))
    before = Path("in/index.xlsx").read_bytes()
    for _ in range(2):
        assert list(batch("in", "--y", "sales")) == ["index.xlsx"]
    assert Path("in/index.xlsx").read_bytes() == before
    assert Path("in/index-2.html").exists()


def test_an_index_that_the_user_has_saved_is_kept_but_is_no_input():
    workbook(Path("in/a.xlsx"))
    batch("in", "--y", "sales")
    openpyxl.load_workbook("in/index.xlsx").save("in/index.xlsx")
    assert list(batch("in", "--y", "sales")) == ["a.xlsx"]
    assert Path("in/index-2.xlsx").exists()


def test_a_dry_run_names_the_files_of_the_real_one_and_writes_nothing(tmp_path):
    workbook(Path("in/a.xlsx"))
    arguments = ("batch", "in", "--y", "sales", "--out", "out", "--email", "a@example.com")
    said = invoke(*arguments, "--dry-run").stdout
    assert not Path("out").exists()
    invoke(*arguments)
    written = {str(path) for path in (tmp_path / "out").glob("a.*")}
    assert set(re.findall("would write (.*)", said)) == written
    before = snapshot(tmp_path)
    assert "a.xlsx: unchanged" in invoke(*arguments, "--dry-run").stdout
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["empty", "--y", "sales"], 1, "There is no workbook"),
        (["in"], 1, "holds no saved model"),
        (["in", "--x", "spend"], 2, "need --y"),
        (["in", "--y", "sales", "--email", "nobody"], 2, "not an email address"),
        (["in", "--y", "sales", "--email", "a@example.com", "--send"], 1, "no mail server"),
        (["in", "--y", "sales", "--out", "in/a.xlsx"], 1, "cannot be written"),
    ],
)
def test_mistakes_are_explained(arguments, status, message):
    workbook(Path("in/a.xlsx"))
    Path("empty").mkdir()
    outcome = invoke("batch", *arguments)
    assert (outcome.exit_code, message in outcome.stderr) == (status, True), outcome.stderr
    assert not list(Path().rglob("*.regression*"))


def test_two_batches_cannot_share_a_folder():
    workbook(Path("in/a.xlsx"))
    for _ in ("a new state", "an existing one"):
        with open_state(Path("in"), "", only_read=False):
            assert "Another batch is writing" in invoke("batch", "in", "--y", "sales").stderr


def test_a_damaged_state_is_never_silently_replaced():
    workbook(Path("in/a.xlsx"))
    Path("in", STATE_FILE).write_bytes(b"x" * 5000)
    assert "is damaged" in invoke("batch", "in", "--y", "sales").stderr


def test_jobs_that_share_a_folder_each_replace_only_their_own_reports():
    def report(name, x):
        Path(name).write_text(f'inputs = "a.xlsx"\n[[model]]\ny = "sales"\nx = "{x}"')
        return as_json("run", name)["workbooks"][0]["models"][0]["report"]

    workbook(Path("a.xlsx"))
    first = [report("one.toml", "spend"), report("two.toml", "region")]
    assert first == ["a.regression.html", "a.regression-2.html"]
    retype(Path("a.xlsx"), [["A new title row"], [], HEADER, *rows(40)])
    assert [report("one.toml", "spend"), report("two.toml", "region")] == first


def test_a_file_that_cannot_be_read_at_first_is_never_taken_as_unchanged(monkeypatch):
    def locked(*_):
        raise PermissionError

    monkeypatch.setattr("hashlib.file_digest", locked)
    for count in (30, 40):
        workbook(Path("in/a.xlsx"), rows(count))
        assert batch("in", "--y", "sales")["a.xlsx"]["models"][0]["n"] == count


def test_a_batch_runs_with_no_console_as_under_pythonw(monkeypatch):
    workbook(Path("in/a.xlsx"))
    monkeypatch.setattr("sys.stdout", None)
    monkeypatch.setattr("sys.stderr", None)
    cli(["batch", "in", "--y", "sales"], standalone_mode=False)
    assert Path("in/index.html").exists()
