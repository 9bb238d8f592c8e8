"""Labels written once above the blanks that they cover, as in a pivot table."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlregress.arrays import count_distinct, is_among
from xlregress.data.cells.dates import YEARS
from xlregress.data.cells.readings import DATE, EMPTY, FAULT, MARK, NUMBER, WORD, Readings, sliced
from xlregress.variables import Indexes, Mask


def labels_written_once(
    columns: Sequence[Readings], is_case: Mask
) -> Iterator[tuple[int, Indexes]]:
    """Each such column's position, and for each of its cells the one whose label it takes.

    They start with the numbers and never repeat the label before, as a category with gaps would.
    """
    cases = np.flatnonzero(is_case)
    outer = np.zeros(0, np.intp)  # where the groups of the last such column start
    leads = True  # no column of measurements lies to the left
    all_sorts = [column.sorts[sliced(cases)] for column in columns if cases.size]
    numeric = [sorts == NUMBER for sorts in all_sorts]
    first_number = min((each.argmax() for each in numeric if each.any()), default=0)
    for at, sorts in enumerate(all_sorts):
        starts = np.flatnonzero(sorts != EMPTY)
        is_sparse = 1 < len(starts) < len(cases) and starts[0] <= first_number
        if is_sparse and _are_labels(
            columns[at].take(cases[starts]), starts, len(cases), outer, leads, at == 0
        ):
            sources, runs = np.arange(len(is_case)), np.diff(starts, append=len(cases))
            sources[cases[starts[0] :]] = cases[np.repeat(starts, runs)]
            outer = starts
            yield at, sources
        elif at and numeric[at].any():
            leads = False


def _are_labels(
    labels: Readings, starts: Indexes, size: int, outer: Indexes, leads: bool, is_first: bool
) -> bool:
    runs = np.diff(starts, append=size)
    is_even = _are_even(runs)
    if np.mean(runs > 1) < 0.5 or not (leads or is_even):
        return False
    if is_among(labels.sorts, MARK, FAULT).mean() > 0.5:
        return False
    values = labels.identities()
    within = ~np.isin(starts[1:], outer)  # the steps that stay inside one outer group
    is_nested = outer.size and np.isin(outer, starts).all()
    are_distinct = count_distinct(values) == len(values)
    if (values[1:] == values[:-1])[within].any() or not (are_distinct or is_even or is_nested):
        return False
    if (labels.sorts == WORD).any() or not is_among(labels.sorts, NUMBER, DATE).any():
        return True
    # A measurement with gaps is no label. Dates, years, numbered groups and settings are.
    if not leads or (labels.sorts == DATE).all():
        return leads
    numbers, steps = labels.first, np.diff(labels.first)[within]
    in_order = (steps > 0).all() or (steps < 0).all()
    are_years = YEARS[0] <= numbers.min() and numbers.max() <= YEARS[1]
    are_named = are_years or (steps == 1).all() or (is_even and is_first)
    return bool(in_order and are_named and (numbers == np.floor(numbers)).all())


def _are_even(runs: Indexes) -> bool:
    """Whether the groups are of one size. The last of several may be cut short."""
    if len(runs) == 2:
        return bool(runs[0] == runs[1] > 2)
    return bool((runs[:-1] == runs[0]).all() and runs[-1] <= runs[0])
