"""The table and the chart of drivers."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from xlregress.formats import PERCENT, Format, rounded, significant
from xlregress.report.drivers import Driver, Effect, effect_unit
from xlregress.report.order import ranked
from xlregress.report.parts import Axis, Chart, Column, Series, Table
from xlregress.report.sections.stacking import stacked
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.variables import Unit
from xlregress.wording import marked_as_points, share_text

_MOST_BARS = 15
_UNCLEAR = "Unclear"


def effect_heading(view: ModelView) -> str:
    return marked_as_points(f"Difference in {view.outcome}", view.link.in_points(view.unit))


def table(subject: Subject) -> list[Table]:
    lines = [[effect for each in own for effect in each.effects] for own in subject.drivers]
    first, every = subject.views[0], list(chain.from_iterable(lines))
    title = f"What goes with {'the ' if first.event else ''}{first.quantity}"
    style = effect_heading(first), effect_unit(first), first.level
    note = _note(subject.views, every)
    return stacked(
        subject,
        (
            [Table("drivers", "drivers", title, effect_columns(own, *style), note)] if own else []
            for own in lines
        ),
    )


def effect_columns(effects: Sequence[Effect], heading: str, unit: Unit, level: str) -> list[Column]:
    formats = [significant(max(abs(e.size), (e.upper - e.lower) / 2), 3, unit) for e in effects]
    return [
        Column("Predictor", [each.predictor for each in effects]),
        Column("Change", [each.change for each in effects]),
        Column(heading, [each.size for each in effects], formats),
        Column(f"{level} low", [each.lower for each in effects], formats),
        Column(f"{level} high", [each.upper for each in effects], formats),
        Column("Direction", list(map(direction_of, effects))),
    ]


def _note(views: Sequence[ModelView], effects: Sequence[Effect]) -> str:
    notes = {
        "Each line holds the other predictors the same.": any(v.effects[1:] for v in views),
        "Differences are averaged over the rows.": bool(views[0].event),
        "Where a predictor is in an interaction, its line is an average over the rows.": any(
            each.averaged for each in effects
        ),
        '"Unclear" means that chance could give such a figure, among this many; not that there is '
        "no link.": _UNCLEAR in map(direction_of, effects),
    }
    return " ".join(filter(notes.get, notes))


def direction_of(effect: Effect) -> str:
    if math.isnan(effect.size):
        return "Not estimable"
    if math.isnan(effect.lower):
        return ""
    if effect.is_thin:
        return "Too few rows"
    return _UNCLEAR if not effect.claimed else "Higher" if effect.size > 0 else "Lower"


def ranges_chart(view: ModelView, bars: dict[str, Effect], title: str, axis: str = "") -> Chart:
    """A point with its interval for each label."""
    effect, lower, upper = np.array([(d.size, d.lower, d.upper) for d in bars.values()]).T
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
        if view.predictor.has_intervals
        else [Series("points", "", effect, positions, labels=list(bars))],
    )


def chart(subject: Subject) -> list[Chart]:
    """Steps of different predictors do not compare, so several are set out by their shares."""
    if subject.by:
        return []
    view, drivers = subject.views[0], [each for each in subject.drivers[0] if each.known]
    if len(drivers) > 1:
        return [_shares_chart(view, drivers)] if view.converged else []
    effects = drivers[0].known if drivers else []
    if len(effects) < 2:
        return []
    note = f"Lines show the {view.level} range."
    if len(effects) > _MOST_BARS:
        note = f"The largest {_MOST_BARS} of {len(effects):,} are drawn. {note}"
        effects = ranked(effects, lambda each: each.weight)[:_MOST_BARS]
    bars = {each.change: each for each in effects}
    drawn = ranges_chart(view, bars, f"{view.target} by {drivers[0].label}")
    return [replace(drawn, note=note)]


def _shares_chart(view: ModelView, drivers: list[Driver]) -> Chart:
    shown = drivers[:_MOST_BARS]
    names = [f"{each.label} (unclear)" if each.is_unclear else each.label for each in shown]
    shares, places = (
        np.array([each.share for each in shown]),
        np.arange(len(shown), dtype=np.float64),
    )
    note = "What predictors have in common is split evenly among them."
    if len(shown) < len(drivers):
        note = f"The first {len(shown)} of {len(drivers):,} are drawn. {note}"
    return Chart(
        "drivers",
        "drivers",
        "How much each predictor matters",
        f"The share of the variation in {view.target} that goes with each predictor. "
        f"{shown[0].label} has the most, {share_text(shown[0].share)}.",
        Axis(f"Share of the variation in {view.problem.target}", PERCENT),
        Axis("", Format(), tuple(names)),
        [Series("ranges", "", shares, places, np.zeros(len(shown)), shares, names)],
        note,
    )
