"""The columns of one table, each typed once and then remembered."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from xlregress.data.cells.readings import DATE, EMPTY, NUMBER, Readings
from xlregress.data.cells.units import unit_in_row
from xlregress.data.columns.ambiguity import Habits, habit_of
from xlregress.data.columns.typed import Hints, TypedColumn
from xlregress.data.tables.headings import Heading
from xlregress.sources.source import Grid
from xlregress.spec import Spec
from xlregress.variables import Indexes, Mask

_ROWS_WITH_FORMATS = 200


class TypedColumns:
    """`readings` follow the order of `headings`, and run over the sheet's `rows`."""

    def __init__(
        self,
        grid: Grid,
        headings: Mapping[str, Heading],
        rows: Indexes,
        readings: Sequence[Readings],
    ) -> None:
        self._grid, self._headings, self._rows = grid, headings, rows
        self._readings = dict(zip(headings, readings, strict=True))
        self.merged = self._fill_merges()
        self._columns: dict[tuple[object, ...], TypedColumn] = {}

    def column(self, name: str, spec: Spec, in_use: Mask) -> TypedColumn:
        key = name, np.packbits(in_use).tobytes(), spec.decimal, spec.date_order
        if key not in self._columns:
            unit = unit_in_row(self._headings[name].unit)
            hints = Hints(partial(self._habits, spec), self._format(name, in_use), unit)
            self._columns[key] = TypedColumn(name, self._readings[name], in_use, hints)
        return self._columns[key]

    def _habits(self, spec: Spec, sort: int) -> Habits:
        option = spec.date_order if sort == DATE else spec.decimal
        by_program = self._grid.is_table or self._grid.separator in (",", " ")
        return Habits(
            option in ("comma", "mdy") if option else None, self._elsewhere[sort], by_program
        )

    @cached_property
    def _elsewhere(self) -> dict[int, bool | None]:
        columns = list(self._readings.values())
        return {sort: habit_of(columns, sort) for sort in (NUMBER, DATE)}

    def _format(self, name: str, in_use: Mask) -> str:
        formats, column = self._grid.formats, self._headings[name].column
        top = slice(_ROWS_WITH_FORMATS)
        is_stored = in_use[top] & (self._readings[name].codes[top] < 0)
        codes = [formats.get((row, column)) for row in self._rows[top][is_stored].tolist()]
        return next(filter(None, codes), "")

    def _fill_merges(self) -> dict[str, Mask]:
        """A cell merged down several rows belongs to each of them."""
        sources: dict[str, Indexes] = {}
        names = {heading.column: name for name, heading in self._headings.items()}
        for area in self._grid.merges:
            if area.bottom > area.top and (name := names.get(area.left)):
                first, stop = np.searchsorted(self._rows, (area.top, area.bottom + 1))
                if stop > first and self._rows[first] == area.top:
                    sources.setdefault(name, np.arange(len(self._rows)))[first:stop] = first
        filled = {}
        for name, source in sources.items():
            own = np.arange(len(source))
            source = np.where(self._readings[name].sorts == EMPTY, source, own)
            self._readings[name] = self._readings[name].take(source)
            filled[name] = (source != own) & (self._readings[name].sorts != EMPTY)
        return filled
