"""The figures under a table's closing total or mean, such as Budget, Variance or CV%."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from xlregress.data.cells.readings import WORD, Readings
from xlregress.data.totals.labels import total_labels
from xlregress.data.totals.signs import Signs

_MOST_ROWS = 20
# These name real cases too often to count anywhere but under a total.
_FIGURE = re.compile(
    r"%|\b(n|cv|se|sem|rsd|ci|iqr|range|mode|error|quartile|percentile|budget|plan|target|var|vs"
    r"|highest|lowest|largest|smallest"
    r"|diff|difference|change|growth|check|share|ratio|yoy|py|ly|(prior|previous|last) \w+)\b",
    re.IGNORECASE,
)


def footer(columns: Sequence[Readings], signs: Signs, totals: Collection[int]) -> dict[int, int]:
    """The labelled rows that end the table, from the first that sums it up, with their columns."""
    labels: dict[int, int] = {}
    start = signs.size
    for row in reversed(range(max(signs.size - _MOST_ROWS, 2), signs.size)):
        column = _label(columns, signs, row)
        if column is not None:
            labels[row] = column
        elif row not in totals and signs.number_counts[row]:
            break
        start = row
    for first in range(start, max(labels, default=0) + 1):
        if first - 1 in labels and first - 1 not in totals:
            continue  # the cases themselves have such names, as Plan A and Plan B do
        if first in totals or (first in labels and _opens_statistics(signs, totals, first)):
            return {row: at for row, at in labels.items() if row >= first and row not in totals}
    return {}


def under_the_total(signs: Signs, totals: Collection[int]) -> list[int]:
    """A few full rows under the table's only total: late cases, or figures about that total."""
    first = min(totals, default=0)
    if not 0 < signs.size - first <= min(first, _MOST_ROWS):
        return []
    rows = [row for row in range(first, signs.size) if row not in totals]
    if any(total - 1 in rows for total in totals):
        return []
    return [row for row in rows if signs.number_counts[row] > 1]


def _label(columns: Sequence[Readings], signs: Signs, row: int) -> int | None:
    """The column of the row's first text, if that could name a figure and no other row has it."""
    for at, column in enumerate(columns):
        if column.sorts[row] == WORD:
            text = str(column.cell(row))
            could = total_labels([text]) or _FIGURE.search(text)
            return at if could and (column.codes == column.codes[row]).sum() == 1 else None
    return None


def _opens_statistics(signs: Signs, totals: Collection[int], first: int) -> bool:
    """Whether the row describes the cases above, and is plainly labelled or not alone in that."""
    cases = np.setdiff1d(np.flatnonzero(signs.number_counts[:first]), list(totals))
    rows = (row for row in range(first, signs.size) if signs.number_counts[row] > 1)
    found = [row for row in rows if signs.sums.is_statistic(row, cases)]
    return first in found and (len(found) > 1 or first in signs.tags)
