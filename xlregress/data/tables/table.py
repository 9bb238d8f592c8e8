"""One table: its headings, its rows, and its columns, each typed once and then remembered."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from xlregress.data.cells.readings import DATE, EMPTY, NUMBER, sliced
from xlregress.data.cells.units import unit_in_row
from xlregress.data.columns.ambiguity import Habits, habit_of
from xlregress.data.columns.typed import Hints, TypedColumn
from xlregress.data.dataset import Origin
from xlregress.data.tables.blocks import Block
from xlregress.data.tables.headings import Heading
from xlregress.data.tables.non_data_rows import find_non_data_rows
from xlregress.data.tables.sheet import SheetCells
from xlregress.errors import DataError
from xlregress.remedy import Remedy
from xlregress.sources.addresses import address, on_sheet
from xlregress.sources.source import Source
from xlregress.spec import Spec
from xlregress.terms import Headers
from xlregress.variables import Indexes, Mask

_ROWS_WITH_FORMATS = 200


class DataTable:
    """Arrays run over the body: the rows under the header that are not empty."""

    def __init__(
        self,
        source: Source,
        sheet: SheetCells,
        block: Block,
        headings: Sequence[Heading],
        origin: Origin,
    ) -> None:
        self.source = source
        self.origin = origin
        self.headers = Headers((heading.name for heading in headings), describe(origin))
        self.headings = {heading.name: heading for heading in headings}
        self.names = list(self.headings)
        self.twin = sheet.area(block.twin) if block.twin else None
        self.has_header = bool(block.header)
        self.rows: Indexes = sheet.row_numbers[block.body]
        self.from_text_file = sheet.grid.separator is not None
        self._grid = sheet.grid
        readings = [sheet.readings[at].take(sliced(block.body)) for at in block.columns.tolist()]
        self.non_data, self.doubtful_totals = find_non_data_rows(sheet, block, readings)
        self.is_case: Mask = np.ones(len(self.rows), bool)
        self.is_case[list(self.non_data)] = False
        self._readings = dict(zip(self.headings, readings, strict=True))
        self.merged = self._fill_merges()
        self._columns: dict[tuple[object, ...], TypedColumn] = {}

    @cached_property
    def hidden(self) -> Mask:
        """The cases that are hidden or filtered out."""
        return np.isin(self.rows, list(self._grid.hidden_rows or ())) & self.is_case

    @property
    def hidden_count(self) -> int:
        return int(self.hidden.sum())

    def name_at(self, column: int) -> str | None:
        """The name of the table's column with this number on the sheet."""
        return next((name for name, each in self.headings.items() if each.column == column), None)

    def cell(self, position: int, name: str) -> str:
        return address(int(self.rows[position]), self.headings[name].column)

    def place(self, position: int, name: str) -> str:
        return on_sheet(self.origin.sheet, self.cell(position, name))

    def in_use(self, spec: Spec) -> Mask:
        if spec.visible_only and self._grid.hidden_rows is None:
            raise DataError(
                f"xlregress cannot tell which rows of {self.headers.where} are hidden. To ",
                Remedy("use the visible rows only", "visible_only"),
                ", save the workbook as .xlsx and use that file.",
            )
        return self.is_case & ~self.hidden if spec.visible_only else self.is_case

    def column(self, name: str, spec: Spec) -> TypedColumn:
        key = name, spec.visible_only, spec.decimal, spec.date_order
        if key not in self._columns:
            heading = self.headings[name]
            hints = Hints(
                partial(self._habits, spec), self._format(name), unit_in_row(heading.unit)
            )
            self._columns[key] = TypedColumn(name, self._readings[name], self.in_use(spec), hints)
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

    def _format(self, name: str) -> str:
        formats, column = self._grid.formats, self.headings[name].column
        top = slice(_ROWS_WITH_FORMATS)
        is_stored = self.is_case[top] & (self._readings[name].codes[top] < 0)
        codes = [formats.get((row, column)) for row in self.rows[top][is_stored].tolist()]
        return next(filter(None, codes), "")

    def _fill_merges(self) -> dict[str, Mask]:
        """A cell merged down several rows belongs to each of them."""
        sources: dict[str, Indexes] = {}
        names = {heading.column: name for name, heading in self.headings.items()}
        for area in self._grid.merges:
            if area.bottom > area.top and (name := names.get(area.left)):
                first, stop = np.searchsorted(self.rows, (area.top, area.bottom + 1))
                if stop > first and self.rows[first] == area.top:
                    sources.setdefault(name, np.arange(len(self.rows)))[first:stop] = first
        filled = {}
        for name, source in sources.items():
            own = np.arange(len(source))
            source = np.where(self._readings[name].sorts == EMPTY, source, own)
            self._readings[name] = self._readings[name].take(source)
            filled[name] = (source != own) & (self._readings[name].sorts != EMPTY)
        return filled


def describe(origin: Origin) -> str:
    if origin.sheet is not None:
        return on_sheet(origin.sheet, origin.range)
    return f"{origin.file} ({origin.range})" if origin.file else "the data"
