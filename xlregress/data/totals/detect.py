"""Tells totals from cases. A row is one on the evidence of its formulas or its arithmetic.

A row that only looks like one is in doubt: Total Care is a product, and 3 follows 1 and 2.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct, is_among
from xlregress.data.cells.readings import DATE, FAULT, NUMBER, QUANTITY, WORD, Readings
from xlregress.data.totals.footers import find_statistics
from xlregress.data.totals.labels import NONE, PLAIN, STATISTIC, SUBTOTAL, find_labels
from xlregress.data.totals.sums import MANY_DIGITS, SOME_DIGITS, Matches, Sums
from xlregress.variables import Floats, Indexes, Mask

# How many times the largest case a row must be to stand out, with a label and without.
_LARGER, _FAR_LARGER = 1.5, 3.0


class Totals(Struct, frozen=True, eq=False):
    """An entry for each row."""

    proved: Mask
    by_formula: Mask
    doubtful: Mask
    closes: Mask  # it looks like the total of the table, and yet rows follow it
    label_columns: Indexes  # -1 where it has no label
    numbers: Floats


def find_totals(columns: Sequence[Readings], after_gap: Mask, summaries: Indexes) -> Totals:
    """`summaries` counts the cells of each row whose formula sums up their own column."""
    with np.errstate(all="ignore"):
        return _Search(columns, after_gap).totals(summaries)


class _Search:
    def __init__(self, columns: Sequence[Readings], after_gap: Mask) -> None:
        sorts = np.array([column.sorts for column in columns]).T
        is_number = (sorts == NUMBER) | (sorts == QUANTITY)
        is_numeric = is_number.sum(axis=0) > ((sorts == WORD) | (sorts == DATE)).sum(axis=0)
        numeric = np.flatnonzero(is_numeric).tolist() or [0]
        self.size = len(sorts)
        self.numbers = np.full((self.size, len(numeric)), np.nan, order="F")
        for values, at in zip(self.numbers.T, numeric, strict=True):
            np.copyto(values, columns[at].likeliest(), where=is_number[:, at])
        self.counts = (is_number | (sorts == FAULT)).sum(axis=1)
        self.labels = find_labels(columns, is_number)
        self.labelled = ~is_among(self.labels.kinds, NONE, STATISTIC)
        # One text may be a total's label, but a total has no ID, job and office as well.
        texts = (sorts == WORD)[:, 2 * (sorts == WORD).sum(axis=0) > self.size]
        self.is_described = texts.all(axis=1) & (texts.shape[1] > 1) & (self.labels.kinds == NONE)
        self.proved = np.zeros(self.size, bool)
        # Rows to predict and notes may follow the last total.
        self.is_full = 2 * self.counts > self.counts.max()
        self.starts_section = after_gap | np.roll(self.counts == 0, 1)
        self.is_alone = self.starts_section & (np.arange(self.size) == self.size - 1)

    def totals(self, summaries: Indexes) -> Totals:
        labels = self.labels
        by_formula = (summaries > 0) & ((labels.kinds > NONE) | (2 * summaries > self.counts))
        self.proved = by_formula | (self._is_plain() & (self.counts == 0))
        matches = self._matches()
        if (is_level := self._is_level(matches)).any():
            # Its numbers alone must speak for a first or last row.
            self.labelled &= ~is_level | self._outermost()
            labels.among_levels[is_level] = True
            matches = self._matches()
        # Once the subtotals are set aside, the totals of the next level add up.
        while (found := self._proved_by(matches[~self.proved[matches.rows]])).any():
            self.proved |= found
            matches = self._matches()
        doubtful = self._doubtful(matches, is_level)
        proved, unsure = find_statistics(self.numbers, labels, self.proved, self.starts_section)
        to_the_top = matches[(matches.starts == 0) & (matches.agreeing + matches.near > 1 / 2)]
        heads = self._rows(matches[(matches.starts > matches.rows) & (matches.sums > 1 / 2)])
        closes = self._rows(to_the_top[(to_the_top.agreeing == 1) | ~heads[to_the_top.rows]])
        closes &= proved | doubtful
        # Where a later total ends the table, this one is only the first subtotal.
        closes &= ~(self.proved | (doubtful & self.labelled))[self.is_full][-1:].any()
        doubtful = (doubtful | unsure) & ~proved & (self.counts > 0)
        columns = np.where((labels.texts > 0) & ~is_level, labels.columns, -1)
        return Totals(proved, by_formula, doubtful, closes, columns, self.numbers)

    def _matches(self) -> Matches:
        """Each row that could be a total, against the runs of cases that it could sum up."""
        has_numbers, marked = self.counts > 0, self.labelled | self.proved | self.is_alone
        self.sums = sums = Sums(self.numbers, has_numbers & ~self.proved, marked)
        rows = np.flatnonzero(has_numbers & (marked | self._at_an_end() | sums.sums_to_an_end()))
        # A run may stop short of the row, as when Average stands under Total.
        marked = marked | (self.labels.kinds == STATISTIC)
        plain = np.concatenate([[-1], np.flatnonzero(has_numbers & ~marked), [self.size]])
        stop = plain[np.searchsorted(plain, rows) - 1] + 1
        start = plain[np.searchsorted(plain, rows, "right")]
        top, bottom = np.zeros_like(rows), np.full_like(rows, self.size)
        runs = [(top, rows), (top, stop), (rows + 1, bottom)]
        breaks = marked | np.roll(marked, 1)
        for each in (
            (breaks, breaks | self.starts_section) if self.starts_section.any() else (breaks,)
        ):
            edges = np.concatenate([[0], np.flatnonzero(each), [self.size]])
            runs.append((edges[(np.searchsorted(edges, stop) - 1).clip(0)], stop))
            runs.append((start, edges[np.searchsorted(edges[:-1], start, "right")]))
        found = sums.match_each(rows, runs)
        # Only if some row adds up is it worth looking for runs of every length.
        ends = zip(plain[1:-1][[0, -1]].tolist(), (1, -1), strict=True) if len(plain) > 2 else ()
        adding = Matches.joined([found, *(sums.of_the_next_few(*each) for each in ends)])
        adding = adding[(adding.sums > 1 / 2) | (adding.digits * (adding.sums > 0) >= SOME_DIGITS)]
        if not adding.rows.size:
            return found
        column = adding.telling[adding.digits.argmax()]
        return Matches.joined([found, sums.wherever_it_adds_up(column)])

    def _is_level(self, matches: Matches) -> Mask:
        """Labels that are ordinary levels of their column: they recur, and seldom add up."""
        uses = self.labels.uses
        is_near = self._rows(matches[matches.near > 1 / 2]) & (uses(self._at_an_end()) > 0)
        borne_out = self._towers(is_near, 1) | self._rows(matches[matches.agreeing > 1 / 2])
        borne_out = self.proved | borne_out & (np.diff(self.labels.texts, prepend=0) != 0)
        count = uses(self.labelled)
        is_level: Mask = (count > 1) & (2 * uses(borne_out) <= count) & ~self._is_plain()
        return is_level

    def _proved_by(self, matches: Matches) -> Mask:
        is_sum = (matches.sums == 1) & (matches.sizes > 2)
        is_proof = self._is_plain()[matches.rows] & (is_sum | (matches.digits >= SOME_DIGITS))
        is_strong = (matches.digits >= MANY_DIGITS) & (matches.agreeing >= 1 / 2)
        has_sign = self.labelled | np.roll(self.proved, 1)
        is_proof |= has_sign[matches.rows] & is_strong & (matches.sizes > 1)
        found = self._rows(matches[is_proof])
        closing = self.labelled & ~self.proved & ~found & self._at_an_end() & self.is_full
        closing &= self.labels.uses(self.labels.kinds > NONE) == 1
        if closing.sum() > 1 and self.sums.share_out(closing) >= SOME_DIGITS:
            found |= closing
        for each in self._throughout(matches[matches.sums >= 1 / 2]):
            if each.digits.sum() >= MANY_DIGITS:
                found[each.rows[(each.digits >= 1) | self.labelled[each.rows]]] = True
        return found

    def _throughout(self, matches: Matches) -> Iterator[Matches]:
        """Totals whose runs between them take in most of the table. Their evidence adds up."""
        if not matches.rows.size:
            return
        matches = matches[np.lexsort((-matches.sizes, -matches.digits, -matches.sums))]
        is_under = matches.starts < matches.rows
        for side in (matches[is_under], matches[~is_under]):
            best = side[np.unique(side.rows, return_index=True)[1]]
            # A row that another counts in its sum is a case.
            groups = best[best.sizes > 1]
            is_case = self._within(groups[groups.sums > 1 / 2])[best.rows]
            best = best[~(is_case | (self._within(groups)[best.rows] & (best.sums <= 1 / 2)))]
            cases = self.is_full & ~self.proved & ~self._rows(best)
            if 3 * (self._within(best) & cases).sum() > 2 * cases.sum():
                yield best

    def _doubtful(self, matches: Matches, is_level: Mask) -> Mask:
        labelled, rows, at_an_end = self.labelled, self._rows, self._at_an_end()
        about, adding = matches[matches.near > 1 / 2], matches[matches.sums >= 1 / 2]
        about = about[~self.is_described[about.rows] | (about.sums > 1 / 2)]
        is_total = (self.labels.kinds == PLAIN) & ~self.labels.among_levels
        found = self._is_plain() | ((self.labels.uses(labelled) > 1) & ~is_level)
        is_like_all = rows(about[(about.starts == 0) & (about.sizes > 4)])
        is_placed = (at_an_end & ~is_level) | self._outermost()
        found |= self._towers(labelled & (is_total | is_placed | is_like_all), _LARGER)
        found |= self._towers(at_an_end & rows(about), _FAR_LARGER)
        agrees = matches[(matches.agreeing > 1 / 2) & (matches.digits >= SOME_DIGITS)]
        found |= rows(agrees) & (labelled | self.is_alone)
        is_last = (self.labels.kinds == PLAIN) & ~is_level & at_an_end
        found |= rows(matches[(matches.agreeing == 1) & (matches.sizes > 4)]) & is_last
        found |= rows(adding[adding.digits >= MANY_DIGITS])
        for each in self._throughout(about[labelled[about.rows] & (about.near == 1)]):
            found[each.rows] |= count_distinct(each.starts) > 1
        for each in self._throughout(adding):
            is_whole = (each.sums == 1).all() and each.sizes[each.sizes > 1].sum() > 3
            found[each.rows] |= is_whole or each.digits.sum() >= SOME_DIGITS
        # Where several subtotals are proved, less will do for another.
        if self.proved.sum() > 1:
            follows = about[
                np.append(True, self.proved)[about.starts] & (about.stops == about.rows)
            ]
            found |= rows(follows[labelled[follows.rows] | (follows.sums == 1)])
        return found

    def _is_plain(self) -> Mask:
        """Labelled Total or the like, and placed as a total is."""
        labels, ends = self.labels, self._at_an_end() | np.roll(self.starts_section, -1)
        is_plain: Mask = (labels.kinds == PLAIN) & ~labels.among_levels & (labels.uses(ends) > 0)
        is_plain |= labels.kinds == SUBTOTAL
        return is_plain

    def _outermost(self) -> Mask:
        full, found = np.flatnonzero(self.is_full & ~self.proved), np.zeros(self.size, bool)
        found[full[:1]] = found[full[-1:]] = True
        return found

    def _at_an_end(self) -> Mask:
        """The first and last rows, and any labelled rows next to them."""
        plain = self.is_full & ~self.proved & ~self.labelled & (self.labels.kinds != STATISTIC)
        found = np.ones(self.size, bool)
        if plain.any():
            found[plain.argmax() : self.size - plain[::-1].argmax()] = False
        return found | self._outermost()

    def _towers(self, rows: Mask, times: float) -> Mask:
        """Those of the rows in which most numbers are this many times any other case's."""
        found, plain = rows.copy(), ~self.proved & ~rows
        if rows.any():
            own = np.abs(self.numbers[rows])
            largest = np.fmax.reduce(np.abs(self.numbers), where=plain[:, None], initial=0)
            found[rows] = 2 * (own > times * largest).sum(axis=1) > (own == own).sum(axis=1)
        return found

    def _rows(self, matches: Matches) -> Mask:
        found = np.zeros(self.size, bool)
        found[matches.rows] = True
        return found

    def _within(self, matches: Matches) -> Mask:
        steps = np.zeros(self.size + 1, np.intp)
        np.add.at(steps, matches.starts, 1)
        np.add.at(steps, matches.stops, -1)
        return np.cumsum(steps)[:-1] > 0
