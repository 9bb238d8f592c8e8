"""The one row writer. Cells go from arrays to XML with no Python step for each number."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xlregress.render.excel.markup import Destination, cell_text, numerals
from xlregress.render.excel.sheet import CellFormula, Content, Run, Sheet
from xlregress.render.excel.styles import DATE_CODE
from xlregress.sources.addresses import letters
from xlregress.variables import Floats

_CELLS_IN_CHUNK = 4_096
_VALUES_AT_ONCE = 1_024
_UNSIGNED_ZERO = 0.0  # adding it turns -0, which spreadsheets lack, into 0

Written = dict[Content, str]  # for each value, the rest of its cell after the style


class _Feed(Struct):
    """A run being written. A cell is `start`, its row, `opening`, a piece and `closing`."""

    column: int
    top: int
    end: int
    start: str
    opening: str
    closing: str = ""
    has_gaps: bool = False
    pieces: list[str] = []  # those that are ready
    batches: Iterator[list[str]] = iter(())  # and the rest


def row_chunks(sheet: Sheet, host: Destination) -> Iterator[bytes]:
    """Rows are taken in bands within which the same runs pass, so that one pattern serves."""
    runs = [_in_serials(run, host) if run.style.code == DATE_CODE else run for run in sheet.runs]
    starting = defaultdict(list)
    edges = {*sheet.heights, *(row + 1 for row in sheet.heights)}
    for feed in _feeds(runs, host):
        starting[feed.top].append(feed)
        edges.add(feed.end)
    feeds: list[_Feed] = []
    for top, end in pairwise(sorted(edges | starting.keys())):
        feeds = [feed for feed in feeds if feed.end > top] + starting.pop(top, [])
        feeds.sort(key=attrgetter("column"))
        if feeds or top in sheet.heights:
            step = _CELLS_IN_CHUNK // (len(feeds) + 1)
            for start in range(top, end, step):
                yield _rows(range(start, min(start + step, end)), feeds, sheet.heights.get(top))


def _rows(rows: range, feeds: Sequence[_Feed], height: float | None) -> bytes:
    """The markup of one row is repeated, its gaps are filled, and one join makes the band."""
    row, closing, has_gaps = ['<row r="', ""], f'"{_height(height)}>', False
    for feed in feeds:
        # The standard lets a cell that follows its neighbour go without an address, but some
        # readers, such as ExcelJS, do not.
        row += (closing + feed.start, "", feed.opening, "")
        closing, has_gaps = feed.closing, has_gaps or feed.has_gaps
    row.append(closing + "</row>")
    width, count, numbers = len(row), len(rows), list(map(repr, rows))
    parts = row * count
    parts[1::width] = numbers
    for place, feed in zip(range(3, width, 4), feeds, strict=True):
        pieces = feed.pieces
        while len(pieces) < count:
            pieces += next(feed.batches)
        parts[place::width] = numbers
        parts[place + 2 :: width] = pieces[:count]
        del pieces[:count]
    xml = "".join(parts).encode()
    return xml.replace(b"<v>null</v>", b"") if has_gaps else xml


def _height(points: float | None) -> str:
    if points is None:
        return ""
    return f' ht="{points:g}" customHeight="1"' if points else ' hidden="1"'


def _in_serials(run: Run, host: Destination) -> Run:
    if isinstance(run.values, np.ndarray):
        return replace(run, values=run.values + host.epoch)
    return replace(
        run,
        values=[
            each + host.epoch if isinstance(each, int | float) else each for each in run.values
        ],
    )


def _feeds(runs: Sequence[Run], host: Destination) -> Iterator[_Feed]:
    """A page has hundreds of short runs, which are much faster to write together."""
    short = [run.values for run in runs if len(run.values) <= _VALUES_AT_ONCE]
    arrays = [values for values in short if isinstance(values, np.ndarray)]
    lists = (values for values in short if not isinstance(values, np.ndarray))
    written, joined = _written(chain.from_iterable(lists), host), np.concatenate([[], *arrays])
    numbers, taken, short_gaps = _numbers(joined), 0, not np.isfinite(joined).all()
    for run in runs:
        column, values, size = run.column, run.values, len(run.values)
        start, opening = f'<c r="{letters(column)}', f'" s="{host.style_index(run.style)}"'
        feed = _Feed(column, run.top, run.top + size, start, opening)
        if isinstance(values, np.ndarray):
            feed.opening, feed.closing = f"{opening}><v>", "</v></c>"
            if size <= _VALUES_AT_ONCE:
                feed.pieces, feed.has_gaps = numbers[taken : taken + size], short_gaps
                taken += size
            else:
                feed.batches = map(_numbers, _batches(values))
                feed.has_gaps = not np.isfinite(values).all()
        elif size <= _VALUES_AT_ONCE:
            feed.pieces = _pieces(values, written)
        else:
            feed.batches = (_pieces(each, _written(each, host)) for each in _batches(values))
        yield feed


def _batches(values: Any) -> Iterator[Any]:
    return (values[at : at + _VALUES_AT_ONCE] for at in range(0, len(values), _VALUES_AT_ONCE))


def _numbers(values: Floats) -> list[str]:
    return numerals(values + _UNSIGNED_ZERO)


def _pieces(values: Iterable[Content], written: Written) -> list[str]:
    return list(map(written.__getitem__, values))


def _written(values: Iterable[Content], host: Destination) -> Written:
    distinct = dict.fromkeys(values)
    texts = [value for value in distinct if value and isinstance(value, str)]
    written: Written = dict(zip(texts, host.text_cells(texts), strict=True))
    return written | {value: _cell(value) for value in distinct.keys() - texts}


def _cell(value: Content) -> str:
    """What follows the style of a cell that holds no text."""
    if isinstance(value, CellFormula):
        formula = f"<f>{cell_text(value.text)}</f>"
        if isinstance(value.value, str):
            return f' t="str">{formula}<v>{cell_text(value.value)}</v></c>'
        return f">{formula}<v>{float(value.value)!r}</v></c>"
    if isinstance(value, str | None) or not math.isfinite(value):
        return "/>"
    return f"><v>{float(value) + _UNSIGNED_ZERO!r}</v></c>"
