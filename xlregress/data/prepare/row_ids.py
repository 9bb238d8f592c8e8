"""Columns that name or describe a row and measure nothing, and the one that names it best."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import overload

import numpy as np

from xlregress.data.cells.text import label
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.prepare.header_words import (
    COUNTER,
    FREE_TEXT,
    ID,
    MEASURES,
    MENTIONS_PERIOD,
    NUMBERED,
    NUMBERING,
    header_words,
)
from xlregress.data.tables.table import DataTable
from xlregress.spec import Spec

_LONGEST_NAME = 60
_SAMPLE = 50


def is_id(table: DataTable, column: TypedColumn) -> bool:
    """Only the header tells an ID from a real predictor that runs 1, 2, 3, such as Week."""
    words = header_words(table, column)
    certain, numbering, counter = (each.fullmatch(words) for each in (ID, NUMBERING, COUNTER))
    if column.detected != "number" or not (certain or numbering or counter):
        return False
    if column.convention.scores:  # a rating of the phone line, or of the product
        return False
    values = column.numbers[column.has_value]
    if not column.is_whole or (not certain and MENTIONS_PERIOD.search(words)):
        return False
    if certain:
        return True
    if numbering and " " in words:
        if not words.endswith((" number", " num", " no", " nr")) or NUMBERED.fullmatch(words):
            return column.spellings > len(values) / 3
        if MEASURES.fullmatch(words):
            return False
        is_long = values.min() >= 1e5 and len(label(values.min())) == len(label(values.max()))
        if is_long and column.spellings == len(values) and np.mean(values % 10 == 0) < 0.5:
            return True
    steps = np.diff(np.sort(values))
    return bool(steps.size and steps.min() > 0 and np.median(steps) == 1)


def is_free_text(table: DataTable, column: TypedColumn) -> bool:
    if FREE_TEXT.fullmatch(header_words(table, column)):
        return True
    cells = list(map(column.readings.cell, np.flatnonzero(column.named)[:_SAMPLE].tolist()))
    lengths = {cell: len(label(cell)) for cell in set(cells)}
    return sum(map(lengths.__getitem__, cells)) > _LONGEST_NAME * len(cells)


def pick_id(table: DataTable, spec: Spec, in_model: Collection[str]) -> str | None:
    """Names come before numbers, and numbers before dates and names that repeat."""
    ranks = {}
    rows = int(table.in_use(spec).sum())
    for name in table.headings:
        column = table.column(name, spec)
        if column.is_hidden:
            continue
        if column.detected in ("text", "code", "mixed", "date") or is_id(table, column):
            if name in in_model and column.detected != "date":
                continue
            share = column.spellings / max(rows, 1)
            if share > 0.6 and not is_free_text(table, column):
                kind = {"number": 1, "date": 2}.get(column.detected, 0)
                ranks[name] = kind if share > 0.9 else 3
    return min(ranks, key=ranks.__getitem__, default=None)


class Labels(Sequence[str]):
    """A column as text, made when it is first read."""

    def __init__(self, column: TypedColumn) -> None:
        self.column = column

    @cached_property
    def _texts(self) -> list[str]:
        readings = self.column.readings
        distinct = list(map(label, readings.distinct))
        return [
            label(number) if code < 0 else distinct[code]
            for code, number in zip(readings.codes.tolist(), readings.first.tolist(), strict=True)
        ]

    def __len__(self) -> int:
        return len(self.column.sorts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return self._texts[index]
