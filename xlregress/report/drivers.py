"""What goes with the target and by how much, for steps that a reader can picture."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from xlregress.checks.rare_level import rare_levels
from xlregress.formats import DATE, Format, rounded, significant
from xlregress.model.effects import Estimates, MarginalEffect
from xlregress.model.pieces import level_counts
from xlregress.report.view import ModelView, format_of
from xlregress.variables import Unit, Variable

_MOST_SLOPES = 12
_DAYS_IN = {"year": 365.25, "month": 30.4375, "week": 7.0, "day": 1.0}
CLOCKS = {*_DAYS_IN, "date", "time", "quarter", "period", "timestamp"}

# From, to, words for a table, words for a sentence.
Step = tuple[float, float, str, str]


@dataclass(frozen=True)
class Driver:
    """The effect is in the target's units, or as its link tells it."""

    predictor: str
    change: str  # for a table: "+1,000", "Staff vs Manager"
    subject: str  # for a sentence: "each extra 1,000 of salary"
    effect: float
    lower: float
    upper: float
    averaged: bool  # over the other predictors in an interaction
    level_rows: int = 0  # how many rows have the level; 0 for a number

    @property
    def label(self) -> str:
        return f"{self.predictor}: {self.change}"

    @property
    def is_clear(self) -> bool:
        return self.lower > 0 or self.upper < 0

    @property
    def weight(self) -> float:
        """Ranks one predictor's effects, so that a level with a row or two does not lead."""
        return abs(self.effect) * math.sqrt(self.level_rows or 1)


def effect_unit(view: ModelView) -> Unit:
    return view.link.effect_unit(view.unit)


def steps_of(views: Sequence[ModelView]) -> dict[str, list[Step]]:
    """For each numeric predictor, from all the views' rows, so that groups can be compared."""
    numeric = {each.name: each for view in views for each in view.effects if not each.levels}
    steps = {}
    for name, marginal in numeric.items():
        values = np.concatenate([view.problem.variables[name].values for view in views])
        steps[name] = _steps(marginal, replace(marginal.variable, values=values))
    return steps


def drivers_of(view: ModelView, steps: dict[str, list[Step]]) -> list[list[Driver]]:
    """A list for each predictor, the strongest predictor first."""
    found = (
        _level_drivers(view, marginal)
        if marginal.levels
        else list(_number_drivers(view, marginal, steps[marginal.name]))
        for marginal in view.effects
    )
    return [drivers for drivers in found if drivers]


def _drivers(
    view: ModelView,
    marginal: MarginalEffect,
    words: list[tuple[str, str]],
    estimates: Estimates,
    averaged: bool,
) -> list[Driver]:
    numbers = view.link.effect(np.column_stack([estimates.value, estimates.lower, estimates.upper]))
    return [
        Driver(marginal.name, change, subject, effect, lower, upper, averaged)
        for (change, subject), (effect, lower, upper) in zip(words, numbers.tolist(), strict=True)
    ]


def _level_drivers(view: ModelView, marginal: MarginalEffect) -> list[Driver]:
    if len(marginal.levels) < 2:
        return []
    levels, rows = marginal.levels, level_counts(marginal.variable)
    base = levels[0]
    # Against a level with a row or two, every difference is mostly that level's noise.
    is_chosen = view.group is not None or marginal.variable.name in view.problem.reference
    if not is_chosen and base in rare_levels(marginal.variable):
        base = max(levels, key=lambda level: rows.get(level, 0))
    others = [level for level in levels if level != base]
    season = next(iter(marginal.own.values()))[0].operation
    name, quote = (marginal.name, '"') if season == "level" else (f"the {season}", "")
    words = [
        (f"{level} vs {base}", f"{name} is {quote}{level}{quote} rather than {quote}{base}{quote}")
        for level in others
    ]
    drivers = _drivers(view, marginal, words, marginal.change(base, others), marginal.interacts)
    return [
        replace(d, level_rows=rows.get(level, 1)) for d, level in zip(drivers, others, strict=True)
    ]


