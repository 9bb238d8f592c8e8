"""The doubts about a table and its columns in use that the Spec has not answered."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from msgspec import structs

from xlregress.data.columns.typed import TypedColumn
from xlregress.data.doubt import Doubt
from xlregress.data.tables.table import DataTable
from xlregress.options import applied
from xlregress.remedy import Remedy
from xlregress.spec import Spec


def open_doubts(table: DataTable, spec: Spec, columns: Iterable[TypedColumn]) -> Iterator[Doubt]:
    included = table.chosen(spec).included
    for column in columns:
        for doubt in getattr(column, "doubts", ()):
            options = doubt.taken.option, doubt.other.option
            if "include" in options and included[list(doubt.positions)].any():
                continue
            placed = _placed(doubt, table, column.name) if len(doubt.positions) else doubt
            if spec not in (applied(spec, placed.taken), applied(spec, placed.other)):
                yield placed


def _placed(doubt: Doubt, table: DataTable, name: str) -> Doubt:
    first = int(doubt.positions[0])

    def with_row(remedy: Remedy) -> Remedy:
        lacks_row = remedy.option == "include" and remedy.value is None
        return structs.replace(remedy, value=int(table.rows[first])) if lacks_row else remedy

    sentence = f"{table.place(first, name)} {doubt.sentence}"
    return replace(
        doubt, sentence=sentence, taken=with_row(doubt.taken), other=with_row(doubt.other)
    )
