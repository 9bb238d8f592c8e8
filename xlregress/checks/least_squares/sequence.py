"""The order in which the checks of least squares run, and what each passes to the next."""

from xlregress.checks.degenerate import check_degenerate
from xlregress.checks.evidence import Evidence, Outcomes
from xlregress.checks.least_squares.allowed import describe_allowance
from xlregress.checks.least_squares.collinearity import check_collinearity
from xlregress.checks.least_squares.confounder import check_confounders
from xlregress.checks.least_squares.curvature import check_curvature
from xlregress.checks.least_squares.influential import check_influence
from xlregress.checks.least_squares.lack_of_fit import check_lack_of_fit
from xlregress.checks.least_squares.leakage import check_leakage
from xlregress.checks.least_squares.missing_intercept import check_intercept
from xlregress.checks.least_squares.non_normal import check_shape, two_valued
from xlregress.checks.least_squares.outlier import (
    describe_outliers,
    find_outliers,
    makes_the_pattern,
    winsorized,
)
from xlregress.checks.least_squares.residuals import Residuals
from xlregress.checks.least_squares.seasons import check_seasons

# Residual degrees of freedom that the checks of the errors need to run, and to count as passed.
DF_TO_CHECK = 3
DF_TO_PASS = 8
DF_TO_PASS_SHAPE = 15


def check_least_squares(evidence: Evidence) -> Outcomes:
    fit = evidence.fit
    several = len(fit.problem.predictors) > 1
    degenerate, leak = check_degenerate(fit), check_leakage(evidence)
    outcomes = [("leakage" if several and not degenerate else "", leak), ("", degenerate)]
    if not (degenerate or leak):
        if fit.df_residual >= DF_TO_CHECK:
            outcomes += _check_errors(evidence)
        outcomes.append(("collinearity" if several else "", check_collinearity(evidence)))
    return outcomes


def _check_errors(evidence: Evidence) -> Outcomes:
    """Each check sees the residuals with the faults found before it taken out."""
    fit = evidence.fit
    raw = Residuals.of(fit)
    intercept, residuals = check_intercept(evidence, raw)
    if intercept:
        return [("", intercept)]
    seasons, residuals = check_seasons(evidence, raw)
    curvature, residuals = check_curvature(evidence, residuals)
    outcomes = [("", seasons), ("curvature" if evidence.numbers else "", curvature)]
    if residuals.sse < 1e-12 * raw.sse:
        return outcomes
    # A reversed sign is the gravest fault, and may be what looks like a bend.
    outcomes = [("", check_confounders(evidence)), *outcomes, *describe_allowance(evidence)]
    if fit.df_residual >= DF_TO_PASS and (binary := two_valued(evidence)):
        return [*outcomes, ("", binary)]
    if (spread := evidence.allowance.spread) and not makes_the_pattern(residuals, spread):
        # Rows that look wild may be ordinary where errors are large.
        residuals = residuals.per(spread.rows)
    outliers = find_outliers(residuals)
    shape = check_shape(evidence, winsorized(evidence, residuals, outliers), residuals.standardized)
    wild = describe_outliers(evidence, outliers, bool(shape)) if outliers.size else None
    influence = check_influence(evidence, residuals)
    slips = [each for each in (wild, influence) if each and each.severity == "warning"]
    if not (seasons or curvature or any(len(each.rows) == 1 for each in slips)):
        outcomes.append(("", check_lack_of_fit(evidence)))
    outcomes += [
        ("outliers", wild),
        ("influential rows", influence),
        ("non-normal errors" if fit.df_residual >= DF_TO_PASS_SHAPE else "", shape),
    ]
    return [(name if fit.df_residual >= DF_TO_PASS else "", found) for name, found in outcomes]
