"""The statistics that end a table or one of its sections, such as Min, Max and SD."""

import re

import numpy as np

from xlregress.data.cells.readings import EMPTY
from xlregress.data.totals.labels import NONE, STATISTIC, STATISTICS, Labels
from xlregress.data.totals.sums import rounds_to
from xlregress.variables import Floats, Mask


def find_statistics(
    numbers: Floats, labels: Labels, totals: Mask, starts_section: Mask
) -> tuple[Mask, Mask]:
    """The totals with the statistics added to them, and the rows that may be statistics."""
    named, ends_section = labels.kinds == STATISTIC, np.append(starts_section, True)
    agrees, in_company = np.zeros((2, len(named)), bool)
    edges = np.flatnonzero(np.diff((labels.kinds > NONE) | totals, prepend=False, append=False))
    starts, stops = edges.reshape(-1, 2).T if named.any() else (edges[:0], edges[:0])
    count = labels.uses(named)
    for top, start, stop in zip(np.append(0, stops), starts, stops, strict=False):
        if ends_section[stop] or totals[start:stop].any():
            runs = [numbers[top:start]]
            if stop == stops[-1]:
                runs.append(numbers[:start][~totals[:start]])
            for row in start + np.flatnonzero(named[start:stop]):
                agrees[row] = any(_is_statistic(labels.text(row), numbers[row], r) for r in runs)
                if not (agrees[row] or ends_section[row + 1]):
                    named[row] = not _heads_a_group(row, numbers, labels, totals)
            # A case can equal the maximum, so one such row proves nothing.
            after_total = np.cumsum(totals[start:stop]) > 0
            in_company[start:stop] = after_total | ((count[start:stop] == 1).sum() > 1)
    proved = agrees & in_company & (2 * labels.uses(agrees & in_company) > count)
    proved &= proved.sum() + totals.sum() > 1
    is_level = (count > 1) & (labels.uses(proved) == 0)
    return totals | proved, named & (agrees | in_company) & ~is_level


def _heads_a_group(row: int, numbers: Floats, labels: Labels, totals: Mask) -> bool:
    """As N for North does: a case under it has no name, or a subtotal of it alone follows."""
    own, below = numbers[row], numbers[row + 1]
    is_unnamed = labels.cells[labels.columns[row]].sorts[row + 1] == EMPTY
    is_case = is_unnamed and not totals[row + 1] and (below == below).any()
    is_subtotal = labels.kinds[row + 1] not in (NONE, STATISTIC) and np.array_equal(
        own, below, equal_nan=True
    )
    return bool(is_case or is_subtotal)


def _is_statistic(label: str, own: Floats, run: Floats) -> bool:
    """Whether each of a row's numbers is what its label says of the run."""
    formula = next(each for words, each in STATISTICS.items() if re.fullmatch(words, label))
    columns = [(number, each[each == each]) for number, each in zip(own, run.T, strict=True)]
    return all(
        len(values) > 1 and rounds_to(np.array(formula(values)), np.array([number])).any()
        for number, values in columns
        if number == number
    )
