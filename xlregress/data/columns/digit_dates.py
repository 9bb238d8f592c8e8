"""Dates that exports write as one number: 20240131, 202401, 01.2024 or Excel's 45322."""

import re

import numpy as np

from xlregress.data.cells.dates import calendar_days
from xlregress.data.cells.readings import DATE, NUMBER, Notation, Readings
from xlregress.data.cells.text import label
from xlregress.variables import Floats, Mask

# Not Period: 202401 may be a fiscal month there, or a week.
_NAMES_A_DATE = re.compile(
    r"(?<![a-z])(date|datum|fecha|day|month|monat|mois|yyyymm)(?![a-z])|date$|datekey|yearmonth",
    re.IGNORECASE,
)
_FIRST_YEAR, _LAST_YEAR = 1950, 2099
# Any amount could pass for a serial number, so the header must leave no doubt: not Sales to date.
_NAMES_ONLY_A_DATE = re.compile(r"^date\b|(?<!to.)\bdate$|^datum$|^fecha$", re.IGNORECASE)
_SERIALS = 25_569, 55_153  # 1970, which is EPOCH, to 2050


def with_digit_dates(name: str, readings: Readings, in_use: Mask) -> Readings:
    """As numbers they would leap at each new year. The header and every number must agree."""
    if not _NAMES_A_DATE.search(name):
        return readings
    rows = np.flatnonzero(in_use & (readings.sorts == NUMBER))
    numbers = readings.first[rows]
    if not rows.size or np.isnan(days := _days(name, numbers)).any():
        return readings
    sorts, first, second = readings.sorts.copy(), readings.first.copy(), readings.second.copy()
    codes, style_codes = readings.codes.copy(), readings.style_codes.copy()
    sorts[rows], first[rows], second[rows] = DATE, days, days
    style_codes[rows] = len(readings.styles)
    # Messages quote the cell, so it keeps its digits.
    written, places = np.unique(numbers, return_inverse=True)
    codes[rows] = len(readings.distinct) + places
    distinct = [*readings.distinct, *map(label, written.tolist())]
    styles = [*readings.styles, Notation(is_digits=True)]
    return Readings(sorts, first, second, codes, distinct, style_codes, styles)


def _days(name: str, numbers: Floats) -> Floats:
    """NaN where a number is no date."""
    first, last = _SERIALS
    if _NAMES_ONLY_A_DATE.search(name) and ((numbers >= first) & (numbers <= last)).all():
        return numbers - first
    numbers = np.where((numbers >= 1) & (numbers < 1e8), numbers, 0)
    if numbers.max() < 13:
        numbers = np.round(numbers % 1 * 1e4, 6) * 100 + numbers // 1
    if numbers.max() < 1e6:
        numbers = numbers * 100 + 1
    year, month, day = numbers // 10_000, numbers // 100 % 100, numbers % 100
    real = (year >= _FIRST_YEAR) & (year <= _LAST_YEAR) & (numbers % 1 == 0)
    return np.where(real, calendar_days(year, month, day), np.nan)
