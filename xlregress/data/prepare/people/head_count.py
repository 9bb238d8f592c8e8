"""Counts the people in a table that has a row for each unit and period, and a head count."""

import numpy as np

from xlregress.data.columns.typed import TypedColumn
from xlregress.data.dataset import FEWEST_PEOPLE
from xlregress.data.prepare.people import headers
from xlregress.data.prepare.people.columns import Columns
from xlregress.variables import Indexes


def people_by_head_count(columns: Columns, heads: TypedColumn) -> Indexes | None:
    """All the rows of a unit that is mostly too small to show are one person; others are one each.

    None where the rows are no units, as where each is an employee with an FTE of 0.8 or 1.
    """
    times = [column for clock in columns.clocks for column in clock]
    labels = [
        column
        for column in columns.all
        if column not in times
        and (column.detected in ("text", "code") or _is_numbered_unit(columns, column))
    ]
    clock = columns.clock_for(labels)
    if clock is None:
        return None
    # A label that has no bearing on the head count, such as the kind of pay, makes no new unit.
    for label in sorted(labels, key=lambda column: columns.says(headers.is_thing, column)):
        rest = [column for column in labels if column is not label]
        if rest and columns.count([*rest, *clock]) == columns.count([*rest, *clock, heads]):
            labels = rest
    units = columns.combined(labels)
    few, enough = heads.numbers < FEWEST_PEOPLE, heads.numbers >= FEWEST_PEOPLE
    is_small = np.bincount(units, few) > np.bincount(units, enough)
    return np.where(is_small[units], units, len(units) + np.arange(len(units)))


def _is_numbered_unit(columns: Columns, column: TypedColumn) -> bool:
    tests = (headers.is_thing, headers.is_identifier)
    is_label = any(columns.says(test, column) for test in tests)
    return is_label and 2 * column.spellings <= columns.rows
