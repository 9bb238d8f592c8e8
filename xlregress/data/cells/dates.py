"""Dates and times typed as text. Texts of one shape, such as 99/99/9999, are parsed together."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np

from xlregress.data.cells.shapes import Characters, numbers_in
from xlregress.variables import EPOCH, Floats

_MONTH_NAMES = (
    "january januar janvier janv enero ene",
    "february februar février févr febrero",
    "march märz mär mrz mars marzo",
    "april avril avr abril abr",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet juil julio",
    "august août agosto ago",
    "september sept septembre septiembre",
    "october oktober okt octobre octubre",
    "november novembre noviembre",
    "december dezember dez décembre déc diciembre dic",
)
_MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in (names[:3], *names.split())
}
_CLOCK = r"(?P<hour>9{1,4}):(?P<minute>99)(?::(?P<second>99(?:\.9+)?))? ?(?P<half>[ap]m)?"
_ZONE = r" ?(?:z|utc|gmt|[-+]99:?99)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_D, _M, _Y = r"(?P<day>99?)", r"(?P<month>99?)", r"(?P<year>9999|99)"
_ORDINAL = r"(?:st|nd|rd|th|\.)?"
_DATES = (
    rf"(?P<year>9999)([-/.]){_M}\2{_D}",
    rf"{_D}(?P<either>[-/]){_M}(?P=either){_Y}",
    rf"{_D}\. ?{_M}\. ?{_Y}",
    rf"{_D}{_ORDINAL}[-/ ]?{_NAME},?[-/ ]?{_Y}",
    rf"{_NAME}[- ]{_D}{_ORDINAL},?[- ]{_Y}",
    rf"(?P<year>9999)[-/ ]{_NAME}(?:[-/ ]{_D})?",
    rf"{_NAME}(?:,? (?=9999)|[-/']| '){_Y}",
    r"(?P<year>9999)[-/](?P<month>99)",
    rf"{_M}[-/](?P<year>9999)",
    r"q(?P<quarter>9)[-/ ](?P<year>9999)",
    r"(?P<year>9999)[-/ ]?q(?P<quarter>9)",
    rf"(?P<year>9999)[年년] ?{_M}[月월](?: ?{_D}[日일])?",
)
_FIRST_YEAR = 1000
_COULD_BE_DATE = re.compile(r"[-/.:' ,]99|9999[-/. 年년]|9[^\W\d]{3}99|9[qQ]9")


@dataclass(frozen=True)
class DateShape:
    """Where the parts lie in the texts of one shape."""

    match: re.Match[str]

    @property
    def is_time(self) -> bool:
        return "year" not in self.match.re.groupindex

    def read(self, characters: Characters) -> tuple[Floats, Floats]:
        """Days since EPOCH, day first and month first, or the hours of a time; else NaN."""
        clock = self._hours(characters)
        if self.is_time:
            return clock, clock
        found = self.match.groupdict()
        year, day = self._part(characters, "year"), self._part(characters, "day", 1)
        month = self._part(characters, "month", _MONTHS.get(found.get("name", "").casefold(), 1))
        if "quarter" in found:
            month = 3 * self._part(characters, "quarter") - 2
        if len(found["year"]) == 2:
            year += np.where(year < 30, 2000, 1900)  # as Excel does
        if "day" not in found and "month" in found and np.all(month == (year + 1) % 100):
            clock = clock * np.nan  # 2010-11 and 2011-12 are financial years
        clock = np.where(clock <= 24, clock, np.nan)
        day_first = calendar_days(year, month, day) + clock / 24
        if "either" not in found:
            return day_first, day_first
        return day_first, calendar_days(year, day, month) + clock / 24

    def _hours(self, characters: Characters) -> Floats:
        hour, minute, second = (
            self._part(characters, name) for name in ("hour", "minute", "second")
        )
        if half := self.match["half"]:
            hour = hour % 12 + 12 * (half.lower() == "pm")
        return np.where((minute < 60) & (second < 61), hour + minute / 60 + second / 3600, np.nan)

    def _part(self, characters: Characters, name: str, default: int = 0) -> Floats:
        if not self.match.groupdict().get(name):
            return np.full(len(characters), float(default))
        start, end = self.match.span(name)
        return numbers_in(characters[:, start:end])


def date_shape(shape: str) -> DateShape | None:
    """`shape` is a tidied text with a 9 for each digit."""
    for pattern in _patterns() if _COULD_BE_DATE.search(shape) else ():
        match = pattern.fullmatch(shape)
        if match and match.groupdict().get("name", "may").casefold() in _MONTHS:
            return DateShape(match)
    return None


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compiled on first use, since most tables have no dates typed as text."""
    dates = (rf"{_WEEKDAY}{date}(?:(?:t|,? ){_CLOCK}{_ZONE})?" for date in _DATES)
    return [re.compile(pattern, re.IGNORECASE) for pattern in (*dates, _CLOCK)]


def calendar_days(year: Floats, month: Floats, day: Floats) -> Floats:
    months = ((year - EPOCH.year) * 12 + month - 1).astype(np.int64)
    first, following = (
        (months + ahead).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
        for ahead in (0, 1)
    )
    real = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
    return np.where(real & (year >= _FIRST_YEAR), first + day - 1, np.nan)
