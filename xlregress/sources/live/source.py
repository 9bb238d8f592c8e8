"""The cells of an open workbook as they stand, read in blocks."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from xlregress.sources.addresses import Area, parse_reference
from xlregress.sources.live.book import LiveBook, area_of, is_shown
from xlregress.sources.live.grid import read_grid, read_values
from xlregress.sources.live.session import Worksheet, in_excel
from xlregress.sources.sheet_mark import SHEET_MARK
from xlregress.sources.source import Grid, NamedRange, SheetInfo


class LiveSource:
    """Each thing is read once, so make a new one to see later edits."""

    path = None  # the file on disk, if there is one, lacks the unsaved edits

    def __init__(self, live: LiveBook) -> None:
        self._live = live
        self._grids: dict[tuple[str | None, Area], Grid] = {}
        self.file = live.name

    def sheets(self) -> Sequence[SheetInfo]:
        return self._sheets

    def named_ranges(self) -> Sequence[NamedRange]:
        return self._named_ranges

    @in_excel
    def read(self, sheet: str | None, area: Area | None = None) -> Grid:
        worksheet = self._live.book.sheets[sheet]
        used = area_of(worksheet.used_range)
        if area and not area.overlaps(used):
            return Grid((), {})
        area = _common(area, used) if area else used
        if (sheet, area) not in self._grids:
            # Our own sheets are full of merges, which cost calls, and only their values matter.
            read = read_values if is_result(worksheet) else read_grid
            self._grids[sheet, area] = read(self._live.dialect, worksheet, area)
        return self._grids[sheet, area]

    @cached_property
    @in_excel
    def _sheets(self) -> list[SheetInfo]:
        return [
            SheetInfo(sheet.name, hidden=not is_shown(sheet), is_result=is_result(sheet))
            for sheet in self._live.book.sheets
        ]

    @cached_property
    @in_excel
    def _named_ranges(self) -> list[NamedRange]:
        book = self._live.book
        found = [self._table(sheet.name, table) for sheet in book.sheets for table in sheet.tables]
        for name in book.names:
            reference = parse_reference(str(name.refers_to))
            if reference and reference.sheet:
                bare = name.name.rpartition("!")[2]
                found.append(NamedRange(bare, reference.sheet, reference.areas))
        return found

    def _table(self, sheet: str, table: Any) -> NamedRange:
        return NamedRange(
            table.name,
            sheet,
            (area_of(table.range),),
            is_table=True,
            has_totals_row=bool(table.show_totals),
            headers=() if table.show_headers else tuple(self._live.dialect.column_names(table)),
        )


def is_result(sheet: Worksheet) -> bool:
    return str(sheet.range("A2").raw_value).startswith(SHEET_MARK)


def _common(one: Area, other: Area) -> Area:
    return Area(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))
