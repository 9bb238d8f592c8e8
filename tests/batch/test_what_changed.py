"""What a batch and its messages say of the batch's own last run."""

import re
import stat
import sys
from email import message_from_bytes, policy
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from tests.batch.support import (
    HEADER,
    as_json,
    fitted,
    retype,
    rewrite,
    rows,
    slope,
    workbook,
    workbook_bytes,
)
from tests.support.command import invoke
from xlregress.batch import work
from xlregress.batch.state import STATE_FILE

pytestmark = pytest.mark.usefixtures("in_process")

SAME = "The figures are the same as at the last run."
GROUPS = """inputs = "sales.xlsx"
[[model]]
y = "sales"
x = "spend"
by = "region"
[mail]
to = "all@example.com"
[mail.groups]
East = "east@example.com"
West = "west@example.com"
"""


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def batch(*arguments):
    return {each["input"]: each for each in as_json("batch", *arguments)["workbooks"]}


def draft(name):
    return message_from_bytes(Path(f"{name}.regression.eml").read_bytes(), policy=policy.default)


def news(name):
    """The paragraph of a draft that tells of the last run."""
    text = draft(name).get_body(["plain"]).get_content()
    return next((line for line in text.splitlines() if "the last run" in line), "")


def steeper(lines, region=None):
    return [[s + 2 * x if region in (None, r) else s, x, r] for s, x, r in lines]


def test_the_index_says_which_workbooks_changed_and_how_and_only_once():
    for name in "abc":
        workbook(Path(f"in/{name}.xlsx"))
    arguments = ("in", "--y", "sales", "--x", "spend", "--x", "region")
    assert {each["changed"] for each in batch(*arguments).values()} == {None}
    workbook(Path("in/a.xlsx"), steeper(rows(36)))
    rewrite(Path("in/b.xlsx"), lambda _, content: content)
    said = invoke("batch", *arguments).stdout
    assert "3 workbooks fitted (1 changed since the last run and 2 unchanged)." in said
    assert "Changed: a.xlsx: 36 rows fitted, 6 more than at the last run." in said
    assert "Replaced 4 files of an earlier run." in said
    move = f"spend from {slope(rows()):.2f} to {slope(steeper(rows(36))):.2f}"
    assert move in Path("in/index.html").read_text("utf-8")
    again = batch(*arguments)
    assert [(each["changed"], each["notes"]) for each in again.values()] == [(False, [])] * 3


def test_saved_models_are_compared_with_the_batchs_run_and_not_with_the_workbooks():
    book = fitted(workbook(Path("sales.xlsx"))).rename("mine.xlsx")
    retype(book, [HEADER, *rows(40)])
    assert "the one saved in the workbook" in batch(book)["mine.xlsx"]["notes"][0]
    retype(book, [HEADER, *rows(30)])
    entry = batch(book)["mine.xlsx"]
    assert entry["changed"]
    assert entry["notes"][0] == "30 rows fitted, 10 fewer than at the last run."


def test_an_input_that_changes_during_a_run_and_is_put_back_is_fitted_again(monkeypatch):
    book = workbook(Path("in/a.xlsx"))
    first, open_file = book.read_bytes(), work.open_file
    with monkeypatch.context() as patch:
        patch.setattr(work, "open_file", lambda path: open_file(workbook(path, rows(40))))
        assert batch("in", "--y", "sales")["a.xlsx"]["models"][0]["n"] == 40
    book.write_bytes(first)
    assert batch("in", "--y", "sales")["a.xlsx"]["models"][0]["n"] == 30


@pytest.mark.parametrize("title", ["", "Sales", "Sales " * 60])
def test_each_groups_message_names_its_group(title):
    workbook(Path("sales.xlsx"))
    Path("job.toml").write_text(GROUPS + (f'[branding]\ntitle = "{title}"' if title else ""))
    as_json("run", "job.toml")
    for group in ("East", "West"):
        message = draft(f"sales {group}")
        assert message["Subject"].endswith(f": {group}")
        assert message["Subject"].count(group) == 1
        names = [part.get_filename() for part in message.iter_attachments()]
        assert names == [f"sales {group}.summary.html", f"sales {group}.summary.xlsx"]


def test_a_message_tells_what_changed_with_no_figure_level_or_other_group():
    workbook(Path("sales.xlsx"), rows(40))
    Path("job.toml").write_text(GROUPS)
    as_json("run", "job.toml")
    assert news("sales") == ""
    north = [[*line[:2], "North"] for line in rows(12, seed=3)]
    workbook(Path("sales.xlsx"), [*steeper(rows(40), "West"), *north])
    for _ in ("the first draft", "one made again on the same data"):
        as_json("run", "job.toml")
        assert news("sales") == (
            "52 rows fitted, 12 more than at the last run. New: 1 group. Moved by more than one "
            "standard error: the effect of spend (up in 1 group)."
        )
        assert news("sales West") == (
            "20 rows fitted, as at the last run. Moved by more than one standard error: the effect "
            "of spend (up)."
        )
        assert news("sales East") == SAME
        Path("sales.regression.html").unlink()


