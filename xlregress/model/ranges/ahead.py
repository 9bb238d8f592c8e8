"""Finds a fit's Drift, by forecasting its residuals."""

import math

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.model.fit import Fit
from xlregress.model.ranges.drift import Drift
from xlregress.spec import Period
from xlregress.variables import Floats, Variable

_FEWEST_PERIODS = 6
# A rough size will do, and every fit to a series pays for it.
_MIXTURES, _WINDOW = 48, 112
_STEPS_IN_DOUBLING = 3  # so coarse that the figures say nothing of any one row
# By the periods in a year, from the most: the step, and how far ahead the sizes are matched.
_STEPS: tuple[tuple[float, Period, int], ...] = (
    (100, "day", 28),
    (20, "week", 26),
    (6, "month", 18),
    (2, "quarter", 8),
    (0, "year", 6),
)


def drift_of(fit: Fit, noise: float) -> Drift | None:
    """None unless the model has a predictor that counts regular periods."""
    if not (clock := fit.problem.clock):
        return None
    time, names = clock.time, (clock.time.name, *fit.problem.context.clocks[:1])
    column = next((each for each in fit.problem.predictors if each.name in names), None)
    if not column or column.kind == "category" or not clock.has_periods(_FEWEST_PERIODS):
        return None
    times, counts, step = clock.times, np.bincount(clock.periods), clock.step
    squares = _squared_errors(np.bincount(clock.periods, fit.residuals) / counts, time, times, step)
    sizes = np.sqrt(np.maximum(squares - noise * np.mean(1 / counts), 0))
    ahead = step * np.arange(1, len(sizes) + 1)
    growth = max(float(np.polyfit(ahead, sizes, 1)[0]), 0)
    size = max(float(np.mean(sizes - growth * ahead)), 0)
    # A year that stands for its months is taken at its middle.
    last = times[-1] + (step / 2 if column.name == time.name else -0.5)
    return Drift(column.name, float(last), _coarse(size + growth * step / 2), _coarse(growth), step)


def _squared_errors(residuals: Floats, time: Variable, times: Floats, step: float) -> Floats:
    """Of the equation in the periods ahead: where the residuals are heading, and their range."""
    from xlregress.model.forecast.mixtures import rhythm_of
    from xlregress.model.forecast.series import Series, SeriesFit

    in_year = (365.25 if time.kind == "date" else 1) / step
    name, horizon = next((name, ahead) for least, name, ahead in _STEPS if in_year > least)
    season = count_distinct(np.floor(times) % 7) if name == "day" else max(round(in_year), 1)
    rhythm = replace(rhythm_of(name, season), mixtures=_MIXTURES, window=_WINDOW)
    series = Series(
        values=residuals, horizon=horizon, rhythm=rhythm, as_they_stand=np.ones(len(times), bool)
    )
    outlook = SeriesFit(series).outlook
    found = outlook.sums(np.eye(horizon))
    return np.square(found.predicted) + np.square((found.upper - found.predicted) / 2)


def _coarse(size: float) -> float:
    return (
        2 ** (math.ceil(_STEPS_IN_DOUBLING * math.log2(size)) / _STEPS_IN_DOUBLING) if size else 0
    )
