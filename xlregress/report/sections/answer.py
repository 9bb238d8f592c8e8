"""The opening of a report: the answer in sentences, and the headline figures."""

from collections.abc import Sequence

from msgspec.structs import replace

from xlregress.formats import COUNT, PERCENT, Format, significant, to_digits
from xlregress.model.validation import OutOfSample
from xlregress.report.drivers import Driver
from xlregress.report.parts import Figure, Sentence
from xlregress.report.sections.claims import allowance_sentence, driver_sentences
from xlregress.report.steps import difference_text
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.terms import sum_name
from xlregress.wording import marked_as_points, share_text

_AS_GOOD = 1.001
_ASSOCIATION = "These are patterns in the data; they do not show what causes what."
_ROUNDED = "To hide single rows the figures are rounded, so the full report's differ a little."


def answer(subject: Subject) -> list[Sentence]:
    return (
        [] if subject.by else list(map(Sentence, answer_of(subject.views[0], subject.drivers[0])))
    )


def answer_of(view: ModelView, drivers: Sequence[Driver]) -> list[str]:
    sentences = [
        *kind_sentences([view]),
        *driver_sentences(view, drivers),
        *_interaction_sentences(view),
        allowance_sentence([view.allowed]),
        _accuracy(view, any(each.is_real for each in drivers) or view.is_linked),
        _best_model(view),
        closing(view),
    ]
    return list(filter(None, sentences))


def kind_sentences(views: Sequence[ModelView]) -> list[str]:
    """What is modelled, where that is not simply the target."""
    if views[0].is_linear:
        return []
    from xlregress.report.outcomes.words import opening_sentences

    return opening_sentences(views)


def closing(view: ModelView) -> str:
    return f"{_ASSOCIATION} {_ROUNDED}" if view.is_rounded else _ASSOCIATION


def _interaction_sentences(view: ModelView) -> list[str]:
    pairs = [term for term in view.problem.terms if len(term) == 2][:2]
    return [
        f"How {view.outcome} goes with {first} depends on {second}."
        if is_significant
        else f"The data does not settle whether the link with {first} depends on {second}."
        for first, second in pairs
        if (is_significant := view.is_significant((first, second))) is not None
    ]


def _accuracy(view: ModelView, has_driver: bool) -> str:
    """Where no link is beyond chance, nor is the share of the variation that the model fits."""
    tested = view.tested
    if view.is_exact:
        return f"The model fits all {view.n:,} rows exactly."
    if view.event:
        from xlregress.report.outcomes.words import ranking_sentence

        return ranking_sentence(tested, view, unseen(tested)) if tested else ""
    share = f"The model accounts for {share_text(view.explained)} of the variation"
    if not (view.problem.intercept and view.converged and has_driver):
        share = ""
    if tested is None:
        return share and f"{share} in {view.target}."
    miss = (
        f"{unseen(tested)}, a prediction is typically off by about "
        f"{miss_text(view, tested.rmse)}, against {miss_text(view, tested.naive_rmse)} for simply "
        f"guessing {tested.naive}."
    )
    return f"{share} in {view.problem.target}. On {miss}" if share else f"On {miss}"


def unseen(tested: OutOfSample) -> str:
    if tested.split is not None:
        return "later periods that it has not seen"
    return f"each {tested.unit} that it has not seen" if tested.unit else "rows it has not seen"


def miss_text(view: ModelView, size: float) -> str:
    return difference_text(size, view.unit, 2 if view.is_rounded else 3)


def _best_model(view: ModelView) -> str:
    if len(view.rivals) < 2:
        return ""
    name, rmse = view.rivals[0]
    if view.rivals[-1][1] <= _AS_GOOD * rmse:
        return f"The {len(view.rivals)} models compared predict unseen rows equally well."
    if name == sum_name(view.problem.terms):
        return f"Of the {len(view.rivals)} models compared, this one predicts unseen rows best."
    if view.event:
        return f"The model {name} predicts unseen rows better."
    return f"The model {name} predicts better: it is off by about {miss_text(view, rmse)}."


def explained_figure(view: ModelView, share: float, hint: str = "{}") -> Figure:
    """`hint` has {} for the name of the measure."""
    name = view.family.explained.label
    if view.problem.intercept or not view.is_linear:
        return Figure("Variation explained", share, share_format(view), hint.format(name))
    caveat = f"No intercept: not comparable with the usual {name}"
    return Figure(f"Uncentred {name}", share, share_format(view), caveat)


def share_format(view: ModelView) -> Format:
    """A rounded share has no decimal, unless it would then read as all."""
    return replace(PERCENT, decimals=0) if view.is_rounded and view.explained < 0.99 else PERCENT


def figures(view: ModelView) -> list[Figure]:
    shown = [explained_figure(view, view.explained)]
    if view.event:
        from xlregress.report.outcomes.words import ranking_figures

        shown += ranking_figures(view)
    elif tested := view.tested:
        size = significant(tested.rmse or tested.naive_rmse, 3, view.unit)
        miss, naive = tested.rmse, tested.naive_rmse
        if view.is_rounded:
            miss, naive = to_digits(miss, 2), to_digits(naive, 2)
            size = significant(miss or naive, 2, view.unit)
        shown += [
            Figure(
                marked_as_points("Typical miss", view.unit.percent),
                miss,
                size,
                f"RMSE on {'unseen rows' if tested.split is None else 'later periods'}",
            ),
            Figure(
                marked_as_points("Miss without the model", view.unit.percent),
                naive,
                size,
                f"Guessing {tested.naive}",
            ),
        ]
    return [*shown, Figure("Rows fitted", view.n, COUNT)]
