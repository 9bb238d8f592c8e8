"""What goes with the target and by how much, for steps that a reader can picture."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from xlregress.checks.rare_level import rare_levels
from xlregress.formats import DATE, Format, rounded, significant
from xlregress.model.effects import Estimates, Facet
from xlregress.model.pieces import level_counts
from xlregress.report.parts import Axis, Chart, Column, Series, Table
from xlregress.report.view import View, format_of
from xlregress.variables import Unit, Variable

MOST_BARS = 15
_MOST_SLOPES = 12
_DAYS_IN = {"year": 365.25, "month": 30.4375, "week": 7.0, "day": 1.0}
_CLOCKS = {*_DAYS_IN, "date", "time", "quarter", "period", "timestamp"}

# From, to, words for a table, words for a sentence.
Step = tuple[float, float, str, str]


@dataclass(frozen=True)
class Driver:
    """The effect is in the target's units, or a fraction of it where the target is a log."""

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


def effect_unit(view: View) -> Unit:
    return Unit(percent=True) if view.fit.problem.log_target else view.fit.problem.actual.unit


def steps_of(views: list[View]) -> dict[str, list[Step]]:
    """For each numeric predictor, from all the views' rows, so that groups can be compared."""
    rows = np.concatenate([view.analysis.fitted for view in views])
    numeric = {facet.name: facet for view in views for facet in view.facets if not facet.levels}
    variables = views[0].dataset.variables
    return {name: _steps(facet, variables[name].take(rows)) for name, facet in numeric.items()}


def drivers_of(view: View, steps: dict[str, list[Step]]) -> list[list[Driver]]:
    """A list for each predictor, the strongest predictor first."""
    found = (
        _level_drivers(view, facet)
        if facet.levels
        else list(_number_drivers(view, facet, steps[facet.name]))
        for facet in view.facets
    )
    return [drivers for drivers in found if drivers]


def _drivers(
    view: View, facet: Facet, words: list[tuple[str, str]], estimates: Estimates, averaged: bool
) -> list[Driver]:
    numbers = np.column_stack([estimates.value, estimates.lower, estimates.upper])
    if view.fit.problem.log_target:
        numbers = view.fit.problem.to_user_scale(numbers) - 1
    return [
        Driver(facet.name, change, subject, effect, lower, upper, averaged)
        for (change, subject), (effect, lower, upper) in zip(words, numbers.tolist(), strict=True)
    ]


def _level_drivers(view: View, facet: Facet) -> list[Driver]:
    if len(view.levels_of(facet)) < 2:
        return []
    levels, rows = view.levels_of(facet), level_counts(facet.variable)
    base = levels[0]
    # Against a level with a row or two, every difference is mostly that level's noise.
    is_chosen = view.analysis.group is not None or facet.variable.name in view.fit.problem.reference
    if not is_chosen and base in rare_levels(facet.variable):
        base = max(levels, key=rows.__getitem__)
    others = [level for level in levels if level != base]
    season = next(iter(facet.own.values()))[0].operation
    name, quote = (facet.name, '"') if season == "level" else (f"the {season}", "")
    words = [
        (f"{level} vs {base}", f"{name} is {quote}{level}{quote} rather than {quote}{base}{quote}")
        for level in others
    ]
    drivers = _drivers(view, facet, words, facet.change(base, others), facet.interacts)
    return [replace(d, level_rows=rows[level]) for d, level in zip(drivers, others, strict=True)]


def _only_category_beside(view: View, facet: Facet) -> Facet | None:
    """Where a number interacts with one small category, each level gets a slope of its own."""
    names = {factor.column for term in facet.terms for factor in term} - {facet.name}
    partners = (f for f in view.facets if {f.name} == names and 0 < len(f.levels) <= _MOST_SLOPES)
    return next(partners, None)


