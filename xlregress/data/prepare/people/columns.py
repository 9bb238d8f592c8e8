"""A table's columns by what their headers say, and how their values go together."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from xlregress.data.columns.typed import TypedColumn
from xlregress.data.prepare.header_words import words_of
from xlregress.data.prepare.people import headers
from xlregress.data.tables.table import DataTable
from xlregress.spec import Spec
from xlregress.variables import Indexes

# A correction or a back payment gives someone a second row in a period, and some change jobs.
_LEAST_UNIQUE = 0.9


class Columns:
    def __init__(self, table: DataTable, spec: Spec) -> None:
        self._table, self._spec = table, spec
        self._in_use = table.in_use(spec)
        self.rows = int(self._in_use.sum())
        self.words = {name: words_of(each.text) for name, each in table.headings.items()}

    @cached_property
    def all(self) -> list[TypedColumn]:
        return [self._table.column(name, self._spec) for name in self.words]

    @cached_property
    def clocks(self) -> list[list[TypedColumn]]:
        """What may tell the periods apart: one column, or such as Year and Month together."""
        named = self.headed(headers.is_period)
        alone = [[each] for each in self.all if each.detected == "date" or each in named]
        return [*alone, named] if len(named) > 1 else alone

    def says(self, test: headers.Test, column: TypedColumn) -> bool:
        return test(self.words[column.name])

    def headed(self, test: headers.Test) -> list[TypedColumn]:
        return [column for column in self.all if self.says(test, column)]

    def combined(self, columns: Iterable[TypedColumn]) -> Indexes:
        """A code for each combination of their values. A blank is one more value."""
        codes = np.zeros(len(self._in_use), dtype=np.intp)
        for column in columns:
            values = (
                column.numbers if column.detected in ("number", "date") else column.levels.values
            )
            own = np.unique_inverse(np.nan_to_num(values, nan=-np.inf)).inverse_indices
            codes = np.unique_inverse(codes * len(codes) + own).inverse_indices
        return codes

    def count(self, columns: Iterable[TypedColumn]) -> int:
        """How many combinations of their values occur."""
        return int(np.count_nonzero(np.bincount(self.combined(columns)[self._in_use])))

    def clock_for(self, labels: list[TypedColumn]) -> list[TypedColumn] | None:
        """The periods, if each combination of `labels` comes back in most, and once in each."""
        series = self.count(labels)
        for clock in self.clocks if 2 * series <= self.rows else ():
            is_filled = 2 * self.rows >= series * self.count(clock)
            if is_filled and self.count([*labels, *clock]) >= _LEAST_UNIQUE * self.rows:
                return clock
        return None

    def fixes_a_label(self, column: TypedColumn) -> bool:
        """Whether its values repeat, each with the same text beside it, as a person has one job."""
        own = self.count([column])
        labels = (c for c in self.all if c.detected == "text" and c is not column)
        return 2 * own <= self.rows and any(
            label.spellings > 1 and own >= _LEAST_UNIQUE * self.count([column, label])
            for label in labels
        )
