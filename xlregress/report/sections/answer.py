"""The opening of a report: the answer in sentences, and the headline figures."""

import math
from collections.abc import Callable
from dataclasses import replace

from xlregress.formats import COUNT, PERCENT, Format, significant
from xlregress.report.drivers import Driver, difference_text, effect_unit
from xlregress.report.parts import Figure, Sentence
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.terms import sum_name
from xlregress.variables import Unit
from xlregress.wording import listed, share_text

_ASSOCIATION = "These are patterns in the data; they do not show what causes what."
_ROUNDED = "To hide single rows the figures are rounded, so the full report's differ a little."
_MOST_SENTENCES = 3


def answer(subject: Subject) -> list[Sentence]:
    if subject.by:
        return []
    view = subject.views[0]
    sentences = _driver_sentences(view, subject.drivers[0]) + _interaction_sentences(view)
    sentences += [_accuracy(view), _best_model(view), closing(view)]
    return [Sentence(text) for text in sentences if text]


def closing(view: ModelView) -> str:
    return f"{_ASSOCIATION} {_ROUNDED}" if view.is_rounded else _ASSOCIATION


def _driver_sentences(view: ModelView, drivers: list[list[Driver]]) -> list[str]:
    known = [kept for each in drivers if (kept := [d for d in each if math.isfinite(d.effect)])]
    leading = [max(each, key=lambda d: (d.is_clear, d.weight)) for each in known]
    clear = [driver for driver in leading if driver.is_clear]
    if len(known) == 1 and len(known[0]) <= _MOST_SENTENCES:
        told = known[0]
    else:
        told = (leading if len(leading) <= _MOST_SENTENCES else clear or leading)[:_MOST_SENTENCES]
    told = sorted(told, key=lambda driver: not driver.is_clear)
    sentences = [
        driver_sentence(view, driver, _holding(view, driver) if place == 0 else "")
        for place, driver in enumerate(told)
    ]
    unclear = [d.predictor for d in leading if not d.is_clear and d not in told]
    if view.predictor.has_intervals and len(known) > 1 and unclear:
        sentences.append(f"For {listed(unclear, 4)}, the data does not settle the direction.")
    return sentences


def _holding(view: ModelView, driver: Driver) -> str:
    own = next(
        marginal.variable.name for marginal in view.effects if marginal.name == driver.predictor
    )
    names = [each.name for each in view.problem.predictors if each.name != own]
    if not names or ", where " in driver.subject:
        return ""
    return f"at the same {listed(names)}, " if len(names) <= 2 else "other things being equal, "


def driver_sentence(view: ModelView, driver: Driver, opening: str = "") -> str:
    down, up = ("lower", "higher") if driver.level_rows else ("less", "more")
    size, points = _size_text(view, driver)

    def directed(value: float, unit: str = "") -> str:
        return f"{size(value)}{unit} {down if value < 0 else up}"

    effect, average = directed(driver.effect, points), " on average" if driver.averaged else ""
    if not driver.level_rows:
        claim = f"{opening}{driver.subject} goes with {effect} {view.target}{average}"
    elif opening:
        claim = f"{opening}{view.target} is {effect}{average} where {driver.subject}"
    else:
        claim = f"where {driver.subject}, {view.target} is {effect}{average}"
    claim = claim[0].upper() + claim[1:]
    if math.isnan(driver.lower) or driver.lower == driver.upper:
        return f"{claim}."
    if not driver.is_clear:
        return (
            f"{claim}, but the data does not settle the direction "
            f"({view.level} range: {directed(driver.lower)} to {directed(driver.upper)})."
        )
    near, far = sorted((abs(driver.lower), abs(driver.upper)))
    return f"{claim} ({view.level} range: {size(near)} to {size(far)})."


def _size_text(view: ModelView, driver: Driver) -> tuple[Callable[[float], str], str]:
    """Rounds an effect and its range alike: to three digits, or more where the range is narrow."""
    unit, stretch, points = effect_unit(view), 1, ""
    if view.link.in_points(view.unit):
        unit, stretch, points = Unit(), 100, " percentage points"
    margin = (driver.upper - driver.lower) / 2 * stretch
    margin = margin if 0 < margin < math.inf else 0.0
    scale = max(abs(driver.effect) * stretch, margin) or 1.0
    last_place = math.floor(math.log10(min(scale / 100, margin or scale)))
    digits = min(12, math.floor(math.log10(scale)) - last_place + 1)
    show = significant(scale, digits, unit)
    return lambda value: show(round(abs(value) * stretch, -last_place)), points


def _interaction_sentences(view: ModelView) -> list[str]:
    pairs = [term for term in view.problem.terms if len(term) == 2][:2]
    return [
        f"How {view.target} goes with {first} depends on {second}."
        if view.significant[first, second]
        else f"The data does not settle whether the link with {first} depends on {second}."
        for first, second in pairs
        if (first, second) in view.significant
    ]


def _accuracy(view: ModelView) -> str:
    tested = view.tested
    if view.is_exact:
        return f"The model fits all {view.n:,} rows exactly."
    share = f"The model accounts for {share_text(view.explained)} of the variation"
    if not (view.problem.intercept and view.converged):
        share = ""
    if tested is None:
        return share and f"{share} in {view.target}."
    rows = "rows it has not seen" if tested.split is None else "later dates that it has not seen"
    miss = (
        f"{rows}, a prediction is typically off by about {miss_text(view, tested.rmse)}, against "
        f"{miss_text(view, tested.naive_rmse)} for simply guessing {tested.naive}."
    )
    return f"{share} in {view.problem.target}. On {miss}" if share else f"On {miss}"


def miss_text(view: ModelView, size: float) -> str:
    return difference_text(size, view.unit, 2 if view.is_rounded else 3)


def _best_model(view: ModelView) -> str:
    if len(view.rivals) < 2:
        return ""
    name, rmse = view.rivals[0]
    if name == sum_name(view.problem.terms):
        return f"Of the {len(view.rivals)} models compared, this one predicts unseen rows best."
    return f"The model {name} predicts better: it is off by about {miss_text(view, rmse)}."


def explained_figure(view: ModelView, share: float, hint: str = "{}") -> Figure:
    """`hint` has {} for the name of the measure."""
    name = view.family.explained.label
    if view.problem.intercept:
        return Figure("Variation explained", share, share_format(view), hint.format(name))
    caveat = f"No intercept: not comparable with the usual {name}"
    return Figure(f"Uncentred {name}", share, share_format(view), caveat)


def share_format(view: ModelView) -> Format:
    """A rounded share has no decimal, unless it would then read as all."""
    return replace(PERCENT, decimals=0) if view.is_rounded and view.explained < 0.99 else PERCENT


def figures(view: ModelView) -> list[Figure]:
    shown = [explained_figure(view, view.explained)]
    if tested := view.tested:
        size = significant(tested.rmse or tested.naive_rmse, 3, view.unit)
        miss, naive = tested.rmse, tested.naive_rmse
        if view.is_rounded:
            miss, naive = float(f"{miss:.2g}"), float(f"{naive:.2g}")
            size = significant(miss or naive, 2, view.unit)
        shown += [
            Figure("Typical miss", miss, size, "RMSE on unseen rows"),
            Figure("Miss without the model", naive, size, f"Guessing {tested.naive}"),
        ]
    return [*shown, Figure("Rows fitted", view.n, COUNT)]
