"""The numbers behind a sheet's charts, kept in labelled cells to the right of all else."""

from collections.abc import Sequence

from msgspec.structs import replace

from xlregress.render.direction import in_order
from xlregress.render.excel.charts.plot import Plot
from xlregress.render.excel.columns import write_column
from xlregress.render.excel.measure import shortened
from xlregress.render.excel.sheet import PlacedChart, Sheet
from xlregress.render.excel.styles import GREY, HAIRLINE, Style
from xlregress.sources.addresses import Area

_DATA = Style(size=9, colour=GREY)
_WIDTH = 20
_GAP = 8  # columns
_TOP = 5


def attach_charts(sheet: Sheet, plots: Sequence[tuple[Plot, Area]]) -> None:
    """Call it last, once the sheet has all its other cells."""
    place = sheet.last_column + _GAP
    for plot, frame in plots:
        sheet.put(
            _TOP, place, in_order(f"Chart data: {plot.chart.title}"), replace(_DATA, bold=True)
        )
        areas = []
        for column in plot.columns:
            sheet.widen(place, _WIDTH)
            heading = shortened(column.heading, _WIDTH - 1, _DATA)
            sheet.put(_TOP + 1, place, heading, replace(_DATA, rule=HAIRLINE))
            write_column(sheet, _TOP + 2, place, column, _DATA)
            areas.append(Area(_TOP + 2, place, _TOP + 1 + len(column.values), place))
            place += 1
        sheet.charts.append(PlacedChart(plot, frame, areas))
        place += 1
