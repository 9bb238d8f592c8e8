import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from email import message_from_bytes, policy

import pytest

from tests.batch.support import (
    FORMAT_1,
    HEADER,
    as_json,
    fitted,
    retype,
    rewrite,
    rows,
    sheet_names,
    workbook,
    workbook_bytes,
)
from tests.support.command import invoke
from xlregress.batch import post
from xlregress.batch.state import STATE_FILE
from xlregress.deliver.mail import NoServiceError

pytestmark = pytest.mark.usefixtures("in_process")

A, B = "a@example.com", "b@example.com"


def job(folder, mail, model=""):
    text = f'inputs = ["*.xlsx"]\n[[model]]\ny = "sales"\nx = ["spend"]\n{model}\n[mail]\n{mail}'
    (folder / "job.toml").write_text(text, encoding="utf-8")
    return folder / "job.toml"


def send(path, *options, status=0):
    entries = as_json("run", path, "--send", *options, status=status)["workbooks"]
    return [(mail["status"], *mail["to"]) for entry in entries for mail in entry["mail"]]


def recipients(inbox):
    return [envelope.rcpt_tos for envelope in inbox.messages]


def everything_in(envelope):
    found = b""
    for part in message_from_bytes(envelope.content, policy=policy.default).walk():
        content = part.get_payload(decode=True) or b""
        if content.startswith(b"PK"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            content = b"".join(map(archive.read, archive.namelist()))
        found += str(part.items()).encode() + content
    return found


@pytest.fixture
def book(tmp_path):
    return workbook(tmp_path / "sales.xlsx")


def test_nothing_goes_without_send_or_in_a_dry_run(book, inbox):
    path = job(book.parent, f'to = ["{A}"]')
    assert (
        f"would send: sales.regression.eml to {A}"
        in invoke("run", path, "--send", "--dry-run").stdout
    )
    assert "add --send" in invoke("run", path).stdout
    assert inbox.messages == []
    assert send(path) == [("sent", A)]
    assert b"xlregress-output" not in inbox.messages[0].content


def test_only_new_figures_or_a_new_recipient_bring_a_new_message(book, inbox):
    path = job(book.parent, f'to = ["{A}"]')
    send(path)
    rewrite(book, lambda _, content: content)
    (book.parent / "sales.regression.eml").unlink()
    assert send(path) == [("sent before", A)]
    job(book.parent, f'to = ["{A.upper()}", "{B}"]\n[branding]\ntitle = "New"')
    send(path)
    workbook(book, rows(31))
    send(path)
    assert recipients(inbox) == [[A], [B], [A.upper(), B]]


@pytest.mark.parametrize("out", [(), ("--out", "out")])
def test_naming_the_inputs_another_way_repeats_nothing(tmp_path, inbox, monkeypatch, out):
    monkeypatch.chdir(tmp_path)
    workbook(tmp_path / "in" / "north" / "sales.xlsx")
    for paths in ("in", "in/north", "in/*/sales.xlsx", "."):
        as_json("batch", paths, "--y", "sales", "--email", A, "--send", *out)
    assert recipients(inbox) == [[A]]


def test_each_workbook_goes_to_its_own_owner(tmp_path, inbox):
    for seed, name in enumerate(["north.xlsx", "south.xlsx", "nobodys.xlsx"]):
        workbook(tmp_path / name, rows(seed=seed))
    send(job(tmp_path, f'[mail.workbooks]\n"north.xlsx" = "{A}"\n"s*.xlsx" = "{B}"'))
    got = {envelope.rcpt_tos[0]: everything_in(envelope) for envelope in inbox.messages}
    assert len(inbox.messages) == 2
    assert (b"north" in got[A], b"south" in got[A], b"south" in got[B]) == (True, False, True)


@pytest.mark.parametrize("with_rows", ["true", "false"])
def test_a_groups_message_holds_that_group_alone(tmp_path, inbox, with_rows):
    others = [[87654.25, 30, "Zanzibar"], *([*line[:2], "Zanzibar"] for line in rows(9, seed=1))]
    workbook(tmp_path / "sales.xlsx", [*rows(), *others, ["n/a", 1, "Zanzibar"]])
    mail = f'with_rows = {with_rows}\n[mail.groups]\neast = "{A}"'
    send(job(tmp_path, mail, 'by = "region"'))
    (envelope,) = inbox.messages
    for content in (
        everything_in(envelope),
        (tmp_path / "sales East.regression.html").read_bytes(),
    ):
        assert b"East" in content
        assert not [word for word in (b"Zanzibar", b"West", b"87654", b"87,654") if word in content]


def test_an_owner_of_something_that_is_not_there_is_a_failure(book):
    mail = f'[mail.groups]\nEats = "{A}"\n[mail.workbooks]\n"sale.xlsx" = "{B}"'
    outcome = invoke("run", job(book.parent, mail, 'by = "region"'))
    assert outcome.exit_code == 1
    assert 'Group "Eats"' in outcome.stderr
    assert "Failed: sale.xlsx" in outcome.stderr


def test_a_warning_holds_only_the_mail_that_it_concerns(tmp_path, inbox):
    workbook(tmp_path / "sales.xlsx", [*rows(60), [5000, 30, "West"]])
    mail = f'hold_on_warning = true\n[mail.groups]\nEast = "{A}"\nWest = "{B}"'
    assert send(job(tmp_path, mail, 'by = "region"')) == [("sent", A), ("held", B)]
    send(job(tmp_path, mail.replace("true", "false"), 'by = "region"'))
    assert recipients(inbox) == [[A], [B]]


def test_only_a_refused_recipient_is_tried_again(book, inbox):
    path = job(book.parent, f'to = ["{A}", "{B}"]')
    inbox.unknown.add(B)
    assert send(path, status=1) == [("sent", A), ("failed", B)]
    inbox.unknown.clear()
    assert send(path) == [("sent before", A), ("sent", B)]
    assert recipients(inbox) == [[A], [B]]


def test_a_message_of_unknown_fate_is_reported_and_never_repeated(book, inbox):
    path = job(book.parent, f'to = ["{A}"]')
    inbox.drop_at = "DATA"
    assert send(path, status=1) == [("unknown", A)]
    inbox.drop_at = None
    assert "not sent again" in invoke("run", path, "--send").stderr
    assert len(inbox.messages) == 1


def test_a_crash_while_sending_is_reported_by_the_next_run(book, inbox, monkeypatch):
    path, real_send = job(book.parent, f'to = ["{A}"]'), post.send

    def crash(message):
        real_send(message)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(post, "send", crash)
        assert invoke("run", path, "--send").exit_code == 1
    assert send(path, status=1) == send(path) == [("unknown", A)]
    assert len(inbox.messages) == 1


def test_a_server_that_is_down_is_tried_only_a_few_times(tmp_path, inbox, monkeypatch):
    for seed in range(5):
        workbook(tmp_path / f"{seed}.xlsx")
    path, tries = job(tmp_path, f'to = ["{A}"]'), []

    def refuse(message):
        tries.append(message)
        raise NoServiceError("the login was refused.")

    with monkeypatch.context() as patch:
        patch.setattr(post, "send", refuse)
        assert send(path, status=1) == [("failed", A)] * 5
    assert len(tries) == 3
    assert send(path) == [("sent", A)] * 5


def test_mail_recorded_in_a_state_of_format_1_is_not_repeated(tmp_path, inbox):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    (tmp_path / "out").mkdir()
    with closing(sqlite3.connect(tmp_path / "out" / STATE_FILE)) as database:
        database.executescript((FORMAT_1 / "state.sql").read_text("utf-8"))
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
    assert {status for status, *_ in send(tmp_path / "job.toml")} == {"sent before"}
    assert inbox.messages == []


def test_a_state_from_a_newer_version_is_refused(book, inbox):
    with closing(sqlite3.connect(book.parent / STATE_FILE)) as database:
        database.execute("PRAGMA user_version = 3")
    assert "newer xlregress" in invoke("run", job(book.parent, f'to = ["{A}"]'), "--send").stderr
    assert inbox.messages == []


def test_a_groups_mail_is_held_when_many_of_its_rows_are_lost(tmp_path, inbox):
    workbook(tmp_path / "sales.xlsx", [*rows(60), *[[200, "n/a", "East"]] * 20])
    mail = f'hold_on_warning = true\n[mail.groups]\nEast = "{A}"'
    assert send(job(tmp_path, mail, 'by = "region"')) == [("held", A)]


def test_a_level_of_another_column_does_not_reach_a_groups_owner(tmp_path, inbox):
    lines = [[*line, ["East", "Export"][at % 4 // 2]] for at, line in enumerate(rows(40))]
    (tmp_path / "sales.xlsx").write_bytes(workbook_bytes({"Data": [[*HEADER, "desk"], *lines]}))
    models = 'by = "region"\n[[model]]\ny = "sales"\nx = ["spend"]\nby = "desk"'
    outcome = invoke("run", job(tmp_path, f'[mail.groups]\nEast = "{A}"', models), "--send")
    assert (outcome.exit_code, inbox.messages) == (1, [])
    assert '"East" is a group of both "region" and "desk"' in outcome.stderr


def test_groups_that_differ_only_in_spacing_have_their_own_owners(tmp_path, inbox):
    names = {"East": "Jo Ann", "West": "Joann"}
    workbook(tmp_path / "sales.xlsx", [[*line[:2], names[line[2]]] for line in rows()])
    send(job(tmp_path, f'[mail.groups]\n"Jo Ann" = "{A}"\nJoann = "{B}"', 'by = "region"'))
    got = [message_from_bytes(each.content)["Subject"].split(": ")[1] for each in inbox.messages]
    assert (got, recipients(inbox)) == (["Jo Ann", "Joann"], [[A], [B]])


def by_case(folder, names, groups):
    lines = [[*line[:2], names[at % len(names)]] for at, line in enumerate(rows(40))]
    workbook(folder / "sales.xlsx", lines)
    return invoke("run", job(folder, f"[mail.groups]\n{groups}", 'by = "region"'), "--send")


@pytest.mark.parametrize(
    ("names", "groups", "sent", "status"),
    [
        (["A", "a"], f'A = "{A}"\na = "{B}"', {"A": [A], "a": [B]}, 0),
        (["A", "a"], f'a = "{B}"', {"a": [B]}, 0),
        (["A", "B"], f'a = "{B}"', {}, 1),
        (["mW", "MW"], f'mw = "{A}"', {}, 1),
        (["MW", "kW"], f'MW = "{A}"\nmW = "{B}"', {"MW": [A]}, 1),
        (["East", "EAST", "West"], f'east = "{A}"', {"East": [A]}, 0),
    ],
)
def test_case_is_ignored_only_where_it_tells_no_groups_apart(
    tmp_path, inbox, names, groups, sent, status
):
    assert by_case(tmp_path, names, groups).exit_code == status
    subjects = [message_from_bytes(each.content)["Subject"] for each in inbox.messages]
    got = [subject.split(": ")[1] for subject in subjects]
    assert sorted(zip(got, recipients(inbox), strict=True)) == sorted(sent.items())


def test_two_owners_groups_that_are_read_as_one_go_to_neither(tmp_path, inbox):
    outcome = by_case(tmp_path, [*"AAAAaBBB"], f'A = "{A}"\na = "{B}"')
    assert (outcome.exit_code, inbox.messages) == (1, [])
    assert '"A" and "a" have different owners' in outcome.stderr


def test_a_new_reading_on_the_same_curve_is_new_figures(book, inbox):
    for reading in (200, 210):
        assert send(job(book.parent, f'to = ["{A}"]', f"inverse = {reading}")) == [("sent", A)]


def test_a_refreshed_workbook_is_mailed_without_its_old_results(book, inbox):
    working = fitted(book)
    retype(working, [HEADER, *rows(40)])
    as_json("batch", working, "--email", A, "--with-rows", "--send")
    message = message_from_bytes(inbox.messages[0].content, policy=policy.default)
    *_, attached = message.iter_attachments()
    book.write_bytes(attached.get_content())
    assert sheet_names(book) == sheet_names(working)


@pytest.mark.parametrize("answer", ["", "250 OK", "451 Try later"])
def test_a_message_that_never_left_fails_and_is_tried_again(book, inbox, answer):
    path = job(book.parent, f'to = ["{A}"]')
    inbox.answer_to_data = answer
    assert send(path, status=1) == [("failed", A)]
    inbox.answer_to_data = None
    assert (send(path), recipients(inbox)) == ([("sent", A)], [[A]])


def test_a_change_to_cells_that_the_model_does_not_use_sends_nothing(book, inbox):
    path = job(book.parent, f'to = ["{A}"]')
    send(path)
    retype(book, [["A title"], [], HEADER, *rows()])
    assert send(path) == [("sent before", A)]
