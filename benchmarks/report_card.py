"""How often the report card warns, on sound models and on models with one planted fault.

Run from the project's root: uv run python -m benchmarks.report_card
"""

import time

import numpy as np

from tests.checks.simulation import FAULTS, SHAPES, warning_codes
from tests.support.models import card_of, fit_of

RUNS = {30: 2000, 200: 2000, 20_000: 200}
RUNS_FOR_EACH_SHAPE = 500


def rate(rows, runs, fault, shape=None):
    found = warning_codes(rows, runs, fault, shape)
    return f"{np.mean([fault in codes if fault else bool(codes) for codes in found]):.1%}"


def print_table(headings, cells_of):
    print("\n| planted |", " | ".join(headings), "|")
    print("|---|" + "--:|" * len(headings))
    for fault in (None, *FAULTS):
        name = f"`{fault}`" if fault else "nothing (any warning)"
        print(f"| {name} |", " | ".join(cells_of(fault)), "|", flush=True)


def milliseconds(rows, predictors):
    """CPU time for the card of a sound model; the best of five."""
    rng = np.random.default_rng(0)
    table = {f"x{index}": rng.normal(size=rows) for index in range(predictors)}
    table["y"] = sum(table.values()) + rng.normal(size=rows)
    times = []
    for _ in range(5):
        fit, start = fit_of(table), time.process_time()
        card_of(fit)
        times.append(time.process_time() - start)
    return 1000 * min(times)


if __name__ == "__main__":
    print_table(
        [f"{rows:,} rows" for rows in RUNS],
        lambda fault: [rate(rows, runs, fault) for rows, runs in RUNS.items()],
    )
    print_table(
        list(SHAPES), lambda fault: [rate(200, RUNS_FOR_EACH_SHAPE, fault, each) for each in SHAPES]
    )
    print()
    for rows, predictors in [(100, 3), (10_000, 20), (100_000, 20), (10_000, 200)]:
        print(f"{rows:,} rows, {predictors} predictors: {milliseconds(rows, predictors):.1f} ms")
