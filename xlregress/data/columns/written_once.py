"""Labels written once above the blanks that they cover, as in a pivot table."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlregress.data.cells.readings import DATE, EMPTY, FAULT, MARK, NUMBER, WORD, Readings
from xlregress.variables import Indexes, Mask

_LEAST_SHARE_ABOVE_BLANKS = 0.5
_YEARS = 1800, 2200


def labels_written_once(
    columns: Sequence[Readings], is_case: Mask
) -> Iterator[tuple[int, Indexes]]:
    """Each such column's position, and for each of its cells the one whose label it takes.

    They start on the first row and never repeat the label before, as a category with gaps would.
    """
    cases = np.flatnonzero(is_case)
    outer = np.zeros(0, np.intp)  # where the groups of the last such column start
    leads = True  # no column of measurements lies to the left
    for at, column in enumerate(columns if cases.size else ()):
        sorts = column.sorts[cases]
        starts = np.flatnonzero(sorts != EMPTY)
        runs = np.diff(starts, append=len(cases))
        has_runs = (
            len(starts) > 1 and starts[0] == 0 and np.mean(runs > 1) >= _LEAST_SHARE_ABOVE_BLANKS
        )
        if has_runs and _are_labels(
            column.take(cases[starts]), starts, runs, outer, leads, at == 0
        ):
            sources = np.arange(len(is_case))
            sources[cases] = cases[np.repeat(starts, runs)]
            outer = starts
            yield at, sources
        elif at and (sorts == NUMBER).any():
            leads = False


def _are_labels(
    labels: Readings, starts: Indexes, runs: Indexes, outer: Indexes, leads: bool, is_first: bool
) -> bool:
    if np.isin(labels.sorts, (MARK, FAULT)).mean() > 0.5:
        return False
    # The last group may be cut short.
    is_even = (len(runs) > 2 and runs[-1] <= runs[0] == runs[:-1].min() == runs[:-1].max()) or (
        len(runs) == 2 and runs[0] == runs[1] > 2
    )
    is_nested = bool(outer.size and np.isin(outer, starts).all())
    if not (leads or is_even):
        return False
    values = np.where(labels.codes < 0, labels.first, labels.codes + 0.5j)
    repeats = (values[1:] == values[:-1]) & ~np.isin(starts[1:], outer)
    if repeats.any() or not (is_even or is_nested or len(np.unique(values)) == len(values)):
        return False
    if np.isin(labels.sorts, (NUMBER, DATE)).mean() < 0.5 or (labels.sorts == WORD).any():
        return True
    # A measurement with gaps is no label. Dates, years and numbered groups are.
    numbers, steps = labels.first, np.diff(labels.first)
    if not leads or (labels.sorts == DATE).all():
        return leads
    is_whole = not (numbers % 1 != 0).any()
    are_years = _YEARS[0] <= numbers.min() and numbers.max() <= _YEARS[1] and len(set(steps)) == 1
    are_numbered = (steps[~np.isin(starts[1:], outer)] == 1).all()
    are_settings = is_even and is_first and (steps > 0).all()
    return bool(is_whole and (are_years or are_numbered or are_settings))
