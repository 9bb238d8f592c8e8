"""From the scale on which a model is a straight sum to the target's own."""

import numpy as np
from msgspec import Struct

from xlregress.variables import Floats, Unit


class Smearing(Struct, frozen=True):
    """The mean of such cases is the inverse link of: the fit + `rate` × their noise variance."""

    rate: float = 0.0
    variance: float = 0.0  # of that addition
    scales: Floats | None = None  # where groups have their own rates, `x @ scales` multiplies it


class Link:
    """The identity. A subclass says how its scale differs, for every door that computes."""

    scale = ""  # its name, where it is not the target's own
    # The inverse, with {} for its argument.
    excel = "{}"
    javascript = "{}"
    # The ends of a range, where they are not the inverse of fit ± reach × spread. For Excel, two
    # formulas of {fit}, {spread} and {reach}; for JavaScript, the body of a function of the three.
    excel_range: tuple[str, str] | None = None
    javascript_range = "return [fit - reach * spread, fit + reach * spread].map(inverseLink);"
    bounds: tuple[float, float] | None = None  # that every prediction keeps within
    ratio = ""  # what the exponential of a coefficient is called, if it is worth showing
    predicts_median = False  # so that the average is another number
    equation_side = "{}"  # with {} for the target as the user wrote it
    prediction_note = ""  # with {} for the target's name
    equation_note = ""

    def forward(self, values: Floats) -> Floats:
        return values

    def inverse(self, values: Floats) -> Floats:
        return values

    def range(self, fit: Floats, spread: Floats, reach: float) -> tuple[Floats, Floats]:
        """Of single cases. `spread` is their standard deviation on the model's scale."""
        return self.inverse(fit - reach * spread), self.inverse(fit + reach * spread)

    def misses(self, actual: Floats, fitted: Floats, residuals: Floats) -> Floats:
        """Actual minus predicted. `fitted` and `residuals` are on the model's scale."""
        return residuals

    def smearing(self, residuals: Floats, noise: Floats) -> Smearing:
        return Smearing()

    def effect(self, differences: Floats) -> Floats:
        """A difference on the model's scale, as a reader is told it."""
        return differences

    def effect_unit(self, target: Unit) -> Unit:
        return target

    def in_points(self, target: Unit) -> bool:
        """Whether an effect is a difference of two percents."""
        return target.percent


class LogLink(Link):
    """An effect is a share of the target: 0.05 is 5% more."""

    scale = "log scale"
    excel = "EXP({})"
    javascript = "Math.exp({})"
    predicts_median = True
    prediction_note = "Predictions are medians of {}. For a total, add up the averages instead."
    equation_note = "Take EXP of the result to get {}."

    def forward(self, values: Floats) -> Floats:
        return np.log(values)

    def inverse(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(values)

    def misses(self, actual: Floats, fitted: Floats, residuals: Floats) -> Floats:
        return actual - self.inverse(fitted)

    def smearing(self, residuals: Floats, noise: Floats) -> Smearing:
        """Duan's factor, the mean of exp(residual), shared among the rows by their noise."""
        if not noise.any():
            return Smearing()
        rate, ratios = 0.0, np.ones(len(noise))
        for _ in range(5):
            ratios = self.inverse(residuals - rate * noise)
            rate += float(np.log(ratios.mean()) * ratios.sum() / (ratios @ noise))
        return Smearing(rate, float(np.var(ratios - residuals)) / len(noise))

    def effect(self, differences: Floats) -> Floats:
        return self.inverse(differences) - 1

    def effect_unit(self, target: Unit) -> Unit:
        return Unit(percent=True)

    def in_points(self, target: Unit) -> bool:
        return False


IDENTITY, LOG = Link(), LogLink()
