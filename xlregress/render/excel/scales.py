"""Bounds and ticks for a chart's axes. Left to itself, Excel starts most of them at zero."""

import math
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from xlregress.formats import Format
from xlregress.render.excel.styles import number_code
from xlregress.variables import EPOCH

_SHORTEST_MONTH = 28
_MINUTE_STEPS = (1, 5, 15, 30, 60, 180, 360, 720)


class AxisScale(NamedTuple):
    title: str
    low: float
    high: float
    step: float
    code: str
    dates: bool = False


def number_scale(title: str, low: float, high: float, form: Format, ticks: int) -> AxisScale:
    size = max(abs(low), abs(high))
    if high - low <= size * 1e-12:
        low, high = low - (size / 10 or 1), high + (size / 10 or 1)
    power = math.floor(math.log10((high - low) / ticks))
    step = next(s for m in (1, 2, 5, 10, 20) if (high - low) / (s := m * 10.0**power) <= ticks)
    last_place = math.floor(math.log10(step * 1.01)) + 2 * form.unit.percent
    first_place = math.floor(math.log10(max(abs(low), abs(high)))) + 2 * form.unit.percent
    # Excel leaves out a point beyond the axis, so the rounding must never cut one off.
    low = min(low, round(math.floor(low / step) * step, -power))
    high = max(high, round(math.ceil(high / step) * step, -power))
    return AxisScale(title, low, high, step, _tick_code(form, first_place, last_place))


def _tick_code(form: Format, first: int, last: int) -> str:
    """For ticks whose digits run from the place 10 ** first to the place 10 ** last."""
    if not -6 < first < 15:
        return number_code(Format("scientific", max(1, first - last), form.unit))
    if first >= 6 and first - last <= 3 and not form.unit.percent:
        thousands = first // 3
        unit = replace(form.unit, suffix=("M", "bn", "tn")[thousands - 2] + form.unit.suffix)
        return number_code(Format("fixed", max(0, 3 * thousands - last), unit), thousands)
    return number_code(
        Format("plain" if form.style == "plain" else "fixed", max(0, -last), form.unit)
    )


def date_scale(title: str, low: float, high: float, ticks: int) -> AxisScale:
    """Ticks are evenly spaced, so each step is long enough to reach the month that it names."""
    span = (high - low) / ticks
    first = EPOCH + timedelta(days=math.floor(low))
    if span <= 0.5:
        step = next(minutes for minutes in _MINUTE_STEPS if minutes / 1440 >= span) / 1440
        return AxisScale(
            title, low // step * step, high + step / 5, step, "d mmm hh:mm", dates=True
        )
    if span <= 14:
        step = float(next(days for days in (1, 2, 7, 14) if days >= span))
        code = "d mmm yy"
    elif span <= 184:
        step = next(days for days in (31, 62, 92, 184) if days >= span)
        months = int(step // _SHORTEST_MONTH)
        first = datetime(first.year, (first.month - 1) // months * months + 1, 1)
        code = "mmm yyyy"
    else:
        years = next(n for n in (1, 2, 5, 10, 20, 50, 100, 500, 5000) if n * 366 >= span)
        step = years * 365.25 + 1
        first = datetime(max(first.year // years * years, 1904), 1, 1)
        code = "yyyy"
    start = (first - EPOCH).days
    return AxisScale(title, start, high + step / 5, step, code, dates=True)
