"""Residuals with one fault taken out, so that it is not reported again under other names."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from xlregress.variables import Floats


@dataclass(frozen=True, eq=False)
class Residuals:
    values: Floats  # weighted
    slack: Floats  # 1 − leverage; NaN for a row that the fit must pass through
    df: int

    @cached_property
    def sse(self) -> float:
        return float(self.values @ self.values)

    @cached_property
    def standardized(self) -> Floats:
        """0 for a row that the fit must pass through."""
        scaled = self.values / np.sqrt(self.slack * (self.sse / self.df))
        return np.where(np.isfinite(scaled), scaled, 0.0)

    def sse_without(self, row: int) -> np.float64:
        return np.float64(self.sse - self.values[row] ** 2 / self.slack[row])

    def after(self, columns: Floats) -> Self:
        """With these added to the model. They are orthonormal, and orthogonal to it."""
        slack = self.slack - np.square(columns).sum(axis=1)
        return replace(
            self,
            values=self.values - columns @ (self.values @ columns),
            slack=np.where(slack > 1e-9, slack, np.nan),
            df=self.df - columns.shape[1],
        )

    def per(self, spread: Floats) -> Self:
        return replace(self, values=self.values / spread)


def lag_correlation(values: Floats) -> float:
    return float(values[1:] @ values[:-1] / (values @ values))
