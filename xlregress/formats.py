"""How a number is shown. One Format serves as text, as an Excel code and in the browser."""

import math
from datetime import timedelta
from functools import cache
from typing import Literal

import numpy as np
from msgspec import Struct

from xlregress.variables import EPOCH, Floats, Unit

MINUS = "−"
SMALLEST_P = 0.0001

_PLAIN = Unit()


class Format(Struct, frozen=True):
    """`plain` has no thousands separator; `general` shows a number as it was typed.

    A `date` is days since EPOCH, and a `p` below SMALLEST_P is shown as less than that.
    """

    style: Literal["text", "fixed", "plain", "general", "scientific", "p", "date"] = "text"
    decimals: int = 0
    unit: Unit = _PLAIN

    def __call__(self, value: float | str | None) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        if not math.isfinite(value):
            return ""
        if self.style == "date":
            return (EPOCH + timedelta(days=float(value))).date().isoformat()
        if self.style == "p":
            return f"< {SMALLEST_P}" if value < SMALLEST_P else f"{value:.4f}"
        number, unit, code = float(value), self.unit, _code(self.style, self.decimals)
        digits = format(abs(number) * (100 if unit.percent else 1), code)
        sign = MINUS if number < 0 and digits.strip("0.,") else ""
        return f"{sign}{unit.prefix}{digits}{'%' if unit.percent else ''}{unit.suffix}"


@cache
def _code(style: str, decimals: int) -> str:
    codes = {"fixed": f",.{decimals}f", "plain": f".{decimals}f", "scientific": f".{decimals}e"}
    return codes.get(style, ".12g")


TEXT = Format()
COUNT = Format("fixed")
ROW = Format("plain")
P_VALUE = Format("p")
DATE = Format("date")
PERCENT = Format("fixed", 1, Unit(percent=True))


def fixed(decimals: int) -> Format:
    return Format("fixed", decimals)


def significant(size: float | None, digits: int = 4, unit: Unit = _PLAIN) -> Format:
    """A format that shows at least `digits` digits of a number of this size."""
    if not size or not math.isfinite(size):
        return Format("fixed", 0, unit)
    exponent = math.floor(math.log10(abs(size))) + 2 * unit.percent
    if not -5 < exponent < 13:
        return Format("scientific", digits - 1, unit)
    return Format("fixed", max(0, digits - 1 - exponent), unit)


def as_typed(values: Floats, unit: Unit = _PLAIN) -> Format:
    """A format for a column of data: the decimals it was typed with, within reason."""
    sample = values[:: len(values) // 1000 + 1]
    sample = sample[np.isfinite(sample)]
    if not sample.size:
        return Format("fixed", 0, unit)
    longest = significant(float(np.ptp(sample) or sample[0]), 5, unit)
    if longest.style != "fixed":
        return longest
    shown = sample * (100 if unit.percent else 1)
    scaled = np.multiply.outer(10.0 ** np.arange(longest.decimals), shown)
    whole = (np.abs(scaled - scaled.round()) <= 1e-12 * np.abs(scaled)).all(axis=1)
    decimals = [*whole.tolist(), True].index(True)
    like_years = decimals == 0 and unit == _PLAIN and 1500 <= shown.min() <= shown.max() <= 2200
    return Format("plain" if like_years else "fixed", decimals, unit)


def round_number(least: float) -> float:
    """The first of 1, 2, 5, 10, 20... at any scale that is not below `least`."""
    exponent = math.floor(math.log10(least))
    return next(step for m in (1, 2, 5, 10, 20) if (step := float(f"{m}e{exponent}")) >= least)


def to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def rounded(value: float, digits: int = 3, unit: Unit = _PLAIN) -> str:
    """A number for a sentence: 9,450 or 0.568."""
    short = to_digits(value, digits)
    return significant(short, digits, unit)(short)


def points_text(difference: float, digits: int = 2) -> str:
    """Of two percents."""
    points = rounded(round(difference * 100, 9), digits)
    return f"{points} percentage point{'' if points == '1' else 's'}"
