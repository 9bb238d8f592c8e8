"""A result sheet, before it is written into any workbook. Rows and columns count from 1."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Literal

from msgspec import Struct, field

from xlregress.render.direction import in_order
from xlregress.render.excel.charts.plot import Plot
from xlregress.render.excel.styles import Style
from xlregress.sources.addresses import Area, letters
from xlregress.variables import Floats


class CellFormula(Struct, frozen=True):
    """`value` is what previews and Protected View show, since they calculate nothing."""

    text: str
    value: str | float


Content = str | float | CellFormula | None
Visibility = Literal["visible", "hidden", "veryHidden"]


class Run(Struct, frozen=True, eq=False):
    """Cells going down a column in one style. A date is days since EPOCH."""

    top: int
    column: int
    values: Floats | Sequence[Content]
    style: Style

    @property
    def area(self) -> Area:
        return Area(self.top, self.column, self.top + len(self.values) - 1, self.column)


class PlacedChart(Struct, frozen=True):
    plot: Plot
    frame: Area
    data: Sequence[Area]  # where each of the plot's columns is kept


class Sheet(Struct, eq=False):
    """It refers to no cell outside itself, so it can be copied alone to another workbook."""

    name: str
    tab_colour: str
    runs: list[Run] = field(default_factory=list)
    widths: dict[int, float] = field(default_factory=dict)  # in digits; 0 hides the column
    heights: dict[int, float] = field(default_factory=dict)  # in points; 0 hides the row
    merges: list[Area] = field(default_factory=list)
    charts: list[PlacedChart] = field(default_factory=list)
    dropdowns: dict[str, Area] = field(default_factory=dict)  # address -> its choices
    links: dict[str, str] = field(default_factory=dict)  # address -> URL
    listing: Area | None = None  # filtered, with a header row that is frozen and on every page
    label_columns: int = 0  # of the listing: they too are frozen and on every page
    print_areas: list[Area] = field(default_factory=list)
    page_ends: list[int] = field(default_factory=list)
    landscape: bool = False
    follows: str | None = None  # the name of the old sheet whose successor it is
    visibility: Visibility = "visible"
    # By tag, the XML of that old sheet's protection, view and page setup, which replaces ours.
    settings: dict[str, str] = field(default_factory=dict)

    def put(self, row: int, column: int, value: Content, style: Style) -> None:
        self.runs.append(Run(row, column, (value,), style))

    def fill(self, top: int, column: int, values: Floats | Sequence[Content], style: Style) -> Area:
        run = Run(top, column, values, style)
        if len(values):
            self.runs.append(run)
        return run.area

    def spread(self, area: Area, value: Content, style: Style) -> None:
        self.put(area.top, area.left, value, style)
        if (area.top, area.left) != (area.bottom, area.right):
            self.merges.append(area)

    def say(self, area: Area, sentence: str, style: Style) -> None:
        self.spread(area, in_order(sentence), style)

    def widen(self, column: int, width: float) -> None:
        self.widths[column] = max(width, self.widths.get(column, 0))

    def width_of(self, left: int, right: int) -> float:
        return sum(self.widths[column] for column in range(left, right + 1))

    @property
    def last_column(self) -> int:
        return max(*self.widths, *map(attrgetter("column"), self.runs))

    def reference(self, area: Area) -> str:
        return self.qualified(absolute(area))

    def qualified(self, cells: str) -> str:
        return "'{}'!{}".format(self.name.replace("'", "''"), cells)


def absolute(area: Area) -> str:
    return f"${letters(area.left)}${area.top}:${letters(area.right)}${area.bottom}"
