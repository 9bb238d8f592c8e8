"""How strongly a row's numbers suggest that it sums up a run of other rows."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress.data.cells.readings import sliced
from xlregress.variables import Floats, Indexes, Mask

# A total typed by hand, or exported as it is shown, is off by its rounding.
_ROUNDING = 2e-3
_EXACT = 1e-11
_MOST_DECIMALS = 6
_STEPS = 10.0 ** -np.arange(_MOST_DECIMALS + 1)[:, None]
_SAMPLE = 200
_FEWEST_COUNTED = 4
_LONGEST_GROUP = 5_000


@dataclass(frozen=True)
class Match:
    """A row set against a run of rows, column by column."""

    rows: int
    sums: int  # columns in which it is the sum
    means: int  # or, beside a sum, the count of the rows
    between: int  # other columns in which it lies among the run's values, as a rate would
    filled: int
    independent: int  # of the sums, not counting columns that are multiples of one another
    digits: float  # how many digits agree exactly, which is how unlikely an accident is
    could_double: bool  # one row is about half the sum, as in 1, 2, 4, 8, 16
    gaps: Mask  # the columns filled throughout the run, but not in this row

    @property
    def is_sum(self) -> bool:
        explained = self.sums + self.means + self.between
        return self.sums > 0 and (explained == self.filled or 2 * self.sums > self.filled)

    @property
    def is_mean(self) -> bool:
        return self.rows > 1 and self.means == self.filled > 0

    @property
    def is_whole(self) -> bool:
        return self.sums + self.means == self.filled > 0


class Sums:
    """`numbers` is NaN where a cell holds no number; `filled` covers the text columns too."""

    def __init__(self, numbers: Floats, filled: Mask) -> None:
        self.numbers = numbers
        self.filled = filled

    def match(self, row: int, run: Indexes) -> Match:
        own, others = self.numbers[row], self.numbers[sliced(run)]
        known = others == others
        counts, totals = known.sum(axis=0), others.sum(axis=0, where=known)
        low, high = np.fmin.reduce(others), np.fmax.reduce(others)
        present = (own == own) & (counts > 0) & ((own != 0) | (totals != 0))
        is_sum = present & (np.abs(own - totals) <= _ROUNDING * np.abs(own))
        means = totals / np.maximum(counts, 1)
        is_mean = present & ~is_sum & _rounds_to(means, own)
        exact = is_sum & (np.abs(own - totals) <= _EXACT * np.abs(own))
        groups = _proportional(others[:_SAMPLE], np.flatnonzero(is_sum))
        digits = sum(
            min(_digits(others[:_SAMPLE, at], own[at]) if exact[at] else 1 for at in group)
            for group in groups
        )
        gaps = self.filled[sliced(run)].all(axis=0) & ~self.filled[row]
        between = present & ~is_sum & ~is_mean & (low <= own) & (own <= high)
        if is_sum.any() and len(run) > _FEWEST_COUNTED:
            # An export's trailer counts its records beside their sum, which is as telling.
            is_mean |= present & ~is_sum & ~between & (own == len(run))
        sums, means, among, filled = (int(m.sum()) for m in (is_sum, is_mean, between, present))
        could_double = bool((high[is_sum] >= 0.45 * own[is_sum]).all())
        return Match(len(run), sums, means, among, filled, len(groups), digits, could_double, gaps)

    def is_statistic(self, row: int, run: Indexes) -> bool:
        """Whether every number in the row is one and the same statistic of the run."""
        fitting = np.zeros(0, bool)
        for own, column in zip(self.numbers[row], self.numbers[sliced(run)].T, strict=True):
            values = column[column == column]
            if own == own and len(values) > 1:
                spreads = values.var(), values.var(ddof=1)
                middles = values.mean(), np.median(values)
                each = [*middles, values.min(), values.max(), len(values), *spreads]
                fits = _rounds_to(np.append(each, np.sqrt(spreads)), np.array([own]))
                fitting = fitting & fits if fitting.size else fits
                if not fitting.any():
                    break
        return bool(fitting.any())

    def towers(self, row: int, run: Indexes) -> bool:
        """Whether the row is about as large as a sum, as a total gone stale would be."""
        totals = np.nansum(self.numbers[run], axis=0)
        own = np.abs(self.numbers[row])
        largest = np.fmax.reduce(np.abs(self.numbers[run]), axis=0, initial=0)
        return len(run) > 1 and bool(((own > largest) & (own > 0.6 * np.abs(totals))).any())

    def is_large(self, row: int) -> bool:
        """Whether the row could be the sum of its neighbours, of which some may be subtotals."""
        near = np.abs(self.numbers[max(row - 1, 0) : row + 3])
        return bool((np.abs(self.numbers[row]) >= np.fmax.reduce(near)).any())

    def outgrows_the_last(self, row: int) -> bool:
        """Whether most of the row's numbers are larger than those of the row above."""
        above, own = np.abs(self.numbers[row - 1 : row + 1])
        return bool(2 * (own > above).sum() > (own == own).sum())

    def leads(self, rows: Indexes) -> bool:
        """Whether the first of the rows is the sum of the next few, as in a pivot table."""
        if len(rows) < 3 or not self.numbers.shape[1]:
            return False
        own, running = self.numbers[rows[0]], np.nancumsum(self.numbers[rows[1:_LONGEST_GROUP]], 0)
        hits = (np.abs(running[1:] - own) < _ROUNDING * np.abs(own)).sum(axis=1)
        return bool(2 * hits.max() > len(own))

    def sums_between(self, rows: Indexes) -> tuple[Indexes, Indexes]:
        """Those of `rows` that are the sum of the rows since the one before, and those starts."""
        starts = np.append(0, rows[:-1] + 1)[: len(rows)]
        hits, filled = np.zeros((2, len(rows)), np.int32)
        for column in self.numbers.T if rows.size else ():
            running, own = np.append(0, np.nancumsum(column)), column[rows]
            hits += np.abs(running[rows] - running[starts] - own) < _ROUNDING * np.abs(own)
            filled += np.abs(own) > 0
        found = (hits > 0) & (2 * hits > filled)
        return rows[found], starts[found]

    def likely_sums(self, start: int, stop: int) -> Indexes:
        """The rows that equal the sum of those from `start` on, in a third of their numbers."""
        hits, filled = np.zeros((2, stop - start), np.int32)
        for column in self.numbers[start:stop].T:
            present = column == column
            above = np.cumsum(np.where(present, column, 0)) - column
            hits += np.abs(column - above) < _ROUNDING * np.abs(column)
            filled += present & (column != 0)
        return start + np.flatnonzero((hits > 0) & (3 * hits >= filled))


