import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pytest

from benchmarks.batch_trial import trial
from tests.batch.support import as_json, estimates, listing, rows, slope, workbook
from tests.support.command import invoke
from xlregress.batch import pool
from xlregress.batch.job import Job, Output
from xlregress.batch.runner import run_batch
from xlregress.spec import Spec

# The command line, with a worker that dies on one file. Spawned workers import this script too.
DYING = """
import os
from xlregress.batch import work
from xlregress.cli import main

def open_file(path, real=work.open_file):
    return os._exit(9) if path.name == "3.xlsx" else real(path)

work.open_file = open_file
if __name__ == "__main__":
    main()
"""
# Each task leaves a cycle in a cache of two, and counts those that are still alive.
CACHING = """
import collections, weakref
from xlregress.batch.pool import run_on_processes

class Table:
    def __init__(self):
        self.itself = self

cache, tables = collections.deque(maxlen=2), weakref.WeakSet()

def count_tables(task):
    cache.append(Table())
    tables.add(cache[-1])
    return len(tables)

if __name__ == "__main__":
    print(max(count for _, count in run_on_processes(count_tables, range(30), 1)))
"""


@pytest.fixture
def inputs(tmp_path):
    for seed in range(6):
        workbook(tmp_path / "in" / f"{seed}.xlsx", rows(seed=seed))
    return tmp_path / "in"


def test_a_worker_that_dies_costs_only_its_own_file(inputs, tmp_path):
    (tmp_path / "dying.py").write_text(DYING)
    arguments = ("batch", inputs, "--y", "sales", "--jobs", "2")
    done = subprocess.run(
        [sys.executable, tmp_path / "dying.py", *arguments], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert done.stderr.count("Failed: ") == done.stderr.count("3.xlsx: The worker died") == 1
    assert [path.name[0] for path in sorted(inputs.glob("*.regression.html"))] == list("01245")
    assert "The worker died" in (inputs / "index.html").read_text("utf-8")


def test_any_executor_will_do_and_workers_may_be_spawned(inputs, tmp_path):
    job = Job((str(inputs),), (Spec(y="sales"),), Output(folder=str(tmp_path / "out")))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        result = run_batch(job, executor=executor)
    found = [entry.outcome.models[0].terms[1].estimate for entry in result.entries]
    assert found == pytest.approx([slope(rows(seed=seed)) for seed in range(6)])
    assert result.ok


def test_a_dask_cluster_gives_the_same_results(inputs, tmp_path, monkeypatch):
    from distributed import LocalCluster

    (inputs / "broken.xlsx").write_bytes(b"")
    arguments = ("batch", inputs, "--y", "sales", "--out")
    here = as_json(*arguments, tmp_path / "here", "--jobs", "1", status=1)["workbooks"]
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path / "dask",
    ) as cluster:
        address = cluster.scheduler_address
        there = as_json(*arguments, tmp_path / "there", "--scheduler", address, status=1)
        assert cluster.scheduler.n_tasks == 7
        monkeypatch.setattr(pool, "__version__", "99")
        refused = invoke(*arguments, tmp_path / "no", "--scheduler", address)
    assert "cannot run xlregress 99" in refused.stderr
    assert there["workbooks"] == here
    assert estimates(here[2]["models"][0])["spend"] == pytest.approx(slope(rows(seed=2)))
    assert listing(tmp_path / "there") == listing(tmp_path / "here")


def test_a_batch_killed_at_random_moments_ends_whole_with_no_mail_repeated(tmp_path):
    figures = trial(tmp_path, count=24, broken_every=6, kills=3)
    assert (figures["reports"], figures["named failures"]) == (20, 4)
    assert figures["kills"] >= 1


def test_a_job_with_no_mail_does_not_load_the_mail_modules(tmp_path):
    workbook(tmp_path / "a.xlsx")
    script = (
        "import sys; from xlregress.cli.commands import cli;"
        "cli(['batch', sys.argv[1], '--y', 'sales'], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert "1 workbook fitted" in printed
    assert "xlregress.batch.runner" in printed and "xlregress.deliver.mail" not in printed


def test_a_worker_frees_the_tables_that_a_cache_held_for_a_while(tmp_path):
    (script := tmp_path / "cached.py").write_text(CACHING)
    assert int(subprocess.check_output([sys.executable, script])) <= 4
