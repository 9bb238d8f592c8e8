"""Errors that are larger for some rows than for others."""

from dataclasses import dataclass

import numpy as np

from xlregress.checks.evidence import Evidence, unit_length
from xlregress.checks.least_squares.sensitivity import with_robust_errors
from xlregress.checks.phrases import robust_errors, times
from xlregress.finding import Finding
from xlregress.formula import Weighting
from xlregress.model.distributions import f_tail
from xlregress.remedy import Remedy, sentences
from xlregress.spec import Robust
from xlregress.variables import Floats, Mask, Variable

ALPHA = 0.03  # shared among the predictors
# With this many rows chance seldom gives the sizes asked for below, so the test can be laxer.
AMPLE_DF, AMPLE_ALPHA = 150, 0.08
LEAST_GROWTH = 2.5  # of the typical error, from one end of a predictor to the other
LEAST_SEEN_RATIO = 1.4  # between the rows near each end, so that one far row cannot make it
LEAST_LEVEL_RATIO = 2.0  # between the typical errors of two levels
LEAST_LEVEL_ROWS = 8
LEAST_DF = 15

# Three standard errors of the log of a mean absolute normal error, times √rows.
_CHANCE_LOG_RATIO = 2.3
_GROWTHS = np.array([1.5, 2, 2.5, 3.2, 4, 5, 7, 10, 15, 25])


@dataclass(frozen=True, eq=False)
class Spread:
    name: str | None  # what it changes with; None for the fitted values
    comparison: str
    relative: Floats  # each row's typical error
    gain: float  # in log-likelihood, over an even spread
    axis: Floats | None = None  # the quantity that it grows with


def find_spread(evidence: Evidence, errors: Floats) -> Spread | None:
    """`errors` are standardized residuals, with any outliers winsorized."""
    usable = evidence.fit.leverage < 1
    if evidence.fit.df_residual < LEAST_DF or not errors.any():
        return None
    sizes = np.abs(errors)
    sizes[~usable] = sizes[usable].mean()
    alpha = AMPLE_ALPHA if evidence.fit.df_residual >= AMPLE_DF else ALPHA
    alpha /= max(len(evidence.axes) + len(evidence.categories), 1)
    correlations = np.nan_to_num(evidence.axes @ unit_length(sizes))
    least = max(1.5 / np.sqrt(len(sizes)), 0.03)
    found = [
        _along(evidence, int(axis), bool(correlations[axis] > 0), sizes, alpha)
        for axis in np.argsort(-np.abs(correlations))[:2]
        if abs(correlations[axis]) > least
    ]
    found += [
        _between(name, category, sizes, usable, alpha)
        for name, category in evidence.categories.items()
    ]
    return max(filter(None, found), key=lambda spread: spread.gain, default=None)


def _gain(sizes: Floats, relative: Floats) -> float:
    """Twice the normal log-likelihood that this pattern of spread gains over an even one."""
    evened = sizes / relative
    ratio = (sizes @ sizes) / (evened @ evened)
    return float(len(sizes) * np.log(ratio) - 2 * np.log(relative).sum())


def _along(
    evidence: Evidence, axis: int, rising: bool, sizes: Floats, alpha: float
) -> Spread | None:
    """A likelihood-ratio test of a spread that changes in a straight line along the axis."""
    values = evidence.axes[axis] if rising else -evidence.axes[axis]
    position = (values - values.min()) / np.ptp(values)
    gain, growth = 0.0, 1.0
    for candidate in _GROWTHS:
        if (better := _gain(sizes, 1 + (candidate - 1) * position)) < gain:
            break
        gain, growth = better, candidate
    relative = 1 + (growth - 1) * position
    squares = np.square(sizes / relative)
    # Heavy tails alone would inflate the statistic by this factor.
    tails = max(squares.var() / squares.mean() ** 2 / 2, 1.0)
    if growth < LEAST_GROWTH or f_tail(gain / tails, 1, evidence.fit.df_residual) > alpha:
        return None
    order, count = np.argsort(position), round(1.5 * len(sizes) ** 0.5)
    # The long tail of a skewed predictor holds few rows, and its end must be made of those.
    high, low = np.clip([np.sum(position > 0.5), np.sum(position <= 0.5)], min(count, 8), count)
    ratio = sizes[order[-high:]].mean() / sizes[order[:low]].mean()
    if ratio < LEAST_SEEN_RATIO:
        return None
    variable = evidence.numbers[axis] if axis < len(evidence.numbers) else None
    ends = ("latest", "earliest") if variable and variable.kind == "date" else ("highest", "lowest")
    noisy, quiet = ends if rising else ends[::-1]
    what = f'"{variable.name}"' if variable else "the prediction"
    comparison = f"{times(ratio)} as large where {what} is {noisy} as where it is {quiet}"
    name = variable.name if variable else None
    return Spread(name, comparison, relative, gain, values if rising else None)


