"""A sheet that reads from top to bottom, such as the Summary."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from xlregress.render.excel.charts.chart_data import attach_charts
from xlregress.render.excel.charts.plot import Plot, plot_of
from xlregress.render.excel.columns import number_width, write_column
from xlregress.render.excel.measure import (
    POINTS_PER_DIGIT,
    ROW_HEIGHT,
    TALLEST_ROW,
    text_height,
    wrapped,
)
from xlregress.render.excel.sheet import Sheet
from xlregress.render.excel.styles import BODY, CELL, GREY, MUTED, Look, Style
from xlregress.report.parts import Chart, Column, Figure
from xlregress.sources.addresses import Area

# Narrow columns of one width suit tables of any shape: text spans as many as it needs.
GRID = (11,) * 12

# The shape of US Letter, which is shorter than A4, inside the margins.
_PAGE_SHAPE = 1.28
LABEL_COLUMNS = 3
_LINES_IN_CELL = 20
_GAP = 12


class Page:
    """Each method adds beneath what is there, and starts a new printed page where it must."""

    def __init__(self, name: str, look: Look, widths: Sequence[float] = GRID) -> None:
        self.look = look
        self.sheet = Sheet(name, look.brand, widths=dict(enumerate(widths, 1)))
        self.columns, self.width = len(widths), sum(widths)
        self.height = self.width * POINTS_PER_DIGIT * _PAGE_SHAPE
        self.printed_columns = self.columns
        self.row = 1
        self.overflow: list[Area] = []  # parts of tables that reach past the page's edge
        self._used = 0.0
        self._plots: list[tuple[Plot, Area]] = []

    def masthead(self, title: str, byline: str) -> None:
        self._paragraph(title, self.look.title, air=8)
        self._paragraph(byline, MUTED)
        self.advance(0)  # the hidden row that can hold a saved model
        self.advance(_GAP / 2)

    def heading(self, text: str, followed_by: float = 4 * ROW_HEIGHT) -> None:
        self.gap()
        self.keep_together(30 + followed_by)
        self._paragraph(text, self.look.heading, air=6)

    def text(self, text: str, style: Style) -> None:
        """A row can be only so tall, so a very long text goes on in the next."""
        lines = wrapped(text, self.width, style)
        if style.bold:  # it heads what follows
            self.keep_together(6 * ROW_HEIGHT)
        for start in range(0, len(lines), _LINES_IN_CELL):
            part = "".join(lines[start : start + _LINES_IN_CELL])
            self._paragraph(part, style, air=10 if style.fill else 4)
        if style.fill:
            self.advance(4)

    def fact(self, label: str, text: str) -> None:
        style = replace(BODY, vertical="top")
        label_height = self.span(1, LABEL_COLUMNS, label, replace(style, colour=GREY))
        self.advance(max(label_height, self.span(LABEL_COLUMNS + 1, self.columns, text, style)) + 2)

    def figures(self, figures: Sequence[Figure]) -> None:
        place, hint = LABEL_COLUMNS + 1, replace(MUTED, rule=CELL.rule, indent=1)
        for figure in figures:
            value = Column("", [figure.value], figure.format)
            write_column(self.sheet, self.row, place, value, self.look.figure)
            self.sheet.widen(place, number_width(value, self.look.figure))
            label_height = self.span(1, place - 1, figure.label, replace(CELL, wrap=True))
            self.advance(
                max(label_height, self.span(place + 1, self.columns, figure.hint, hint)) + 6
            )

    def span(self, left: int, right: int, text: str, style: Style) -> float:
        """Text across these columns of the current row. Returns the height that it needs."""
        self.sheet.say(Area(self.row, left, self.row, right), text, style)
        # A merged cell takes its rule from all its parts.
        for column in range(left + 1, right + 1) if style.rule else ():
            self.sheet.put(self.row, column, None, style)
        return text_height(text, self.sheet.width_of(left, right), style)

    def charts(self, charts: Sequence[Chart], paired: bool) -> None:
        places = [(1, self.columns)]
        if paired and len(charts) > 1:
            places = [(1, self.columns // 2), (self.columns // 2 + 1, self.columns)]
        width = self.width / len(places)
        for start in range(0, len(charts), len(places)):
            plots = [plot_of(chart, self.look, width) for chart in charts[start:][: len(places)]]
            rows = max(chart_rows(plot, 21 if len(places) == 1 else 19) for plot in plots)
            caption = max(text_height(plot.chart.note, width, MUTED) for plot in plots)
            self.gap()
            self.keep_together(rows * ROW_HEIGHT + caption)
            top = self.row
            self.row += rows
            self._used += rows * ROW_HEIGHT
            for plot, (left, right) in zip(plots, places, strict=False):
                self._plots.append((plot, Area(top, left, self.row - 1, right)))
                if plot.chart.note:
                    area = Area(self.row, left, self.row, right)
                    self.sheet.say(area, plot.chart.note, replace(MUTED, vertical="top"))
            if any(plot.chart.note for plot in plots):
                self.advance(caption + 2)

    def gap(self) -> None:
        if self.sheet.heights.get(self.row - 1) not in (_GAP, _GAP / 2):
            self.advance(_GAP)

    def keep_together(self, height: float) -> None:
        if self._used and self._used + height > self.height:
            self.sheet.page_ends.append(self.row - 1)
            self._used = 0

    def advance(self, height: float) -> None:
        """Close the current row."""
        height = min(height, TALLEST_ROW)
        self.keep_together(height)
        if height != ROW_HEIGHT:
            self.sheet.heights[self.row] = height
        self._used += height
        self.row += 1

    def finish(self) -> Sheet:
        self.sheet.print_areas = [Area(1, 1, self.row - 1, self.printed_columns), *self.overflow]
        attach_charts(self.sheet, self._plots)
        return self.sheet

    def _paragraph(self, text: str, style: Style, air: float = 2) -> None:
        self.advance(self.span(1, self.columns, text, style) + air)


def chart_rows(plot: Plot, usual: int) -> int:
    count = len(plot.chart.y.categories)
    if not count:
        return usual
    return 8 + max(4, math.ceil(count * 0.85), min(2 * count, 12 + count // 3))
