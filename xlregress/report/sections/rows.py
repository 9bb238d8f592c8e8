"""The two tables that have a line for every row of data."""

from collections.abc import Callable, Sequence

import numpy as np

from xlregress.formats import ROW, Format, fixed, significant
from xlregress.report.parts import Column, Table
from xlregress.report.sections.new_cases import (
    MOST_INPUT_COLUMNS,
    case_notes,
    interval_columns,
    interval_note,
)
from xlregress.report.subject import FullSubject
from xlregress.report.view import FullView, format_of, shown_values
from xlregress.variables import Floats, Indexes


def row_tables(subject: FullSubject) -> list[Table]:
    return [_predictions(subject.views), _residuals(subject.views)]


def _naming_columns(
    views: Sequence[FullView], rows: Indexes, groups: Floats, inputs: Sequence[str] = ()
) -> list[Column]:
    """The row number, ID and group. A row of -1 is a case that was typed in."""
    dataset = views[0].dataset
    columns = [Column("Row", np.where(rows < 0, np.nan, dataset.rows[rows]), ROW)]
    if dataset.id_name and dataset.ids and dataset.id_name not in (dataset.formula.by, *inputs):
        ids = np.array([*dataset.ids[:], ""], dtype=object)
        columns.append(Column(dataset.id_name, ids[rows].tolist()))
    if dataset.formula.by:
        names = np.array([view.group for view in views], dtype=object)
        columns.append(Column(dataset.formula.by, names[groups.astype(np.intp)].tolist()))
    return columns


def _predictions(views: Sequence[FullView]) -> Table:
    """The new cases come first, since they are what the reader came for."""
    first, dataset = views[0], views[0].dataset
    new_rows = [np.append(v.analysis.to_predict, np.full(len(v.analysis.cases), -1)) for v in views]
    parts = [*new_rows, *(view.analysis.fitted for view in views)]
    rows, count = np.concatenate(parts), sum(map(len, new_rows))
    order = np.lexsort((rows, rows < 0, np.arange(len(rows)) >= count))
    groups = np.repeat(np.tile(np.arange(len(views), dtype=float), 2), list(map(len, parts)))
    inputs = dataset.formula.predictors
    inputs = inputs if len(inputs) <= MOST_INPUT_COLUMNS else ()
    columns = _naming_columns(views, rows[order], groups[order], inputs)
    for name in inputs:
        fitted = dataset.variables[name].take(rows[count:])
        values = [shown_values(view.new.variables[name]) for view in views]
        kind = object if fitted.kind == "category" else float
        joined = np.concatenate([np.array(v, kind) for v in (*values, shown_values(fitted))])[order]
        columns.append(
            Column(name, joined.tolist() if kind is object else joined, format_of(fitted))
        )
    actual = np.append(np.full(count, np.nan), dataset.variables[first.target].values[rows[count:]])
    columns.append(Column(f"Actual {first.target}", actual[order], first.amount))
    found = [view.new.predictions for view in views] + [
        v.analysis.allowance.predict_rows() for v in views
    ]
    numbers = [interval_columns(each, first) for each in found]
    for heading in numbers[0]:
        joined = np.concatenate([each[heading] for each in numbers])
        columns.append(Column(heading, joined[order], first.amount))
    if count:
        notes = [note or "New case" for view in views for note in case_notes(view)]
        columns.append(
            Column("Note", [notes[i] for i in order[:count]] + [""] * (len(rows) - count))
        )
    return Table("row_predictions", "rows", "Predictions", columns, interval_note(first))


def _residuals(views: Sequence[FullView]) -> Table:
    first = views[0]
    rows = np.concatenate([view.analysis.fitted for view in views])
    order = np.argsort(rows, kind="stable")
    groups = np.repeat(np.arange(len(views), dtype=float), [view.fit.n for view in views])

    def column(heading: str, values: Callable[[FullView], Floats], format: Format) -> Column:
        joined = np.concatenate([values(view) for view in views])[order]
        return Column(heading, np.where(np.isfinite(joined), joined, np.nan), format)

    small = significant(first.fit.rank / first.fit.n, 3)
    columns = [
        *_naming_columns(views, rows[order], groups[order]),
        column("Predicted", lambda view: view.fit.predicted, first.amount),
        column("Residual", lambda view: view.fit.misses, first.amount),
        column("Standardized residual", lambda view: view.fit.standardized, fixed(2)),
        column("Studentized residual", lambda view: view.fit.studentized, fixed(2)),
        column("Leverage", lambda view: view.fit.leverage, small),
        column("Cook's distance", lambda view: view.fit.cooks_distance, small),
    ]
    note = (
        f"A residual is actual minus predicted {first.target}. A studentized residual beyond ±3 is "
        "unusual, and a Cook's distance near 1 marks a row that sways the fit."
    )
    if first.link.scale:
        note += f" Both are worked out on the {first.link.scale}."
    return Table("row_residuals", "rows", "Residuals", columns, note)