def _between(
    name: str, category: Variable, sizes: Floats, usable: Mask, alpha: float
) -> Spread | None:
    """Levene's test, among the levels with enough rows to show a spread."""
    codes = category.values.astype(np.intp)
    counts = np.bincount(codes, weights=usable)
    means = np.bincount(codes, weights=sizes * usable) / counts
    large = np.flatnonzero(counts >= LEAST_LEVEL_ROWS)
    if len(large) < 2:
        return None
    # With many levels the extremes are far apart by chance, so step in from them.
    ranked = large[np.argsort(means[large])]
    quiet, noisy = ranked[len(ranked) // 10], ranked[-1 - len(ranked) // 10]
    by_chance = np.exp(_CHANCE_LOG_RATIO * np.sqrt(1 / counts[noisy] + 1 / counts[quiet]))
    if not means[noisy] >= max(LEAST_LEVEL_RATIO, by_chance) * means[quiet]:
        return None
    inside = np.isin(codes, large) & usable
    df = int(inside.sum()) - len(large)
    within = np.square(sizes - means[codes])[inside].sum() / df
    between = counts[large] @ np.square(means[large] - sizes[inside].mean()) / (len(large) - 1)
    if not f_tail(between / within, len(large) - 1, df) < alpha:
        return None
    relative = np.maximum(np.where(inside, means[codes], sizes.mean()), sizes.mean() / 25)
    comparison = (
        f'{times(means[noisy] / means[quiet])} as large for "{category.levels[noisy]}" '
        f'as for "{category.levels[quiet]}"'
    )
    return Spread(name, comparison, relative, _gain(sizes, relative))


def describe_spread(evidence: Evidence, spread: Spread, robust: Robust) -> Finding:
    mended = bool(evidence.fit.covariance.method)
    cause = f'"{spread.name}"' if spread.name else "the size of the prediction"
    detail = (
        f"Errors are about {spread.comparison}, so prediction intervals are too narrow for some "
        "cases and too wide for others. "
    )
    evener = _evening_remedy(evidence, spread)
    advice = sentences(
        "" if mended else ("Use ", robust_errors(robust), " for p-values that allow for it."),
        ("To even out the errors, use ", evener, ".") if evener else "",
    )
    return Finding(
        "unequal_variance",
        "note" if mended else "warning",
        f"The size of the errors changes with {cause}.",
        detail
        + (
            "The standard errors and p-values already allow for it."
            if mended
            else with_robust_errors(evidence, robust).text
        ),
        advice,
    )


def _evening_remedy(evidence: Evidence, spread: Spread) -> Remedy | None:
    """An option under which the errors would no longer grow much along the same axis."""
    fit = evidence.fit
    if spread.axis is None or fit.problem.weights is not None:
        return None
    trials = {}
    if evidence.fit.logged_residuals is not None and evidence.log_beats(fit.sse):
        trials[evidence.log_remedy] = evidence.fit.logged_residuals
    variable = fit.problem.variables.get(spread.name or "")
    if variable and variable.kind == "number" and variable.values.min() > 0:
        for power, words in ((-1, f"1/{variable.name}"), (-2, f"1/{variable.name}²")):
            weights = Remedy(f"weights of {words}", "weights", str(Weighting(variable.name, power)))
            trials[weights] = fit.residuals / variable.values ** (-power / 2)
    axis = spread.axis
    left = {each: abs(axis @ unit_length(np.abs(errors))) for each, errors in trials.items()}
    enough = abs(axis @ unit_length(np.abs(fit.residuals))) / 2
    return min((each for each in left if left[each] < enough), key=left.__getitem__, default=None)
