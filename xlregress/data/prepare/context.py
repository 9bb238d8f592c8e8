"""Finds the table's time and its repeated units, whether or not the model uses them."""

import re

import numpy as np

from xlregress.context import Context, codes_of, is_regular
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.prepare.people import header_words
from xlregress.data.tables.table import DataTable
from xlregress.formula import Formula
from xlregress.spec import Spec
from xlregress.variables import Mask, Variable, Variables

# Coarsest first: under a year, a month counts within it.
_PERIODS = ("year|yr|fy", "quarter|qtr", "month|mo", "week|wk", "day", "period|time|t")
_CLOCKS = [
    re.compile(rf"(?:(?:fiscal|financial|calendar) )?(?:{period})(?: (?:no|number|index))?")
    for period in _PERIODS
]
_BIRTH = re.compile(r"\b(birth|born|dob)")
_UNIT = re.compile(
    r"(?:.* )?(?:id|no|nr|number|code|store|shop|branch|site|school|class|firm|company|plant|plot|"
    r"batch|machine|subject|patient|participant|person|employee|customer|household|unit|group)"
)
_QUANTITY = re.compile(r"\b(age|dose|level|size|count|score|rank|grade|price|qty|quantity|of)\b")
_FEWEST_PERIODS = 5
_FEWEST_NUMBERED_UNITS = 10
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
    columns = [table.column(name, spec) for name in names[: len(variables) + _MOST_COLUMNS]]
    read = {
        column: variable
        for column in columns
        if (variable := variables.get(column.name) or _as_read(column, rows))
        and np.isnan(variable.values[fitted]).mean() <= _MOST_BLANK
    }
    time = time_of(table, read, fitted)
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
    )


def _as_read(column: TypedColumn, rows: int) -> Variable | None:
    if column.detected in ("text", "code"):
        return column.variable(as_category=True) if column.spellings <= 0.7 * rows else None
    if column.detected in ("number", "date") and not column.is_ambiguous:
        return column.variable(as_category=False)
    return None


def time_of(table: DataTable, read: dict[TypedColumn, Variable], rows: Mask) -> Variable | None:
    """The first date, or else whole numbers under a header such as Year or Week."""
    words = {each.name: header_words(table, column) for column, each in read.items()}
    for each in read.values():
        if each.kind == "date" and not _BIRTH.search(words[each.name]):
            return each
    numbers = [each for each in read.values() if each.kind == "number"]
    clocks = [each for clock in _CLOCKS for each in numbers if clock.fullmatch(words[each.name])]
    clocks = [each for each in clocks if not np.nansum(each.values[rows] % 1)]
    if len(clocks) > 1:
        coarse, fine = clocks[:2]
        low, high = np.nanmin(fine.values[rows]), np.nanmax(fine.values[rows])
        values = coarse.values + (fine.values - low) / (high - low + 1)
        clocks.insert(0, Variable(f"{coarse.name} and {fine.name}", "number", values))
    return next((each for each in clocks if is_regular(each.values[rows], _FEWEST_PERIODS)), None)


def numbers_units(table: DataTable, column: TypedColumn, time: Variable | None, rows: Mask) -> bool:
    """Whether its numbers name units: by its header, or as 1, 2, 3... each once in a period."""
    words = header_words(table, column)
    if column.detected != "number" or _QUANTITY.search(words):
        return False
    values = column.numbers[rows & column.has_value]
    if not values.size or (values % 1).any() or any(each.fullmatch(words) for each in _CLOCKS):
        return False
    count = len(np.unique(values))
    if _UNIT.fullmatch(words):
        return count <= 0.7 * len(values)
    if time is None or not _FEWEST_NUMBERED_UNITS <= count <= len(values) / 3:
        return False
    if (values.min(), values.max()) != (1, count):
        return False
    periods = codes_of(time.values[rows & column.has_value])
    once_each = len(np.unique(periods * count + values)) == len(values)
    return once_each and 2 * len(values) >= count * (periods.max() + 1)
