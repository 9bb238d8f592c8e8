"""Facts about an xlsx sheet that calamine drops, found by searching its XML as bytes.

Parsing the XML a second time would double the time to read a sheet.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from xlregress.errors import DataError
from xlregress.patterns import lazy_pattern
from xlregress.sources.addresses import LAST_COLUMN, Area, column_number, letters, parse_area
from xlregress.sources.bulk import check_size
from xlregress.sources.formulas import summarises
from xlregress.sources.number_formats import several_units, unit_sign_in
from xlregress.sources.source import Position
from xlregress.sources.workbook.sheet_stream import LONGEST_TAG, SHEET_DATA

_CELL_REFERENCE = lazy_pattern(rb"""\sr=["']([A-Z]{1,3})(\d+)""")
_ROW_NUMBER = lazy_pattern(rb""" r=["'][A-Z]*(\d+)""")
_HIDDEN = lazy_pattern(rb"""hidden=["'](?:1|true)""")
_COLUMN_SPAN = lazy_pattern(rb"""\s(min|max)=["'](\d+)""")
_STYLE = lazy_pattern(rb'\ss="(\d+)"')
_SHARED_INDEX = lazy_pattern(rb'si="(\d+)"')
_NUMBERED_ROW = lazy_pattern(rb'<(\w+:|)row r="(\d+)"')
_TAIL = 20_000
_BYTES_WITH_FORMATS = 150_000
_ALWAYS_AFFORDABLE_CELLS = 500_000


class Compacted(Struct, frozen=True):
    """A sheet with its empty rows and columns closed up, and where each of the others was."""

    xml: bytes
    rows: list[int]
    columns: list[int]


def cut_after(chunks: Iterator[bytes], last_row: int) -> tuple[bytes, bool]:
    """A sheet's XML without the rows below this one, and whether it had any."""
    head = bytearray()
    for chunk in chunks:
        searched = max(len(head) - LONGEST_TAG, 0)
        head += chunk
        below = (row for row in _NUMBERED_ROW.finditer(head, searched) if int(row[2]) > last_row)
        if row := next(below, None):
            break
    else:
        return bytes(head), False
    # The merges come after the rows, so the rest is unpacked, but not kept.
    closing, rest = b"</%bsheetData>" % row[1], bytes(head[row.start() :])
    while closing not in rest:
        rest = rest[-LONGEST_TAG:] + next(chunks)
    return b"".join((head[: row.start()], rest[rest.index(closing) :], *chunks)), True


def may_hold_facts(rows: bytes) -> bool:
    """Rows with no formula, and of which none is hidden, lack these letters."""
    return b"f" in rows or b"h" in rows


