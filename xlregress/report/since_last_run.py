"""What a report says of the last run."""

from collections.abc import Sequence
from dataclasses import replace

from xlregress.changes import Changes
from xlregress.formats import TEXT
from xlregress.report.parts import Column, Report, Table


def with_changes(report: Report, changes: Changes, whereabouts: Sequence[str]) -> Report:
    """A shared report gets the plain facts alone: two runs' figures would give away a new row."""
    if report.shareable:
        # A report with no answer withholds its model, and so what happened to it.
        news = " ".join(changes.facts.sentences) if report.answer else changes.facts.rows
        return replace(report, answer=(*report.answer, news))
    return replace(
        report,
        alerts=(*report.alerts, *whereabouts),
        answer=(*report.answer, " ".join(changes.sentences)),
        tables=(*report.tables, changes_table(changes)),
    )


def changes_table(changes: Changes) -> Table:
    figures = changes.figures
    formats = [change.format for change in figures]
    columns = [
        Column("Figure", [change.figure for change in figures], TEXT),
        Column("Last run", [change.before for change in figures], formats),
        Column("Now", [change.now for change in figures], formats),
        Column("Change", [change.difference for change in figures], formats),
    ]
    if any(change.group is not None for change in figures):
        columns.insert(0, Column("Group", [change.group for change in figures], TEXT))
    return Table("changes", "statistics", "What changed since the last run", columns)
