"""A forecast as the sections of its report see it: whole, or with nothing of any one row."""

import math
from functools import cached_property

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xlregress.data.dataset import FEWEST_PEOPLE, Ledger
from xlregress.data.periods.calendar import Calendar
from xlregress.forecast.horizon import Horizon
from xlregress.forecast.lines import Line
from xlregress.forecast.run import Forecast
from xlregress.formats import PERCENT, Format, significant, to_digits
from xlregress.model.forecast.outlook import Ranges
from xlregress.rerun.changes import Changes
from xlregress.terms import sum_name
from xlregress.variables import Floats, Unit
from xlregress.wording import counted, marked_as_points, quoted

_NOTHING = 1e-9
_LEAST_COMPARED = 0.8  # of the periods, that must have a figure a year before


class YearOnYear(Struct, frozen=True):
    """Over the periods ahead that have a figure a year before."""

    forecast: float
    before: float
    periods: int

    @property
    def change(self) -> float:
        """In size, for costs that are kept as negatives. NaN where the sign changes."""
        return self.forecast / self.before - 1 if self.forecast * self.before > 0 else math.nan


class ForecastView(Struct, frozen=True, eq=False, dict=True, weakref=True):
    forecast: Forecast
    ledger: Ledger
    changes: Changes | None = None
    is_shared: bool = False
    hides_history: bool = False  # some period's figure is that of very few rows
    withheld: tuple[str, ...] = ()  # sentences

    @property
    def is_withheld(self) -> bool:
        return not self.forecast.lines

    @property
    def horizon(self) -> Horizon:
        return self.forecast.horizon

    @property
    def calendar(self) -> Calendar:
        return self.horizon.calendar

    @property
    def target(self) -> str:
        return self.forecast.periods.records.target.name

    @property
    def unit(self) -> Unit:
        return self.forecast.periods.records.target.unit

    @property
    def level(self) -> str:
        return f"{self.forecast.spec.confidence * 100:g}%"

    @property
    def adds_up(self) -> bool:
        """Whether several periods are told by their total, and not by their average."""
        return self.forecast.periods.amount == "flow"

    @property
    def all_groups(self) -> str:
        return "Average of groups" if self.forecast.periods.amount == "ratio" else "All groups"

    @property
    def model(self) -> str:
        periods, terms = self.forecast.periods, self.forecast.periods.dataset.formula.terms
        per = f"{periods.gathered} for" if self.forecast.spec.per else "for"
        when = quoted(periods.records.moments.columns)
        when = "the columns" if periods.records.is_wide else when
        model = f"{self.target} {per} each {self.calendar.noun} of {when}"
        span = periods.between(0, periods.length - 1)
        return f"{model}, {span}" + (f", with {sum_name(terms)}" if terms else "")

    @cached_property
    def amount(self) -> Format:
        """It shows three digits of a period in the smallest of the larger groups."""
        sizes = [np.abs(each.sums.predicted[: self.horizon.length]).max() for each in self.lines]
        return significant(float(np.quantile(sizes, 0.25)), 3, self.unit)

    @property
    def lines(self) -> tuple[Line, ...]:
        return self.forecast.lines

    def text(self, value: float) -> str:
        """Three digits, and money with no pence or with both."""
        short = to_digits(value, 3) if abs(value) > _NOTHING else 0.0
        shown = significant(short, 3, self.unit)
        return (replace(shown, decimals=2) if shown.decimals == 1 and self.unit.prefix else shown)(
            short
        )

    def over(self, line: Line, periods: int) -> tuple[float, float, float]:
        """The total of the first periods ahead, or their average, and its range."""
        predicted, lower, upper = line.sums.at(self.horizon.running(periods))
        count = 1 if self.adds_up else periods
        return predicted / count, lower / count, upper / count

    def change(self, now: Floats, before: Floats) -> Floats:
        """In points for a percent. Otherwise it is a share, or NaN where the sign changes."""
        if self.unit.percent:
            return now - before
        is_alike = before * now > 0
        return np.where(is_alike, now / np.where(is_alike, before, 1) - 1, np.nan)

    def change_on_year(self, line: Line) -> float:
        if (found := self.year_on_year(line)) is None:
            return math.nan
        return found.forecast - found.before if self.unit.percent else found.change

    def past_miss(self, line: Line, forecasts: Floats) -> float:
        """In points for a percent, and otherwise a share."""
        tests = line.backtest
        return (
            tests.miss(forecasts) if self.unit.percent and tests.tested else tests.share(forecasts)
        )

    @property
    def change_format(self) -> Format:
        return self.amount if self.unit.percent else PERCENT

    def change_heading(self, label: str) -> str:
        return marked_as_points(label, self.unit.percent)

    def year_on_year(self, line: Line) -> YearOnYear | None:
        periods, year = self.horizon.first_year, self.calendar.year
        before = line.actual(-year, periods - year)
        known = ~np.isnan(before)
        rows = line.counts[-year:][:periods].sum()
        is_few = not self.forecast.periods.is_regular and 0 < rows < FEWEST_PEOPLE
        if known.mean() < _LEAST_COMPARED or (self.is_shared and is_few):
            return None
        count = 1 if self.adds_up else int(known.sum())
        ahead = float(line.sums.predicted[:periods][known].sum())
        return YearOnYear(ahead / count, float(before[known].sum()) / count, int(known.sum()))


def shared_view(view: ForecastView) -> ForecastView:
    """A period's figure is no secret, unless very few people or transactions are behind it."""
    forecast, periods = view.forecast, view.forecast.periods
    in_groups, in_periods = periods.people_behind()
    numbers = {group: at for at, group in enumerate(periods.groups)}
    shown = [each for each in forecast.lines if in_groups[numbers[each.group]] >= FEWEST_PEOPLE]
    few, noun = f"fewer than {FEWEST_PEOPLE} people or transactions", periods.calendar.noun
    withheld = []
    if not shown:
        withheld.append(f"The forecast is withheld, since it would describe {few}.")
    elif small := len(forecast.lines) - len(shown):
        count = counted(small, "group")
        withheld.append(f"Withheld, and in no total here, for having {few}: {count}.")
    heads = in_periods[[numbers[each.group] for each in shown]]

    def is_thin(counts: Floats) -> bool:
        return bool(((counts > 0) & (counts < FEWEST_PEOPLE)).any())

    # The history that a summary shows is that of all its groups together.
    forecast = replace(forecast, lines=tuple(shown))
    whole = forecast.whole if shown else None
    if hides := is_thin(heads.sum(axis=0)):
        withheld.append(
            f"Some {noun}s rest on {few}, so this summary shows no past {noun}, and rounds its "
            "figures."
        )
    lines = (_rounded(e) if is_thin(own) else e for e, own in zip(shown, heads, strict=True))
    forecast = replace(
        forecast, lines=tuple(lines), given_whole=whole and (_rounded(whole) if hides else whole)
    )
    return replace(
        view, forecast=forecast, is_shared=True, hides_history=hides, withheld=tuple(withheld)
    )


def _rounded(line: Line) -> Line:
    def short(values: Floats) -> Floats:
        return np.array([to_digits(each, 2) for each in values.tolist()])

    sums = line.sums
    return replace(line, sums=Ranges(short(sums.predicted), short(sums.lower), short(sums.upper)))
