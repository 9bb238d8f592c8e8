"""A target and a predictor that both move over time, which would link them whatever they are."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress.context import is_regular
from xlregress.model.distributions import f_tail
from xlregress.model.fit import Fit
from xlregress.variables import Floats, Variable

_ALPHA = 0.05
_LEAST_SHARE = 0.1  # of the variation of time, that the model's columns must follow
# A predictor that follows time more closely than this is a clock itself, as is length of service
# beside a date of hiring. Among periods, only an exact one is.
_SAME_AS_DATES, _SAME_AS_PERIODS = 0.96, 1 - 1e-4


@dataclass(frozen=True, eq=False)
class Trend:
    """The fit with time as one more term."""

    basis: Floats  # (n, k + 1)
    residuals: Floats
    coordinate: float  # of the target, along the new direction
    to_model: Floats  # (k, k + 1): from this basis to the model's own, with time held at its mean


def shared_trend(fit: Fit, time: Variable) -> Trend | None:
    if all(each.name == time.name for each in fit.problem.predictors):
        return None
    weights = fit.root_weights
    clock = (time.values - np.average(time.values, weights=weights**2)) * weights
    clock /= np.linalg.norm(clock)
    along = fit.solution.basis.T @ clock
    is_periods = is_regular(time.values, 5)
    centred = fit.solution.triangle[int(fit.problem.intercept) :]
    with np.errstate(all="ignore"):
        closest = np.square(along @ fit.solution.triangle) / np.square(centred).sum(axis=0)
    followed, slopes = float(along @ along), fit.rank - fit.problem.intercept
    same = _SAME_AS_PERIODS if is_periods else _SAME_AS_DATES
    if np.max(closest[int(fit.problem.intercept) :], initial=0) > same or followed > 1 - 1e-6:
        return None
    target = float(fit.variation @ clock / np.linalg.norm(fit.variation)) ** 2
    if followed < _LEAST_SHARE or not (
        _is_clear(followed, slopes, fit.df_residual) and _is_clear(target, 1, fit.n - 2)
    ):
        return None
    size = math.sqrt(1 - followed)
    fresh = fit.unexplained(clock) / size
    coordinate = float(fresh @ fit.solution.residuals)
    # Rows with scattered dates are no series, so there time must show that it matters.
    if not is_periods and not _is_clear(coordinate**2 / fit.sse, 1, fit.df_residual - 1):
        return None
    return Trend(
        np.column_stack([fit.solution.basis, fresh]),
        fit.solution.residuals - coordinate * fresh,
        coordinate,
        np.column_stack([np.eye(fit.rank), -along / size]),
    )


def _is_clear(share: float, width: int, df: int) -> bool:
    return width > 0 and f_tail(share / width / (max(1 - share, 1e-300) / df), width, df) < _ALPHA
