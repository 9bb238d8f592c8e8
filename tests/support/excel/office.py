"""A workbook held in a real LibreOffice."""

import json
import subprocess
import threading
import uuid
from functools import partial
from pathlib import Path

from tests.support.excel.application import Content, Font
from tests.support.needs import SOFFICE
from xlregress.sources.addresses import Area
from xlregress.sources.source import Fault

# `uno` is installed for the system's Python alone, so a process of that Python stands between.
UNO_PYTHON = "/usr/bin/python3"


class Office:
    def __init__(self, profile):
        pipe = f"xlregress-{uuid.uuid4().hex}"
        self._soffice = subprocess.Popen(
            [
                SOFFICE,
                f"-env:UserInstallation={Path(profile).as_uri()}",
                *("--headless", "--norestore", f"--accept=pipe,name={pipe};urp;"),
            ],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self._bridge = subprocess.Popen(
            [UNO_PYTHON, "-I", Path(__file__).with_name("uno_bridge.py"), pipe],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self._turn = threading.Lock()

    def ask(self, *request):
        with self._turn:
            print(json.dumps(request), file=self._bridge.stdin, flush=True)
            reply = json.loads(self._bridge.stdout.readline())
        assert "error" not in reply, f"{request[1]}: {reply['error']}"
        return reply["result"]

    def load(self, path):
        url = Path(path).as_uri() if path else "private:factory/scalc"
        return OfficeDocument(self, self.ask(None, "load", url))

    def quit(self):
        try:
            self._bridge.communicate(timeout=60)
            self._soffice.wait(60)
        finally:
            self._bridge.kill()
            self._soffice.terminate()


class OfficeDocument:
    """The methods of MemoryDocument. Those not written out here go straight to the bridge."""

    def __init__(self, office, number):
        self.number, self._ask = number, partial(office.ask, number)
        self.date1904 = self._ask("date1904")
        self._fonts = {}

    def __getattr__(self, method):
        return partial(self._ask, method)

    def used(self, sheet):
        return Area(*self._ask("used", sheet))

    def cells(self, sheet, area):
        return [
            [Content(Fault(v["error"]) if isinstance(v, dict) else v, *rest) for v, *rest in row]
            for row in self._ask("cells", sheet, area)
        ]

    def merges(self, sheet):
        return [Area(*edges) for edges in self._ask("merges", sheet)]

    def tables(self, sheet):
        return [(name, Area(*at), *rest) for name, at, *rest in self._ask("tables", sheet)]

    def fills(self, sheet):
        return {(row, column): rgb for row, column, rgb in self._ask("fills", sheet)}

    def fonts(self, sheet):
        """Nothing here changes a font, so each sheet's are fetched once between two copies."""
        if sheet not in self._fonts:
            self._fonts[sheet] = {(r, c): Font(*font) for r, c, font in self._ask("fonts", sheet)}
        return self._fonts[sheet]

    def copy_in(self, source, sheet, position):
        self._fonts.clear()
        self._ask("copy_in", source.number, sheet, position)

    def save(self, path):
        self._ask("save", Path(path).as_uri())
        return path
