"""The parts of a report that set groups side by side."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec.structs import replace

from xlregress.checks.phrases import sentence
from xlregress.formats import COUNT, fixed, significant
from xlregress.report.drivers import Driver, Effect, effect_unit
from xlregress.report.order import ranked
from xlregress.report.parts import Chart, Column, Figure, Part, Sentence, Table
from xlregress.report.sections.answer import (
    closing,
    explained_figure,
    kind_sentences,
    miss_text,
    share_format,
    unseen,
)
from xlregress.report.sections.claims import allowance_sentence, effect_sentence
from xlregress.report.sections.drivers import effect_heading, ranges_chart
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.terms import sum_name
from xlregress.wording import counted, marked_as_points, share_text

_MOST_BARS = 24
_MOST_TOLD = 3
_MOST_EFFECT_COLUMNS = 4

# For each group, its effects by label.
GroupEffects = list[dict[str, Effect]]


def _names(views: Sequence[ModelView]) -> list[str]:
    return [str(view.group) for view in views]


def _scores(views: Sequence[ModelView]) -> list[float]:
    """On unseen rows: the typical miss or, for a yes/no target, the AUC."""
    return [view.tested.score if view.tested else math.nan for view in views]


def _labelled(subject: Subject) -> GroupEffects:
    return [{e.label: e for each in own for e in each.known} for own in subject.drivers]


def _span(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _leading_labels(subject: Subject) -> list[str]:
    """One effect of each predictor. Those that are real somewhere come first, by importance."""
    alike: dict[str, list[Driver]] = {}
    for driver in chain.from_iterable(subject.drivers):
        alike.setdefault(driver.name, []).append(driver)
    by_share = ranked(alike.values(), lambda own: sum(each.share for each in own))
    labels = []
    for own in sorted(by_share, key=lambda own: not any(each.is_real for each in own)):
        standing: dict[str, tuple[int, float]] = {}
        for effect in chain.from_iterable(each.known for each in own):
            claims, weight = standing.get(effect.label, (0, 0.0))
            standing[effect.label] = claims + effect.claimed, weight + effect.weight
        by_weight = ranked(standing.items(), lambda each: each[1][1])
        labels += [label for label, _ in sorted(by_weight, key=lambda each: -each[1][0])[:1]]
    return labels


def _effect_sentences(subject: Subject, label: str, in_full: bool) -> list[str]:
    """Every group where they are few, and else the two ends of those in which it is clear."""
    own = zip(subject.views, _labelled(subject), strict=True)
    found = ((view, each[label]) for view, each in own if label in each)
    pairs = ranked(found, lambda pair: pair[1].size)
    clear = [(view, effect) for view, effect in pairs if effect.claimed]
    if not clear:
        name = pairs[0][1].predictor
        return [f"In no group does the data settle the link with {name}."] if in_full else []
    told = clear if len(clear) <= 2 else [clear[0], clear[-1]]
    if in_full and len(pairs) <= _MOST_TOLD:
        told = pairs
    sentences = [effect_sentence(view, each, f'for "{view.group}", ') for view, each in told]
    rest = []
    if (between := len(clear) - len(told)) > 0:
        rest.append(f"{counted(between, 'other group lies', 'other groups lie')} between these two")
    if told is not pairs and (unclear := len(pairs) - len(clear)):
        rest.append(f"for {counted(unclear, 'group')}, the data does not settle the direction")
    return [*sentences, sentence("; ".join(rest))] if rest else sentences


def _best_model(views: Sequence[ModelView]) -> str:
    wins = Counter(view.rivals[0][0] for view in views if len(view.rivals) > 1)
    if not wins:
        return ""
    name, count = wins.most_common(1)[0]
    which = "this one" if name == sum_name(views[0].problem.terms) else name
    groups = counted(wins.total(), "group")
    return f"Of the models compared, {which} predicts best in {count:,} of {groups}."


def _accuracy(views: Sequence[ModelView]) -> str:
    scores = list(filter(math.isfinite, _scores(views)))
    if not scores:
        return ""
    tests = {unseen(view.tested) for view in views if view.tested}
    rows = tests.pop().replace("it has", "they have") if len(tests) == 1 else "unseen rows"
    if views[0].event:
        span = _span(f"{min(scores):.2f}", f"{max(scores):.2f}")
        return f"On {rows}, the models' AUC is {span}, where 0.50 is guessing and 1 is perfect."
    span = _span(miss_text(views[0], min(scores)), miss_text(views[0], max(scores)))
    return f"On {rows}, the models are typically off by {span}."


def answer(subject: Subject) -> list[Sentence]:
    if not subject.by:
        return []
    views, by = subject.views, subject.by
    sentences = [f"The model was fitted separately for each {by}: {counted(len(views), 'group')}."]
    sentences += kind_sentences(views)
    for place, label in enumerate(_leading_labels(subject)[:2]):
        sentences += _effect_sentences(subject, label, in_full=not place)
    sentences.append(allowance_sentence([view.allowed for view in views]))
    shares = [view.explained for view in views]
    has_driver = any(each.is_real for own in subject.drivers for each in own)
    if views[0].problem.intercept and len(shares) > 1 and has_driver and not views[0].event:
        span = _span(share_text(min(shares)), share_text(max(shares)))
        target = views[0].problem.target
        sentences.append(f"The models account for {span} of the variation in {target}.")
    sentences += [_accuracy(views), _best_model(views), closing(views[0])]
    return [Sentence(text) for text in sentences if text]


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
    views, effects, labels = subject.views, _labelled(subject), _leading_labels(subject)
    charts = [_chart(views, effects, label, subject.by) for label in labels[:1]]
    return [_table(views, effects, labels, subject.by), *charts]


def _table(views: Sequence[ModelView], effects: GroupEffects, labels: list[str], by: str) -> Table:
    first = views[0]
    columns = [
        Column(by, _names(views)),
        Column("Rows", [view.n for view in views], COUNT),
        Column(
            first.family.explained.label, [view.explained for view in views], share_format(first)
        ),
        Column("AUC", _scores(views), fixed(2))
        if first.event
        else Column(
            marked_as_points("Typical miss", first.unit.percent), _scores(views), first.amount
        ),
    ]
    for label in labels[: 1 if first.is_rounded else _MOST_EFFECT_COLUMNS]:
        sizes = np.array([each[label].size if label in each else np.nan for each in effects])
        size = significant(float(np.nanmedian(np.abs(sizes))), 3, effect_unit(first))
        columns.append(Column(label, sizes, size))
    warnings = [sum(f.severity == "warning" for f in view.card.findings) for view in views]
    columns.append(Column("Warnings", warnings, COUNT))
    difference = effect_heading(first).replace("Difference", "difference", 1)
    note = f"A predictor's column gives the {difference} that goes with that change."
    return Table("groups", "groups", f"Each {by} side by side", columns, note)


def _chart(views: Sequence[ModelView], effects: GroupEffects, label: str, by: str) -> Chart:
    bars = [
        (name, each[label])
        for name, each in zip(_names(views), effects, strict=True)
        if label in each
    ]
    bars = ranked(bars, lambda bar: bar[1].size)
    note = f"Lines show the {views[0].level} range."
    if len(bars) > _MOST_BARS:
        note += f" Of {len(bars):,} groups, the highest and lowest are drawn."
        bars = bars[: _MOST_BARS // 2] + bars[-_MOST_BARS // 2 :]
    chart = ranges_chart(views[0], dict(bars), f"{label}, for each {by}")
    return replace(chart, key="groups", section="groups", note=note)
