"""The order in which the checks of least squares run, and what each passes to the next."""

from xlregress.checks.degenerate import check_degenerate
from xlregress.checks.evidence import Evidence, Outcomes
from xlregress.checks.least_squares.autocorrelation import check_autocorrelation
from xlregress.checks.least_squares.collinearity import check_collinearity
from xlregress.checks.least_squares.curvature import check_curvature
from xlregress.checks.least_squares.influential import check_influence
from xlregress.checks.least_squares.leakage import check_leakage
from xlregress.checks.least_squares.missing_intercept import check_intercept
from xlregress.checks.least_squares.non_normal import check_shape, two_valued
from xlregress.checks.least_squares.outlier import describe_outliers, find_outliers, winsorized
from xlregress.checks.least_squares.residuals import Residuals
from xlregress.checks.least_squares.unequal_variance import describe_spread, find_spread
from xlregress.spec import Robust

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
    raw = Residuals(fit.solution.residuals, fit.one_minus_leverage, fit.df_residual)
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
    errors = winsorized(evidence, residuals, outliers)
    if spread := find_spread(evidence, errors):
        # Rows that looked wild may be ordinary where errors are large, and then count in full.
        fewer = find_outliers(residuals.per(spread.relative))
        if len(fewer) < len(outliers):
            errors = winsorized(evidence, residuals, fewer)
            spread = find_spread(evidence, errors) or spread
        residuals, errors = residuals.per(spread.relative), errors / spread.relative
        outliers = find_outliers(residuals)
    shape = check_shape(evidence, errors)
    drift = check_autocorrelation(evidence, errors, bool(curvature))
    # Only one kind of robust error can be chosen, and Newey-West allows for both faults.
    robust: Robust = "hac" if drift and fit.problem.date else "hc3"
    ample = fit.df_residual >= DF_TO_PASS_SHAPE
    outcomes += [
        (
            "unequal variance" if ample else "",
            describe_spread(evidence, spread, robust) if spread else None,
        ),
        ("outliers", describe_outliers(evidence, outliers, bool(shape)) if outliers.size else None),
        ("influential rows", check_influence(evidence, residuals)),
        ("autocorrelation" if ample else "", drift),
        ("non-normal errors" if ample else "", shape),
    ]
    return [(name if fit.df_residual >= DF_TO_PASS else "", found) for name, found in outcomes]
