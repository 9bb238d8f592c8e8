"""The parts of a report that set groups side by side."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from xlregress.formats import COUNT, significant
from xlregress.report.drivers import Driver, effect_unit
from xlregress.report.parts import Chart, Column, Figure, Part, Sentence, Table
from xlregress.report.sections.answer import (
    closing,
    driver_sentence,
    explained_figure,
    miss_text,
    share_format,
)
from xlregress.report.sections.drivers import ranges_chart
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.wording import counted, share_text

_MOST_BARS = 24
_MOST_EFFECT_COLUMNS = 4

# For each group, its drivers by label.
GroupDrivers = list[dict[str, Driver]]


def _names(views: Sequence[ModelView]) -> list[str]:
    return [str(view.group) for view in views]


def _misses(views: Sequence[ModelView]) -> list[float]:
    return [view.tested.rmse if view.tested else math.nan for view in views]


def _labelled(subject: Subject) -> GroupDrivers:
    return [{d.label: d for each in own for d in each} for own in subject.drivers]


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def leading_labels(drivers: GroupDrivers) -> list[str]:
    """The effects that most groups have: clear ones first, and slopes before levels."""
    alike: dict[str, list[Driver]] = {}
    for label, driver in chain.from_iterable(each.items() for each in drivers):
        if math.isfinite(driver.effect):
            alike.setdefault(label, []).append(driver)

    def standing(label: str) -> tuple[bool, bool, bool, float]:
        found = alike[label]
        common, clear = (
            2 * len(found) > len(drivers),
            2 * sum(d.is_clear for d in found) > len(found),
        )
        return common, clear, not found[0].level_rows, sum(d.weight for d in found)

    return sorted(alike, key=standing, reverse=True)


def answer(subject: Subject) -> list[Sentence]:
    if not subject.by:
        return []
    views, drivers, by = subject.views, _labelled(subject), subject.by
    sentences = [f"The model was fitted separately for each {by}: {counted(len(views), 'group')}."]
    for label in leading_labels(drivers)[:1]:
        pairs = [
            (view, each[label]) for view, each in zip(views, drivers, strict=True) if label in each
        ]
        pairs = sorted((p for p in pairs if math.isfinite(p[1].effect)), key=lambda p: -p[1].effect)
        ends = pairs if len(pairs) <= 3 else [pairs[0], pairs[-1]]
        sentences += [driver_sentence(v, d, f'for "{v.group}", ') for v, d in ends]
        if len(pairs) > 3:
            sentences.append(f"The other {len(pairs) - 2:,} groups lie between these two.")
    shares = [view.explained for view in views]
    if views[0].problem.intercept and len(shares) > 1:
        span = _span(share_text(min(shares)), share_text(max(shares)))
        target = views[0].problem.target
        sentences.append(f"The models account for {span} of the variation in {target}.")
    if misses := list(filter(math.isfinite, _misses(views))):
        span = _span(miss_text(views[0], min(misses)), miss_text(views[0], max(misses)))
        sentences.append(f"On unseen rows, predictions are typically off by {span}.")
    return list(map(Sentence, (*sentences, closing(views[0]))))


def figures(subject: Subject) -> list[Figure]:
    if not subject.by:
        return []
    views = subject.views
    middle = float(np.median([view.explained for view in views]))
    return [
        Figure("Groups", len(views), COUNT),
        explained_figure(views[0], middle, "{} of the median group"),
        Figure("Rows fitted", sum(view.n for view in views), COUNT),
    ]


def side_by_side(subject: Subject) -> list[Part]:
    if not subject.by:
        return []
    views, drivers = subject.views, _labelled(subject)
    return [_table(views, drivers, subject.by), *_charts(views, drivers, subject.by)]


def _table(views: Sequence[ModelView], drivers: GroupDrivers, by: str) -> Table:
    first = views[0]
    columns = [
        Column(by, _names(views)),
        Column("Rows", [view.n for view in views], COUNT),
        Column(
            first.family.explained.label, [view.explained for view in views], share_format(first)
        ),
        Column("Typical miss", _misses(views), first.amount),
    ]
    for label in leading_labels(drivers)[: 1 if first.is_rounded else _MOST_EFFECT_COLUMNS]:
        effects = np.array([each[label].effect if label in each else np.nan for each in drivers])
        size = significant(float(np.nanmedian(np.abs(effects))), 3, effect_unit(first))
        columns.append(Column(label, effects, size))
    warnings = [sum(f.severity == "warning" for f in view.card.findings) for view in views]
    columns.append(Column("Warnings", warnings, COUNT))
    note = (
        f"A predictor's column gives the difference in {first.target} that goes with that change."
    )
    return Table("groups", "groups", f"Each {by} side by side", columns, note)


def _charts(views: Sequence[ModelView], drivers: GroupDrivers, by: str) -> list[Chart]:
    charts = []
    for label in leading_labels(drivers)[:1]:
        found = zip(_names(views), (each.get(label) for each in drivers), strict=True)
        bars = [(name, d) for name, d in found if d and math.isfinite(d.effect)]
        bars.sort(key=lambda bar: -bar[1].effect)
        note = f"Lines show the {views[0].level} range."
        if len(bars) > _MOST_BARS:
            note += f" Of {len(bars):,} groups, the highest and lowest are drawn."
            bars = bars[: _MOST_BARS // 2] + bars[-_MOST_BARS // 2 :]
        chart = ranges_chart(views[0], dict(bars), f"{label}, for each {by}")
        charts.append(replace(chart, key="groups", section="groups", note=note))
    return charts
