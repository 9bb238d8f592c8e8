"""Puts the column in focus into the model, and chooses the group to compare the others with."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.data.dataset import Skipped
from xlregress.data.prepare.header_words import words_of
from xlregress.data.prepare.people import headers
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError
from xlregress.formula import Formula
from xlregress.patterns import lazy_pattern
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.terms import Factor
from xlregress.variables import Mask, Variables

# A group can be the default benchmark if it has this share of the rows of the largest.
_LEAST_SIZE = 0.2
_EARNINGS = lazy_pattern(r"\b(?:earnings|income|(?:hourly|daily|day) rate)\b")
# What sets pay or describes it, and is no amount of it.
_NO_AMOUNT = lazy_pattern(
    r"\b(?:grade|band|level|scale|step|point|class|group|zone|code|period|frequency|year|date"
    r"|eligible|hours|days|weeks|absences?|sick\w*)\b"
)


def with_focus(table: DataTable, spec: Spec, formula: Formula) -> Formula:
    """The focus gains a term of its own where it has none. A 0/1 flag is two groups."""
    column = formula.focus
    if column is None or spec.focus is None:
        return formula
    _check_role(formula, column)
    (factor,) = table.headers.terms(spec.focus)[0]
    terms = formula.terms
    if factor.function:  # the shape that the focus was named in replaces the plain column
        terms = tuple(term for term in terms if term != (Factor(column),))
    if not any({each.column for each in term} == {column} for term in terms):
        crossed = (each for term in terms for each in term if each.column == column)
        terms = ((factor if factor.function else next(crossed, factor),), *terms)
    formula = replace(formula, terms=terms)
    if _is_flag(table, spec, formula, column):
        return replace(formula, categorical=formula.categorical | {column})
    return formula


def _check_role(formula: Formula, column: str) -> None:
    focus = Remedy("the focus", "focus")
    if column == formula.target.column:
        raise DataError(
            f'"{column}" is the target, so it cannot also be ',
            focus,
            ". Focus on the column whose effect you want.",
        )
    if column == formula.by:
        raise DataError(
            f'"{column}" has one value within each group, so it cannot both ',
            Remedy("split the groups", "by"),
            " and be ",
            focus,
            ". To compare its groups, keep only the focus.",
        )


def _is_flag(table: DataTable, spec: Spec, formula: Formula, column: str) -> bool:
    factors = {each for term in formula.all_terms for each in term if each.column == column}
    if factors != {Factor(column)} or column in formula.auxiliary or table.headers.shifted(column):
        return False
    read = table.column(column, spec)
    if read.detected != "number":
        return False
    return count_distinct(read.numbers[read.has_value & table.in_use(spec)]) == 2


def other_pay(
    table: DataTable, spec: Spec, formula: Formula, columns: Iterable[str]
) -> list[Skipped]:
    """Those that are no default controls: at the same bonus or hourly rate, any pay gap is gone."""
    if formula.focus is None or not _is_pay(formula.target.column):
        return []
    return [
        Skipped(name, "it is pay too, so it would hide the gap")
        for name in columns
        if _is_pay(name)
        and not _NO_AMOUNT.search(words_of(name))
        and (column := table.column(name, spec)).detected == "number"
        and column.spellings > 2
    ]


def _is_pay(header: str) -> bool:
    return headers.is_pay(header) or bool(_EARNINGS.search(words_of(header)))


def benchmark(formula: Formula, variables: Variables, fitted: Mask) -> dict[str, str]:
    """A pay gap is measured from the best-paid group, by its median, unless that is a small one."""
    target = formula.target.column
    if formula.focus is None or not _is_pay(target):
        return {}
    category, pay = variables[formula.focus], variables[target].values[fitted]
    if category.kind != "category" or variables[target].kind != "number":
        return {}
    codes = category.values[fitted].astype(np.intp)
    counts = np.bincount(codes)
    large = np.flatnonzero(counts >= _LEAST_SIZE * counts.max()).tolist()
    best = max(large, key=lambda code: (np.median(pay[codes == code]), counts[code]))
    return {category.name: category.levels[best]}
