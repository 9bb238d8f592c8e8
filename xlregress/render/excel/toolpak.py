"""The Analysis ToolPak's layout, for workbooks whose formulas expect it."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

import numpy as np
from msgspec.structs import replace

from xlregress.render.excel.measure import padding, text_width
from xlregress.render.excel.sheet import Sheet
from xlregress.render.excel.styles import GREY, MUTED, Look, Style
from xlregress.report.parts import Value
from xlregress.sources.addresses import LAST_ROW, Area
from xlregress.variables import Floats

_WIDTH = 20
_WIDEST_LABEL = 80
_STYLES = {"title": Style(bold=True), "header": Style(italic=True, rule=GREY), "numbers": Style()}


def toolpak_sheet(name: str, look: Look, byline: str, rows: Sequence[Sequence[Value]]) -> Sheet:
    """The ToolPak leaves row 2 empty, so the byline moves nothing."""
    sheet = Sheet(name, look.brand, landscape=True)
    rows = rows[:LAST_ROW]
    last = max(map(len, rows))
    top = 1
    for kind, group in groupby(rows, key=_kind):
        lines = list(group)
        if kind == "note":
            sheet.say(Area(top, 2, top, last), str(lines[0][1]), MUTED)
        elif kind:
            for place, values in enumerate(zip_longest(*lines), 1):
                style = replace(_STYLES[kind], horizontal="right" if place > 1 else "left")
                sheet.fill(top, place, _packed(values), style)
        top += len(lines)
    sheet.put(2, 1, byline, replace(MUTED, wrap=False))
    label = Style(bold=True)
    longest = max(text_width(row[0], label) for row in rows if row and isinstance(row[0], str))
    sheet.widths = dict.fromkeys(range(2, last + 1), _WIDTH)
    sheet.widths[1] = min(longest + padding(label), _WIDEST_LABEL)
    predicted = (str(row[1]) for row in rows if row and row[0] == "Observation")
    header = _STYLES["header"]
    sheet.widths[2] = max([_WIDTH, *(text_width(e, header) + padding(header) for e in predicted)])
    sheet.print_areas = [Area(1, 1, len(rows), last)]
    return sheet


def _packed(values: Sequence[Value]) -> Floats | Sequence[Value]:
    """An array is written several times as fast."""
    return values if str in set(map(type, values)) else np.array(values, dtype=np.float64)


def _kind(row: Sequence[Value]) -> str:
    if row and isinstance(row[0], int):  # a line of the residuals
        return "numbers"
    values = [value for value in row if value not in (None, "")]
    if not all(isinstance(value, str) for value in values):
        return "numbers"
    if len(values) > 2:
        return "header"
    return "" if not values else "title" if row[0] else "note"
