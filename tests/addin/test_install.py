import os
import stat
import sys
from pathlib import Path

import pytest

from xlregress.addin import build, install
from xlregress.deliver import folders
from xlregress.errors import DeliveryError, UsageError

ADDIN = {
    "windows": "AppData/Roaming/Microsoft/Excel/XLSTART/xlregress.xlam",
    "mac": "Library/Group Containers/UBF8T346G9.Office/User Content.localized/"
    "Startup.localized/Excel/xlregress.xlam",
}
SCRIPT = "Library/Application Scripts/com.microsoft.Excel/xlregress.applescript"


def files_in(home):
    return {path.relative_to(home).as_posix() for path in home.rglob("*") if path.is_file()}


@pytest.fixture
def trusted_python(monkeypatch):
    monkeypatch.setattr(install, "check_python", build.this_python)


@pytest.mark.parametrize("platform", ["windows", "mac"])
def test_install_and_uninstall_leave_nothing_behind(act_as, trusted_python, platform):
    home = act_as(platform)
    assert "Restart Excel" in install.install()
    assert files_in(home) == {ADDIN[platform]} | ({SCRIPT} if platform == "mac" else set())
    assert build.is_current(home / ADDIN[platform], build.this_python())

    (folders.private(folders.reports_folder()) / "pay.regression.html").write_bytes(b"report")
    (folders.private(folders.workbooks_folder()) / "writing.lock").touch()
    install.uninstall()
    assert files_in(home) == set()
    assert not folders.reports_folder().exists()
    assert install.uninstall() == "The add-in is not installed."


def test_uninstall_keeps_other_add_ins_and_workbooks_that_may_be_edited(act_as, trusted_python):
    home = act_as("windows")
    install.install()
    (folders.startup_folder() / "PERSONAL.XLSB").write_bytes(b"theirs")
    (folders.private(folders.workbooks_folder()) / "pay.regression.xlsx").write_bytes(b"edited")
    assert "Kept" in install.uninstall()
    assert {Path(name).name for name in files_in(home)} == {"PERSONAL.XLSB", "pay.regression.xlsx"}


def test_an_add_in_that_cannot_be_replaced_says_to_close_excel(act_as, trusted_python):
    (act_as("windows") / ADDIN["windows"]).mkdir(parents=True)
    for step in (install.install, install.uninstall):
        with pytest.raises(DeliveryError, match="If Excel is open, close it"):
            step()


def test_a_store_python_whose_files_excel_cannot_see_is_refused(act_as, trusted_python):
    home = act_as("windows")
    (home / "LocalCache").mkdir(parents=True)
    (home / "AppData").symlink_to(home / "LocalCache")
    with pytest.raises(DeliveryError, match="Microsoft Store"):
        install.install()
    assert files_in(home) == set()


def test_install_elsewhere_points_to_the_panel(act_as):
    act_as("linux")
    with pytest.raises(DeliveryError, match="addin open FILE"):
        install.install()


def test_python_is_checked_from_a_folder_that_cannot_supply_code(tmp_path, monkeypatch):
    (tmp_path / "xlregress.py").write_text("raise SystemExit(1)", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert install.check_python() == build.this_python()


def test_a_python_without_xlregress_installs_nothing(act_as, monkeypatch, tmp_path):
    import venv

    home = act_as("mac")
    venv.create(tmp_path / "bare", symlinks=True)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "bare/bin/python"))
    with pytest.raises(DeliveryError, match="cannot load xlregress"):
        install.install()
    assert not home.exists()


def test_build_refuses_a_name_that_is_not_an_add_in(tmp_path):
    (tmp_path / "pay.xlsx").write_bytes(b"the user's")
    with pytest.raises(UsageError, match=r"\.xlam"):
        install.write_addin(tmp_path / "pay.xlsx")
    assert (tmp_path / "pay.xlsx").read_bytes() == b"the user's"


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps the user's folders private itself")
def test_the_reports_folder_is_private(act_as):
    act_as("mac")
    assert stat.S_IMODE(folders.private(folders.reports_folder()).stat().st_mode) == 0o700
