"""Several models side by side on the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlregress.errors import DataError
from xlregress.model.distributions import f_tail
from xlregress.model.family import Family
from xlregress.model.fit import Fit
from xlregress.model.inference import FitStatistics, FTest
from xlregress.model.validation import OutOfSample, out_of_sample
from xlregress.terms import Term, sum_name


@dataclass(frozen=True)
class ComparedModel:
    name: str
    coefficients: int
    statistics: FitStatistics
    out_of_sample: OutOfSample | None
    nested: FTest | None  # against the main model, where one contains the other


def compare(family: Family, main: Fit, rivals: Sequence[tuple[Term, ...]]) -> list[ComparedModel]:
    """The main model first. Empty where there are no rivals."""
    if not rivals:
        return []
    fits = [main, *(_fit_rival(family, main, terms) for terms in rivals)]
    # Errors compare only if all models face the same test.
    date = next((fit.problem.date for fit in fits if fit.problem.date), None)
    return [
        ComparedModel(
            sum_name(fit.problem.terms),
            fit.rank,
            family.statistics(fit),
            out_of_sample(fit, date),
            _nested_test(main, fit),
        )
        for fit in fits
    ]


def _fit_rival(family: Family, main: Fit, terms: tuple[Term, ...]) -> Fit:
    try:
        return family.fit(replace(main.problem, terms=terms))
    except DataError as error:
        start = f'The compared model "{sum_name(terms)}" cannot be fitted. '
        raise DataError(start, *error.message) from None


def _nested_test(one: Fit, other: Fit) -> FTest | None:
    small, large = sorted((one, other), key=lambda fit: fit.rank)
    df = large.rank - small.rank
    if not (df and large.has_inference and large.sse):
        return None
    overlap = large.solution.basis.T @ small.solution.basis
    if np.abs(small.solution.basis - large.solution.basis @ overlap).max() > 1e-7:
        return None
    gain = float(np.square(small.solution.residuals - large.solution.residuals).sum())
    f = gain / df / large.sigma**2
    return FTest(df, f, f_tail(f, df, large.df_residual))
