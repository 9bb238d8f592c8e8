"""Finds the column, or the columns, that say when each row of a table is from."""

import re

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.data.cells.dates import YEARS, calendar_days
from xlregress.data.cells.period_names import Part, period_name
from xlregress.data.cells.readings import DATE
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.periods.calendar import DAYS_IN
from xlregress.data.periods.moments import Moments, Named, counted_moments, named_moments
from xlregress.data.prepare.header_words import BIRTH, header_words, period_in
from xlregress.data.prepare.requirements import check_readable
from xlregress.data.tables.table import DataTable
from xlregress.errors import AmbiguityError, DataError
from xlregress.patterns import lazy_pattern
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.variables import Indexes
from xlregress.wording import quoted

_PARTS: dict[str, tuple[Part, int]] = {
    "month": ("month", 12),
    "period": ("numbered month", 12),
    "week": ("week", 53),
    "quarter": ("quarter", 4),
}
_WHEN = (
    lazy_pattern(r"date|day|week|month|quarter|period"),
    lazy_pattern(r"(order|invoice|posting|transaction|sales?|booking)( date)?"),
)
_MOST_NAMES = 3_000
_LEAST_NAMED = 0.8  # of a column's cells


def moments_of(table: DataTable, spec: Spec, taken: set[str], series: Indexes) -> Moments:
    """`taken` are the columns of the target and the groups."""
    asked = table.headers.column(spec.date) if spec.date else None
    names = [name for name in table.names if name not in taken]
    columns = [table.history_column(n, spec) for n in sorted(names, key=lambda n: n != asked)]
    named = {each.name: found for each in columns if (found := as_periods(table, each))}
    dated = [
        each
        for each in (columns[:1] if asked else columns)
        if each.detected in ("date", "mixed") and each.value_sort == DATE and each.name not in named
        if asked or not BIRTH.search(header_words(table, each))
    ]
    if dated:
        column = _the_date(table, dated)
        check_readable(table, column)
        return Moments(column.numbers, (column.name,))
    if moments := _joined(table, columns, named, asked, series):
        return moments
    for column in columns[:1] if asked else columns:
        step = _kind(table, column)
        if column.detected == "number" and (step or asked):
            period = next((each for each in DAYS_IN if each == step), spec.per)
            return counted_moments(column.numbers, period, column.name)
    raise _no_clock(table, asked)


def _the_date(table: DataTable, columns: list[TypedColumn]) -> TypedColumn:
    """Of several, the one that is plainly when the figure arose."""
    for pattern in _WHEN:
        if found := [each for each in columns if pattern.fullmatch(header_words(table, each))]:
            return found[0]
    if len(columns) == 1:
        return columns[0]
    ways = [part for c in columns[:4] for part in (" or ", Remedy(f'"{c.name}"', "date", c.name))]
    raise AmbiguityError("Several columns hold dates. Go by ", *ways[1:], ".")


def _kind(table: DataTable, column: TypedColumn) -> str | None:
    return period_in(header_words(table, column), is_expected=True)


def as_periods(table: DataTable, column: TypedColumn) -> Named | None:
    is_fiscal = bool(re.search(r"\b(fiscal|financial|fin|fy)\b", header_words(table, column)))
    if column.detected in ("number", "code"):
        return _numbered(column, _kind(table, column), is_fiscal)
    # Among fiscal years, 2011-12 alone reads as a date.
    if column.detected not in ("text", "mixed") or column.spellings > _MOST_NAMES:
        return None
    cells = [str(each) for each in column.readings.distinct]
    if not any(names := list(map(period_name, cells))):
        return None
    codes = np.where(column.named & (column.readings.codes >= 0), column.readings.codes, np.nan)
    named = Named.of(names).take(codes)
    is_read = ~(np.isnan(named.years) & np.isnan(named.numbers))
    if is_read.sum() < _LEAST_NAMED * column.named.sum():
        return None
    return replace(named, is_fiscal=named.is_fiscal or is_fiscal)


def _numbered(column: TypedColumn, kind: str | None, is_fiscal: bool) -> Named | None:
    if not (kind and column.is_whole):
        return None
    numbers, none = column.numbers, np.full(len(column.numbers), np.nan)
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if kind in ("year", "period") and YEARS[0] <= low <= high <= YEARS[1]:
        return Named(numbers, none, None, is_fiscal)
    years, months = np.divmod(numbers, 100)
    if YEARS[0] <= low // 100 <= high // 100 <= YEARS[1]:  # 202604
        part, most = _PARTS.get(kind if kind in ("week", "quarter") else "month", (None, 0))
        return Named(years, months, part, is_fiscal) if np.nanmax(months) <= most else None
    part, most = _PARTS.get(kind, (None, 0))
    if is_fiscal and part == "month":
        part = "numbered month"
    return Named(none, numbers, part, is_fiscal) if 1 <= low <= high <= most else None


def _joined(
    table: DataTable,
    columns: list[TypedColumn],
    named: dict[str, Named],
    asked: str | None,
    series: Indexes,
) -> Moments | None:
    """The finest part of a year that the table has, with its year."""
    fineness = {None: 0, "quarter": 1, "numbered month": 2, "month": 3, "week": 4}
    name = asked or max(named, key=lambda each: fineness[named[each].part], default=None)
    if name is None or name not in named:
        return None
    found, sources = named[name], [name]
    year = next((key for key, each in named.items() if each.has_years and not each.part), None)
    if year and not found.has_years:
        found, sources = found.in_years(named[year]), [year, name]
    elif not found.has_years and _is_a_count(columns, name, found, series):
        return None
    day = next((c for c in columns if _kind(table, c) == "day" and c.detected == "number"), None)
    if day and found.part == "month" and found.has_years and not asked:
        return Moments(calendar_days(found.years, found.numbers, day.numbers), (*sources, day.name))
    return named_moments(found, series, tuple(sources))


def _is_a_count(columns: list[TypedColumn], name: str, named: Named, series: Indexes) -> bool:
    """Months numbered 1 to 10 count periods, and 1 to 12 over and over go round the year."""
    is_number = any(each.name == name and each.detected == "number" for each in columns)
    pairs = (series * 100 + named.numbers)[~np.isnan(named.numbers)]
    return is_number and count_distinct(pairs) == len(pairs)


def _no_clock(table: DataTable, asked: str | None) -> DataError:
    ways = 'dates, or periods such as "Jan 2026", "Q1 FY26" or 2026'
    if asked:
        return DataError(
            Remedy("The column that says when", "date"), f' needs {ways}. "{asked}" holds neither.'
        )
    return DataError(
        f"No column of {table.headers.where} says when each row is from. The columns are "
        f"{quoted(table.names)}. Add one that holds {ways}, or ",
        Remedy("name one that counts the periods", "date"),
        ".",
    )