def _number_drivers(view: View, facet: Facet, steps: list[Step]) -> Iterator[Driver]:
    partner = _only_category_beside(view, facet)
    for start, end, change, subject in steps:
        if partner:
            for level in view.levels_of(partner):
                words = (f"{change}, for {level}", f'{subject}, where {partner.name} is "{level}",')
                estimates = facet.within(partner.variable, level).change(start, [end])
                yield from _drivers(view, facet, [words], estimates, averaged=False)
        else:
            estimates = facet.change(start, [end])
            yield from _drivers(view, facet, [(change, subject)], estimates, facet.interacts)


def _steps(facet: Facet, variable: Variable) -> list[Step]:
    """A curve has no one slope, so it gets two steps."""
    shapes = {tuple((p.operation, p.power) for p in pieces) for pieces in facet.own.values()}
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
        is_clock = name.casefold() in _CLOCKS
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


def effect_heading(view: View) -> str:
    return f"Difference in {view.target}"


def drivers_table(view: View, drivers: list[Driver]) -> Table:
    unit = effect_unit(view)
    formats = [significant(max(abs(d.effect), (d.upper - d.lower) / 2), 3, unit) for d in drivers]
    note = "Each line holds the other predictors the same. " * (len(view.facets) > 1)
    if any(driver.averaged for driver in drivers):
        note += "Where a predictor is in an interaction, its line is an average over the rows. "
    if view.fit.has_inference and not all(driver.is_clear for driver in drivers):
        note += '"Unclear" means that the range includes zero, not that there is no link.'
    return Table(
        "drivers",
        "drivers",
        f"What goes with {view.target}",
        [
            Column("Predictor", [driver.predictor for driver in drivers]),
            Column("Change", [driver.change for driver in drivers]),
            Column(effect_heading(view), [driver.effect for driver in drivers], formats),
            Column(f"{view.level} low", [driver.lower for driver in drivers], formats),
            Column(f"{view.level} high", [driver.upper for driver in drivers], formats),
            Column("Direction", [_direction(driver) for driver in drivers]),
        ],
        note.strip(),
    )


def _direction(driver: Driver) -> str:
    if math.isnan(driver.effect):
        return "Not estimable"
    if math.isnan(driver.lower):
        return ""
    return "Unclear" if not driver.is_clear else "Higher" if driver.effect > 0 else "Lower"


def ranges_chart(view: View, bars: dict[str, Driver], title: str, axis: str = "") -> Chart:
    """A point with its interval for each label."""
    effect, lower, upper = np.array([(d.effect, d.lower, d.upper) for d in bars.values()]).T
    positions = np.arange(len(bars), dtype=np.float64)
    unit = effect_unit(view)
    return Chart(
        "drivers",
        "drivers",
        title,
        f"{title}: the estimate and its {view.level} range, from "
        f"{rounded(effect.min(), 3, unit)} at the lowest to {rounded(effect.max(), 3, unit)} at "
        "the highest.",
        Axis(effect_heading(view), significant(float(np.abs(effect).max()), 3, unit)),
        Axis(axis, Format(), tuple(bars)),
        [
            Series("line", "", np.zeros(2), np.array([-0.5, len(bars) - 0.5]), role="guide"),
            Series("ranges", "", effect, positions, lower, upper, list(bars)),
        ]
        if view.fit.has_inference
        else [Series("points", "", effect, positions, labels=list(bars))],
    )


def drivers_chart(view: View, drivers: list[list[Driver]]) -> list[Chart]:
    """Where there are too many, each predictor shows its largest differences."""
    known = [[d for d in each if math.isfinite(d.effect)] for each in drivers]
    total = sum(map(len, known))
    if total < 2:
        return []
    if total > MOST_BARS:
        quota = max(3, MOST_BARS // len(known))
        known = [sorted(each, key=lambda d: -d.weight)[:quota] for each in known]
    shown = [driver for each in known for driver in each][:MOST_BARS]
    title = f"Size of each link with {view.target}"
    chart = ranges_chart(view, {driver.label: driver for driver in shown}, title)
    note = f"{len(shown)} of {total:,} are drawn, from the strongest predictors. " * (
        total > len(shown)
    )
    return [replace(chart, note=f"{note}Lines show the {view.level} range.")]
