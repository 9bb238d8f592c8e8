"""The statistics that end a table or one of its sections, such as Min, Max and SD."""

from collections import Counter

import numpy as np

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import EMPTY
from xlregress.data.totals.labels import NONE, STATISTIC, Labels, meanings
from xlregress.data.totals.sums import MANY_DIGITS, SOME_DIGITS, rounds_to
from xlregress.variables import Floats, Mask

# A label that is false this much more often than true is a category, and is tried no further.
_MOST_MISSES = 5


def find_statistics(
    numbers: Floats, labels: Labels, totals: Mask, starts_section: Mask
) -> tuple[Mask, Mask]:
    """The totals with the statistics added to them, and the rows that may be statistics."""
    named, ends_section = labels.kinds == STATISTIC, np.append(starts_section, True)
    if not named.any():
        return totals, named
    agrees, in_company, at_an_end = np.zeros((3, len(named)), bool)
    digits, count, misses = np.zeros(len(named)), labels.uses(named), Counter[int]()
    edges = np.flatnonzero(np.diff((labels.kinds > NONE) | totals, prepend=False, append=False))
    starts, stops = edges.reshape(-1, 2).T
    tops, bottoms = np.append(0, stops[:-1]), np.append(starts[1:], len(named))
    for top, start, stop, bottom in np.column_stack([tops, starts, stops, bottoms]).tolist():
        is_end = at_an_end[start:stop] = ends_section[stop] or totals[start:stop].any()
        runs = [numbers[top:start]]
        if starts[0] == 0:
            runs.append(numbers[stop:bottom])
        if is_end and stop == stops[-1]:
            runs.append(numbers[:start][~(totals | agrees)[:start]])
        for row in range(start, stop):
            if not named[row] or (misses[labels.texts[row]] > _MOST_MISSES and not is_end):
                continue
            true_of = [run for run in runs if _is_statistic(labels.text(row), numbers[row], run)]
            agrees[row] = bool(true_of)
            digits[row] = _digits(numbers[row], true_of[0]) if true_of else 0
            misses[labels.texts[row]] += -1 if true_of else 1
            if is_end and not (agrees[row] or ends_section[row + 1]):
                named[row] = not _heads_a_group(row, numbers, labels, totals)
        if is_end:
            after_total = np.cumsum(totals[start:stop]) > 0
            in_company[start:stop] = after_total | ((count[start:stop] == 1).sum() > 1)
    # A case can equal the maximum, so it takes company, or more agreement than chance would give.
    proved = agrees & in_company & (2 * labels.uses(agrees & in_company) > count)
    proved &= proved.sum() + totals.sum() > 1
    mostly_true = agrees & (2 * labels.uses(agrees) > count) & (numbers == numbers).any(axis=1)
    evidence = digits[mostly_true].sum()
    proved |= mostly_true & (evidence >= MANY_DIGITS)
    is_level = (count > 1) & (labels.uses(proved) == 0)
    unsure = ((agrees & at_an_end) | in_company | (labels.uses(proved) > 1)) & ~is_level
    unsure |= mostly_true & ((evidence >= SOME_DIGITS) | (labels.uses(agrees) > 2))
    return totals | proved, named & unsure


def _heads_a_group(row: int, numbers: Floats, labels: Labels, totals: Mask) -> bool:
    """As N for North does: a case under it has no name, or a subtotal of it alone follows."""
    own, below = numbers[row], numbers[row + 1]
    is_unnamed = labels.cells[labels.columns[row]].sorts[row + 1] == EMPTY
    is_case = is_unnamed and not totals[row + 1] and (below == below).any()
    is_total = labels.kinds[row + 1] not in (NONE, STATISTIC)
    return bool(is_case or (is_total and np.array_equal(own, below, equal_nan=True)))


def _is_statistic(label: str, own: Floats, run: Floats) -> bool:
    """Whether each of a row's numbers is what its label says of the run."""
    columns = [(number, each[each == each]) for number, each in zip(own, run.T, strict=True)]
    return all(
        len(values) > 1 and rounds_to(np.array(meanings(label, values)), np.array([number])).any()
        for number, values in columns
        if number == number
    )


def _digits(own: Floats, run: Floats) -> float:
    """How unlikely a case is to hit on these numbers. It may well be the twin of another case."""
    own, run = own[own == own], run[:, own == own]
    if (run == own).all(axis=1).any():
        return 0.0
    return float(np.log10([count_distinct(each[each == each]) for each in run.T]).sum())