def _rounds_to(exact: Floats, shown: Floats) -> Mask:
    """Equal once `exact` is rounded to as many decimals as `shown` has."""
    error, size = np.abs(exact - shown), np.abs(shown)
    is_rounded = np.abs(shown - np.round(shown / _STEPS) * _STEPS) <= _EXACT * size
    near: Mask = (error <= _EXACT * size) | (is_rounded & (error <= 0.5001 * _STEPS)).any(axis=0)
    return near & (error <= 0.05 * size)


def _proportional(numbers: Floats, columns: Indexes) -> list[list[int]]:
    """The columns in groups of near multiples. If one of a group adds up, so must the others."""
    groups: list[tuple[Floats, list[int]]] = []
    for column in columns[:_SAMPLE].tolist():
        values = np.where(np.isnan(numbers[:, column]), 0, numbers[:, column])
        shares = values / (np.abs(values).sum() or 1)
        group = next((g for first, g in groups if np.abs(first - shares).sum() < 0.1), None)
        if group is None:
            groups.append((shares, [column]))
        else:
            group.append(column)
    return [group for _, group in groups]


def _digits(values: Floats, total: float) -> float:
    """The digits of the total, counted in the largest step that all the values are made of."""
    scaled = values[np.abs(values) < 1e12] * 10**_MOST_DECIMALS
    step = np.gcd.reduce(np.round(scaled).astype(np.int64)) / 10**_MOST_DECIMALS
    return min(math.log10(max(abs(total) / step, 1)), _MOST_DECIMALS) if step else _MOST_DECIMALS
