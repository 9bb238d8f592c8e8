"""Error on rows that the model has not seen, beside that of a naive guess, in the user's units."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from xlregress.context import codes_of
from xlregress.model.clock import Clock
from xlregress.model.fit import Fit
from xlregress.model.inference import root_mean_square
from xlregress.model.ranges.allowance import Allowance
from xlregress.model.ranges.serial import time_order_of
from xlregress.model.solvers.factors import exceeds, solved, triangle_of
from xlregress.model.solvers.matrices import beside, row_squares, times, weighted_products
from xlregress.variables import Floats, Indexes, Mask, Variable

HELD_BACK = 0.2
HARDLY_BETTER = 0.95  # the model's miss over that of a guess

_FOLDS = 5
# A fifth of a short table is so few rows that a guess often wins by luck.
_FEWEST_LATER, _FEWEST_EARLIER = 10, 20
_FEWEST_PERIODS = 5
_WELL_SEEN = 0.01  # of every direction in the basis, for the normal equations to lose no digits
_LEAST_FOUND = 0.8  # of the later rows, for a guess to count


class Holdout(Struct, frozen=True, eq=False):
    """With a `time`, the latest rows are held back; with only a `unit`, units; else each row."""

    time: Variable | None = None
    unit: Variable | None = None
    fewest: int = 0  # later rows, where there are enough earlier ones


class OutOfSample(Struct, frozen=True):
    rmse: float
    mae: float
    naive_rmse: float
    naive: str  # what the naive guess is
    tested: int  # rows that could be predicted from the others
    split: float | None  # the first time held back, in a test on later periods
    unit: str | None = None  # the column whose values were held back whole, in a test on those

    @property
    def score(self) -> float:
        """The one figure that stands for the test."""
        return self.rmse

    @property
    def is_little_better(self) -> bool:
        """Than the naive guess."""
        return not self.naive_rmse or self.rmse > HARDLY_BETTER * self.naive_rmse

    @property
    def is_beyond_chance(self) -> bool:
        """Whether it is known to beat the guess by more than luck. Two misses alone cannot say."""
        return False

    def coarsened(self) -> "OutOfSample":
        """For a shared report, once its misses have been rounded."""
        return self


class _Trial(Struct, frozen=True):
    actual: Floats
    predicted: Floats
    guesses: dict[str, Floats]
    split: float | None = None
    unit: str | None = None


def holdout_for(allowance: Allowance) -> Holdout:
    """As the model will be used: on periods still to come, or on units not yet seen."""
    problem, allowed, clock = allowance.fit.problem, allowance.allowed, allowance.fit.problem.clock
    time = clock.time if clock else None
    units = [each.variable for each in allowance.units]
    if problem.searched:  # it is tested as the search was, or the two misses would not compare
        units = [each for each in problem.context.units if each.name == problem.searched.unit]
    related = next((each for each in units if each is not time), None)
    time_matters = problem.date or allowed.serial or allowed.trend
    if clock and (time_matters or clock.has_periods(_FEWEST_PERIODS)):
        ordering = time_order_of(problem)
        in_model = any(each.name in problem.context.clocks for each in problem.predictors)
        # Where time matters, holding more back would test a longer look ahead instead.
        fewest = 0 if in_model or time_matters else _FEWEST_LATER
        return Holdout(time, (ordering.series if ordering else None) or related, fewest)
    return Holdout(None, related)


def on_the_same_rows(fits: Sequence[Fit], holdout: Holdout) -> list[OutOfSample | None]:
    """A row that one model cannot predict counts for none, or skipping hard rows would win."""
    trials = [_trial(fit, holdout) for fit in fits]
    known = [np.abs(each.predicted) < 1e150 for each in trials if each]
    tested = np.all([each for each in known if each.any()], axis=0)
    return [
        _scored(each, tested, flattery_of(fit)) if each else None
        for fit, each in zip(fits, trials, strict=True)
    ]


def flattery_of(fit: Fit) -> float:
    """What its miss is multiplied by. A search has seen the rows that a test holds back."""
    return fit.problem.searched.miss if fit.problem.searched else 1.0


def _trial(fit: Fit, holdout: Holdout) -> _Trial | None:
    if not fit.has_inference:
        return None
    if holdout.time:
        return _on_later_periods(fit, holdout.time, holdout)
    actual = fit.problem.actual.values
    if holdout.unit is None:
        predicted = fit.problem.link.inverse(fit.y - fit.residuals / fit.one_minus_leverage)
        others = (actual.sum() - actual) / (fit.n - 1)
        return _Trial(actual, predicted, {"the average": others})
    folds = unit_folds(holdout.unit)
    predicted, others = np.empty((2, fit.n))
    for unseen in (folds == fold for fold in range(folds.max() + 1)):
        predicted[unseen], others[unseen] = _predicted_from(fit, ~unseen), actual[~unseen].mean()
    return _Trial(actual, predicted, {"the average": others}, unit=holdout.unit.name)


def unit_folds(unit: Variable) -> Indexes:
    """Each row's fold, with all the rows of a unit in one."""
    return codes_of(unit.values) % _FOLDS


