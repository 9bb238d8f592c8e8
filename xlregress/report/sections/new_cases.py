"""Predictions for new cases, and inverse predictions."""

from dataclasses import replace

import numpy as np

from xlregress.checks.impossible import impossible_note, is_impossible
from xlregress.formats import DATE, ROW, significant
from xlregress.model.predictor import Predictions
from xlregress.report.calculator import edge_words
from xlregress.report.parts import Column, Table
from xlregress.report.view import FullView, ModelView, format_of, shown_values
from xlregress.variables import Floats

MOST_INPUT_COLUMNS = 4


def interval_columns(found: Predictions, view: ModelView) -> dict[str, Floats]:
    """A summary has only the range that most readers want."""
    level = view.level
    single = {
        "Predicted": found.predicted,
        f"{level} low": found.lower,
        f"{level} high": found.upper,
    }
    mean = {f"Average: {level} low": found.mean_lower, f"Average: {level} high": found.mean_upper}
    average = {"Average": found.mean} if view.link.scale else {}
    return single | average if view.is_rounded else single | average | mean


def interval_note(view: ModelView) -> str:
    note = f"{view.level} of single cases should fall between the low and the high."
    if not view.is_rounded:
        note = (
            f"{view.level} of single cases should fall between the first low and high (prediction "
            "interval). The second pair bounds the average of many such cases (confidence "
            "interval)."
        )
    return f"{note} {scale_note(view)}".strip()


def scale_note(view: ModelView) -> str:
    note = view.link.prediction_note.format(view.target)
    if view.problem.weighting and not view.predictor.noise.weighting:
        note += " A case with no weight of its own is taken to be as noisy as the average row."
    return note.strip()


def case_notes(view: ModelView) -> list[str]:
    """For each new case, why it has no prediction or that it lies outside the data."""
    new = view.new
    notes = [""] * len(new.rows)
    where = edge_words(view.is_rounded)
    for each in reversed(view.problem.predictors if notes else ()):
        if each.kind != "category" and each.name != view.clock:
            for case in np.flatnonzero(each.beyond(new.variables[each.name].values)).tolist():
                notes[case] = f"{each.name} is {where} of the data."
    for case in np.flatnonzero(is_impossible(new.predictions.predicted, view.bounds)).tolist():
        notes[case] = f"{impossible_note(view.target, view.bounds)} {notes[case]}".strip()
    for case, reason in new.predictions.reasons.items():
        notes[case] = reason
    return notes


def predictions(view: ModelView) -> list[Table]:
    new = view.new
    if not new.rows:
        return []
    columns = [
        Column(each.name, shown_values(each), format_of(each))
        for each in list(new.variables.values())[:MOST_INPUT_COLUMNS]
        # A period's other numbers, such as its planned spend, are that row's own.
        if view.clock in (None, each.name) or each.kind == "category"
    ]
    for heading, values in interval_columns(new.predictions, view).items():
        columns.append(Column(heading, values, view.amount))
    columns.append(Column("Note", case_notes(view)))
    title = f"Forecast of {view.target}" if view.clock else f"Predicted {view.target} for new cases"
    return [Table("predictions", "predictions", title, columns, interval_note(view))]


def named_predictions(view: FullView) -> list[Table]:
    """With each row's number and ID."""
    dataset, analysis = view.dataset, view.analysis
    names = [Column("Row", view.new.rows, ROW)]
    shown = (dataset.formula.by, *list(view.new.variables)[:MOST_INPUT_COLUMNS])
    if view.new.rows and dataset.id_name and dataset.ids and dataset.id_name not in shown:
        ids = [dataset.ids[row] for row in analysis.to_predict]
        names.append(Column(dataset.id_name, ids + [""] * len(analysis.cases)))
    return [replace(table, columns=[*names, *table.columns]) for table in predictions(view)]


def inverses(view: ModelView) -> list[Table]:
    found = view.inverses
    if not found:
        return []
    predictor, targets = view.problem.predictors[0], np.array([each.y for each in found])
    formats = [
        DATE
        if predictor.kind == "date"
        else significant(
            np.fmin(each.upper - each.lower, abs(each.estimate) / 10), 3, predictor.unit
        )
        for each in found
    ]
    columns = [
        Column(view.target, targets, format_of(replace(view.problem.actual, values=targets))),
        Column(f"Estimated {predictor.name}", [each.estimate for each in found], formats),
        Column(f"{view.level} low", [each.lower for each in found], formats),
        Column(f"{view.level} high", [each.upper for each in found], formats),
        Column("Note", [each.note for each in found]),
    ]
    title = f"{predictor.name} read back from {view.target}"
    return [Table("inverse", "predictions", title, columns, "The range is for one new reading.")]
