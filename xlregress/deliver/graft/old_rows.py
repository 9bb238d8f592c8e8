"""What the rows of an earlier result sheet show of its formats. There may be a million."""

import re
from collections import Counter

import numpy as np

from xlregress.patterns import lazy_pattern
from xlregress.render.excel.appearance import RECORD_ROW
from xlregress.sources.workbook.sheet_stream import SheetStream
from xlregress.sources.workbook.tags import Tags

_RECORD_ROW = lazy_pattern(
    rb'<row\b[^>]*\br="%d"[^>]*(?:/>|(?<!/)>.*?</row>)' % RECORD_ROW, re.DOTALL
)
_SET_ROW = lazy_pattern(rb'<row ((?:[\w:]++="[^"]*+"\s++)*?(?:hidden|customHeight)="[1t][^>]*)>')
_GROUPED_ROW = lazy_pattern(rb' outlineLevel="[1-7]"')
_ATTRIBUTE = lazy_pattern(rb'(\w+)="([^"]*)"')


class OldRows:
    def __init__(self, sheet: SheetStream) -> None:
        self.styles: set[int] = set()  # of any row or cell
        self.are_grouped = False
        # These three leave out the row that may hold the saved model.
        self.filled: Counter[int] = Counter()  # by style, the cells that hold a value
        self.hidden: set[int] = set()
        self.heights: dict[int, float] = {}
        for number, rows in enumerate(map(sheet.without_prefix, sheet)):
            # Plain rows lack these letters, and one byte is found far faster than a pattern.
            self.are_grouped |= b"u" in rows and bool(_GROUPED_ROW.search(rows))
            if number == 0 and (record := _RECORD_ROW.search(rows)):
                self.styles |= _styles_in(Tags(record[0]))[0]
                rows = rows[: record.start()] + rows[record.end() :]
            styles, filled = _styles_in(Tags(rows))
            self.styles |= styles
            self.filled.update(filled)
            for row in _SET_ROW.findall(rows) if b"h" in rows else ():
                self._add_row(dict(_ATTRIBUTE.findall(row)))

    def _add_row(self, attributes: dict[bytes, bytes]) -> None:
        row = int(attributes.get(b"r", 0))
        if attributes.get(b"hidden") in (b"1", b"true"):
            self.hidden.add(row)
        if b"ht" in attributes:
            self.heights[row] = float(attributes[b"ht"])


def _styles_in(tags: Tags) -> tuple[set[int], dict[int, int]]:
    """Every style, and how many cells of each hold a value."""
    before = np.flatnonzero(tags.text[2:] == ord("="))
    attributes = before[tags.has(before, b' s="')]
    styles, _ = tags.integers(attributes + len(' s="'))
    by_tag = np.zeros(len(tags.starts), np.int32)
    by_tag[np.searchsorted(tags.starts, attributes) - 1] = styles
    cells = np.flatnonzero(tags.opens_cell)
    inner = tags.starts.take(cells + 1) + 1
    has_value = tags.has(inner, b"v>") & ~tags.has(inner + 2, b"<")
    is_filled = has_value | tags.has(inner, b"is") | tags.has(inner, b"f")
    counts = np.bincount(by_tag.take(cells[is_filled]))
    filled = {style: int(counts[style]) for style in np.flatnonzero(counts).tolist()}
    return set(np.flatnonzero(np.bincount(styles)).tolist()), filled
