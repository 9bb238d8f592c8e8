import subprocess
import sys

from tests.support.command import invoke
from tests.support.needs import EXAMPLES


def test_headless_use_never_imports_xlwings(tmp_path):
    """On Windows its exit hook would kill other Excel processes."""
    script = """
import sys
from pathlib import Path
from xlregress import api
from xlregress.addin.actions import FileHost
from xlregress.cli.commands import cli
from xlregress.spec import Spec

source, out = sys.argv[1:]
for line in (
    ["fit", source, "--y", "bonus", "--out", out, "--email", "someone@example.com"],
    ["refresh", f"{out}/bonus.regression.xlsx"],
    ["batch", source, "--y", "bonus", "--out", f"{out}/batch", "--jobs", "1"],
    ["addin", "build", f"{out}/out.xlam"],
    ["--help"],
):
    assert not cli(line, standalone_mode=False), line
api.run(FileHost(Path(source)).source(), Spec(y="bonus"))
print("xlwings" in sys.modules)
"""
    command = [sys.executable, "-c", script, EXAMPLES / "bonus.xlsx", tmp_path]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.stdout.splitlines()[-1:] == ["False"], done.stderr


def test_with_no_excel_on_this_system_the_panel_points_to_a_file(monkeypatch):
    monkeypatch.setattr("xlwings.engines.active", None)
    outcome = invoke("addin", "open")
    assert outcome.exit_code == 1
    assert "xlregress addin open FILE" in outcome.stderr
