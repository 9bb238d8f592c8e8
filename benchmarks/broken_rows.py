"""Times the reading of a sheet with an empty row and a row of words in every ten, at two sizes.

uv run python -m benchmarks.broken_rows
"""

import csv
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import xlregress

SIZES = (10_000, 100_000)
WORDS: dict[str, Callable[[int], list[str]]] = {
    "the same words": lambda row: ["Shop", "closed", "no count"],
    "one word across": lambda row: [f"Shop {row}", "closed", "closed"],
    "a heading": lambda row: [f"Shop {row}"],
    "new words each time": lambda row: [f"Shop {row}", f"closed {row}", f"see note {row}"],
}


def write(path: Path, size: int, words: Callable[[int], list[str]]) -> None:
    rng = np.random.default_rng(size)
    x = rng.integers(10, 99, size)
    y = (3 * x + rng.normal(0, 9, size)).round(1)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "x", "y"])
        for row in range(size):
            broken = {8: [], 9: words(row)}
            writer.writerow(broken.get(row % 10, [f"N{row}", x[row], y[row]]))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sheet.csv")
        for name, words in WORDS.items():
            for size in SIZES:
                write(path, size, words)
                start = time.process_time()
                try:
                    outcome = f"{xlregress.fit(path, 'y', 'x').model.n:,} rows fitted"
                except xlregress.XlregressError as error:
                    outcome = str(error)[:70]
                print(f"{name:20} {size:>8,} {time.process_time() - start:6.2f} s  {outcome}")


if __name__ == "__main__":
    main()
