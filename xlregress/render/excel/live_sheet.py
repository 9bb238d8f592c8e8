"""A LiveSheet as cells: yellow entries, and tables whose formulas follow them."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import repeat
from numbers import Real

from msgspec.structs import replace

from xlregress.patterns import lazy_pattern
from xlregress.render.excel.columns import number_width, write_column
from xlregress.render.excel.fingerprint import WORKINGS, WORKINGS_ROW
from xlregress.render.excel.page import LABEL_COLUMNS, Page
from xlregress.render.excel.page_tables import add_table
from xlregress.render.excel.sheet import CellFormula, Content, Sheet, absolute
from xlregress.render.excel.styles import BODY, CELL, GREY, HAIRLINE, INPUT, MUTED, Look, Style
from xlregress.report.parts import Column, Entry, LiveSheet
from xlregress.sources.addresses import Area, letters

_REFERENCE = lazy_pattern(r"\{(?P<own_line>@?)(?P<name>[A-Za-z_]\w*)(?:\[(?P<line>\d+)\])?\}")
_WORKING = Style(size=9, colour=GREY)
_GAP = 8  # columns


def live_sheet(name: str, look: Look, byline: str, live: LiveSheet) -> Sheet:
    page = Page(name, look)
    page.masthead(live.title, byline)
    page.text(live.introduction, BODY)
    page.gap()
    named = {entry.name: _add_entry(page, entry) for entry in live.entries}
    placed = [
        pair
        for table in live.tables
        if len(table)
        for pair in zip(table.columns, add_table(page, table), strict=True)
    ]
    placed += _add_workings(page.sheet, live.workings)
    named |= {column.name: area for column, area in placed if column.name}
    # Only now is every address known: a total may stand above the cells that it sums.
    for column, area in placed:
        if column.formula:
            _write_formulas(page.sheet, area, column.formula, named)
    return page.finish()


def _add_entry(page: Page, entry: Entry) -> Area:
    row, place = page.row, LABEL_COLUMNS + 2
    value = Column("", [entry.value], entry.format)
    write_column(page.sheet, row, place, value, INPUT)
    page.sheet.widen(place, number_width(value, INPUT) + 2)
    label_height = page.span(1, place - 1, entry.label, replace(CELL, wrap=True))
    hint_height = page.span(place + 1, page.columns, entry.hint, replace(MUTED, indent=1))
    page.advance(max(label_height, hint_height) + 6)
    return Area(row, place, row, place)


def _add_workings(sheet: Sheet, columns: Sequence[Column]) -> list[tuple[Column, Area]]:
    left, top = sheet.last_column + _GAP, WORKINGS_ROW + 2
    if columns:
        sheet.put(WORKINGS_ROW, left, WORKINGS, replace(_WORKING, bold=True))
    placed = []
    for place, column in enumerate(columns, left):
        sheet.widen(place, max(number_width(column, _WORKING), 16))
        sheet.put(top - 1, place, column.heading, replace(_WORKING, rule=HAIRLINE))
        write_column(sheet, top, place, column, _WORKING)
        placed.append((column, Area(top, place, top + max(len(column.values), 1) - 1, place)))
    return placed


def _write_formulas(
    sheet: Sheet, area: Area, formula: str | Sequence[str], named: Mapping[str, Area]
) -> None:
    """The values that were written there become the formulas' cached results."""
    for at, run in enumerate(sheet.runs):
        if run.column == area.left and area.top <= run.top <= area.bottom:
            first = run.top - area.top
            texts = repeat(formula) if isinstance(formula, str) else formula[first:]
            cells: list[Content] = [
                CellFormula(_with_addresses(text, line, named), _cached(value)) if text else value
                for line, (value, text) in enumerate(zip(run.values, texts, strict=False), first)
            ]
            sheet.runs[at] = replace(run, values=cells)


def _with_addresses(formula: str, line: int, named: Mapping[str, Area]) -> str:
    def cells(reference: re.Match[str]) -> str:
        area = named[reference["name"]]
        if reference["own_line"]:
            return f"${letters(area.left)}{area.top + line}"
        if reference["line"] or area.top == area.bottom:
            return f"${letters(area.left)}${area.top + int(reference['line'] or 0)}"
        return absolute(area)

    return _REFERENCE.sub(cells, formula)


def _cached(value: Content) -> str | float:
    if isinstance(value, str):
        return value
    return float(value) if isinstance(value, Real) and math.isfinite(value) else ""
