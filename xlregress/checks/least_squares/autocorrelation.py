"""Errors that carry over from one row to the next."""

import math

import numpy as np

from xlregress.checks.evidence import Evidence
from xlregress.checks.least_squares.residuals import lag_correlation
from xlregress.checks.least_squares.sensitivity import with_robust_errors
from xlregress.checks.phrases import added_term, robust_errors
from xlregress.finding import Finding
from xlregress.model.distributions import f_tail
from xlregress.model.pieces import as_levels
from xlregress.remedy import Message, Remedy, sentences
from xlregress.terms import Factor, Function
from xlregress.variables import Floats, Indexes

LEAST_CORRELATION = 0.3
BEYOND_CHANCE = 2.5  # standard errors
# Where nothing shows that the rows are in time order, a weaker correlation is only a note.
STRONG_CORRELATION = 0.4
# Rows count as sorted by the target where this share of its steps go the same way.
SORTED_SHARE = 0.8
SEASON_SHARE = 0.25  # of the squared error, for a season to be offered as the cause
_LEAST_DAYS: dict[Function, int] = {"month": 600, "weekday": 21}


def check_autocorrelation(evidence: Evidence, errors: Floats, curved: bool) -> Finding | None:
    problem = evidence.fit.problem
    order, date = problem.time_order(), problem.date
    correlation = lag_correlation(errors[order])
    if not correlation > max(LEAST_CORRELATION, BEYOND_CHANCE / math.sqrt(len(errors))):
        return None
    if problem.cluster and _within_clusters(problem.variables[problem.cluster].values, order):
        return None
    one_way = [_one_way(each.values[order]) for each in problem.predictors]
    timed = any(
        share == 1 and np.diff(each.values[order]).all()
        for share, each in zip(one_way, problem.predictors, strict=True)
    )
    sorted_by_target = not timed and _one_way(problem.actual.values[order]) >= SORTED_SHARE
    if sorted_by_target or (curved and not date and max(one_way) == 1):
        return None
    mended = problem.robust == "hac"
    return Finding(
        "autocorrelation",
        "warning" if not mended and (date or timed or correlation > STRONG_CORRELATION) else "note",
        f'Errors carry over from one "{date.name}" to the next.'
        if date
        else "Neighbouring rows have similar errors.",
        f"Their correlation is {correlation:.2f}, so the rows hold less information than their "
        "number suggests. "
        + (
            "The Newey-West standard errors already allow for it."
            if mended
            else _sensitivity(evidence)
        ),
        sentences(_season_remedy(evidence, errors), "" if mended else _errors_remedy(evidence)),
    )


def _errors_remedy(evidence: Evidence) -> Message:
    problem = evidence.fit.problem
    use = (robust_errors("hac"), " in place of clustered ones" if problem.cluster else "")
    if problem.date:
        return ("Use ", *use, ".")
    groups = Remedy("cluster the errors by the group's column", "cluster")
    return ("If the rows are in time order, use ", *use, "; if they come in groups, ", groups, ".")


def _sensitivity(evidence: Evidence) -> str:
    if evidence.fit.problem.cluster:
        return "The clustered standard errors do not allow for it."
    return with_robust_errors(evidence, "hac").text


def _within_clusters(clusters: Floats, order: Indexes) -> bool:
    return bool(np.mean(np.diff(clusters[order]) == 0) >= 0.5)


def _one_way(values: Floats) -> float:
    """The share of its changes that go in the commoner direction."""
    steps = np.diff(values)
    up, down = int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))
    return max(up, down) / max(up + down, 1)


def _season_remedy(evidence: Evidence, errors: Floats) -> Message:
    date = evidence.fit.problem.date
    for season, days in _LEAST_DAYS.items():
        if not date or np.ptp(date.values) < days:
            continue
        codes = as_levels(date, season).values.astype(np.intp)
        counts = np.bincount(codes)
        share = np.nansum(np.bincount(codes, weights=errors) ** 2 / counts) / np.sum(errors**2)
        above = int(np.count_nonzero(counts)) - 1
        below = evidence.fit.df_residual - above
        if (
            share > SEASON_SHARE
            and f_tail(share / above / (1 - share) * below, above, below) < 1e-3
        ):
            return (
                f"They follow the {season}: add ",
                added_term((Factor(date.name, season),)),
                ".",
            )
    return ""
