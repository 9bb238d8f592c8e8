"""Bounds and ticks for a chart's axes. Left to itself, Excel starts most of them at zero."""

import math
from datetime import datetime, timedelta

from msgspec import Struct

from xlregress.formats import Format, round_number
from xlregress.render.excel.styles import number_code
from xlregress.render.tick_format import MINUTE_STEPS, tick_format
from xlregress.variables import EPOCH

_SHORTEST_MONTH = 28


class AxisScale(Struct, frozen=True):
    title: str
    low: float
    high: float
    step: float
    code: str
    dates: bool = False
    log: bool = False  # `step` is then a factor


def number_scale(title: str, low: float, high: float, form: Format, ticks: int) -> AxisScale:
    size = max(abs(low), abs(high))
    if high - low <= size * 1e-12:
        low, high = low - (size / 10 or 1), high + (size / 10 or 1)
    power = math.floor(math.log10((high - low) / ticks))
    step = round_number((high - low) / ticks)
    code = number_code(*tick_format(form, step, max(abs(low), abs(high))))
    # Excel leaves out a point beyond the axis, so the rounding must never cut one off.
    low = min(low, round(math.floor(low / step) * step, -power))
    high = max(high, round(math.ceil(high / step) * step, -power))
    return AxisScale(title, low, high, step, code)


def log_scale(title: str, low: float, high: float, form: Format) -> AxisScale:
    """Excel counts a log axis's ticks from its lower end, so both ends are powers of ten."""
    first = math.floor(math.log10(low))
    last = max(math.ceil(math.log10(high)), first + 1)
    code = number_code(Format("general", unit=form.unit))
    return AxisScale(title, 10.0**first, 10.0**last, 10, code, log=True)


def date_scale(title: str, low: float, high: float, ticks: int) -> AxisScale:
    """Ticks are evenly spaced, so each step is long enough to reach the month that it names."""
    span = (high - low) / ticks
    first = EPOCH + timedelta(days=math.floor(low))
    if span <= 0.5:
        step = next(minutes for minutes in MINUTE_STEPS if minutes / 1440 >= span) / 1440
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
