"""A Chart recast as what Excel can draw: one scatter chart over columns of numbers."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from xlregress.formats import DATE, Format
from xlregress.render.colours import PALETTE
from xlregress.render.excel.charts.scales import AxisScale, date_scale, log_scale, number_scale
from xlregress.render.excel.styles import EARLIEST_DATE, Look, rgb
from xlregress.render.svg.drawable import drawable, turned
from xlregress.report.parts import Axis, Chart, Column, Series
from xlregress.variables import Floats

_ROLES = {"fit": "D55E00", "guide": "8A8F98", "flagged": "C62828"}
_GENERAL = Format("general")
_MOST_SERIES = 255
_MOST_CATEGORIES = 60  # what fits on a printed page


class Trace(Struct, frozen=True):
    """One series of the native chart. `x`, `y` and `whiskers` are places in Plot.columns."""

    kind: Literal["points", "flagged", "line", "dashes", "labels"]
    name: str
    colour: str
    x: int
    y: int
    whiskers: tuple[int, int] | None = None  # to the right, to the left


class Plot(Struct, eq=False):
    """Categories always run down the side, where long names have room; `y` is then None."""

    chart: Chart
    x: AxisScale
    y: AxisScale | None
    columns: list[Column] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)

    def keep(self, heading: str, values: Floats, form: Format) -> int:
        self.columns.append(Column(heading, values, DATE if form == DATE else _GENERAL))
        return len(self.columns) - 1


def plot_of(chart: Chart, look: Look, width: float) -> Plot:
    chart = drawable(chart, _MOST_CATEGORIES)
    chart = _in_years_if_early(turned(chart) if chart.x.categories else chart)
    across = [v for s in chart.series for v in (s.x, *_limits(s, chart, "x"))]
    up = [v for s in chart.series for v in (s.y, *_limits(s, chart, "y"))]
    room = width / 2 if chart.y.categories else width
    plot = Plot(
        chart,
        _scale(chart.x, across, max(4, int(room / 13))),
        None if chart.y.categories else _scale(chart.y, up, 7),
    )
    for series in chart.series:
        if len(series.x):
            plot.traces += _traces(plot, series, look)
    del plot.traces[_MOST_SERIES - 1 :]
    if count := len(chart.y.categories):
        x = plot.keep("Label position", np.full(count, plot.x.low), chart.x.format)
        y = plot.keep("Place", -np.arange(count, dtype=float), _GENERAL)
        plot.columns.append(Column(chart.y.title or "Label", chart.y.categories))
        plot.traces.append(Trace("labels", "", _ROLES["guide"], x, y))
    return plot


def _traces(plot: Plot, series: Series, look: Look) -> Iterator[Trace]:
    chart = plot.chart
    colour = _ROLES.get(series.role, look.accent)
    if series.colour is not None:
        colour = rgb(PALETTE[series.colour % len(PALETTE)])
    prefix = f"{series.name}: " if series.name else ""
    x = plot.keep(prefix + chart.x.title, series.x, chart.x.format)

    def upward(heading: str, values: Floats) -> int:
        # Counting down from 0 puts the first category at the top.
        return plot.keep(prefix + heading, values if plot.y else -values, chart.y.format)

    if series.low is None or series.high is None:
        y = upward(chart.y.title or "Place", series.y)
        if series.kind == "line":
            yield Trace("dashes" if series.role == "guide" else "line", series.name, colour, x, y)
        else:
            yield Trace(
                "flagged" if series.role == "flagged" else "points", series.name, colour, x, y
            )
    elif series.kind == "band":
        yield Trace("dashes", series.name, colour, x, upward("Low", series.low))
        yield Trace("dashes", "", colour, x, upward("High", series.high))
    else:
        y = upward(chart.y.title or "Place", series.y)
        centre = series.y if plot.y else series.x
        above = plot.keep(prefix + "Range above", series.high - centre, _GENERAL)
        below = plot.keep(prefix + "Range below", centre - series.low, _GENERAL)
        yield Trace("points", series.name, colour, x, y, (above, below))


def _limits(series: Series, chart: Chart, axis: str) -> list[Floats]:
    along = "x" if chart.y.categories else "y"
    return [v for v in (series.low, series.high) if v is not None and axis == along]


def _in_years_if_early(chart: Chart) -> Chart:
    if chart.x.format != DATE or not any((s.x < EARLIEST_DATE).any() for s in chart.series):
        return chart
    series = [replace(s, x=1970 + s.x / 365.2425) for s in chart.series]
    return replace(chart, x=replace(chart.x, format=Format("plain")), series=series)


def _scale(axis: Axis, arrays: list[Floats], ticks: int) -> AxisScale:
    values = np.concatenate([np.empty(0), *arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    if axis.log and low > 0:
        return log_scale(axis.title, low, high, axis.format)
    if axis.format == DATE and low >= EARLIEST_DATE:
        return date_scale(axis.title, low, high, ticks)
    return number_scale(axis.title, low, high, axis.format, ticks)