def _only_category_beside(view: ModelView, marginal: MarginalEffect) -> MarginalEffect | None:
    """Where a number interacts with one small category, each level gets a slope of its own."""
    names = {factor.column for term in marginal.terms for factor in term} - {marginal.name}
    partners = (f for f in view.effects if {f.name} == names and 0 < len(f.levels) <= _MOST_SLOPES)
    return next(partners, None)


def _number_drivers(
    view: ModelView, marginal: MarginalEffect, steps: list[Step]
) -> Iterator[Driver]:
    partner = _only_category_beside(view, marginal)
    for start, end, change, subject in steps:
        if partner:
            for level in partner.levels:
                words = (f"{change}, for {level}", f'{subject}, where {partner.name} is "{level}",')
                estimates = marginal.within(partner.variable, level).change(start, [end])
                yield from _drivers(view, marginal, [words], estimates, averaged=False)
        else:
            estimates = marginal.change(start, [end])
            yield from _drivers(view, marginal, [(change, subject)], estimates, marginal.interacts)


def _steps(marginal: MarginalEffect, variable: Variable) -> list[Step]:
    """A curve has no one slope, so it gets two steps."""
    shapes = {tuple((p.operation, p.power) for p in pieces) for pieces in marginal.own.values()}
    name = variable.name
    if shapes == {(("log", 1),)}:
        return [(1.0, 1.1, "+10%", f"10% more {name}")]
    if shapes != {(("power", 1),)}:
        marks, show = _landmarks(variable)
        return [
            (a, b, f"{show(a)} to {show(b)}", f"a move in {name} from {show(a)} to {show(b)}")
            for a, b in pairwise(marks)
        ]
    if variable.kind == "date":
        span = np.ptp(variable.values)
        period = next((each for each, days in _DAYS_IN.items() if span >= 3 * days), "day")
        # A later date of hiring means less time served, so such a column must be named.
        is_clock = name.casefold() in CLOCKS
        subject = f"each passing {period}" if is_clock else f"{name} being a {period} later"
        return [(0.0, _DAYS_IN[period], f"+1 {period}", subject)]
    if name.casefold() == "year":
        return [(0.0, 1.0, "+1", "each passing year")]
    step = _round_step(variable)
    text = difference_text(step, variable.unit, 1)
    subject = f"each extra unit of {name}" if text == "1" else f"each extra {text} of {name}"
    return [(0.0, step, f"+{text}", subject)]


def _round_step(variable: Variable) -> float:
    """The power of ten nearest below the spread, and whole where the values are."""
    spread = float(variable.values.std()) or 1.0
    step = 10.0 ** math.floor(math.log10(1.5 * spread))
    return max(step, 1.0) if (variable.values == variable.values.round()).all() else step


def _landmarks(variable: Variable) -> tuple[list[float], Format]:
    """Round values near the low, middle and high parts of the data."""
    exact = np.quantile(variable.values, [0.1, 0.5, 0.9])
    step = 1.0 if variable.kind == "date" else _round_step(variable)
    marks = np.round(exact / step) * step
    if marks[0] <= 0 < exact[0]:  # logs and roots need a positive start
        step = 10.0 ** math.floor(math.log10(exact[0]))
        marks[0] = round(exact[0] / step) * step
    if variable.kind == "date":
        return sorted(set(marks.tolist())), DATE
    show = significant(step, 1, variable.unit)
    show = replace(show, style="plain") if format_of(variable).style == "plain" else show
    return sorted(set(marks.tolist())), show


def difference_text(size: float, unit: Unit, digits: int = 3) -> str:
    if not unit.percent:
        return rounded(size, digits, unit)
    points = rounded(size * 100, digits)
    return f"{points} percentage point{'' if points == '1' else 's'}"
