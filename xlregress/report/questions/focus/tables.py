"""The tables of one model's raw and adjusted effects."""

import math
from collections.abc import Sequence

import numpy as np

from xlregress.formats import COUNT, PERCENT, Format, significant
from xlregress.report.drivers import Effect, effect_unit
from xlregress.report.parts import Column, Table
from xlregress.report.questions.focus.comparison import Comparison, Gap
from xlregress.report.questions.focus.words import portion_name
from xlregress.report.sections.drivers import direction_of, effect_heading
from xlregress.report.view import ModelView
from xlregress.variables import Floats


def tables_of(found: Comparison) -> list[Table]:
    return [_raw_and_adjusted(found), _portions(found), _sides(found), _groups(found)]


def effect_format(view: ModelView, *effects: Effect) -> Format:
    """One for all of them, fine enough for the narrowest range."""
    margins = np.array([(each.upper - each.lower) / 2 for each in effects])
    sizes = np.fmax([abs(each.size) for each in effects], margins)
    finest = np.fmin.reduce(np.append(sizes, 100 * margins[margins > 0]))
    return significant(float(finest), 3, effect_unit(view))


def _ranges(
    view: ModelView, name: str, effects: Sequence[Effect], formats: Sequence[Format]
) -> list[Column]:
    return [
        Column(name, [each.size for each in effects], formats),
        Column(f"{view.level} low", [each.lower for each in effects], formats),
        Column(f"{view.level} high", [each.upper for each in effects], formats),
    ]


def _raw_and_adjusted(found: Comparison) -> Table:
    view, gaps = found.view, found.gaps
    formats = [effect_format(view, gap.raw, gap.adjusted) for gap in gaps]
    raw = _ranges(view, "Raw", [gap.raw for gap in gaps], formats)
    columns = [
        Column(found.focus.column, [gap.adjusted.change for gap in gaps]),
        *(raw[:1] if view.is_rounded else raw),  # an email has no room for two ranges
        *_ranges(view, "Adjusted", [gap.adjusted for gap in gaps], formats),
        Column("Direction", [direction_of(gap.adjusted) for gap in gaps]),
    ]
    note = (
        f"{effect_heading(view)}. The raw figure has no controls. The adjusted one holds "
        "them the same, and the direction is its own."
    )
    if any(gap.adjusted.averaged for gap in gaps):
        note += " It is an average over the rows."
    return Table("focus", "main", f"The raw and the adjusted {found.noun}", columns, note)


def _portions(found: Comparison) -> Table:
    view = found.view
    lines = [
        (gap, name, size)
        for gap in (found.known if found.controls else ())
        for name, size in steps_down(found, gap)
    ]
    columns = [
        Column("For", [gap.adjusted.change if found.gaps[1:] else "" for gap, _, _ in lines]),
        Column("Part", [name for _, name, _ in lines]),
        Column(
            effect_heading(view),
            [size for _, _, size in lines],
            [effect_format(view, g.raw, g.adjusted) for g, _, _ in lines],
        ),
        # A share of a figure that may be 0 means nothing.
        Column(
            f"Share of the raw {found.noun}",
            [size / gap.raw.size if gap.raw.claimed else math.nan for gap, _, size in lines],
            Format("fixed", 0, PERCENT.unit),
        ),
    ]
    note = (
        f"The parts add up to the raw {found.noun}, whatever the order of the controls. "
        "A part of the opposite sign works the other way. Where controls overlap, as age and "
        "service do, their sum is surer than either."
    )
    return Table("focus_portions", "focus", "What each control accounts for", columns, note)


def steps_down(found: Comparison, gap: Gap) -> list[tuple[str, float]]:
    """Each control's portion, then what is left, and last their sum."""
    names = (portion_name(found.view, each) for each in gap.portions)
    return [
        *(
            (name if each.controls else name.capitalize(), each.size)
            for name, each in zip(names, gap.portions, strict=True)
        ),
        (f"Left: the adjusted {found.noun}", gap.adjusted.size),
        (f"Total: the raw {found.noun}", gap.raw.size),
    ]


def _sides(found: Comparison) -> Table:
    view, sides = found.view, found.sides
    columns = [
        Column(found.focus.column, [each.change for each in sides]),
        *_ranges(view, "Adjusted", sides, [effect_format(view, each) for each in sides]),
        Column("Direction", list(map(direction_of, sides))),
    ]
    title = f"The {found.noun} across its interaction"
    return Table("focus_sides", "focus", title, columns, f"{effect_heading(view)}.")


def _groups(found: Comparison) -> Table:
    view = found.view
    groups = sorted(found.focus.groups, key=lambda each: each.level != found.reference)
    columns = [
        Column(found.focus.column, [each.level for each in groups]),
        Column("Rows (about)" if view.is_rounded else "Rows", [e.rows for e in groups], COUNT),
    ]
    means, medians = np.array([(each.mean, each.median) for each in groups]).reshape(-1, 2).T
    exposure, notes = view.problem.exposure, []
    if view.event:
        columns.append(Column(f'Share "{view.event}"', means, PERCENT))
    elif exposure:
        rate = significant(float(means.max(initial=0)), 3)
        columns.append(Column(f"{view.target} per {exposure}", means, rate))
    else:
        columns += [Column("Mean", means, view.amount), Column("Median", medians, view.amount)]
    if view.is_rounded:
        notes.append("Each figure is rounded on its own.")
    elif view.is_linear:
        columns += [
            Column("Gap in means", _against_first(means), PERCENT),
            Column("Gap in medians", _against_first(medians), PERCENT),
        ]
        notes.append("Each gap is a share of the reference group's figure.")
        if found.is_relative:
            notes.append("The raw gap compares averages of logs, so it need not equal either.")
    if view.problem.weights is not None:
        notes.append("The figures are weighted.")
    title = f"{view.target} by {found.focus.column}, with no controls"
    return Table("groups", "groups", title, columns, " ".join(notes))


def _against_first(values: Floats) -> Floats:
    base = values[0] if len(values) and values[0] > 0 else math.nan
    return np.where(np.arange(len(values)) > 0, values / base - 1, np.nan)
