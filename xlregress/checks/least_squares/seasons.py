"""A pattern over the year or the week that the model does not follow."""

import numpy as np

from xlregress.arrays import count_distinct, distinct_values
from xlregress.checks.evidence import Evidence
from xlregress.checks.least_squares.residuals import Residuals
from xlregress.checks.phrases import added_term
from xlregress.context import codes_of
from xlregress.finding import Finding
from xlregress.model.added_columns import added_levels
from xlregress.model.numerics.distributions import f_tail
from xlregress.model.numerics.ties import tied_for_largest
from xlregress.model.pieces import as_levels
from xlregress.model.ranges.trend import DAYS_FOR_SEASONS
from xlregress.terms import Factor
from xlregress.variables import Floats, Indexes, Variable
from xlregress.wording import share_text

ALPHA = 0.002
LEAST_SHARE = 0.1  # of the squared error, beyond what chance would remove


def check_seasons(evidence: Evidence, residuals: Residuals) -> tuple[Finding | None, Residuals]:
    """Also gives the residuals that would remain with the seasons in the model."""
    clock = evidence.fit.problem.clock
    if clock is None or clock.time.kind != "date":
        return None, residuals
    date, best, span = clock.time, None, np.ptp(clock.time.values)
    for season, days in DAYS_FOR_SEASONS.items():
        if span >= days and (left := _without(evidence, residuals, date, season)):
            best = (season, left) if best is None or left.sse < best[1].sse else best
    if best is None:
        return None, residuals
    season, left = best
    months = distinct_values(as_levels(date, "month").values)
    if season == "month" and len(months) == count_distinct(months // 3) == 4:
        season = "quarter"
    finding = Finding(
        "seasons",
        "warning",
        f'"{evidence.target}" rises and falls with the {season}, and the model does not.',
        f"Following the seasons would remove {share_text(1 - left.sse / residuals.sse)} of the "
        "squared error.",
        ("Add ", added_term((Factor(date.name, season),)), "."),
        bears_on=("predictions",),
    )
    return finding, left


def _without(
    evidence: Evidence, residuals: Residuals, date: Variable, season: str
) -> Residuals | None:
    fit, codes = evidence.fit, codes_of(as_levels(date, season).values)
    if added_levels(fit, codes, residuals.values).most_gain < LEAST_SHARE * residuals.sse:
        return None
    dummies: Floats = (
        np.equal.outer(codes, np.arange(1, codes.max() + 1)) * fit.root_weights[:, None]
    )
    axes, sizes, _ = np.linalg.svd(fit.unexplained(dummies), full_matrices=False)
    added = axes[:, sizes > 1e-7 * np.linalg.norm(fit.root_weights)]
    width, df = added.shape[1], residuals.df - added.shape[1]
    if not width or df < 3:
        return None
    left = residuals.after(added)
    if 1 - (left.sse / df) / (residuals.sse / residuals.df) < LEAST_SHARE:
        return None
    # One wild row is no season, though it lifts its month.
    if residuals.p_without_one_of(tied_for_largest(np.abs(residuals.standardized)), left) < ALPHA:
        return left
    return left if _in_steps(date, codes, residuals.values) else None


def _in_steps(date: Variable, codes: Indexes, values: Floats) -> bool:
    """A wandering level hides seasons from that test, but not from the steps between periods."""
    order = np.argsort(date.values)
    if not np.diff(date.values[order]).all():
        return False
    steps, into = np.diff(values[order]), codes[order][1:]
    counts = np.bincount(into)
    means = np.bincount(into, weights=steps) / counts
    width = int(np.count_nonzero(counts))
    within, df = float(np.square(steps - means[into]).sum()), len(steps) - width
    f = float(np.square(means[into]).sum()) / width / (within / df) if df > 0 and within else 0.0
    # Steps share their ends, which makes chance patterns among them stronger.
    return f_tail(f / 1.5, width, df) < ALPHA / 10
