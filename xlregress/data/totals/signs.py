"""The signs of a total that can be found for all rows at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlregress.data.cells.readings import DATE, EMPTY, FAULT, NUMBER, QUANTITY, WORD, Readings
from xlregress.data.totals.labels import TotalLabel, total_labels
from xlregress.data.totals.sums import Sums
from xlregress.variables import Indexes, Mask

_FEW = 2


@dataclass(frozen=True)
class Tag:
    """A text that could label a total."""

    label: TotalLabel
    column: int
    code: int  # the same for each row with this text


class Signs:
    def __init__(self, columns: Sequence[Readings], after_gap: Mask, summaries: Indexes) -> None:
        self.size = len(after_gap)
        self.summaries = summaries
        sorts = np.array([column.sorts for column in columns]).T
        filled, is_number = sorts != EMPTY, (sorts == NUMBER) | (sorts == QUANTITY)
        self.number_counts = (is_number | (sorts == FAULT)).sum(axis=1)
        self.has_blank: Mask = ~filled.all(axis=1)
        words = (sorts == WORD).sum(axis=0)
        self.is_numeric = is_number.sum(axis=0) > words + (sorts == DATE).sum(axis=0)
        self.is_text = 2 * words > filled.sum(axis=0)
        numeric: list[int] = np.flatnonzero(self.is_numeric).tolist()
        numbers = np.empty((self.size, len(numeric)), order="F")
        for into, at in zip(numbers.T, numeric, strict=True):
            into[:] = columns[at].likeliest()
            into[~is_number[:, at]] = np.nan
        self.sums = Sums(numbers, filled)
        # Rows with a blank where the others have a name or a date, and that add up.
        naming = ~self.is_numeric & (2 * filled.sum(axis=0) >= self.size)
        unnamed = np.flatnonzero(~filled[:, naming].all(axis=1))
        self.unnamed_sums, starts = self.sums.sums_between(unnamed)
        # Where names are often just missing, some of those rows add up by accident.
        self.blanks_tell = 2 * len(self.unnamed_sums) + _FEW >= len(unnamed)
        if not self.blanks_tell:
            self.unnamed_sums, starts = unnamed[:0], starts[:0]
        # A section starts after an empty row or a heading.
        sections = np.flatnonzero(after_gap | np.roll(self.number_counts == 0, 1))
        self.sections = np.sort(np.concatenate([sections, starts]))
        self.tags: dict[int, Tag] = {}
        # A few words off to the right are remarks, or the labels of figures of their own.
        labelling = (np.cumsum(self.is_numeric) == 0) | (2 * filled.sum(axis=0) > self.size)
        for at in reversed(np.flatnonzero(labelling & (words > 0)).tolist()):
            self.tags |= _tags(at, columns[at])
        self.uses = Counter(self.tags.values())


def _tags(column: int, readings: Readings) -> dict[int, Tag]:
    rows = np.flatnonzero(readings.sorts == WORD)
    codes = np.flatnonzero(np.bincount(readings.codes[rows])).tolist()
    labels = total_labels([str(readings.distinct[code]) for code in codes])
    tags = {codes[at]: Tag(label, column, codes[at]) for at, label in labels.items()}
    rows = rows[np.isin(readings.codes[rows], list(tags))]
    return dict(zip(rows.tolist(), map(tags.__getitem__, readings.codes[rows]), strict=True))
