"""The questions that a table raises when its rows are not plainly one for each period."""

import numpy as np

from xlregress.arrays import count_distinct, distinct_values
from xlregress.context import codes_of
from xlregress.data.periods.calendar import Calendar
from xlregress.data.periods.records import Records
from xlregress.data.tables.table import DataTable
from xlregress.errors import AmbiguityError
from xlregress.remedy import Remedy
from xlregress.spec import Period, Spec
from xlregress.variables import Floats, Indexes, Mask
from xlregress.wording import quoted

_DAYS_FOR_MONTHS, _DAYS_FOR_WEEKS = 360, 90
_MOST_COLUMNS_TRIED = 12


def repeats(
    table: DataTable, spec: Spec, records: Records, calendar: Calendar, cells: Indexes
) -> AmbiguityError:
    """`cells` number each record's group and period, and are -1 for one that is not counted."""
    counted = np.flatnonzero(cells >= 0)
    order = counted[np.argsort(cells[counted], kind="stable")]
    twins = np.flatnonzero(np.diff(cells[order]) == 0)
    first, second = order[twins[0] : twins[0] + 2].tolist()
    step = calendar.step if calendar.step != "day" else _usual(records.moments.days[counted])
    ways: list[str | Remedy] = [Remedy(f"add up the rows of each {step}", "per", step)]
    if not spec.by and (label := _parting(table, spec, records, counted, cells[counted])):
        ways += [", or ", Remedy(f'take each "{label}" on its own', "by", label)]
    if len(twins) == 1 and not records.is_wide:
        row = int(records.positions[second])
        ways += [", or ", Remedy(f"leave {table.row_name(row)} out", "exclude", table.row(row))]
    same = f"the same {calendar.noun}" + (f' and "{records.groups.name}"' if records.groups else "")
    opening = f"{records.place(first)} and {records.place(second)} are for {same}. You can "
    if records.is_wide and not spec.by:
        ways += [", or ", Remedy("name one row as the target", "y")]
    return AmbiguityError(opening, *ways, ".")


def uneven_dates(table: DataTable, records: Records, days: Floats) -> AmbiguityError:
    step = _usual(days)
    return AmbiguityError(
        f"The dates of {quoted(records.moments.columns)} in {table.headers.where} are not a day, "
        "a week, a month, a quarter or a year apart. If the rows are transactions, ",
        Remedy(f"add up those of each {step}", "per", step),
        ".",
    )


def stray_dates(
    table: DataTable, records: Records, is_stray: Mask, calendar: Calendar, periods: Indexes
) -> AmbiguityError:
    first, others = int(is_stray.argmax()), periods[~is_stray & ~np.isnan(records.target.values)]
    rows = tuple(map(table.row, distinct_values(records.positions[is_stray]).tolist()))
    it = "them" if len(rows) > 1 else "it"
    return AmbiguityError(
        f"{records.place(first)} is in {calendar.label(int(periods[first]))}, far from the other "
        f"dates ({calendar.between(int(others.min()), int(others.max()))}). Correct it, ",
        Remedy(f"leave {it} out", "exclude", rows),
        " or ",
        Remedy(f"keep {it}", "include", rows),
        ".",
    )


def _usual(days: Floats) -> Period:
    span = np.ptp(days)
    return "month" if span >= _DAYS_FOR_MONTHS else "week" if span >= _DAYS_FOR_WEEKS else "day"


def _parting(
    table: DataTable, spec: Spec, records: Records, counted: Indexes, cells: Indexes
) -> str | None:
    """The column that tells the rows of a period apart, or else the first with a few labels."""
    names = [name for name in table.names if name not in records.moments.columns]
    columns = (table.column(name, spec) for name in names[:_MOST_COLUMNS_TRIED])
    few = None
    for column in (each for each in columns if each.detected in ("text", "code")):
        codes = codes_of(column.levels.values[records.positions[counted]])
        if 2 * (codes.max() + 1) <= len(cells):
            if count_distinct(cells * len(cells) + codes) == len(cells):
                return column.name
            few = few or (column.name if 0 < codes.max() < _MOST_COLUMNS_TRIED else None)
    return few
