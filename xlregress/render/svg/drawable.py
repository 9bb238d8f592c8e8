"""A chart cut down to what can be drawn."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from xlregress.render.svg.text import width_of
from xlregress.report.parts import Axis, Chart, Series
from xlregress.variables import Floats


def drawable(chart: Chart, most: int = 80) -> Chart:
    """Without points that have no place, or more categories than a reader could take in."""
    counts = len(chart.x.categories), len(chart.y.categories)
    if max(counts) > most:
        chart = replace(
            chart,
            x=replace(chart.x, categories=chart.x.categories[:most]),
            y=replace(chart.y, categories=chart.y.categories[:most]),
            note=f"{chart.note} The first {most} of {max(counts):,} are drawn.".strip(),
        )
    chart = _on_log_axes(chart, lambda values: np.where(values > 0, values, np.nan))
    return replace(chart, series=[_placeable(series, chart) for series in chart.series])


def names_its_points(chart: Chart) -> bool:
    """Where each named series is one point, its name stands beside it and not in a legend."""
    named = [series for series in chart.series if series.name and len(series.x)]
    return len(named) > 1 and all(each.kind == "points" and len(each.x) == 1 for each in named)


def in_decades(chart: Chart) -> Chart:
    """With the logarithm of each value that runs along a log axis."""
    return _on_log_axes(chart, np.log10)


def _on_log_axes(chart: Chart, change: Callable[[Floats], Floats]) -> Chart:
    if not (chart.x.log or chart.y.log):
        return chart

    def along(axis: Axis, values: Floats) -> Floats:
        return change(values) if axis.log else values

    def changed(series: Series) -> Series:
        ends = chart.x if series.kind == "ranges" and chart.y.categories else chart.y
        low, high = (
            each if each is None else along(ends, each) for each in (series.low, series.high)
        )
        x, y = along(chart.x, series.x), along(chart.y, series.y)
        return replace(series, x=x, y=y, low=low, high=high)

    return replace(chart, series=list(map(changed, chart.series)))


def turned_to_fit(chart: Chart, width: float) -> Chart:
    """With its categories down the side, if their names would not fit along the bottom."""
    names = chart.x.categories
    if not names or chart.y.categories or any(series.kind == "band" for series in chart.series):
        return chart
    if (max(map(width_of, names)) + 8) * len(names) <= width:
        return chart
    return turned(chart)


def turned(chart: Chart) -> Chart:
    series = [replace(each, x=each.y, y=each.x) for each in chart.series]
    return replace(chart, x=chart.y, y=chart.x, series=series)


def _placeable(series: Series, chart: Chart) -> Series:
    if series.kind == "line":
        return series
    keep = np.isfinite(series.x)
    for values in (series.low, series.high) if series.kind == "band" else (series.y,):
        keep &= values is not None and np.isfinite(values)
    for axis, values in ((chart.x, series.x), (chart.y, series.y)):
        if axis.categories and series.kind != "band":
            keep &= values < len(axis.categories) - 0.5
    if keep.all():
        return series
    return replace(
        series,
        x=series.x[keep],
        y=series.y[keep] if len(series.y) == len(keep) else series.y,
        low=None if series.low is None else series.low[keep],
        high=None if series.high is None else series.high[keep],
        labels=[label for label, kept in zip(series.labels, keep, strict=False) if kept],
    )