def first_held_back(time: Variable, holdout: Holdout) -> float:
    rows = len(time.values)
    kept = min(math.floor(rows * (1 - HELD_BACK)), max(rows - holdout.fewest, _FEWEST_EARLIER))
    return float(np.sort(time.values)[kept])


def _on_later_periods(fit: Fit, time: Variable, holdout: Holdout) -> _Trial | None:
    actual, unit = fit.problem.actual.values, holdout.unit
    split = first_held_back(time, holdout)
    early = time.values < split
    if not early.any():
        return None
    later = int((~early).sum())
    latest = time.values == time.values[early].max()
    guesses = {
        "the earlier average": np.full(later, actual[early].mean()),
        "the last known value": np.full(later, actual[latest].mean()),
    }
    series = codes_of(unit.values) if unit else np.zeros(fit.n, dtype=np.intp)
    if unit:
        last = np.full(series.max() + 1, -np.inf)
        np.maximum.at(last, series[early], time.values[early])
        own = _looked_up(actual, early, series, time.values, last[series[~early]])
        guesses[f"each {unit.name}'s own last value"] = own
    if time.kind == "date":
        periods, year = _periods(Clock(time))
        years = np.ceil((periods[~early] - periods[early].max()) / year)
        before = _looked_up(actual, early, series, periods, periods[~early] - year * years)
        guesses["the same period of an earlier year"] = before
    usable = {
        name: np.where(np.isnan(guess), actual[latest].mean(), guess)
        for name, guess in guesses.items()
        if np.isfinite(guess).mean() >= _LEAST_FOUND
    }
    return _Trial(actual[~early], _predicted_from(fit, early), usable, split)


def _periods(clock: Clock) -> tuple[Floats, int]:
    """Months where the dates are that far apart, or else days; and how many make a year."""
    days = np.floor(clock.time.values)
    if clock.step < 28:
        return days, 364  # whole weeks
    months = days.astype("datetime64[D]").astype("datetime64[M]")
    return months.astype(np.float64), 12


def _looked_up(
    actual: Floats, early: Mask, series: Indexes, times: Floats, wanted: Floats
) -> Floats:
    """For each later row, the mean of its series' early rows at the time wanted; NaN for none."""
    places = codes_of(np.append(times[early], wanted))
    keys = codes_of(np.append(series[early], series[~early]) * (places.max() + 1.0) + places)
    known, sought = np.split(keys, [int(early.sum())])
    totals, counts = (np.bincount(known, each, keys.max() + 1) for each in (actual[early], None))
    means: Floats = totals / np.where(counts, counts, np.nan)
    return means[sought]


def _predicted_from(fit: Fit, seen: Mask) -> Floats:
    """For the other rows. Fitting on some rows of the basis is fitting on those of the design."""
    basis, target = fit.solution.basis, fit.y * fit.root_weights
    others, products = basis[~seen], weighted_products(basis, seen.astype(np.float64))
    if exceeds(products, _WELL_SEEN):
        centre = others @ solved(products, (target * seen) @ basis)
    else:
        triangle = triangle_of(beside(basis[seen], target[seen]))
        left, singular, axes = np.linalg.svd(triangle[:-1, :-1])
        known = singular > 1e-9
        centre = others @ (left.T[known] @ triangle[:-1, -1] / singular[known] @ axes[known])
        centre[row_squares(times(others, axes[~known].T)) > 1e-14] = np.nan
    return fit.problem.link.inverse(centre / fit.root_weights[~seen])


def _scored(trial: _Trial, shared: Mask, flattery: float) -> OutOfSample | None:
    actual, predicted, guesses = trial.actual, trial.predicted, trial.guesses
    tested = shared & (np.abs(predicted) < 1e150)
    if not tested.any():
        return None
    errors = (actual - predicted)[tested] * flattery
    naive_rmse, naive = min(
        (root_mean_square((actual - guess)[tested]), name) for name, guess in guesses.items()
    )
    mae = float(np.abs(errors).mean())
    rmse = root_mean_square(errors)
    return OutOfSample(rmse, mae, naive_rmse, naive, len(errors), trial.split, trial.unit)
