"""Messages and files reach the user without a console."""

import ctypes
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

from xlregress.addin import desktop
from xlregress.deliver import folders
from xlregress.errors import DataError, DeliveryError

AWKWARD = '-e "山田" & (do shell script "date")'


@pytest.fixture
def told(monkeypatch, act_as):
    act_as("windows")
    messages = []
    monkeypatch.setattr(desktop, "tell", lambda text, failed=False: messages.append((text, failed)))
    return messages


def test_windows_shows_a_message_box_that_fits_the_screen(monkeypatch):
    monkeypatch.setattr(ctypes, "windll", MagicMock(), raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        desktop.tell(AWKWARD + "x" * 9_000)
    shown = ctypes.windll.user32.MessageBoxW.call_args.args[1]
    assert shown.startswith(AWKWARD)
    assert len(shown) < 2_000


def test_a_mac_gets_the_message_as_an_argument_never_as_script(monkeypatch, act_as):
    act_as("mac")
    monkeypatch.setattr(subprocess, "run", MagicMock())
    desktop.tell(AWKWARD)
    *script, separator, message = subprocess.run.call_args.args[0]
    assert (separator, message) == ("--", AWKWARD)
    assert "山田" not in "".join(script)


def test_a_file_that_nothing_opens_is_named(monkeypatch):
    monkeypatch.setattr(subprocess, "run", MagicMock(side_effect=FileNotFoundError))
    with pytest.raises(DeliveryError, match=r"No program is set to open \.eml.*draft\.eml"):
        desktop.show(Path("draft.eml"))


def test_our_own_error_is_shown_as_it_is(told):
    assert not desktop.run_and_tell(MagicMock(side_effect=DataError("No numbers.")))
    assert told == [("No numbers.", True)]


def test_a_surprise_is_told_plainly_and_its_traceback_logged(told):
    assert not desktop.run_and_tell(lambda: 1 / 0)
    log = folders.reports_folder() / "last-error.log"
    ((message, failed),) = told
    assert failed
    assert str(log) in message
    assert "Traceback" not in message
    assert "ZeroDivisionError" in log.read_text(encoding="utf-8")


def test_writing_to_a_missing_console_does_no_harm(told, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert desktop.run_and_tell(lambda: sys.stderr.write("noise") and "Done.")
    sys.stderr.close()
    assert told == [("Done.", False)]
