"""Tells a table with one row for each period from a table of people."""

import numpy as np

from xlregress.context import is_regular
from xlregress.model.problem import Problem
from xlregress.report.steps import CLOCKS

_LEAST_FILLED = 0.8
_FEWEST_PERIODS = 3


def clock_of(problem: Problem) -> str | None:
    """The predictor that counts periods, if each period has one row, or one for each level."""
    categories = [each.values for each in problem.predictors if each.kind == "category"]
    for clock in problem.predictors:
        is_time = clock.kind == "date" or clock.name.casefold() in CLOCKS
        if is_time and clock.kind != "category" and is_regular(clock.values, _FEWEST_PERIODS):
            rows = len(np.unique(np.column_stack([clock.values, *categories]), axis=0))
            series = len(np.unique(np.column_stack([0 * clock.values, *categories]), axis=0))
            periods = len(np.unique(clock.values))
            if rows == problem.rows and rows >= _LEAST_FILLED * series * periods:
                return clock.name
    return None
