"""How often ranges cover the truth, and how often a driver is claimed, under default settings.

Run from the project's root: uv run python -m benchmarks.claims [RUNS]
"""

import sys

from tests.claims.measuring import SIZES, rates
from tests.claims.simulation import SITUATIONS

MEASURES = (
    "covers",
    "noisiest fifth",
    "false driver",
    "claimed",
    "sound",
    "width",
    "average",
    "total",
)


def main(runs):
    print("| situation | rows |", " | ".join(MEASURES), "|")
    print("|---|" + "--:|" * (len(MEASURES) + 1))
    for situation in SITUATIONS:
        for rows in SIZES:
            found = rates(situation, rows, runs)
            cells = (f"{found[key]:.0%}" if key in found else "" for key in MEASURES)
            print(f"| {situation} | {rows} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
