"""A workbook held in memory: quick, and enough for every test of a quirk."""

from dataclasses import dataclass, field
from datetime import date, time, timedelta
from unittest.mock import patch
from zipfile import ZipFile

import openpyxl
from lxml import etree
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.worksheet.worksheet import Worksheet

from tests.support.excel.application import Content, Font
from xlregress.sources.addresses import Area, parse_area
from xlregress.sources.source import Fault


@dataclass
class Page:
    name: str
    cells: dict = field(default_factory=dict)
    visible: int = -1
    hidden_rows: set = field(default_factory=set)
    hidden_columns: set = field(default_factory=set)
    merges: list = field(default_factory=list)
    tables: list = field(default_factory=list)  # name, area, has totals, has headers, columns
    charts: list = field(default_factory=list)  # for each chart, the references of its series
    shapes: list = field(default_factory=list)  # their names
    pivot_sources: list = field(default_factory=list)
    fills: dict = field(default_factory=dict)  # a row and column -> RRGGBB
    tab_colour: str = ""
    fonts: dict = field(default_factory=dict)  # a row and column -> Font
    widths: dict = field(default_factory=dict)  # as Excel shows them: 0 for a hidden column


class MemoryDocument:
    def __init__(self, path):
        self.pages, self.date1904, self._names = [Page("Sheet1")], False, {}
        if path:
            # Styling the cells under each merge takes openpyxl longer than all the rest.
            with patch.object(Worksheet, "_clean_merge_range"), ZipFile(path) as package:
                typed, shown = (openpyxl.load_workbook(path, data_only=d) for d in (False, True))
                self.pages = [_page(each, shown[each.title], package) for each in typed.worksheets]
            self.date1904 = typed.epoch == MAC_EPOCH
            self._names = {name: f"={d.attr_text}" for name, d in typed.defined_names.items()}

    def page(self, sheet):
        return next(page for page in self.pages if page.name == sheet)

    def names(self):
        return [page.name for page in self.pages]

    def defined_names(self):
        return self._names

    def visible(self, sheet):
        return self.page(sheet).visible

    def show(self, sheet, state):
        self.page(sheet).visible = state

    def fonts(self, sheet):
        return self.page(sheet).fonts

    def width(self, sheet, column):
        return self.page(sheet).widths.get(column, 8.43)

    def used(self, sheet):
        rows, columns = zip(*self.page(sheet).cells or [(1, 1)], strict=True)
        return Area(min(rows), min(columns), max(rows), max(columns))

    def cells(self, sheet, area):
        cells, empty = self.page(sheet).cells, Content()
        return [
            [cells.get((row, column), empty) for column in range(area.left, area.right + 1)]
            for row in range(area.top, area.bottom + 1)
        ]

    def put(self, sheet, top, left, rows):
        for row, values in enumerate(rows, top):
            for column, value in enumerate(values, left):
                if isinstance(value, str) and value.startswith("="):
                    value = Content(0.0, value)
                content = value if isinstance(value, Content) else Content(_stored(value))
                self.page(sheet).cells[row, column] = content

    def hidden_rows(self, sheet):
        return self.page(sheet).hidden_rows

    def is_column_hidden(self, sheet, column):
        return column in self.page(sheet).hidden_columns

    def merges(self, sheet):
        return self.page(sheet).merges

    def tables(self, sheet):
        return self.page(sheet).tables

    def charts(self, sheet):
        return self.page(sheet).charts

    def pivot_sources(self, sheet):
        return self.page(sheet).pivot_sources

    def shape_names(self, sheet):
        return self.page(sheet).shapes

    def fills(self, sheet):
        return self.page(sheet).fills

    def tab_colour(self, sheet):
        return self.page(sheet).tab_colour

    def copy_in(self, source, sheet, position):
        self.pages.insert(position, source.page(sheet))

    def rename(self, sheet, name):
        self.page(sheet).name = name

    def delete(self, sheet):
        self.pages.remove(self.page(sheet))

    def close(self):
        self.pages = []


def _stored(value):
    return float(value) if type(value) is int else value


def _content(typed, shown):
    value = shown.value
    if shown.data_type == "e":
        value = Fault(value)
    elif isinstance(value, date | time | timedelta):
        value = to_excel(value, shown.parent.parent.epoch)
    formula = getattr(typed.value, "text", typed.value) if typed.data_type == "f" else None
    return Content(_stored(value), formula, typed.number_format)


def _font(font):
    colour = font.color.rgb[2:] if font.color and font.color.type == "rgb" else "000000"
    return Font(font.name, font.sz, *map(bool, (font.b, font.i, font.u, font.strike)), colour)


def _series(chart):
    parts = (part for plot in chart._charts for s in plot.series for part in (s.yVal, s.val))
    return [part.numRef.f for part in parts if part and part.numRef]


def _shape_names(sheet, package):
    drawings = (rel.target for rel in sheet._rels if rel.Type.endswith("/drawing"))
    roots = (etree.fromstring(package.read(part)) for part in drawings)
    return [shape.get("name") for root in roots for shape in root.iter("{*}cNvPr")]


def _page(typed, shown, package):
    return Page(
        typed.title,
        {at: _content(cell, shown.cell(*at)) for at, cell in typed._cells.items()},
        visible={"visible": -1, "hidden": 0, "veryHidden": 2}[typed.sheet_state],
        hidden_rows={row for row, size in typed.row_dimensions.items() if size.hidden},
        merges=[parse_area(str(merge)) for merge in typed.merged_cells.ranges],
        tables=[
            (
                t.name,
                parse_area(t.ref),
                bool(t.totalsRowCount),
                t.headerRowCount != 0,
                t.column_names,
            )
            for t in typed.tables.values()
        ],
        charts=[_series(chart) for chart in typed._charts],
        shapes=_shape_names(typed, package),
        fills={at: c.fill.fgColor.rgb[2:] for at, c in typed._cells.items() if c.fill.fill_type},
        tab_colour=getattr(typed.sheet_properties.tabColor, "rgb", "")[2:],
        fonts={at: _font(cell.font) for at, cell in typed._cells.items()},
        widths={
            column: 0 if size.hidden else size.width - 0.71
            for size in typed.column_dimensions.values()
            for column in range(size.min, size.max + 1)
        },
    )
