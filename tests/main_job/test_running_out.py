import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import invoke
from tests.support.needs import EXAMPLES

FIT = ("fit", EXAMPLES / "bonus.xlsx", "--y", "bonus")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [FIT, (*FIT, "--json"), ("fit", "--help")])
def test_a_full_disk_under_stdout_gets_one_line(arguments, tmp_path):
    command = [sys.executable, "-m", "xlregress", *arguments, "--out", tmp_path]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        "Error: The output failed: No space left on device.\n",
    )


@pytest.mark.parametrize("stage", ["xlregress.api.study", "xlregress.writing.render_html"])
def test_running_out_of_memory_gets_one_line_and_leaves_no_file(stage, tmp_path, monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr(stage, exhaust)
    outcome = invoke(*FIT, "--out", tmp_path)
    assert (outcome.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert outcome.stderr.startswith("Error: There is not enough memory.")
