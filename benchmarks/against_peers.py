"""Times whole processes beside the peer stacks and prints the table in docs/performance.md.

    uv run python -m benchmarks.against_peers [--quick]

It needs the peers in ../shared/bench, and Linux or macOS. Both sides are installed afresh, with
compiled bytecode, into environments of their own under benchmarks/work.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT.parent / "shared" / "bench"
WORK = ROOT / "benchmarks" / "work"
OUT = WORK / "out"
ROUNDS = 15  # short runs are noisy
# A process inherits its parent's peak of memory, so the parent must be a small one.
STOPWATCH = """
import os, subprocess, sys, time
start, quiet = time.perf_counter(), subprocess.DEVNULL
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=quiet, stderr=quiet).pid, 0)
print(status, time.perf_counter() - start, usage.ru_maxrss)
"""


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.mebibytes:,.0f} MiB"


def install(name: str, *requirements: str | Path) -> Path:
    folder = WORK / name
    subprocess.run(["uv", "venv", "-q", "--clear", "-p", sys.executable, folder], check=True)
    command = ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", folder, *requirements]
    subprocess.run(command, check=True)
    return folder / "bin"


def workbook(python: Path, rows: int, seed: int = 1) -> Path:
    path = WORK / "books" / str(rows) / f"book{seed}.xlsx"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run([python, PEERS / "make_workbook.py", str(rows), path, str(seed)], check=True)
    return path


def timed(command: list[str | Path], out: Path = OUT) -> Timing:
    """Wall time, and the peak memory of the largest process."""
    shutil.rmtree(out, ignore_errors=True)
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    stopwatch = [sys.executable, "-c", STOPWATCH, *command]
    status, seconds, peak = map(float, subprocess.check_output(stopwatch, env=environment).split())
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return Timing(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def in_turn(commands: dict[str, list[str | Path]], rounds: int) -> dict[str, Timing]:
    """Medians. The slow stack runs in the first round only."""
    found: dict[str, list[Timing]] = {name: [] for name in commands}
    for turn in range(rounds):
        for name, command in commands.items():
            if name != "usual" or turn == 0:
                found[name].append(timed(command))
    return {
        name: Timing(
            statistics.median(run.seconds for run in runs),
            statistics.median(run.mebibytes for run in runs),
        )
        for name, runs in found.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip `usual` and the million rows")
    quick = parser.parse_args().quick
    python = install("peers", "-r", PEERS / "requirements.txt") / "python"
    ours = install("ours", "--reinstall-package", "xlregress", ROOT) / "xlregress"
    works = {
        "200 rows × 11 columns": [workbook(python, 200)],
        "100,000 rows": [workbook(python, 100_000)],
        "40 workbooks of 200 rows": [workbook(python, 200, seed) for seed in range(1, 41)],
    }

    def commands(books: list[Path], stacks: list[str]) -> dict[str, list[str | Path]]:
        action = "fit" if len(books) == 1 else "batch"
        peers = {stack: [python, PEERS / "peer.py", stack, OUT, *books] for stack in stacks}
        return {**peers, "ours": [ours, action, *books, "--y", "y", "--out", OUT]}

    # Fills the disk cache and each side's own caches.
    in_turn(commands([workbook(python, 200)], ["fastest"]), 1)
    print("| work | usual | fastest | xlregress | against fastest |\n|---|---|---|---|---|")
    results = {}
    for work, books in works.items():
        found = results[work] = in_turn(commands(books, ["usual", "fastest"][quick:]), ROUNDS)
        ratio = found["fastest"].seconds / found["ours"].seconds
        cells = (work, found.get("usual", ""), found["fastest"], found["ours"], f"{ratio:.1f}×")
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    if not quick:
        million = in_turn(commands([workbook(python, 1_000_000)], []), 3)["ours"]
        growth = million.seconds / results["100,000 rows"]["ours"].seconds
        print(f"| 1,000,000 rows | | | {million} | {growth:.1f}× our time for 100,000 |")


if __name__ == "__main__":
    main()
