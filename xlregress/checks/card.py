"""Runs every check on one fit."""

from dataclasses import dataclass

import numpy as np

from xlregress.checks.aliased import check_aliases, check_single_levels
from xlregress.checks.autocorrelation import check_autocorrelation
from xlregress.checks.collinearity import check_collinearity
from xlregress.checks.curvature import check_curvature
from xlregress.checks.degenerate import check_degenerate
from xlregress.checks.evidence import Evidence
from xlregress.checks.extrapolation import NewCases, check_extrapolation, check_unpredicted
from xlregress.checks.influential import check_influence
from xlregress.checks.leakage import check_leakage
from xlregress.checks.missing_intercept import check_intercept
from xlregress.checks.non_normal import check_shape, two_valued
from xlregress.checks.outlier import describe_outliers, find_outliers, reined_in
from xlregress.checks.rare_level import check_rare_levels
from xlregress.checks.residuals import Residuals
from xlregress.checks.small_sample import check_clusters, check_size
from xlregress.checks.unequal_variance import describe_spread, find_spread
from xlregress.finding import Finding
from xlregress.model.fit import Fit
from xlregress.spec import Robust
from xlregress.variables import Indexes

__all__ = ["Card", "NewCases", "review"]

# Residual degrees of freedom that the checks of the errors need to run, and to count as passed.
DF_TO_CHECK = 3
DF_TO_PASS = 8
DF_TO_PASS_SHAPE = 15

# Each check's outcome under its name; one with no name is never listed as passed.
_Outcomes = list[tuple[str, Finding | None]]


@dataclass(frozen=True, eq=False)
class Card:
    findings: tuple[Finding, ...]  # warnings first
    passed: tuple[str, ...]  # short names of the checks that ran and found nothing


def review(fit: Fit, rows: Indexes, new: NewCases) -> Card:
    """`rows` are the numbers that the user sees for the fitted rows."""
    # A statistic that does not exist comes out as NaN, which passes no threshold.
    with np.errstate(all="ignore"):
        outcomes = _outcomes(Evidence(fit, rows), new)
    findings = [finding for _, finding in outcomes if finding]
    findings.sort(key=lambda finding: finding.severity != "warning")
    return Card(tuple(findings), tuple(name for name, found in outcomes if name and not found))


def _outcomes(evidence: Evidence, new: NewCases) -> _Outcomes:
    fit, predicted = evidence.fit, new.predicted
    several = len(fit.problem.predictors) > 1
    degenerate, leak = check_degenerate(fit), check_leakage(evidence)
    outcomes = [("leakage" if several and not degenerate else "", leak), ("", degenerate)]
    if not (degenerate or leak):
        if fit.df_residual >= DF_TO_CHECK:
            outcomes += _check_errors(evidence)
        outcomes.append(("collinearity" if several else "", check_collinearity(evidence)))
    if fit.df_residual and not fit.solution.perfect:
        outcomes += [("too little data", check_size(fit)), ("", check_clusters(fit))]
    outcomes += [("", each) for each in (check_aliases(fit), *check_single_levels(fit))]
    if evidence.categories:
        outcomes.append(("rare levels", check_rare_levels(evidence, new.variables, predicted)))
    if predicted.size:
        outcomes.append(("extrapolation", check_extrapolation(evidence, new)))
    return [*outcomes, ("", check_unpredicted(new))]


def _check_errors(evidence: Evidence) -> _Outcomes:
    """Each check sees the residuals with the faults found before it taken out."""
    fit = evidence.fit
    raw = Residuals(fit.solution.residuals, fit.slack, fit.df_residual)
    intercept, residuals = check_intercept(evidence, raw)
    if intercept:
        return [("", intercept)]
    curvature, residuals = check_curvature(evidence, raw)
    outcomes = [("curvature" if evidence.numbers else "", curvature)]
    if residuals.sse < 1e-12 * raw.sse:
        return outcomes
    if fit.df_residual >= DF_TO_PASS and (binary := two_valued(evidence)):
        return [*outcomes, ("", binary)]
    outliers = find_outliers(residuals)
    errors = reined_in(evidence, residuals, outliers)
    if spread := find_spread(evidence, errors):
        # Rows that looked wild may be ordinary where errors are large, and then count in full.
        fewer = find_outliers(residuals.per(spread.relative))
        if len(fewer) < len(outliers):
            errors = reined_in(evidence, residuals, fewer)
            spread = find_spread(evidence, errors) or spread
        residuals, errors = residuals.per(spread.relative), errors / spread.relative
        outliers = find_outliers(residuals)
    shape = check_shape(evidence, errors)
    drift = check_autocorrelation(evidence, errors, bool(curvature))
    # Only one kind of robust error can be chosen, and Newey-West allows for both faults.
    robust: Robust = "hac" if drift and fit.problem.date else "hc3"
    ample = fit.df_residual >= DF_TO_PASS_SHAPE
    outcomes += [
        ("unequal variance" * ample, describe_spread(evidence, spread, robust) if spread else None),
        ("outliers", describe_outliers(evidence, outliers, bool(shape)) if outliers.size else None),
        ("influential rows", check_influence(evidence, residuals)),
        ("autocorrelation" * ample, drift),
        ("non-normal errors" * ample, shape),
    ]
    return [(name if fit.df_residual >= DF_TO_PASS else "", found) for name, found in outcomes]
