"""How a result sheet looked when we wrote it, so that a refresh can tell what the user changed.

What they changed is either carried over to the sheet that follows it, or keeps the old sheet.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import msgspec
import numpy as np
from msgspec import Struct, field

from xlregress.patterns import lazy_pattern
from xlregress.render.excel.measure import ROW_HEIGHT
from xlregress.render.excel.sheet import Content, Sheet, Visibility
from xlregress.render.excel.styles import FONT, INK, Style
from xlregress.variables import Floats

# It may hold the saved model, and with it this record, so its cells are never counted.
RECORD_ROW = 3

_ROWS_WITH_HEIGHTS = 500
# Programs round a width or a height to their own pixels.
_WIDTH_SLACK, _HEIGHT_SLACK = 1, 1.5
_NUMBER = (int, float)
_NUMBERED = lazy_pattern(r" \(\d+\)\Z")

# All that the first release wrote. Its sheets have no record of their appearance.
_FIRST_SIZES = (9, 10, 11, 12, 13, 14, 16)
_FIRST_COLOURS = ("222222", "666666", "FFFFFF", "000000", "7A4100", "0000CC", "1B5E20", "9C1C1C")
_FIRST_CODES = lazy_pattern(
    r"[^0#]*(general|#\.##0(\.0+)?|0(\.0+e\+00)?|0\.0###)\.*[^0#.]*|@|yyyy-mm-dd|\[<0\.0001\].*"
)
_FIRST_NARROWEST = 8


class Lettering(NamedTuple):
    """How a cell's value is written. Files and live Excel both tell this much."""

    font: str
    size: float
    bold: bool
    italic: bool
    underline: bool
    strikethrough: bool
    colour: str  # RRGGBB
    code: str  # see plain_code


class Placing(NamedTuple):
    """Where a value sits in its cell, and the lines round it."""

    horizontal: str
    vertical: str
    wrap: bool
    borders: tuple[str, ...]  # as "bottom thin"


class Appearance(msgspec.Struct, frozen=True):
    """The digests count the cells of each format, among those that hold a value."""

    lettering: int
    placing: int
    widths: dict[int, float]
    heights: dict[int, float]
    page_ends: list[int] | None = None  # None where an earlier version did not record them


class Formats(Struct, frozen=True):
    """Of an old sheet as it now is."""

    lettering: Counter[Lettering]
    hidden_rows: set[int]
    placing: Counter[Placing] | None = None  # None where it cannot be read
    heights: Mapping[int, float] = field(default_factory=dict)  # those that were set
    page_ends: frozenset[int] = frozenset()  # the rows above manual page breaks
    is_listing: bool = False
    # Groups, breaks between columns, or rules for what may be typed, other than our own.
    has_additions: bool = False


class Setup(Struct, frozen=True):
    """What an old sheet hands on to the one that follows it."""

    visibility: Visibility = "visible"
    widths: Mapping[int, float] = field(default_factory=dict)  # 0 for a hidden column
    settings: Mapping[str, str] = field(default_factory=dict)  # see Sheet.settings


class OldSheet(Struct, frozen=True):
    name: str
    kept: str | None = None  # why it must stay, if it must
    setup: Setup = Setup()
    written: Appearance | None = None
    headings: Mapping[int, object] = field(default_factory=dict)  # if it is one long table


@lru_cache
def plain_code(code: str) -> str:
    """A number format without what programs and regions spell differently."""
    code = re.sub(r"\[\$([^\]-]*)[^\]]*\]", r"\1", code)
    return re.sub(r'["\\\s]', "", code).replace(",", ".").casefold()


def appearance_of(sheet: Sheet) -> Appearance:
    cells: Counter[Style] = Counter()
    for run in sheet.runs:
        count, at = _filled(run.values), RECORD_ROW - run.top
        cells[run.style] += count if at < 0 else count - _filled(run.values[at : at + 1])
    lettering: Counter[Lettering] = Counter()
    placing: Counter[Placing] = Counter()
    for s, count in cells.items():
        font = FONT, s.size, s.bold, s.italic, s.underline, False, s.colour
        borders = ("bottom thin",) if s.rule else ()
        lettering[Lettering(*font, plain_code(s.code))] += count
        placing[Placing(s.horizontal, s.vertical, s.wrap, borders)] += count
    return Appearance(
        _digest(lettering),
        _digest(placing),
        {column: round(width, 1) for column, width in sheet.widths.items()},
        {
            row: round(points, 1)
            for row, points in sheet.heights.items()
            if row <= _ROWS_WITH_HEIGHTS
        },
        sheet.page_ends,
    )


