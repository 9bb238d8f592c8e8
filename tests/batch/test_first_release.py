"""Files in first_release/ were written by the first release, and are never made again."""

import shutil
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from email import message_from_bytes, policy
from pathlib import Path

import pytest

from tests.batch.support import (
    HEADER,
    as_json,
    retype,
    rewrite,
    rows,
    sheet_names,
    snapshot,
    workbook,
)
from tests.support.libreoffice import convert
from tests.support.needs import needs_libreoffice
from xlregress.batch import digests
from xlregress.batch.state import STATE_FILE

pytestmark = pytest.mark.usefixtures("in_process")

FIRST_RELEASE = Path(__file__).parent / "first_release"
OFFICE, EAST = "office@example.com", "east@example.com"


@pytest.fixture
def job(tmp_path, inbox, monkeypatch):
    """It mailed north.xlsx and south.csv to both addresses. Every figure has changed since."""
    shutil.copytree(FIRST_RELEASE / "in", tmp_path / "in")
    (tmp_path / "out").mkdir()
    shutil.copy(FIRST_RELEASE / "north-results.xlsx", tmp_path / "out" / "north.regression.xlsx")
    with closing(sqlite3.connect(tmp_path / "out" / STATE_FILE)) as database:
        database.executescript((FIRST_RELEASE / "state.sql").read_text("utf-8"))
    gist = digests._gist
    monkeypatch.setattr(digests, "_gist", lambda model: ["worked out anew", *gist(model)])
    return Path(shutil.copy(FIRST_RELEASE / "job.toml", tmp_path))


def sent(job):
    entries = as_json("run", job, "--send")["workbooks"]
    mail = [(entry["input"], each) for entry in entries for each in entry["mail"]]
    assert {each["status"] for _, each in mail} <= {"sent", "sent before"}
    return [(name, *each["to"]) for name, each in mail if each["status"] == "sent"]


def save_again(job):
    rewrite(job.parent / "in/north.xlsx", lambda _, content: content)


def move(job):
    (job.parent / "in/2026").mkdir()
    for name in ("north.xlsx", "south.csv"):
        (job.parent / "in" / name).rename(job.parent / "in/2026" / name)


@pytest.mark.parametrize("first", [("--send",), (), ("--send", "--dry-run")])
def test_nobody_is_mailed_again_then_or_after_a_save_or_a_move(job, inbox, first):
    entries = as_json("run", job, *first)["workbooks"]
    assert [each["changed"] for each in entries] == [False, False]
    save_again(job)
    if "--dry-run" not in first:
        text = job.parent / "in/south.csv"
        text.write_bytes(text.read_bytes().replace(b"\n", b"\r\n"))
    assert sent(job) == []
    move(job)
    assert (sent(job), inbox.messages) == ([], [])


@pytest.mark.parametrize("change", [save_again, move])
def test_nor_when_that_came_before_the_upgrade(job, change):
    change(job)
    assert sent(job) == []


def test_a_dry_run_leaves_the_old_state_as_it_was(job):
    as_json("run", job, "--dry-run")
    with closing(sqlite3.connect(job.parent / "out" / STATE_FILE)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)


def test_a_new_recipient_alone_is_mailed(job):
    job.write_text(job.read_text().replace(f'"{OFFICE}"', f'"{OFFICE}", "new@example.com"'))
    assert sent(job) == [("north.xlsx", "new@example.com"), ("south.csv", "new@example.com")]


def test_another_model_is_mailed(job):
    job.write_text(job.read_text().replace('["spend"]', '["log(spend)"]'))
    assert len(sent(job)) == 4


@pytest.mark.parametrize("has_run", [False, True])
def test_new_data_is_mailed_and_compared_with_the_first_releases_run(job, inbox, has_run):
    if has_run:
        sent(job)
    workbook(job.parent / "in/north.xlsx", rows(34, seed=1))
    assert sent(job) == [("north.xlsx", OFFICE), ("north.xlsx", EAST)]
    messages = [message_from_bytes(each.content, policy=policy.default) for each in inbox.messages]
    office, east = (each.get_body(["plain"]).get_content() for each in messages)
    assert "34 rows fitted, 4 more than at the last run." in office
    assert "17 rows fitted, 2 more than at the last run." in east


def test_a_group_whose_rows_are_the_same_outlasts_the_next_release_too(job, monkeypatch):
    sent(job)
    monkeypatch.setattr(digests, "_gist", lambda model: ["and again", model["n"]])
    workbook(job.parent / "in/north.xlsx", [[250, 41, "West"], *rows(30, seed=1)])
    assert sent(job) == [("north.xlsx", OFFICE)]


@pytest.fixture
def dated(tmp_path):
    return Path(shutil.copy(FIRST_RELEASE / "dated.xlsx", tmp_path))


def with_a_day(path, day):
    """Its weeks run from 2 March 2026. Dates are typed, since `retype` keeps no formats."""
    days = [date(2026, 3, 2) + timedelta(weeks=week) for week in range(30)]
    lines = [
        [str(d), sales, spend / 100] for d, (sales, spend, _) in zip(days, rows(), strict=True)
    ]
    retype(path, [["day", HEADER[0], "share"], [day, 190, 0.3], *lines])
    return " ".join(as_json("refresh", path)["changes"][0]["sentences"])


def test_an_earlier_day_changes_the_baseline_only_if_it_is_in_another_year(dated):
    assert "cannot be compared" not in with_a_day(dated, "2026-02-10")
    assert "measured from 2025-01-01, not 2026-01-01" in with_a_day(dated, "2023-02-10")


def test_its_untouched_sheets_are_replaced(dated):
    before = snapshot(dated.parent)
    (changes,) = as_json("refresh", dated)["changes"]
    assert (changes["replaced"], changes["kept"]) == (sheet_names(dated)[1:], {})
    assert snapshot(dated.parent).items() >= before.items()


@needs_libreoffice
def test_so_they_are_after_a_save_in_libreoffice(dated):
    (saved,) = convert([dated], "xlsx", dated.parent / "saved")
    (changes,) = as_json("refresh", saved)["changes"]
    assert (changes["replaced"], changes["kept"]) == (sheet_names(dated)[1:], {})
