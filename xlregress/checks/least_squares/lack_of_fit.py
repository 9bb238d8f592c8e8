"""Repeats of the same case that agree with each other far better than with the model."""

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct
from xlregress.checks.evidence import Evidence
from xlregress.checks.phrases import p_value
from xlregress.checks.repeats import row_keys
from xlregress.context import codes_of
from xlregress.finding import Finding
from xlregress.formats import rounded
from xlregress.model.fit import Fit
from xlregress.model.numerics.distributions import f_tail
from xlregress.variables import Indexes
from xlregress.wording import share_text

ALPHA = 0.001
LEAST_SHARE = 0.15  # of the squared error, beyond what chance would leave between the cases
LEAST_DF = 5


class LackOfFit(Struct, frozen=True):
    f: float
    p: float
    df: int
    df_pure_error: int
    share: float  # of the error's variance that is not pure error


def lack_of_fit(fit: Fit, cases: Indexes) -> LackOfFit | None:
    """The F test against pure error. Rows that repeat one case have one number in `cases`."""
    count = int(cases.max()) + 1
    above, below = count - fit.rank, fit.n - count
    if min(above, below) < 1 or fit.is_exact:
        return None
    weights = fit.root_weights**2
    sums = np.bincount(cases, weights=fit.residuals * weights)
    between = float(np.square(sums) @ (1 / np.bincount(cases, weights=weights)))
    pure = (fit.sse - between) / below
    share = 1 - pure / fit.sigma**2
    # Rows that agree exactly are copies, and not repeated measurements.
    if share > 1 - 1e-9:
        return None
    f = between / above / pure
    return LackOfFit(f, f_tail(f, above, below), above, below, share)


def check_lack_of_fit(evidence: Evidence) -> Finding | None:
    """The test does not hold where errors are related."""
    fit = evidence.fit
    cases = None if evidence.allowance.allowed.related else _repeated_cases(fit)
    if cases is None:
        return None
    test = lack_of_fit(fit, cases)
    if test is None or test.share < LEAST_SHARE or test.p > ALPHA:
        return None
    return Finding(
        "lack_of_fit",
        "warning",
        "Rows with the same predictors agree with each other far better than with the model.",
        f"So the model has the wrong shape, or those rows share something that it lacks. That is "
        f"{share_text(test.share)} of the error's variance (lack of fit: F = {rounded(test.f)}, "
        f"{p_value(test.p)}).",
        "Look at which cases lie off the fit in the chart of residuals.",
    )


def _repeated_cases(fit: Fit) -> Indexes | None:
    """A number for each combination of the predictors; None where too few rows repeat one."""
    predictors, most = fit.problem.predictors, fit.n - max(LEAST_DF, fit.n // 4)
    if count_distinct(row_keys(predictors)) > most:
        return None
    cases = np.zeros(fit.n, dtype=np.intp)
    for each in predictors:
        cases = codes_of(cases * float(fit.n) + codes_of(each.values))
    return cases if cases.max() < most else None
