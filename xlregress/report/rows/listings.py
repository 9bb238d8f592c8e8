"""The two tables that have a line for every row of data."""

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from msgspec.structs import replace

from xlregress.formats import TEXT, Format, fixed, significant
from xlregress.report.parts import Column, Table
from xlregress.report.rows.columns import TYPED_IN, data_column, naming_columns
from xlregress.report.rows.new_cases import (
    case_notes,
    interval_columns,
    interval_note,
)
from xlregress.report.rows.other_rows import other_rows
from xlregress.report.subject import FullSubject
from xlregress.report.view import FullView, format_of, shown_values
from xlregress.variables import Floats, Indexes, Variable, joined, take

# A million more cells on each of the two sheets take about 0.7 s, and 13 MB.
_MOST_INPUT_CELLS = 500_000
_NO_INPUTS = " The predictors are too many to copy here: find them by the row's number."


def row_tables(subject: FullSubject) -> list[Table]:
    views, tables = subject.views, other_rows(subject)
    if any(len(view.new.predicted) for view in views):
        from xlregress.report.rows.adjustments import adjustments

        tables += adjustments(subject)
    return [*tables, _predictions(views), _residuals(views)]


def _inputs(views: Sequence[FullView]) -> Sequence[str]:
    """The predictors, unless a copy of them would swell the workbook."""
    names = views[0].dataset.formula.inputs
    return names if len(names) * sum(view.n for view in views) <= _MOST_INPUT_CELLS else ()


def _actual(view: FullView, target: Variable) -> Column:
    form = TEXT if target.kind == "category" else view.amount
    return Column(f"Actual {target.name}", shown_values(target), form)


def _naming_columns(
    views: Sequence[FullView], rows: Indexes, groups: Indexes, inputs: Sequence[str] = ()
) -> list[Column]:
    """The row number, ID and group."""
    dataset = views[0].dataset
    columns = naming_columns(dataset, rows, inputs)
    if dataset.formula.by:
        names = np.array([view.group for view in views], dtype=object)
        columns.append(Column(dataset.formula.by, names[groups].tolist()))
    return columns


def _predictions(views: Sequence[FullView]) -> Table:
    """The new cases come first, since they are what the reader came for."""
    first, dataset = views[0], views[0].dataset
    # Those of another table come last, and have a sheet of their own.
    typed = [len(v.analysis.cases) - len(dataset.in_other(v.analysis.cases)) for v in views]
    new_rows = [
        np.append(view.analysis.to_predict, np.full(count, TYPED_IN))
        for view, count in zip(views, typed, strict=True)
    ]
    own = [(view, np.arange(len(rows))) for view, rows in zip(views, new_rows, strict=True)]
    parts = [*new_rows, *(view.analysis.fitted for view in views)]
    rows, count = np.concatenate(parts), sum(map(len, new_rows))
    order = np.lexsort((rows, rows == TYPED_IN, np.arange(len(rows)) >= count))
    groups = np.repeat(np.tile(np.arange(len(views)), 2), list(map(len, parts)))
    inputs = _inputs(views)
    columns = _naming_columns(views, rows[order], groups[order], inputs)
    for name in inputs:
        new = (view.new.variables[name].take(cases) for view, cases in own)
        fitted = dataset.variables[name].take(rows[count:])
        whole = joined(reduce(joined, new), fitted).take(order)
        columns.append(Column(name, shown_values(whole), format_of(fitted)))
    target = dataset.variables[first.target]
    actual = np.append(np.full(count, np.nan), target.values[rows[count:]])
    columns.append(_actual(first, replace(target, values=actual[order])))
    numbers = [
        {name: each[cases] for name, each in interval_columns(view.new.predictions, first).items()}
        for view, cases in own
    ]
    numbers += [interval_columns(view.analysis.allowance.predict_rows(), first) for view in views]
    for heading in numbers[0]:
        values = np.concatenate([each[heading] for each in numbers])
        columns.append(Column(heading, values[order], first.amount))
    if count:
        notes = [note or "New case" for view, at in own for note in case_notes(view)[: len(at)]]
        columns.append(
            Column("Note", [notes[i] for i in order[:count]] + [""] * (len(rows) - count))
        )
    note = interval_note(first) + ("" if inputs else _NO_INPUTS)
    return Table("row_predictions", "rows", "Predictions", columns, note)


def _residuals(views: Sequence[FullView]) -> Table:
    first = views[0]
    rows = np.concatenate([view.analysis.fitted for view in views])
    order = np.argsort(rows, kind="stable")
    groups = np.repeat(np.arange(len(views)), [view.fit.n for view in views])
    # Then the fit's own arrays serve, which matters to the memory that a million rows take.
    is_in_order = len(views) == 1 and bool((np.diff(order) == 1).all())

    def column(heading: str, values: Callable[[FullView], Floats], format: Format) -> Column:
        whole = values(first) if is_in_order else np.concatenate(list(map(values, views)))[order]
        is_finite = np.isfinite(whole)
        return Column(
            heading, whole if is_finite.all() else np.where(is_finite, whole, np.nan), format
        )

    inputs = _inputs(views)
    shown = {name: first.dataset.variables[name] for name in (*inputs, first.target)}
    variables = take(shown, rows[order])
    small = significant(first.fit.rank / first.fit.n, 3)
    columns = [
        *_naming_columns(views, rows[order], groups[order], inputs),
        *(data_column(variables[name]) for name in inputs),
        _actual(first, variables[first.target]),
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
    if first.event:
        note = f'A residual is 100% for "{first.event}" or else 0%, minus the predicted chance.'
    if not first.is_linear:
        note += " The standardized and studentized ones are deviance residuals."
    elif first.link.scale:
        note += f" Both are worked out on the {first.link.scale}."
    return Table(
        "row_residuals", "rows", "Residuals", columns, note + ("" if inputs else _NO_INPUTS)
    )
