"""Fits whose residuals say nothing about the model."""

from xlregress.checks.phrases import LEAVE_IT_OUT, or_fewer_predictors
from xlregress.finding import Finding
from xlregress.model.fit import Fit
from xlregress.model.pieces import level_counts
from xlregress.remedy import Message, Remedy
from xlregress.wording import counted


def check_degenerate(fit: Fit) -> Finding | None:
    if not fit.converged:
        return Finding(
            "not_converged",
            "warning",
            "Gradient descent has not converged.",
            "It stopped short of the best fit, so there are no p-values, intervals or checks of "
            "the errors.",
            (
                Remedy("Raise the number of iterations", "iterations"),
                ", or use ",
                Remedy("least squares", "solver", "qr"),
                " for the exact answer.",
            ),
        )
    if not fit.df_residual:
        return Finding(
            "no_degrees_of_freedom",
            "warning",
            "There are only as many rows as coefficients, so the perfect fit means nothing.",
            f"A model with {counted(fit.rank, 'coefficient')} passes through any "
            f"{counted(fit.n, 'row')}. No degrees of freedom are left for standard errors, "
            "p-values or intervals.",
            _how_to_gain_freedom(fit),
        )
    if fit.is_exact:
        return Finding(
            "perfect_fit",
            "warning" if len(fit.problem.predictors) > 1 else "note",
            f'The fit is perfect: the model gives "{fit.problem.target.column}" exactly in every '
            "row.",
            "Standard errors are 0 and there are no p-values. Measured data rarely does this; "
            "a column worked out by a formula does.",
            ("If a predictor is worked out from the target, ", LEAVE_IT_OUT, "."),
        )
    return None


def _how_to_gain_freedom(fit: Fit) -> Message:
    for each in fit.problem.predictors:
        if each.kind == "category" and len(level_counts(each)) == fit.n:
            return (
                f'"{each.name}" was read as categories, and each row has its own. For a trend, '
                "give it as numbers or as dates such as Jan 2024."
            )
    return ("Add rows", *or_fewer_predictors(fit))
