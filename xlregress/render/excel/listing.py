"""A sheet that is one long table, with a frozen header, filters, and any charts beside it."""

import math
from collections.abc import Sequence
from itertools import pairwise, takewhile

from msgspec.structs import replace

from xlregress.render.excel.charts.chart_data import attach_charts
from xlregress.render.excel.charts.plot import plot_of
from xlregress.render.excel.columns import (
    heading_width,
    lines_of,
    number_width,
    phrases_in_order,
    text_heights,
    words_width,
    write_column,
)
from xlregress.render.excel.measure import ROW_HEIGHT, TALLEST_ROW, padding, text_height, text_width
from xlregress.render.excel.page import chart_rows
from xlregress.render.excel.sheet import Sheet
from xlregress.render.excel.styles import CELL, LINK, MUTED, Look, Style
from xlregress.report.parts import Chart, Column, Table
from xlregress.sources.addresses import LAST_ROW, Area, address

HEADER_ROW = 4
MOST_LINES = LAST_ROW - HEADER_ROW

# Any other column is data, which formulas look up.
_REMARKS = ("Note", "Problem", "Warnings", "Status")
_NARROWEST_COLUMN = 11
_NARROWEST_TABLE = 70
_WIDEST_PORTRAIT = 125
_WIDEST_PAGE = 220
_WIDEST_TEXT = 60
_WIDEST_HEADING = 28
_WIDEST_UNBROKEN_HEADING = 24
_BETWEEN_HEADINGS = 2
_CHART_WIDTH = 78
_MOST_LINKS = 65_530  # on one sheet
_LONGEST_LINK = 2_079  # Excel calls a workbook with a longer one corrupt


def listing_sheet(
    name: str,
    look: Look,
    byline: str,
    table: Table,
    charts: Sequence[Chart] = (),
    links: Sequence[str] = (),
) -> Sheet:
    """`links` has a URL, or "" for none, for each cell of the first column."""
    sheet = Sheet(name, look.brand)
    last = len(table.columns)
    sheet.listing = Area(HEADER_ROW, 1, HEADER_ROW + len(table), last)
    sheet.label_columns = len(list(takewhile(lambda each: each.role == "label", table.columns)))
    for place, column in enumerate(table.columns, 1):
        style = replace(CELL, indent=1) if column.is_text else replace(CELL, horizontal="right")
        if place == 1 and any(links):
            style = replace(style, colour=LINK, underline=True)
        style = replace(style, bold=column.role == "total")
        shown = phrases_in_order(column) if column.heading in _REMARKS else column
        _add_column(sheet, place, shown, style, look, table.total_rows)
    linked = enumerate(links[:_MOST_LINKS], HEADER_ROW + 1)
    sheet.links = {address(row, 1): url for row, url in linked if 0 < len(url) <= _LONGEST_LINK}
    stretch = max(1, _NARROWEST_TABLE / sheet.width_of(1, last))
    sheet.widths = {place: width * stretch for place, width in sheet.widths.items()}
    sheet.print_areas = _pages_across(sheet, sheet.listing)
    sheet.landscape = sheet.width_of(1, last) > _WIDEST_PORTRAIT
    edge = sheet.print_areas[0].right
    opening = ((table.title, look.title), (byline, MUTED), (table.note, MUTED))
    for row, (text, style) in enumerate(opening, 1):
        sheet.say(Area(row, 1, row, edge), text, style)
        _heighten(sheet, row, text_height(text, sheet.width_of(1, edge), style) + 4)
    if charts:
        _add_charts(sheet, charts, look, last + 2)
    return sheet


def _add_column(
    sheet: Sheet, place: int, column: Column, style: Style, look: Look, totals: Sequence[int]
) -> None:
    header = replace(look.header, horizontal=style.horizontal, indent=style.indent, vertical="top")
    widest = replace(style, bold=style.bold or bool(totals))
    words = words_width(column, widest)
    width = sheet.widths[place] = max(
        min(words, _WIDEST_TEXT),
        number_width(column, widest) + 1,
        _room_for(column.heading, header) + _BETWEEN_HEADINGS,
        _NARROWEST_COLUMN,
    )
    sheet.put(HEADER_ROW, place, column.heading, header)
    # The spare line is for the filter's button.
    _heighten(sheet, HEADER_ROW, text_height(column.heading, width, header) + ROW_HEIGHT)
    if words > width:
        style = replace(style, wrap=True)
        for row, height in enumerate(text_heights(column, width, widest), HEADER_ROW + 1):
            _heighten(sheet, row, height)
    count = len(column.values)
    edges = {0, count, *(edge for row in totals if row < count for edge in (row, row + 1))}
    for start, stop in pairwise(sorted(edges)):
        own = replace(style, bold=style.bold or start in totals)
        lines = lines_of(column, start, stop) if totals else column
        write_column(sheet, HEADER_ROW + 1 + start, place, lines, own)


def _room_for(heading: str, style: Style) -> float:
    """A short heading keeps to one line: one that almost fitted would touch its neighbour."""
    on_one_line = math.ceil(text_width(heading, style) + padding(style))
    if on_one_line <= _WIDEST_UNBROKEN_HEADING:
        return on_one_line
    return heading_width(heading, style, _WIDEST_HEADING, lines=2)


def _heighten(sheet: Sheet, row: int, height: float) -> None:
    if height > sheet.heights.get(row, ROW_HEIGHT):
        sheet.heights[row] = min(height, TALLEST_ROW)


def _pages_across(sheet: Sheet, table: Area) -> list[Area]:
    """Shrunk to one page, a very wide table could not be read."""
    areas, top, left, used = [], 1, 1, 0.0
    for place in range(1, table.right + 1):
        used += sheet.widths[place]
        if used > _WIDEST_PAGE:
            areas.append(Area(top, left, table.bottom, place - 1))
            # Above labels that are repeated, the title would be printed again, cut short.
            top, left, used = table.top if sheet.label_columns else 1, place, sheet.widths[place]
    return [*areas, Area(top, left, table.bottom, table.right)]


def _add_charts(sheet: Sheet, charts: Sequence[Chart], look: Look, place: int) -> None:
    sheet.widths |= {place - 1: 3, place: _CHART_WIDTH}
    pages: list[Area] = []
    plots, row, on_page = [], HEADER_ROW + 1, 1 if sheet.landscape else 2
    for n, chart in enumerate(charts):
        plot = plot_of(chart, look, _CHART_WIDTH)
        frame = Area(row, place, row + chart_rows(plot, 18) - 1, place)
        plots.append((plot, frame))
        lines = math.ceil(text_height(chart.note, _CHART_WIDTH, MUTED) / ROW_HEIGHT)
        caption = Area(frame.bottom + 1, place, frame.bottom + lines, place)
        if chart.note:
            sheet.say(caption, chart.note, replace(MUTED, vertical="top"))
        top = pages.pop().top if n % on_page else row
        pages.append(Area(top, place, caption.bottom, place))
        row = caption.bottom + 1 + bool(chart.note)
    # The charts are printed first, since the table may run to many pages.
    sheet.print_areas[:0] = pages
    attach_charts(sheet, plots)
