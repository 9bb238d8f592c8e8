"""Import these into a conftest.py. Each Excel starts with no workbook: call its `open(path)`."""

from pathlib import Path

import pytest

from tests.support.excel.application import Application
from tests.support.excel.engines import engine
from tests.support.excel.memory import MemoryDocument
from tests.support.excel.office import Office
from tests.support.needs import SOFFICE
from xlregress.deliver import folders


@pytest.fixture
def act_as(monkeypatch, tmp_path):
    """Call with "windows" or "mac" to get that platform's folders, under a scratch home."""
    home = tmp_path / "home"
    monkeypatch.setattr(Path, "home", lambda: home)
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))
    monkeypatch.setenv("LOCALAPPDATA", str(home / "AppData/Local"))

    def switch(platform):
        monkeypatch.setattr(folders, "on_windows", lambda: platform == "windows")
        monkeypatch.setattr(folders, "on_mac", lambda: platform == "mac")
        return home

    return switch


@pytest.fixture(params=["windows", "mac"])
def excel(request, act_as):
    """An Excel held in memory, once as each platform."""
    act_as(request.param)
    with engine(request.param, Application(MemoryDocument)) as application:
        application.platform = request.param
        yield application


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    if not SOFFICE:
        pytest.skip("needs LibreOffice")
    running = Office(tmp_path_factory.mktemp("libreoffice"))
    yield running
    running.quit()


@pytest.fixture
def calc(office, act_as):
    """LibreOffice in Excel's place, driven through xlwings' Windows back end."""
    act_as("windows")
    with engine("windows", Application(office.load)) as application:
        application.platform = "windows"
        yield application
        for book in list(application.books):
            application.close(book)
