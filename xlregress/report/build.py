"""Assembles the Report of a Study."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np

from xlregress.analysis import Study
from xlregress.errors import DataError
from xlregress.finding import Finding
from xlregress.remedy import Remedy
from xlregress.report import groups
from xlregress.report.answer import answer_of, figures_of, verdict_of
from xlregress.report.descent import descent_charts, descent_tables
from xlregress.report.drivers import Driver, drivers_chart, drivers_of, drivers_table, steps_of
from xlregress.report.equation import equation_of
from xlregress.report.fit_charts import effect_charts, main_chart
from xlregress.report.ledger import ledger_tables
from xlregress.report.new_cases import prediction_tables
from xlregress.report.parts import Column, Report, Table
from xlregress.report.privacy import FEWEST_ROWS
from xlregress.report.residual_charts import residual_charts
from xlregress.report.rows import row_tables
from xlregress.report.statistics import comparison_tables, statistics_tables
from xlregress.report.toolpak import toolpak_cells
from xlregress.report.view import View, amount_format
from xlregress.report.what_if import calculator_of
from xlregress.spec import Branding
from xlregress.terms import term_name
from xlregress.version import __version__
from xlregress.wording import counted, listed


def views_of(study: Study, shareable: bool = False) -> list[View]:
    dataset = study.dataset
    rows = np.concatenate([analysis.fitted for analysis in study.analyses])
    amount = amount_format(dataset.variables[dataset.formula.target.column].take(rows))
    views = [View(analysis, dataset, shareable, amount) for analysis in study.analyses]
    if not (shareable and study.grouped):
        return views
    if large_enough := [view for view in views if view.fit.n >= FEWEST_ROWS]:
        return large_enough
    raise DataError(
        f"Every group has fewer than {FEWEST_ROWS} rows, so any summary would describe single "
        "rows. To share it all the same, ",
        Remedy("let the email hold rows", "with_rows", True),
        ".",
    )


def build_report(study: Study, branding: Branding, shareable: bool) -> Report:
    views = views_of(study, shareable)
    first, steps = views[0], steps_of(views)
    drivers = [drivers_of(view, steps) for view in views]
    found = groups.group_findings(views) if study.grouped else first.analysis.card.findings
    findings = sorted([*found, *study.ledger.findings], key=lambda f: f.severity != "warning")
    if shareable:
        findings = [replace(finding, detail="", rows=()) for finding in findings]
    tables = [
        _model_tables(view, each, study.grouped) for view, each in zip(views, drivers, strict=True)
    ]
    if study.grouped:
        by = str(study.dataset.formula.by)
        labelled = [{d.label: d for each in own for d in each} for own in drivers]
        answer, figures = groups.group_answer(views, labelled, by), groups.group_figures(views)
        shown = [groups.group_table(views, labelled, by), *groups.stacked(views, tables, by)]
        charts = groups.group_charts(views, labelled, by)
    else:
        answer, figures, shown = answer_of(first, drivers[0]), figures_of(first), tables[0]
        charts = main_chart(first) + drivers_chart(first, drivers[0]) + residual_charts(first)
        charts += effect_charts(first) + descent_charts(first)
    shown += ledger_tables(study.ledger, shareable) + ([] if shareable else row_tables(views))
    equation, equation_note = ("", "") if study.grouped else equation_of(first)
    with_toolpak = [
        v for v in views if study.spec.toolpak and not (v.withheld or v.withheld.variation)
    ]
    made = datetime.now().astimezone()
    return Report(
        title=branding.title or _title(study, first),
        alerts=_alerts(study, views, findings),
        answer=answer,
        verdict=verdict_of(views, findings),
        figures=figures,
        equation=equation,
        equation_note=equation_note,
        tables=tuple(map(_without_empty_columns, shown)),
        charts=tuple(charts),
        findings=tuple(findings),
        passed=tuple(
            name
            for name in first.analysis.card.passed
            if all(name in view.analysis.card.passed for view in views)
        ),
        calculator=None if study.grouped else calculator_of(first),
        toolpak=[line for view in with_toolpak for line in (*toolpak_cells(view), [], [])][:-2],
        provenance=_provenance(study, made),
        made=made,
        branding=branding,
        shareable=shareable,
    )


def _model_tables(view: View, drivers: list[list[Driver]], grouped: bool) -> list[Table]:
    lines = [driver for each in drivers for driver in each]
    return [
        *([drivers_table(view, lines)] if lines else []),
        *prediction_tables(view),
        *comparison_tables(view),
        *statistics_tables(view, grouped),
        *descent_tables(view),
    ]


def _without_empty_columns(table: Table) -> Table:
    def has_content(column: Column) -> bool:
        if isinstance(column.values, np.ndarray):
            return not np.isnan(column.values).all()
        return any(value not in (None, "") and value == value for value in column.values)

    return replace(table, columns=list(filter(has_content, table.columns)))


def _title(study: Study, view: View) -> str:
    formula, group = study.dataset.formula, view.analysis.group
    names = formula.predictors
    title = f"How {formula.target.column} goes with {listed(names)}"
    if len(names) > 3 or len(title) > 80:
        title = f"What goes with {formula.target.column}"
    if study.grouped:
        return f"{title}, by {formula.by}"
    too_small = view.shareable and view.fit.n < FEWEST_ROWS
    return title if group is None or too_small else f"{title}: {group}"


def _alerts(study: Study, views: Sequence[View], findings: Sequence[Finding]) -> tuple[str, ...]:
    at_top = ("rows_lost", "hidden_rows", "group_not_fitted", "not_converged")
    alerts = [finding.headline for finding in findings if finding.code in at_top]
    hidden = {name for view in views for name in (*view.withheld.levels, *view.withheld.predictors)}
    if hidden:
        alerts.append(
            f"To protect individuals, labels and effects that rest on fewer than {FEWEST_ROWS} "
            f"rows are withheld for {listed(sorted(hidden))}."
        )
    if views[0].shareable and study.ledger.predicted:
        rows = counted(study.ledger.predicted, "row")
        alerts.append(f"This summary shows no single rows, so it omits the predictions for {rows}.")
    if any(view.withheld.variation for view in views):
        alerts.append("Measures of fit that would give away a single row's value are withheld.")
    if small := len(study.analyses) - len(views):
        alerts.append(
            f"Withheld for having fewer than {FEWEST_ROWS} rows: {counted(small, 'group')}."
        )
    return tuple(alerts)


def _provenance(study: Study, made: datetime) -> tuple[tuple[str, str], ...]:
    origin, formula, ledger = study.dataset.origin, study.dataset.formula, study.ledger
    terms = " + ".join(map(term_name, formula.terms))
    descent = study.spec.solver == "gradient-descent"
    method = [
        "Gradient descent" if descent else "Least squares",
        "" if study.spec.intercept else "no intercept",
        f"weighted by {formula.weights}" if formula.weights else "",
        f"{study.spec.robust.upper()} standard errors" if study.spec.robust else "",
        f"errors clustered by {formula.cluster}" if formula.cluster else "",
    ]
    lines = {
        "File": origin.file,
        "Sheet": origin.sheet,
        "Range": f"{origin.name} ({origin.range})" if origin.name else origin.range,
        "Rows": f"{ledger.read:,} read: {ledger.fitted:,} fitted, {ledger.predicted:,} predicted, "
        f"{ledger.left_out:,} left out",
        "Model": f"{formula.target} on {terms}",
        "Method": ", ".join(filter(None, method)),
        "Version": f"xlregress {__version__}",
        "Time": made.isoformat(" ", "minutes"),
    }
    return tuple((label, text) for label, text in lines.items() if text)
