"""Error on rows that the model has not seen, beside that of a naive guess, in the user's units."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress.model.fit import Fit
from xlregress.model.inference import root_mean_square
from xlregress.model.solvers.least_squares import triangle_of
from xlregress.variables import Floats, Variable

HELD_BACK = 0.2


@dataclass(frozen=True)
class OutOfSample:
    rmse: float
    mae: float
    naive_rmse: float
    naive: str  # what the naive guess is
    tested: int  # rows that could be predicted from the others
    split: float | None  # the first date held back; None for leave-one-out


def out_of_sample(fit: Fit, date: Variable | None) -> OutOfSample | None:
    """In the order of `date` where there is one, so that the future never predicts the past."""
    if not fit.has_inference:
        return None
    actual = fit.problem.actual.values
    if date is None:
        predicted = fit.problem.link.inverse(fit.y - fit.residuals / fit.one_minus_leverage)
        others = (actual.sum() - actual) / (fit.n - 1)
        return _scored(actual, predicted, {"the average": others}, None)
    split = float(np.sort(date.values)[math.floor(fit.n * (1 - HELD_BACK))])
    early = date.values < split
    if not early.any():
        return None
    # Fitting on the early rows of the basis is fitting on those of the design.
    basis = fit.solution.basis
    triangle = triangle_of(np.column_stack([basis[early], (fit.y * fit.root_weights)[early]]))
    left, singular, axes = np.linalg.svd(triangle[:-1, :-1])
    known = singular > 1e-9
    later = basis[~early] @ axes.T
    centre = later[:, known] @ (left.T[known] @ triangle[:-1, -1] / singular[known])
    centre[np.abs(later[:, ~known]).sum(axis=1) > 1e-7] = np.nan
    latest = date.values == date.values[early].max()
    guesses = {
        "the earlier average": np.full(len(centre), actual[early].mean()),
        "the last known value": np.full(len(centre), actual[latest].mean()),
    }
    predicted = fit.problem.link.inverse(centre / fit.root_weights[~early])
    return _scored(actual[~early], predicted, guesses, split)


def _scored(
    actual: Floats, predicted: Floats, guesses: dict[str, Floats], split: float | None
) -> OutOfSample | None:
    tested = np.abs(predicted) < 1e150
    if not tested.any():
        return None
    errors = (actual - predicted)[tested]
    naive_rmse, naive = min(
        (root_mean_square((actual - guess)[tested]), name) for name, guess in guesses.items()
    )
    mae = float(np.abs(errors).mean())
    return OutOfSample(root_mean_square(errors), mae, naive_rmse, naive, len(errors), split)
