"""What the reader is told of the conditions that selected the rows."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct
from xlregress.data.dataset import FEWEST_PEOPLE
from xlregress.data.prepare.people import People
from xlregress.data.tables.table import DataTable
from xlregress.data.tables.two_ways import example
from xlregress.finding import Finding
from xlregress.spec import Spec
from xlregress.variables import Mask
from xlregress.wording import counted


def sentence(table: DataTable, spec: Spec) -> str:
    return _sentence([each.words for each in table.selection(spec).clauses])


def shared_sentence(table: DataTable, spec: Spec) -> str:
    """Name!=Ann names her, and Salary<250000 tells the pay of the one row that it leaves out."""
    if not spec.where:
        return ""
    people = People(table, replace(spec, where=()))
    persons, cases, selection = people.of_rows(()), table.history(spec), table.selection(spec)

    def are_few(rows: Mask) -> bool:
        count = rows.sum() if persons is None else count_distinct(persons[rows])
        return bool(0 < count < FEWEST_PEOPLE)

    phrases = []
    for clause in selection.clauses:
        others = np.logical_and.reduce(
            [cases, *(e.rows for e in selection.clauses if e is not clause)]
        )
        sides = (side for rows in clause.matches.values() for side in (rows, ~rows))
        is_private = people.are_identified_by(table.history_column(clause.column, spec)) or any(
            are_few(side & cases) or are_few(side & others) for side in sides
        )
        phrases.append(
            f"{clause.column} meets a condition (withheld)" if is_private else clause.words
        )
    return _sentence(phrases)


def _sentence(phrases: list[str]) -> str:
    return f"This covers only the rows where {' and '.join(phrases)}." if phrases else ""


def unreadable(table: DataTable, spec: Spec) -> Iterator[Finding]:
    clauses = table.selection(spec).clauses
    for name, cells in {each.column: each.unreadable for each in clauses}.items():
        cells = np.logical_and.reduce([cells, *(e.rows for e in clauses if e.column != name)])
        if count := int(cells.sum()):
            yield Finding(
                "not_compared",
                "note",
                f'The condition on "{name}" passed over {counted(count, "cell")} that it could not '
                "compare.",
                f"{example(table, table.history_column(name, spec), cells)}.",
                "Correct such cells if their rows should be selected.",
                tuple(table.rows[cells].tolist()),
            )