def test_a_message_names_a_categorys_column_and_the_warnings_that_came_and_went():
    def run(lines, *more):
        workbook(Path("sales.xlsx"), lines)
        arguments = ("--y", "sales", "--x", "spend", "--x", "region", "--email", "a@example.com")
        return batch("sales.xlsx", *arguments, *more)["sales.xlsx"]["models"][0]["warnings"]

    run(rows(40))
    lower = [
        [sales - 50 if region == "West" else sales, x, region] for sales, x, region in rows(40)
    ]
    (warning,) = run([*lower, *[[200, "n/a", "East"]] * 8])
    assert news("sales").endswith(f"error: the differences by region. New warning: {warning}")
    run(lower)
    assert news("sales").endswith(f"This warning has cleared: {warning}")
    run(steeper(lower), "--with-rows")
    assert re.search(r"spend from 3\.\d\d to 5\.\d\d|spend from 2\.\d\d to 4\.\d\d", news("sales"))


def test_a_groups_line_in_the_index_links_to_its_own_report():
    workbook(Path("sales.xlsx"))
    Path("job.toml").write_text(GROUPS.replace('West = "west@example.com"', ""))
    models = as_json("run", "job.toml")["workbooks"][0]["models"]
    assert [each["report"] for each in models] == [
        "sales East.regression.html",
        "sales.regression.html",
    ]
    assert 'href="sales%20East.regression.html"' in Path("index.html").read_text("utf-8")


def test_the_index_keeps_the_largest_effect_among_many_terms():
    x = np.random.default_rng(0).normal(size=(80, 16))
    y = x[:, :14].sum(axis=1) / 10 + 5 * x[:, 14] + x[:, 15]
    lines = [[*"abcdefghijklmn", "largest", "y"], *np.column_stack([x[:, :15], y]).tolist()]
    Path("wide.xlsx").write_bytes(workbook_bytes({"Data": lines}))
    batch("wide.xlsx", "--y", "y")
    page = Path("index.html").read_text("utf-8")
    assert ">largest</th>" in page
    assert "The 12 of 15 terms with the largest" in page


def test_a_draft_that_a_later_run_removes_is_named():
    workbook(Path("a.xlsx"))
    batch("a.xlsx", "--y", "sales", "--email", "a@example.com")
    assert "would remove" in invoke("batch", "a.xlsx", "--y", "sales", "--dry-run").stdout
    assert 'Removed "a.regression.eml"' in invoke("batch", "a.xlsx", "--y", "sales").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_the_index_and_the_state_are_as_private_as_the_most_private_input():
    workbook(Path("in/a.xlsx")).chmod(0o644)
    workbook(Path("in/b.xlsx")).chmod(0o600)
    batch("in", "--y", "sales", "--out", "out")
    for name in ("index.html", "index.json", "index.xlsx", STATE_FILE, "b.regression.html"):
        assert stat.S_IMODE(Path("out", name).stat().st_mode) == 0o600


@pytest.mark.parametrize("door", ["fit", "batch", "run"])
def test_a_brief_report_holds_no_row_and_the_workbook_is_whole(door):
    lines = [[f"Person {number}", *line] for number, line in enumerate(rows())]
    Path("pay.xlsx").write_bytes(workbook_bytes({"Data": [["name", *HEADER], *lines]}))
    job = 'inputs = "pay.xlsx"\n[[model]]\ny = "sales"\n[output]\nbrief = '
    for brief in (False, True):
        Path("job.toml").write_text(job + str(brief).lower())
        options = ("pay.xlsx", "--y", "sales", *(["--brief"] if brief else []))
        as_json(door, *(["job.toml"] if door == "run" else options))
        assert ("Person 17" in Path("pay.regression.html").read_text("utf-8")) is not brief
    assert as_json("refresh", "pay.regression.xlsx")["changes"][0]["sentences"] == [SAME]


def test_what_an_interrupted_run_found_is_told_by_the_next(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    batch(workbook(Path("a.xlsx")), "--y", "sales")
    with monkeypatch.context() as patch:
        patch.setattr("xlregress.batch.runner.write_index", interrupt)
        assert invoke("batch", workbook(Path("a.xlsx"), rows(33)), "--y", "sales").exit_code == 1
    assert [batch("a.xlsx", "--y", "sales")["a.xlsx"]["changed"] for _ in "12"] == [True, False]


def test_only_the_terminal_names_a_flag():
    workbook(Path("in/a.xlsx"), [[*line[:2], "East"] for line in rows()])
    Path("in/b.csv").write_text(
        "sales,day\n" + "".join(f"{n * n},0{n}/0{n % 4 + 1}/2025\n" for n in range(1, 10))
    )
    outcome = invoke("batch", "in", "--y", "sales", "--email", "a@example.com")
    assert "--date-order dmy" in outcome.stderr
    sheets = openpyxl.load_workbook("in/index.xlsx")
    page = re.sub(r"(?s)<style.*?</style>|<!--.*?-->", "", Path("in/index.html").read_text("utf-8"))
    for text in (page, Path("in/index.json").read_text(), str([list(s.values) for s in sheets])):
        assert "b.csv" in text
        assert not re.search(r"--[a-z]|date_order", text)


def test_a_message_that_withholds_its_model_tells_only_of_the_rows():
    for lines in (rows(3), steeper(rows(4))):
        batch(
            workbook(Path("a.xlsx"), lines),
            "--y",
            "sales",
            "--x",
            "spend",
            "--email",
            "a@b.example",
        )
    assert news("a") == "4 rows fitted, 1 more than at the last run."
