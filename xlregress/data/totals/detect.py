"""Tells total and subtotal rows from cases, by label, formula and arithmetic.

No sign is enough alone: Total Care is a product, and (3, 6) follows (1, 2) and (2, 4).
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from xlregress.data.cells.readings import Readings
from xlregress.data.totals.footers import footer, under_the_total
from xlregress.data.totals.signs import Signs, Tag
from xlregress.data.totals.sums import Match
from xlregress.variables import Indexes, Mask

# The digits that must agree before a bare row of numbers counts as the sum of 2, 3 or 4 rows.
_DIGITS_NEEDED = {2: 6.0, 3: 2.5, 4: 1.5}
_DIGITS_WITH_A_SIGN = 2.0  # such as a vague label, or a blank name
_DIGITS_IF_DOUBLING = 3.5
_MORE_IN_THE_MIDDLE = 1.5
# After this many more misses than hits, a text is a category, or a column is one of names.
_MISSES_OF_A_TEXT = 5
_MISSES_IN_A_COLUMN = 25
_HITS_OF_A_LABEL = 0.7
_NESTED_TOTALS = 12
_FIRST_WINDOW = 64


@dataclass(frozen=True)
class Totals:
    reasons: dict[int, tuple[int, str]]  # by row: the column that shows it, and how
    doubtful: list[int]  # rows that look like totals, but stay


def find_totals(columns: Sequence[Readings], after_gap: Mask, summaries: Indexes) -> Totals:
    """`summaries` counts the cells of each row whose formula sums up their own column."""
    with np.errstate(all="ignore"):
        signs = Signs(columns, after_gap, summaries)
        totals = _totals(signs)
        for row, column in footer(columns, signs, totals.reasons).items():
            totals.reasons[row] = column, "it is labelled {}, among the figures that end the table"
        doubtful = {*totals.doubtful, *under_the_total(signs, totals.reasons)}
        totals = Totals(totals.reasons, sorted(doubtful - totals.reasons.keys()))
        rest = np.delete(np.arange(signs.size), list(totals.reasons))
        # A grand total may stand above the first subtotal.
        if not (signs.sums.leads(rest) or signs.sums.leads(rest[1:])):
            return totals
        # Subtotals above their groups are subtotals below them, once the table is upside down.
        rest = rest[::-1]
        nothing = np.zeros_like(rest)
        above = _totals(Signs([column.take(rest) for column in columns], nothing > 0, nothing))
    reasons = {int(rest[row]): reason for row, reason in above.reasons.items()}
    return Totals(totals.reasons | reasons, totals.doubtful)


def _totals(signs: Signs) -> Totals:
    search = _Search(signs, signs.tags, lenient=True)
    # A text that labels a total now and then is a category, and those rows were accidents.
    hits = Counter(signs.tags[row] for row in search.reasons if row in signs.tags)
    categories = {tag for tag, count in hits.items() if count < _HITS_OF_A_LABEL * signs.uses[tag]}
    tags = {row: tag for row, tag in signs.tags.items() if tag not in categories}
    if categories:
        search = _Search(signs, tags, lenient=True)
    if not search.weak_ones_chain():
        search = _Search(signs, tags, lenient=False)
    labelled = {row for row, tag in signs.tags.items() if tag.label == "total"}
    return Totals(search.reasons, sorted((labelled | search.doubtful) - search.reasons.keys()))


class _Search:
    """One pass down the table. A lenient one accepts sums that could be accidents, for now."""

    def __init__(self, signs: Signs, tags: dict[int, Tag], lenient: bool) -> None:
        self.reasons: dict[int, tuple[int, str]] = {}
        self.doubtful: set[int] = set()
        self._signs, self._sums, self._tags, self._lenient = signs, signs.sums, tags, lenient
        self._weak: set[int] = set()
        self._is_case = signs.number_counts > 0
        self._starts = [0]  # of the runs that end at each total
        self._misses: Counter[object] = Counter()
        # Rows to predict and notes may follow the last total.
        fullest = np.flatnonzero(2 * signs.number_counts > signs.number_counts.max(initial=0))
        self._last = int(fullest[-1]) if fullest.size else signs.size - 1
        marked = [*tags, *np.flatnonzero(signs.summaries), *signs.unnamed_sums, self._last]
        self._marked = np.array(sorted({*marked, signs.size - 1}))
        for row in self._candidates():
            if reason := self._judge(row):
                self.reasons[row] = reason
                self._is_case[row] = False
                self._starts.append(row + 1)

    def weak_ones_chain(self) -> bool:
        """A small subtotal proves little, but much if the rows after it add up as well."""
        groups = sum(stop - start > 1 for start, stop in pairwise(self._starts))
        if self._weak and groups < 2:
            return False
        for row, following in pairwise([*self.reasons, None]):
            if row in self._weak:
                run = self._run(row + 1, self._last + 1 if following is None else following)
                if run.size and (following is None or not self._closes(following, run)):
                    return False
        return True

    def _closes(self, row: int, run: Indexes) -> bool:
        match = self._sums.match(row, run)
        return match.is_sum or match.is_mean

    def _candidates(self) -> Iterator[int]:
        """Marked rows, rows after a total, and rows that add up since the last total."""
        row, size = 0, self._signs.size
        while row < size:
            start = self._starts[-1]
            stop = min(size, start + max(_FIRST_WINDOW, 64 * (row - start)))
            marked = self._marked[slice(*np.searchsorted(self._marked, (row, stop)))].tolist()
            rows = {*marked, *self._sums.likely_sums(start, stop).tolist()}
            is_nested = start > 0 and self._sums.outgrows_the_last(start)
            if is_nested or self._signs.has_blank[start] or self._sums.is_large(start):
                rows.add(start)
            for candidate in sorted(each for each in rows if each >= row):
                yield candidate
                if candidate in self.reasons:
                    stop = candidate + 1
                    break
            row = stop

    def _judge(self, row: int) -> tuple[int, str] | None:
        tag = self._tags.get(row)
        summaries, numbers = self._signs.summaries[row], self._signs.number_counts[row]
        if summaries and (tag or summaries == numbers or 2 * summaries > max(numbers, 2)):
            return tag.column if tag else 0, "its formulas sum up other rows"
        if tag:
            kind = tag.column, tag.label
            misses = self._misses
            if misses[tag] >= _MISSES_OF_A_TEXT or misses[kind] >= _MISSES_IN_A_COLUMN:
                if row < self._last and row - 1 not in self.reasons:
                    return None
            elif not self._is_as_labelled(row, tag):
                misses.update((tag, kind))
            else:
                misses.subtract((tag, kind))
                return tag.column, "it is labelled {}"
        return (0, "it sums up other rows") if numbers and self._adds_up(row) else None

    def _is_as_labelled(self, row: int, tag: Tag) -> bool:
        signs = self._signs
        out_of_place = not signs.is_text[tag.column]  # among numbers or dates
        if tag.label == "subtotal" or (tag.label == "total" and out_of_place):
            return True
        if not signs.number_counts[row]:
            return tag.label == "total"
        runs = []
        for run in self._runs(row, below=True):
            runs.append((run, self._sums.match(row, run)))
            if self._bears_out(row, tag, runs[-1][1]):
                return True
        is_rare = signs.uses[tag] == 1
        at_end = all(each in self._tags for each in range(row + 1, self._last + 1))
        unnamed = signs.blanks_tell and any(
            match.rows > 1 and (match.gaps & signs.is_text).any() for _, match in runs
        )
        stands_apart = out_of_place or unnamed or (is_rare and row - 1 in self.reasons and at_end)
        if tag.label == "statistic":
            if stands_apart and (at_end or out_of_place):
                return True
            if stands_apart or (at_end and is_rare) or row - 1 in self.reasons:
                return any(self._sums.is_statistic(row, run) for run, _ in runs)
            return any(match.is_mean for _, match in runs) and self._for_now(row)
        towers = any(self._sums.towers(row, run) for run, _ in runs)
        closes = is_rare and at_end and signs.is_text.sum() == 1
        if stands_apart or (tag.label == "total" and (towers or closes)):
            return True
        if is_rare and towers:
            self.doubtful.add(row)
        return False

    def _adds_up(self, row: int) -> bool:
        at_end = row >= self._last or row - 1 in self.reasons or row == 0
        for run in self._runs(row, below=row == 0):
            match = self._sums.match(row, run)
            unnamed = self._signs.blanks_tell and bool((match.gaps & ~self._signs.is_numeric).any())
            is_partial = match.gaps.any() and match.independent > 1 and match.digits > 2
            if match.rows == 1:
                found = unnamed and match.is_whole and self._for_now(row)
            elif match.is_sum and (unnamed or is_partial):
                found = self._is_telling(row, match)
            elif match.is_sum:
                found = self._is_no_accident(row, match, at_end)
            else:
                closes = row >= self._last and (match.rows > 4 or row - 1 in self.reasons)
                is_apart = unnamed or row in self._signs.sections
                found = is_apart and closes and match.is_mean and match.means > 1
            if found:
                return True
        return False

    def _bears_out(self, row: int, tag: Tag, match: Match) -> bool:
        """The vaguer the label, the more the numbers must agree."""
        if match.rows == 1:
            is_copy = match.sums == match.filled > 0 and tag.label != "statistic"
            return is_copy and (tag.label == "total" or self._for_now(row))
        if tag.label == "total":
            return match.sums > 0 or match.is_mean
        return match.is_sum and self._is_telling(row, match)

    def _is_telling(self, row: int, match: Match) -> bool:
        """For a row that adds up and has another sign of a total."""
        closes = (row >= self._last and match.rows == row) or (
            row == 0 and match.rows >= self._last
        )
        if match.digits >= _DIGITS_WITH_A_SIGN:
            return True
        return match.is_whole and (closes or self._for_now(row))

    def _for_now(self, row: int) -> bool:
        """Accept what could be an accident, until the rest of the table shows whether it is."""
        if self._lenient:
            self._weak.add(row)
        return self._lenient

    def _is_no_accident(self, row: int, match: Match, at_end: bool) -> bool:
        needed = max(_DIGITS_NEEDED.get(match.rows, 1.0), _DIGITS_IF_DOUBLING * match.could_double)
        needed += _MORE_IN_THE_MIDDLE * ((not at_end) + 2 * (not match.is_whole))
        if match.digits >= needed:
            return True
        if not match.is_whole:
            return False
        if at_end and match.rows > 2 and not self._lenient:
            self.doubtful.add(row)
        return self._for_now(row)

    def _runs(self, row: int, below: bool) -> Iterator[Indexes]:
        """The runs of cases that the row could sum up, likeliest first."""
        signs = self._signs
        sections = signs.sections[: np.searchsorted(signs.sections, row)][-1:].tolist()
        starts = [self._starts[-1], *sections]
        if row - 1 in self.reasons or row >= self._last:
            starts += self._starts[-2:-1]
            # Far fewer rows pass this test than follow a subtotal.
            if row in self._tags or signs.has_blank[row] or row >= self._last:
                starts += [0, *self._starts[-_NESTED_TOTALS:]]
            elif self._sums.outgrows_the_last(row):  # as H1 does, after Q2
                starts += self._starts[-_NESTED_TOTALS:]
        spans = [(start, row) for start in starts]
        if below:
            following = self._marked[np.searchsorted(self._marked, row, "right") :][:1].tolist()
            spans += [(row + 1, stop + (stop not in self._tags)) for stop in following]
            spans += [(1, signs.size)] if row == 0 else []
        return (run for span in dict.fromkeys(spans) if (run := self._run(*span)).size)

    def _run(self, start: int, stop: int) -> Indexes:
        return start + np.flatnonzero(self._is_case[start:stop])
