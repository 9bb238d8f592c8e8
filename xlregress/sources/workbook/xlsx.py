"""The sheets of an xlsx or xlsm file."""

import io
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING
from zipfile import ZipFile

from msgspec.structs import replace
from python_calamine import CalamineWorkbook

from xlregress.sources.bulk import check_size
from xlregress.sources.source import UNCACHED, Grid, Position
from xlregress.sources.workbook.calamine import cells_of
from xlregress.sources.workbook.package import Package
from xlregress.sources.workbook.sheet_facts import SheetXml, cut_after
from xlregress.sources.workbook.sheet_stream import SheetStream

if TYPE_CHECKING:
    from xlregress.sources.workbook.other_cells import OtherCells

_SHORT_BYTES = 500_000  # up to which calamine alone is as fast


class XlsxSheets:
    def __init__(self, package: Package, content: bytes) -> None:
        self._package = package
        self._content = content
        self.listed, self.named = package.worksheets(), package.named_ranges()

    def read(self, sheet: str, last_row: int | None) -> tuple[Grid, bool]:
        """The cells, and whether the rows after `last_row` were left unread."""
        package = self._package
        part = package.sheet_parts[sheet]
        top, is_cut = (
            cut_after(package.archive.chunks(part), last_row) if last_row else (None, False)
        )
        cells, xml = self._cells_in(sheet, top, is_cut)
        cells = _with_uncached(cells, xml.uncached(package.awaits_calculation))
        grid = replace(
            cells,
            hidden_rows=xml.hidden_rows(),
            hidden_columns=xml.hidden_columns(),
            merges=xml.merges(),
            formats=xml.formats(package.formats),
            summaries=xml.summaries(),
        )
        return grid, is_cut

    def _cells_in(self, sheet: str, top: bytes | None, is_cut: bool) -> tuple[Grid, SheetXml]:
        """`top` is the XML, where it has been unpacked in search of the first rows."""
        archive, part = self._package.archive, self._package.sheet_parts[sheet]
        what = f'The sheet "{sheet}"'
        if (len(top) if top else archive.size(part)) > _SHORT_BYTES:
            from xlregress.sources.workbook.long_sheet import long_sheet
            from xlregress.sources.workbook.plain_numbers import UnusualMarkup

            stream = SheetStream([top] if top else archive.chunks(part))
            with suppress(UnusualMarkup):
                return long_sheet(what, stream, self._other_cells)
        xml = SheetXml(top or archive.read(part))
        return self._by_calamine(sheet, what, xml, is_cut), xml

    def _by_calamine(self, sheet: str, what: str, xml: SheetXml, is_cut: bool) -> Grid:
        if xml.is_sparse():
            compact = xml.compacted(what)
            cells = self._cells(sheet, compact.xml)
            return Grid(
                [compact.rows[row - 1] for row in cells.rows],
                {compact.columns[at - 1]: column for at, column in cells.columns.items()},
            )
        if is_cut or (len(xml.xml) <= _SHORT_BYTES and self._is_mostly_sheets()):
            return self._cells(sheet, xml.xml)
        return cells_of(self._whole_book, sheet)

    def _is_mostly_sheets(self) -> bool:
        """Calamine copies all of a file that it opens, which can outweigh reading its strings."""
        size = len(self._content)
        return size > _SHORT_BYTES and size > 20 * len(self._book_without_sheets)

    @cached_property
    def _other_cells(self) -> "OtherCells":
        from xlregress.sources.workbook.other_cells import OtherCells

        return OtherCells(partial(self._cells, str(self.listed[0].name)), self._package.formats)

    @cached_property
    def _whole_book(self) -> CalamineWorkbook:
        return CalamineWorkbook.from_filelike(io.BytesIO(self._content))

    @cached_property
    def _book_without_sheets(self) -> bytes:
        return self._package.without_sheets()

    def _cells(self, sheet: str, xml: bytes) -> Grid:
        """Calamine opens only whole workbooks, so the XML goes into one of its own."""
        copy = io.BytesIO(self._book_without_sheets)
        with ZipFile(copy, "a") as archive:
            archive.writestr(self._package.sheet_parts[sheet], xml)
        copy.seek(0)
        return cells_of(CalamineWorkbook.from_filelike(copy), sheet)


def _with_uncached(grid: Grid, uncached: list[Position]) -> Grid:
    """Calamine reads these formulas as empty, so they may lie outside its rectangle."""
    if not uncached:
        return grid
    rows = sorted({*grid.rows, *(row for row, _ in uncached)})
    numbers = sorted({*grid.columns, *(column for _, column in uncached)})
    check_size("The sheet", len(rows), len(numbers))
    columns = {}
    for number in numbers:
        known = dict(zip(grid.rows, grid.columns.get(number, ()), strict=False))
        columns[number] = list(map(known.get, rows))
    for row, number in uncached:
        columns[number][bisect_left(rows, row)] = UNCACHED
    return Grid(rows, columns)
