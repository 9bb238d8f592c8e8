"""How often the report card warns of a sound model, and how often it names a planted fault.

Run from the project's root: uv run python -m benchmarks.report_card [RUNS]
"""

import sys
import time

import numpy as np

from tests.checks.simulation import FAULTS, SHAPES, share_named, share_warned
from tests.support.models import card_of, fit_of


def rate(rows, runs, fault, shape=None):
    share = share_named(rows, runs, fault, shape) if fault else share_warned(rows, runs, shape)
    return f"{share:.1%}"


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


def main(runs):
    sizes = {30: runs, 200: runs, 20_000: runs // 10}
    print_table(
        [f"{rows:,} rows ({count:,} runs)" for rows, count in sizes.items()],
        lambda fault: [rate(rows, count, fault) for rows, count in sizes.items()],
    )
    print(f"\nBy the shape of the predictors, at 200 rows ({runs // 4:,} runs):")
    print_table(list(SHAPES), lambda fault: [rate(200, runs // 4, fault, each) for each in SHAPES])
    print()
    for rows, predictors in [(100, 3), (10_000, 20), (100_000, 20), (10_000, 200)]:
        print(f"{rows:,} rows, {predictors} predictors: {milliseconds(rows, predictors):.1f} ms")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
