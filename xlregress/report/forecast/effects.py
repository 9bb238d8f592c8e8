"""What a forecast says of its predictors."""

from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from xlregress.forecast.lines import Line
from xlregress.model.claims import holm, p_values
from xlregress.model.effects import Estimates, MarginalEffect
from xlregress.model.link import IDENTITY, LOG, Link
from xlregress.report.drivers import Effect
from xlregress.report.forecast.view import ForecastView
from xlregress.report.parts import Column, Table
from xlregress.report.sections.drivers import effect_columns
from xlregress.report.steps import difference_text, steps_for
from xlregress.variables import Unit
from xlregress.wording import marked_as_points, quoted

_MOST_TOLD = 3
# Each group's sentences ask for them. An ordinary cache would keep the view's whole table alive.
_KNOWN: WeakKeyDictionary[ForecastView, dict[str | None, list[Effect]]] = WeakKeyDictionary()


def effects_by_group(view: ForecastView) -> dict[str | None, list[Effect]]:
    if view not in _KNOWN:
        _KNOWN[view] = _tested_together(view)
    return _KNOWN[view]


def _tested_together(view: ForecastView) -> dict[str | None, list[Effect]]:
    """A direction is claimed by Holm's test among the effects of all the groups."""
    found = [
        (line.group, effect, p)
        for line in view.lines
        for marginal in line.effects
        for effect, p in _effects(view, marginal)
    ]
    passes = holm(np.array([p for *_, p in found]), 1 - view.forecast.spec.confidence)
    by_group: dict[str | None, list[Effect]] = {}
    for (group, effect, _), claimed in zip(found, passes.tolist(), strict=True):
        by_group.setdefault(group, []).append(replace(effect, claimed=claimed))
    return by_group


def _effects(view: ForecastView, marginal: MarginalEffect) -> list[tuple[Effect, float]]:
    assert view.forecast.predictors
    name, lines = marginal.name, list[tuple[Effect, Estimates]]()
    if marginal.levels:
        base, *others = marginal.levels
        for level in others:
            subject = f'{name} being "{level}" rather than "{base}"'
            effect = Effect(name, f"{level} vs {base}", subject, level=level, against=base)
            lines.append((effect, marginal.change(base, [level])))
    else:
        variable = view.forecast.predictors.variables[name]
        variable = variable.take(np.flatnonzero(~np.isnan(variable.values)))
        for step in steps_for(marginal, variable, may_turn=False):
            effect = Effect(name, step.change, step.subject, step)
            lines.append((effect, marginal.change(step.start, [step.end])))
    found = []
    for effect, each in lines:
        numbers = marginal.predictor.link.effect(
            np.concatenate([each.value, each.lower, each.upper])
        )
        size, lower, upper = numbers.tolist()
        p = p_values(each.value, each.roots, marginal.predictor.df).item()
        found.append((replace(effect, size=size, lower=lower, upper=upper), p))
    return found


def _link(view: ForecastView) -> Link:
    return LOG if view.forecast.periods.dataset.formula.target.function == "log" else IDENTITY


def _unit(view: ForecastView) -> Unit:
    return _link(view).effect_unit(view.unit)


def effect_sentences(view: ForecastView, line: Line) -> list[str]:
    if not (predictors := view.forecast.predictors):
        return []
    said = [f"It takes the values given for {quoted(predictors.variables)} as certain."]
    effects = effects_by_group(view).get(line.group, [])
    claimed = [each for each in effects if each.claimed]
    for each in claimed[:_MOST_TOLD]:
        size, *ends = (
            _size(view, n) for n in (each.size, *sorted((each.lower, each.upper), key=abs))
        )
        said.append(
            f"{each.subject[0].upper()}{each.subject[1:]} goes with {size} "
            f"{'more' if each.size > 0 else 'less'} {view.target} in a {view.calendar.noun} "
            f"({view.level} range: {' to '.join(ends)})."
        )
    told = {each.predictor for each in claimed}
    if unclear := [each.predictor for each in effects if each.predictor not in told]:
        said.append(f"The history does not settle the link with {quoted(dict.fromkeys(unclear))}.")
    if claimed:
        said.append("These are patterns in the history; they do not show what causes what.")
    return [" ".join(said)]


def _size(view: ForecastView, size: float) -> str:
    unit = _unit(view)
    return difference_text(abs(size), unit) if unit == view.unit else f"{abs(size):.1%}"


def table(view: ForecastView) -> list[Table]:
    pairs = [(group, each) for group, own in effects_by_group(view).items() for each in own]
    if not pairs:
        return []
    effects = [each for _, each in pairs]
    heading = marked_as_points(f"Difference in {view.target}", _link(view).in_points(view.unit))
    columns = [
        Column("Group", [group if view.forecast.is_grouped else None for group, _ in pairs]),
        *effect_columns(effects, heading, _unit(view), view.level),
    ]
    note = f"For one {view.calendar.noun}, apart from the trend, the seasons and other predictors."
    return [Table("drivers", "drivers", f"What goes with {view.target}", columns, note)]
