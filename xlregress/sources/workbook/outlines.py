"""The hidden rows and the extent of each sheet of an xls, xlsb or ods file.

Calamine drops the first, and allocates the whole of the second before it can be asked.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from xlregress.sources.workbook.archive import Archive

_XLS_SHEET, _XLS_ROW, _XLS_START, _XLS_END = 0x85, 0x208, 0x809, 0x0A
_XLS_CELLS = {0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_XLS_HIDDEN = 0x20
_XLSB_SHEET, _XLSB_ROW = 156, 0
_XLSB_CELLS = range(2, 12)
_XLSB_HIDDEN = 0x10
_ODS_TABLE = re.compile(rb"<table:table[ >]")
_ODS_ROW = re.compile(rb"<table:table-row\b([^>]*)>")
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')
_ODS_HIDDEN = re.compile(rb'visibility="(?:collapse|filter)"')
_ODS_VALUE = b"value-type="


@dataclass
class Outline:
    hidden_rows: set[int] = field(default_factory=set)
    cells: int = 0
    height: int = 0  # down to the last cell with a value
    width: int = 0

    def add(self, row: int, column: int) -> None:
        self.cells += 1
        self.height = max(self.height, row)
        self.width = max(self.width, column)


def xls_stream(content: bytes) -> bytes:
    from olefile import OleFileIO

    with OleFileIO(io.BytesIO(content)) as file:
        return file.openstream("Workbook" if file.exists("Workbook") else "Book").read()


def xls_outlines(stream: bytes) -> list[Outline]:
    starts = [at for kind, at in xls_records(stream, 0) if kind == _XLS_SHEET]
    outlines = [Outline() for _ in starts]
    for outline, start in zip(outlines, starts, strict=True):
        for kind, at in xls_records(stream, struct.unpack_from("<I", stream, start)[0]):
            if kind in _XLS_CELLS:
                row, column = struct.unpack_from("<HH", stream, at)
                outline.add(row + 1, column + 1)
            elif kind == _XLS_ROW and stream[at + 12] & _XLS_HIDDEN:
                outline.hidden_rows.add(struct.unpack_from("<H", stream, at)[0] + 1)
    return outlines


def xls_records(stream: bytes, at: int) -> Iterator[tuple[int, int]]:
    """The kind of each record of one sheet, and where its data starts. Charts nest in a sheet."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        depth += (kind == _XLS_START) - (kind == _XLS_END)
        if not depth:
            return
        if depth == 1:
            yield kind, at + 4
        at += 4 + size


def xlsb_parts(archive: Archive, main: str) -> list[str]:
    """The part that holds each sheet."""
    book, targets = archive.read(main), {key: part for key, _, part in archive.links(main)}
    parts = []
    for at in (at + 8 for kind, at in _xlsb_records(book) if kind == _XLSB_SHEET):
        link = book[at + 4 : at + 4 + 2 * struct.unpack_from("<i", book, at)[0]]
        parts.append(targets.get(link.decode("utf-16-le"), ""))
    return parts


def xlsb_outline(part: bytes) -> Outline:
    outline, row = Outline(), 0
    for kind, at in _xlsb_records(part):
        if kind in _XLSB_CELLS:
            outline.add(row, struct.unpack_from("<I", part, at)[0] + 1)
        elif kind == _XLSB_ROW:
            row = struct.unpack_from("<I", part, at)[0] + 1
            if part[at + 11] & _XLSB_HIDDEN:
                outline.hidden_rows.add(row)
    return outline


def _xlsb_records(part: bytes) -> Iterator[tuple[int, int]]:
    at = 0
    while at < len(part):
        kind, at = _varint(part, at)
        size, at = _varint(part, at)
        yield kind, at
        at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    if data[at] < 0x80:
        return data[at], at + 1
    rest, end = _varint(data, at + 1)
    return data[at] & 0x7F | rest << 7, end


def ods_outlines(content: bytes) -> list[Outline]:
    outlines = []
    for table in _ODS_TABLE.split(content)[1:]:
        outline, last_row = Outline(), 0
        pieces = _ODS_ROW.split(table)
        for attributes, cells in zip(pieces[1::2], pieces[2::2], strict=True):
            first_row, last_row = last_row + 1, last_row + _repeats(attributes)
            if (value := cells.rfind(_ODS_VALUE)) < 0:
                continue
            filled = _ODS_CELL.findall(cells, 0, cells.find(b">", value) + 1)
            outline.add(last_row, sum(map(_repeats, filled)))
            outline.cells += len(filled)
            if _ODS_HIDDEN.search(attributes):
                outline.hidden_rows.update(range(first_row, min(last_row, 1 << 20) + 1))
        outlines.append(outline)
    return outlines


def _repeats(attributes: bytes) -> int:
    repeats = _ODS_REPEATS.search(attributes)
    return int(repeats[1]) if repeats else 1
