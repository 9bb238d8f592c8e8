"""The sheets of an xlsx or xlsm file. A long one is read in pieces, on several cores."""

import io
import os
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from zipfile import ZipFile

from python_calamine import CalamineWorkbook

from xlregress.sources.bulk import check_size
from xlregress.sources.packed import Packed
from xlregress.sources.source import UNCACHED, Grid, Position
from xlregress.sources.workbook.calamine import cells_of
from xlregress.sources.workbook.package import Package
from xlregress.sources.workbook.sheet_facts import SheetXml, cut_after

_PIECE_BYTES = 1_000_000  # small enough to stay in cache
_MOST_THREADS = 4


class XlsxSheets:
    def __init__(self, package: Package, content: bytes) -> None:
        self._package = package
        self._content = content

    def read(self, sheet: str, last_row: int | None) -> tuple[Grid, bool]:
        """The cells, and whether the rows after `last_row` were left unread."""
        package = self._package
        part = package.sheet_parts[sheet]
        if last_row is None:
            xml, is_cut = SheetXml(package.archive.read(part)), False
        else:
            top, is_cut = cut_after(package.archive.chunks(part), last_row)
            xml = SheetXml(top)
        if xml.is_sparse():
            compact = xml.compacted(f'The sheet "{sheet}"')
            cells = self._cells(sheet, compact.xml)
            cells = Grid(
                [compact.rows[row - 1] for row in cells.rows],
                {compact.columns[at - 1]: column for at, column in cells.columns.items()},
            )
        elif is_cut:
            cells = self._cells(sheet, xml.xml)
        elif len(xml.xml) > _PIECE_BYTES:
            cells = self._cells_in_pieces(sheet, xml)
        else:
            cells = cells_of(self._whole_book, sheet)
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

    @cached_property
    def _whole_book(self) -> CalamineWorkbook:
        return CalamineWorkbook.from_filelike(io.BytesIO(self._content))

    @cached_property
    def _book_without_sheets(self) -> bytes:
        return self._package.without_sheets()

    def _cells(self, sheet: str, xml: bytes, may_have_errors: bool = True) -> Grid:
        """Calamine opens only whole workbooks, so the XML goes into one of its own."""
        copy = io.BytesIO(self._book_without_sheets)
        with ZipFile(copy, "a") as archive:
            archive.writestr(self._package.sheet_parts[sheet], xml)
        copy.seek(0)
        return cells_of(CalamineWorkbook.from_filelike(copy), sheet, may_have_errors)

    def _cells_in_pieces(self, sheet: str, xml: SheetXml) -> Grid:
        from concurrent.futures import ThreadPoolExecutor

        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        # Each piece reads the workbook's strings again, so many strings call for few pieces.
        size = max(_PIECE_BYTES, 20 * len(self._book_without_sheets))
        spans = xml.spans(min(size, len(xml.xml) // threads + 1))
        may_have_errors = xml.may_have_errors()
        with ThreadPoolExecutor(threads) as pool:
            pieces = pool.map(lambda at: self._cells(sheet, xml.only(at), may_have_errors), spans)
            return _stacked(sheet, pieces)


def _stacked(sheet: str, pieces: Iterable[Grid]) -> Grid:
    """Each piece goes beneath the last, and is let go at once."""
    columns: dict[int, Packed] = {}
    rows = range(0)
    for piece in (piece for piece in pieces if piece.rows):
        if piece.rows[0] < rows.stop:
            raise ValueError("the rows are out of order")
        rows = range(rows.start or piece.rows[0], piece.rows[-1] + 1)
        check_size(f'The sheet "{sheet}"', len(rows), len({*columns, *piece.columns}))
        for number, cells in piece.columns.items():
            column = columns.setdefault(number, Packed())
            column.add([None] * (piece.rows[0] - rows.start - len(column)))
            column.add(cells)
    for column in columns.values():
        column.add([None] * (len(rows) - len(column)))
    return Grid(rows, dict(sorted(columns.items())))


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
