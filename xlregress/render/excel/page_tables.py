"""Tables on a Page. They share its columns, so long text spans several."""

from collections.abc import Sequence

from msgspec.structs import replace

from xlregress.render.excel.columns import (
    heading_width,
    lines_of,
    number_width,
    phrases_in_order,
    text_heights,
    words_width,
    write_column,
)
from xlregress.render.excel.measure import ROW_HEIGHT, text_height
from xlregress.render.excel.page import GRID, LABEL_COLUMNS, Page
from xlregress.render.excel.styles import CELL, MUTED, Style
from xlregress.report.parts import Column, Table
from xlregress.sources.addresses import LAST_ROW, Area

_ROWS_KEPT_FREE = 10_000  # for what follows a table that would fill the sheet
_WIDEST_HEADING = 16
_MOST_SPAN = 4
_MOST_CROWDING = 3  # lines of text in a cell
_AIR = 2


def add_table(page: Page, table: Table, most: int = LAST_ROW, rest: str = "") -> list[Area]:
    """Returns each column's cells. `rest` says where the lines past the first `most` are."""
    count = min(len(table), most, max(LAST_ROW - _ROWS_KEPT_FREE - page.row, 1))
    columns = [phrases_in_order(lines_of(column, 0, count)) for column in table.columns]
    styles = [_style(column, first=not n) for n, column in enumerate(columns)]
    needs = [words_width(column, style) for column, style in zip(columns, styles, strict=True)]
    if columns[0].is_text:
        # Labels start the same width in every table, so that their numbers line up.
        needs[0] = max(needs[0], min(LABEL_COLUMNS, page.columns - len(columns) - 2) * GRID[0])
    spans = _spans(needs, page.columns)
    whole = (count + 3) * (ROW_HEIGHT + _AIR)
    page.heading(table.title, whole if whole < page.height / 2 else 6 * ROW_HEIGHT)
    top, left, heights = page.row, 1, [[ROW_HEIGHT] * (count + 1)]
    places = []
    for column, style, need, span in zip(columns, styles, needs, spans, strict=True):
        places.append(Area(top + 1, left, top + count, left))
        heights.append(_add_column(page, column, style, need, left, left + span - 1))
        left += span
    for height in map(max, *heights):
        page.advance(height + _AIR if height > ROW_HEIGHT or count < 200 else height)
    _print_in_full(page, Area(top, 1, top + count, left - 1))
    cut = (
        f"These are the first {count:,} of {len(table):,} lines. {rest}"
        if count < len(table)
        else ""
    )
    if note := f"{table.note} {cut}".strip():
        page.text(note, MUTED)
    return places


def _style(column: Column, first: bool) -> Style:
    if first:
        return CELL
    return replace(CELL, indent=1) if column.is_text else replace(CELL, horizontal="right")


def _spans(needs: Sequence[float], columns: int) -> list[int]:
    """Spare columns go to the most cramped text; past the page's edge, only to very cramped."""
    spans = [1] * len(needs)

    def crowding(n: int) -> float:
        if sum(spans) >= columns and spans[n] >= _MOST_SPAN:
            return 0
        return min(needs[n], 1000) / (spans[n] * GRID[0])

    while True:
        worst = max(range(len(spans)), key=crowding)
        if crowding(worst) <= (1 if sum(spans) < columns else _MOST_CROWDING):
            return spans
        spans[worst] += 1


def _print_in_full(page: Page, table: Area) -> None:
    """A table a little too wide shrinks the page. The rest of a very wide one is printed apart."""
    widest = page.columns + _MOST_SPAN
    page.printed_columns = max(page.printed_columns, min(table.right, widest))
    page.overflow += [
        table._replace(left=left, right=min(left + widest - 1, table.right))
        for left in range(widest + 1, table.right + 1, widest)
    ]


def _add_column(
    page: Page, column: Column, style: Style, need: float, left: int, right: int
) -> list[float]:
    """Returns the height that the header and each line need."""
    sheet, top, count = page.sheet, page.row, len(column.values)
    header = replace(page.look.header, horizontal=style.horizontal, indent=style.indent)
    for place in range(left, right + 1):
        sheet.widen(place, GRID[0])
    if left == right:
        sheet.widen(left, heading_width(column.heading, header, _WIDEST_HEADING, lines=2))
    sheet.widen(left, number_width(column, style))
    width = sheet.width_of(left, right)
    style = replace(style, wrap=need > width)
    sheet.spread(Area(top, left, top, right), column.heading, header)
    write_column(sheet, top + 1, left, column, style)
    for place in range(left + 1, right + 1):
        sheet.fill(top + 1, place, [None] * count, style)
    if left < right and (style.wrap or not column.is_text):
        sheet.merges += [Area(row, left, row, right) for row in range(top + 1, top + 1 + count)]
    lines = text_heights(column, width, style) if style.wrap else [0.0] * count
    return [text_height(column.heading, width, header), *lines]