class SheetXml:
    def __init__(self, xml: bytes) -> None:
        self.xml = xml
        opening = SHEET_DATA.search(xml)
        self._prefix = (opening and opening[1]) or b""
        self._start = opening.end() if opening else 0
        self._end = max(xml.rfind(self._tag(b"</~sheetData>")), self._start)

    def is_sparse(self) -> bool:
        """Whether the rectangle around the cells, which calamine allocates, dwarfs them."""
        affordable = max(_ALWAYS_AFFORDABLE_CELLS, len(self.xml) // 8)
        last_rows = _ROW_NUMBER.findall(self.xml, max(self._start, self._end - _TAIL), self._end)
        height = max(map(int, last_rows), default=0) or self.xml.count(self._tag(b"<~row"))
        edge = letters(min(affordable // max(height, 1), LAST_COLUMN)).encode()
        if not edge:
            return True
        # A column with more letters than the edge, or as many and a later first letter.
        as_long = b"[A-Z]" * len(edge)
        beyond = rb'r="%b(?:[A-Z]|(?<![A-%c]%b))' % (as_long, edge[0], as_long[5:])
        return re.compile(beyond).search(self.xml, self._start, self._end) is not None

    def compacted(self, what: str) -> Compacted:
        filled = re.compile(
            self._tag(rb'<~c\b([^>]*?) r="([A-Z]+)(\d+)"([^>]*(?<!/)>.*?</~c>)'), re.S
        )
        if re.search(self._tag(rb'<~c(?![^>]* r=")(?:>| [^>]*[^/]>)'), self.xml):
            raise DataError(
                f"{what} has stray cells far from the rest, and cells with no address. "
                "Open the workbook in Excel and save it again."
            )
        rows, columns = set(), set()
        for cell in filled.finditer(self.xml, self._start, self._end):
            columns.add(cell[2])
            rows.add(int(cell[3]))
        check_size(what, len(rows), len(columns))
        old_rows = sorted(rows)
        old_columns = sorted(column_number(column.decode()) for column in columns)
        new_row = {old: new for new, old in enumerate(old_rows, 1)}
        new_column = {
            letters(old).encode(): letters(new).encode() for new, old in enumerate(old_columns, 1)
        }
        xml = bytearray(self.xml[: self._start] + self._tag(b"<~row>"))
        moved = self._tag(b'<~c%b r="%b%d"%b')
        for cell in filled.finditer(self.xml, self._start, self._end):
            xml += moved % (cell[1], new_column[cell[2]], new_row[int(cell[3])], cell[4])
        xml += self._tag(b"</~row>") + self.xml[self._end :]
        return Compacted(bytes(xml), old_rows, old_columns)

    def hidden_rows(self) -> frozenset[int]:
        numbers = (
            _ROW_NUMBER.search(self._tag_around(hidden.start()))
            for hidden in self._matches(_HIDDEN, b"h")
        )
        return frozenset(int(number[1]) for number in numbers if number)

    def hidden_columns(self) -> frozenset[int]:
        hidden: set[int] = set()
        for tag in re.compile(self._tag(rb"<~col [^>]*>")).findall(self.xml, 0, self._start):
            span = {name: int(number) for name, number in _COLUMN_SPAN.findall(tag)}
            if _HIDDEN.search(tag) and len(span) == 2:
                hidden.update(range(span[b"min"], min(span[b"max"], LAST_COLUMN) + 1))
        return frozenset(hidden)

    def merges(self) -> list[Area]:
        pattern = re.compile(rb'mergeCell ref="([A-Z0-9:]+)"')
        areas = (parse_area(ref.decode()) for ref in pattern.findall(self.xml, self._end))
        return [area for area in areas if area]

    def formats(self, codes: Sequence[str]) -> dict[Position, str]:
        """The number formats in the first rows and, if there are several, every currency."""
        by_style = {style: code for style, code in enumerate(codes) if code}
        if not by_style:
            return {}
        cells = re.compile(self._tag(rb"<~c [^>]*[^/]>"))
        tags = cells.findall(self.xml, self._start, self._start + _BYTES_WITH_FORMATS)
        if several_units(by_style.values()):
            money = {style: code for style, code in by_style.items() if unit_sign_in(code)}
            used = {s: c for s, c in money.items() if b' s="%d"' % s in self.xml}
            if several_units(used.values()):
                styles = b"|".join(b"%d" % style for style in used)
                tags += re.findall(
                    self._tag(rb'<~c [^>]*?\bs="(?:%b)"[^>]*(?<!/)>' % styles), self.xml
                )
        return {
            at: by_style[int(style[1])]
            for tag in tags
            if (style := _STYLE.search(tag))
            and int(style[1]) in by_style
            and (at := _position(tag))
        }

    def uncached(self, zero_is_a_stand_in: bool) -> list[Position]:
        """Formulas with no saved result. So are zeros, if no formula has any other result."""
        formula = rb"<~f(?: [^>]*)?(?:/>|(?<!/)>[^<]*</~f>)\s*"
        value = rb"<~v(?: [^>]*)?>[^<]"
        if zero_is_a_stand_in and not any(self._formulas(formula + rb"<~v>(?!0?<)")):
            return [at for at, _, _ in self._formulas(formula)]
        return [
            at
            for at, tag, match in self._formulas(formula + rb"(?!\s|%b|<~is>)" % value)
            # A formula whose result is "" has the type str and an empty value.
            if b't="str"' not in tag or self.xml.startswith(self._tag(b"</~c>"), match.end())
        ]

    def summaries(self) -> frozenset[Position]:
        found, shared = set(), []
        spans_rows = rb"<~f( [^>]*)?>([^<:]{4,40}?([A-Z]+)\$?\d+:\$?\3\$?\d[^<]*)<"
        for at, _, match in self._formulas(spans_rows):
            if summarises(match[2].decode(errors="replace"), letters(at[1])):
                found.add(at)
                shared += _SHARED_INDEX.findall(match[1] or b"")
        if shared:
            copies = rb'<~f [^>]*si="(?:%b)"' % b"|".join(shared)
            found.update(at for at, _, _ in self._formulas(copies))
        return frozenset(found)

    def _formulas(self, pattern: bytes) -> Iterator[tuple[Position, bytes, re.Match[bytes]]]:
        for match in self._matches(re.compile(self._tag(pattern)), b"f"):
            tag = self._tag_around(self.xml.rfind(b"<", 0, match.start()) + 1)
            if at := _position(tag):
                yield at, tag, match

    def _matches(self, pattern: re.Pattern[bytes], letter: bytes) -> Iterator[re.Match[bytes]]:
        """Plain cells lack `letter`, and one byte is found many times faster than a pattern."""
        first = self.xml.find(letter, self._start, self._end)
        start = self.xml.rfind(b"<", 0, first) if first >= 0 else self._end
        return pattern.finditer(self.xml, start, self._end)

    def _tag_around(self, offset: int) -> bytes:
        return self.xml[self.xml.rfind(b"<", 0, offset) : self.xml.find(b">", offset)]

    def _tag(self, pattern: bytes) -> bytes:
        """Put the sheet's namespace prefix, if it has one, in place of each ~."""
        return pattern.replace(b"~", self._prefix)


def _position(tag: bytes) -> Position | None:
    reference = _CELL_REFERENCE.search(tag)
    return (int(reference[2]), column_number(reference[1].decode())) if reference else None
