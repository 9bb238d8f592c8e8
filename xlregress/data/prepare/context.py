"""Finds the table's time and its repeated units, whether or not the model uses them."""

import numpy as np

from xlregress.arrays import count_distinct
from xlregress.context import Context, codes_of, is_regular
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.prepare.header_words import (
    BIRTH,
    QUANTITY,
    header_words,
    names_units,
    period_in,
)
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError
from xlregress.formula import Formula
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.variables import Mask, Variable, Variables

# Coarsest first: under a year, a month counts within it.
_PERIODS = ("year", "quarter", "month", "week", "day", "period")
_PARTS_OF_YEAR = (
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"],
    ["q1", "q2", "q3", "q4"],
)
_FEWEST_PERIODS = 5
FEWEST_NUMBERED_UNITS = 10
_MOST_BLANK = 0.05
_MOST_COLUMNS = 40


def context_of(
    table: DataTable, spec: Spec, formula: Formula, variables: Variables, fitted: Mask
) -> Context:
    """`variables` are the columns in use, as the model reads them."""
    rows = int(fitted.sum())
    apart = (formula.target.column, formula.by)
    names = [*formula.predictors, *(name for name in table.names if name not in variables)]
    names += [name for name in formula.auxiliary if name not in (*names, *apart)]
    names = [name for name in names if name in table.headings]
    columns = [table.column(name, spec) for name in names[: len(variables) + _MOST_COLUMNS]]
    read = {
        column: variable
        for column in columns
        if (variable := variables.get(column.name) or as_read(column, rows))
        and np.isnan(variable.values[fitted]).mean() <= _MOST_BLANK
    }
    clocks = clocks_of(table, spec, read, fitted)
    time = time_of(clocks, fitted) if clocks else None
    units = [
        each if each.kind == "category" else column.variable(as_category=True)
        for column, each in read.items()
        if each.kind == "category" or numbers_units(table, column, time, fitted)
    ]
    labels = {each.name for each in units if each.kind == "category"}
    unused = [each for each in read.values() if each.name not in variables]
    return Context(
        time,
        tuple(units),
        tuple(each for each in unused if each.kind == "category" or each.name not in labels),
        tuple(each.name for each in clocks),
    )


def as_read(column: TypedColumn, rows: int) -> Variable | None:
    if column.detected in ("text", "code"):
        return column.variable(as_category=True) if column.spellings <= 0.7 * rows else None
    if column.detected in ("number", "date") and not column.is_ambiguous:
        return column.variable(as_category=False)
    return None


def clocks_of(
    table: DataTable, spec: Spec, read: dict[TypedColumn, Variable], rows: Mask
) -> list[Variable]:
    """The Spec's, the first date, or one or two columns under headers such as Year and Week."""
    if spec.date:
        return [_named_clock(table.history_column(table.headers.column(spec.date), spec))]
    words = {each.name: header_words(table, column) for column, each in read.items()}
    for each in read.values():
        if each.kind == "date" and not BIRTH.search(words[each.name]):
            return [each]
    named = [e for kind in _PERIODS for e in read.values() if period_in(words[e.name]) == kind]
    clocks = [each for each in named if each.kind == "number"]
    clocks = [each for each in clocks if not np.nansum(each.values[rows] % 1)]
    if len(clocks) == 1:
        clocks += filter(None, map(counted_in_year, named[named.index(clocks[0]) + 1 :]))
    tries = [clocks[:2], *([each] for each in clocks if each in named)] if clocks else []
    return next(
        (e for e in tries if is_regular(time_of(e, rows).values[rows], _FEWEST_PERIODS)), []
    )


def _named_clock(column: TypedColumn) -> Variable:
    clock = (
        counted_in_year(column.variable(as_category=True)) if column.detected == "text" else None
    )
    if clock is None and column.detected not in ("number", "date", "code"):
        raise DataError(
            Remedy("The column that says when", "date"),
            f' needs dates or numbers, and "{column.name}" holds neither.',
        )
    return clock or column.variable(as_category=False)


def time_of(clocks: list[Variable], rows: Mask) -> Variable:
    if len(clocks) == 1:
        return clocks[0]
    coarse, fine = clocks
    low, high = np.nanmin(fine.values[rows]), np.nanmax(fine.values[rows])
    values = coarse.values + (fine.values - low) / (high - low + 1)
    return Variable(f"{coarse.name} and {fine.name}", "number", values)


def counted_in_year(variable: Variable) -> Variable | None:
    """The names of months or quarters as their places in the year."""
    names = [level[:3].casefold() for level in variable.levels]
    year = next((each for each in _PARTS_OF_YEAR if names and set(names) <= set(each)), None)
    if year is None:
        return None
    places = np.array([*map(year.index, names), np.nan])
    codes = np.nan_to_num(variable.values, nan=-1).astype(np.intp)
    return Variable(variable.name, "number", places[codes])


def numbers_units(table: DataTable, column: TypedColumn, time: Variable | None, rows: Mask) -> bool:
    """Whether its numbers name units: by its header, or as 1, 2, 3... each once in a period."""
    words = header_words(table, column)
    if column.detected != "number" or QUANTITY.search(words):
        return False
    if not (time or names_units(words)) or period_in(words):
        return False
    values = column.numbers[rows & column.has_value]
    if not values.size or (np.floor(values) != values).any():
        return False
    count = count_distinct(values)
    if names_units(words):
        return count <= 0.7 * len(values)
    if time is None or not FEWEST_NUMBERED_UNITS <= count <= len(values) / 3:
        return False
    if (values.min(), values.max()) != (1, count):
        return False
    periods = codes_of(time.values[rows & column.has_value])
    once_each = count_distinct(periods * count + values) == len(values)
    return once_each and 2 * len(values) >= count * (periods.max() + 1)
