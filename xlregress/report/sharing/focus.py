"""A focus for a shared report: from the same rows as its model, and rounded as coarsely."""

import math

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.formats import round_number
from xlregress.model.family import Family
from xlregress.model.focus.groups import Group, averaged, groups_of
from xlregress.model.focus.raw import RawFit, raw_fit
from xlregress.model.focus.summary import Focus, steepness_of
from xlregress.model.pieces import level_counts
from xlregress.model.predictor import Predictor
from xlregress.model.problem import Problem
from xlregress.model.ranges.allowance import Allowance
from xlregress.model.rounding import on_grid, on_log_grid, round_fit
from xlregress.report.sharing.withholding import SafeFit
from xlregress.variables import Floats

_STEP = 0.5  # in standard errors
# A median is one person's value. Among fewer people, a reader could guess whose.
_FEWEST_FOR_MEDIAN = 20
_NOTHING = 1e-9


def shared_focus(
    family: Family,
    safe: SafeFit,
    allowance: Allowance,
    equation: Predictor,
    stand_ins: Problem,
    column: str,
) -> Focus:
    """`equation` is the rounded one. The raw effect is the sum of its rounded parts, so that they
    still add up, and subtracting them gives nothing new."""
    raw = raw_fit(family, allowance, column)
    rounded = round_fit(raw.allowance, safe.people[raw.order]).predictions
    parts = raw.parts(equation)
    projections = raw.projected(parts)
    scatter = np.linalg.norm(raw.fit.unexplained(parts), axis=0) / math.sqrt(raw.fit.sse or 1)
    for block in np.flatnonzero(scatter > _NOTHING).tolist():
        size = on_log_grid(float(scatter[block]), 2)
        projections[:, block] = _rounded(raw, rounded, projections[:, block], size)
    # This is 0 for least squares with an intercept.
    exact = raw.projected(raw.parts(allowance.predictions)).sum(axis=1)
    rest = _rounded(raw, rounded, raw.allowance.predictions.coefficients - exact, 1.0)
    return Focus(
        column,
        raw.fit.problem.terms,
        replace(rounded, coefficients=projections.sum(axis=1) + rest),
        projections,
        _rounded_groups(safe, stand_ins, column),
        on_log_grid(steepness_of(safe.fit), safe.fit.n),
    )


def _rounded(raw: RawFit, rounded: Predictor, coefficients: Floats, size: float) -> Floats:
    """Where they are uncorrelated. Their standard errors are `size` times the raw model's."""
    root = rounded.root[raw.fit.estimable]
    if not root.any():  # an exact fit, which has no error to hide
        return coefficients
    coordinates = np.linalg.solve(root, coefficients[raw.fit.estimable]).astype(np.float64)
    return raw.fit.per_column(root @ on_grid(coordinates, _STEP * size), 0.0)


def _rounded_groups(safe: SafeFit, stand_ins: Problem, column: str) -> list[Group]:
    problem, groups = safe.fit.problem, []
    category, (values, _) = problem.variables[column], averaged(problem)
    counts = level_counts(stand_ins.variables[column]) if category.levels else {}
    for group in groups_of(problem, column):
        own = category.values == category.levels.index(group.level)
        people = count_distinct(safe.people[own])
        # A group that is all alike is rounded as coarsely as a typical one.
        spread = max(values[own].std(), values.std() / 2)
        step = round_number(_STEP * float(spread) / math.sqrt(people))
        median = group.median if people >= _FEWEST_FOR_MEDIAN else math.nan
        mean, median = on_grid(np.array([group.mean, median]), step).tolist()
        groups.append(Group(group.level, counts[group.level], mean, median))
    return groups
