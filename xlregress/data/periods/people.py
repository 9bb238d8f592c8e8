"""Whose the figures of a table's periods are."""

import numpy as np
from msgspec.structs import replace

from xlregress.data.prepare.header_words import words_of
from xlregress.data.prepare.people import headers, people_of, values
from xlregress.data.tables.table import DataTable
from xlregress.spec import Spec
from xlregress.variables import Indexes


def people_in(table: DataTable, spec: Spec, target: str, by: str | None) -> Indexes | None:
    """Each row's person; None where the rows name nobody. Pay is theirs even if they are groups."""
    corner = words_of(table.names[0])
    if values.are_names([target]) or (table.across and headers.is_certain(corner)):
        return np.zeros(len(table.rows), np.intp)  # the series is one person's
    return people_of(table, replace(spec, y=target), () if headers.is_pay(target) else (by,))