def is_reformatted(found: Formats, written: Appearance | None) -> bool:
    if found.hidden_rows - {RECORD_ROW} or found.has_additions or _has_new_break(found, written):
        return True
    if written is None:
        return not _could_be_first_release(found.lettering)
    return (
        _digest(found.lettering) != written.lettering
        or (found.placing is not None and _digest(found.placing) != written.placing)
        or any(
            abs(points - written.heights.get(row, ROW_HEIGHT)) > _HEIGHT_SLACK
            for row, points in found.heights.items()
            if RECORD_ROW != row <= _ROWS_WITH_HEIGHTS
        )
    )


def _has_new_break(found: Formats, written: Appearance | None) -> bool:
    if written is None or written.page_ends is None:
        return found.is_listing and bool(found.page_ends)  # no version breaks a long table
    return not found.page_ends.issubset(written.page_ends)


def carry_over(sheets: Sequence[Sheet], old_sheets: Iterable[OldSheet]) -> None:
    """Each sheet follows the old one of its name, whatever number either name has gained."""
    waiting = list(old_sheets)
    for sheet in sheets:
        old = next((each for each in waiting if _stem(each.name) == _stem(sheet.name)), None)
        if old is None:
            continue
        waiting.remove(old)
        sheet.follows = old.name
        sheet.visibility, sheet.settings = old.setup.visibility, dict(old.setup.settings)
        places = _new_places(sheet, old)
        for column, width in old.setup.widths.items():
            place = places.get(column)
            if place and _is_the_users(width, column, old, sheet, place):
                sheet.widths[place] = width


def _new_places(sheet: Sheet, old: OldSheet) -> dict[int, int]:
    """The columns of a long table are known by their headings, and all others by their places."""
    places = {column: column for column in range(1, sheet.last_column + 1)}
    if sheet.listing is None:
        return places
    headings: dict[object, int] = {
        run.values[0]: run.column for run in sheet.runs if run.top == sheet.listing.top
    }
    moved = {column: headings.get(heading, 0) for column, heading in old.headings.items()}
    return {at: to for at, to in places.items() if at > sheet.listing.right} | moved


def _is_the_users(width: float, column: int, old: OldSheet, sheet: Sheet, place: int) -> bool:
    if width == 0:
        return True
    if old.written:
        return abs(width - old.written.widths.get(column, width)) > _WIDTH_SLACK
    # Nothing says how wide we made it, so any width that cuts off no number of ours is kept.
    if place > max(area.right for area in sheet.print_areas) or place not in sheet.widths:
        return False
    return (
        width > sheet.widths[place] + _WIDTH_SLACK or width < _FIRST_NARROWEST < sheet.widths[place]
    )


def _could_be_first_release(lettering: Iterable[Lettering]) -> bool:
    """Its titles, headings and headline figures were in the colour that the user chose."""
    return all(
        each.font == FONT
        and each.size in _FIRST_SIZES
        and not (each.underline or each.strikethrough)
        and not (each.italic and each.code != "general")
        and not (each.bold and each.colour == INK and each.code != "general")
        and (each.colour in _FIRST_COLOURS or (each.bold and each.size >= 12))
        and _FIRST_CODES.fullmatch(each.code)
        for each in lettering
    )


def _stem(name: str) -> str:
    return _NUMBERED.sub("", name).casefold()


def _filled(values: Floats | Sequence[Content]) -> int:
    if isinstance(values, np.ndarray):
        return int(np.count_nonzero(np.isfinite(values)))
    return len([each for each in values if (each if type(each) is str else _is_filled(each))])


def _is_filled(value: Content) -> bool:
    return math.isfinite(value) if isinstance(value, _NUMBER) else bool(value)


def _digest(counts: Counter[Lettering] | Counter[Placing]) -> int:
    entries = (
        ascii([float(part) if isinstance(part, int) else part for part in (*key, count)])
        for key, count in counts.items()
        if count
    )
    return crc32("".join(sorted(entries)).encode())
