"""The Calculator of one model, opening on a typical case."""

from dataclasses import replace

import numpy as np

from xlregress.model.pieces import level_counts
from xlregress.report.calculator import Calculator, Input
from xlregress.report.sections.new_cases import scale_note
from xlregress.report.view import ModelView, format_of, shown_values
from xlregress.variables import Variable, take

_MOST_ROWS_TRIED = 200


def calculator(view: ModelView) -> list[Calculator]:
    inputs = tuple(map(typical_input, view.problem.predictors))
    found = Calculator(
        view.target, view.amount, inputs, view.predictor, view.problem.confidence, scale_note(view)
    )
    if not view.predictor.predict(found.case([each.default for each in inputs]), 1).reasons:
        return [found]
    # With collinear columns a made-up case may be impossible, and a fitted row never is.
    rows = take(view.problem.variables, np.arange(min(view.n, _MOST_ROWS_TRIED)))
    row = int(
        np.isnan(view.predictor.predict(rows, min(view.n, _MOST_ROWS_TRIED)).predicted).argmin()
    )
    values = (np.asarray(shown_values(rows[each.name])).item(row) for each in inputs)
    opening = (replace(each, default=value) for each, value in zip(inputs, values, strict=True))
    return [replace(found, inputs=tuple(opening))]


def typical_input(variable: Variable) -> Input:
    """The commonest level, the latest date or the average."""
    show, values = format_of(variable), variable.values
    if variable.kind == "category":
        counts = level_counts(variable)
        commonest = max(counts, key=counts.__getitem__)
        return Input(variable.name, "category", commonest, show, levels=tuple(counts))
    low, high, middle = float(values.min()), float(values.max()), float(values.mean())
    if variable.kind == "date":
        middle = high
    elif show.style != "scientific":
        middle = round(middle, show.decimals + 2 * variable.unit.percent)
    return Input(variable.name, variable.kind, middle, show, low, high)
