"""How the model was chosen: what the search did, its misses by size, and how stable it was."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from xlregress.formats import COUNT, PERCENT, significant
from xlregress.model.numerics.ties import tied_for_largest
from xlregress.report.drivers import Driver
from xlregress.report.parts import Axis, Chart, Column, Part, Series, Table
from xlregress.report.view import FullView, ModelView
from xlregress.search.record import Search, SearchedAnalysis, Stability
from xlregress.terms import sum_name
from xlregress.wording import counted, listed, marked_as_points, share_text

_STABLE = 0.7
_LONGEST_MODEL = 150  # letters, in a sentence
_WHOLE_PERCENT = replace(PERCENT, decimals=0)
_ALLOWED = (
    "The typical miss, the share explained and the links that are stated allow for the search."
)
_UNSEEN = {"rows": "unseen rows", "units": "unseen units", "later periods": "later periods"}


def search_of(view: ModelView) -> Search | None:
    """None in a shared report, and in a refresh, which does not search again."""
    analysis = view.analysis if isinstance(view, FullView) else None
    return analysis.search if isinstance(analysis, SearchedAnalysis) else None


def sentences(view: ModelView, drivers: Sequence[Driver]) -> list[str]:
    searched, search = view.problem.searched, search_of(view)
    assert searched
    tried = f"A search of {counted(searched.models, 'model')}"
    if searched.is_edited:
        return [f"{tried} chose terms that were then changed by hand.", _ALLOWED]
    if not searched.choices:
        return [f"{tried} found none clearly better than the plain one, so that was kept."]
    if not (searched.beats_guess or any(each.is_real for each in drivers)):
        return [f"{tried} found none that clearly beats guessing. This is the best of them."]
    model = f"{view.problem.target} on {sum_name(view.problem.terms)}"
    if len(model) > _LONGEST_MODEL:
        model = f"{counted(len(view.problem.terms), 'term')} for {view.problem.target}"
    if search is None:
        return [f"{tried} chose {model}.", _ALLOWED]
    return [f"{tried} chose {model}.", _against_plain(search), *_unstable(search)]


def _against_plain(search: Search) -> str:
    plain = f"the plain model, which has {counted(search.plain_terms, 'term')}"
    if search.plain_rmse is None:
        return f"There are too few rows for {plain}."
    if search.gain < 0.01:
        return f"On {_UNSEEN[search.tested_on]} it does about as well as {plain}."
    return (
        f"On {_UNSEEN[search.tested_on]} it misses by {share_text(search.gain)} less than {plain}."
    )


def _unstable(search: Search) -> list[str]:
    names = [e.term for e in search.stability if e.in_model and e.in_any_shape < _STABLE]
    return [f"With other rows it might well not have chosen {listed(names, 4)}."] if names else []


def details(view: FullView) -> list[Part]:
    search = search_of(view)
    if search is None:
        return []
    charts = [_sizes_chart(view, search)] if len(search.by_size) > 1 else []
    return [*charts, _choices(search), _summary(view, search)]


def _sizes_chart(view: FullView, search: Search) -> Chart:
    sizes, misses = np.array([(each.terms, each.rmse) for each in search.by_size], float).T
    labels = [counted(each.terms, "term") for each in search.by_size]
    series = [
        Series("line", "", sizes, misses, role="fit"),
        Series("points", "The search, stopped at this size", sizes, misses, labels=labels),
    ]
    if search.plain_rmse is not None:
        name = f"The plain model ({counted(search.plain_terms, 'term')})"
        ends = sizes[[0, -1]]
        series.append(Series("line", name, ends, np.full(2, search.plain_rmse), role="guide"))
    at = np.flatnonzero(sizes == len(search.x))
    if search.kept == "searched" and at.size:
        series.append(Series("points", "The size chosen", sizes[at], misses[at], role="flagged"))
    show, unseen = significant(float(misses.min()), 3, view.unit), _UNSEEN[search.tested_on]
    best = int(tied_for_largest(-misses)[0])
    return Chart(
        "search",
        "search",
        "Typical miss by the size of the model",
        f"The typical miss on {unseen}, from {show(misses[0])} with {labels[0]} to its lowest, "
        f"{show(misses[best])}, with {labels[best]}.",
        Axis("Terms in the model", COUNT),
        Axis(marked_as_points(f"Typical miss in {view.outcome}", view.unit.percent), show),
        series,
        "Lower is better. The search was run again without each part of the rows, and tested on "
        "that part, so these misses can differ from the one at the top.",
    )


def _choices(search: Search) -> Table:
    lines = search.stability
    shapes = [np.nan if each.is_target else each.in_any_shape for each in lines]
    columns = [
        Column("Choice", [f"Predict {e.term}" if e.is_target else e.term for e in lines]),
        Column("In the model", list(map(_standing, lines))),
        Column("Chosen in", [each.chosen for each in lines], _WHOLE_PERCENT),
        Column("In any shape", shapes, _WHOLE_PERCENT),
    ]
    note = (
        f"The search was repeated {search.repeats} times, each on part of the rows. A choice that "
        "it made nearly every time is stable. One that it made less often could have gone another "
        "way, often because another column or shape tells much the same."
    )
    return Table("search", "search", "How stable each choice is", columns, note)


def _standing(line: Stability) -> str:
    return "Always" if line.pinned else "Yes" if line.in_model else "No"


def _summary(view: FullView, search: Search) -> Table:
    rows = f"{search.rows:,}"
    if search.rows < view.n:
        rows += f" of the {view.n:,} that were then fitted"
    lines = {
        "Column to predict": search.y,
        "Predictors": " + ".join(search.x),
        "Tried and left out": listed(search.left_out, 100),
        "Models tried": f"{search.models_tried:,}",
        "Rows that they were compared on": rows,
        "Added to the typical miss for the search": f"{search.miss_factor - 1:.1%}",
    }
    lines = {label: text for label, text in lines.items() if text}
    note = (
        f"{_ALLOWED} The table of coefficients does not. To go on editing the model, fit this "
        "column on these predictors; that fit will know nothing of the search."
    )
    columns = [Column("Item", list(lines)), Column("Value", list(lines.values()))]
    return Table("search_summary", "search", "The model that was kept", columns, note)
