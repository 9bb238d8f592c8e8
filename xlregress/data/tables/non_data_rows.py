"""Rows of a table's body that are not cases, whichever columns a model uses."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlregress.data.cells.readings import EMPTY, WORD, Readings
from xlregress.data.cells.text import level_key, quote
from xlregress.data.tables.blocks import Block
from xlregress.data.tables.sheet import Region, SheetCells
from xlregress.data.totals.detect import find_totals
from xlregress.variables import Indexes
from xlregress.wording import counted

TOTAL = "total row"
REPEATED_HEADER = "repeated header"
HEADING = "heading or note"
RAGGED = "too many fields"

_LOOK_AHEAD = 30
_WORKINGS = re.compile(r"(?i)(key )?(assumptions|parameters|(summary )?statistics|summary|notes):?")
_YEAR = re.compile(r"20(?!00)[0-4]\d")  # 2000 is likelier an amount


@dataclass(frozen=True)
class NonDataRow:
    column: int  # the position of the cell to point at
    cause: str
    reason: str  # follows "Row 7 "


def find_non_data_rows(
    sheet: SheetCells, block: Block, columns: Sequence[Readings]
) -> tuple[dict[int, NonDataRow], list[int]]:
    """By position in the body; also the rows that stay although they look like totals."""
    non_data = _repeated_headers(sheet, block, columns) | _ragged(sheet, block)
    non_data |= _header_in_digits(sheet, block, columns) | _workings(sheet, block)
    others = np.delete(np.arange(len(block.body)), list(non_data))
    numbers = sheet.row_numbers[block.body[others]]
    after_gap = np.diff(numbers, prepend=numbers[:1]) > 1
    if non_data:
        columns = [column.take(others) for column in columns]
    totals = find_totals(columns, after_gap, _summaries(sheet, block, numbers))
    for at, (column, how) in totals.reasons.items():
        reason = f"is a total, not a case: {how.format(quote(columns[column].cell(at)))}."
        non_data[int(others[at])] = NonDataRow(column, TOTAL, reason)
    return _headings(sheet, block) | non_data, others[totals.doubtful].tolist()


def _summaries(sheet: SheetCells, block: Block, numbers: Indexes) -> Indexes:
    columns = {sheet.column_numbers[column] for column in block.columns.tolist()}
    rows = np.array([row for row, column in sheet.grid.summaries if column in columns], np.intp)
    return np.bincount(
        np.searchsorted(numbers, rows[np.isin(rows, numbers)]), minlength=len(numbers)
    )


def _repeated_headers(
    sheet: SheetCells, block: Block, columns: Sequence[Readings]
) -> dict[int, NonDataRow]:
    found = {}
    for row in (*block.header, *([] if block.units is None else [block.units])):
        same, names = np.zeros(len(block.body), np.int32), 0
        for at, column in zip(block.columns.tolist(), columns, strict=True):
            code = sheet.readings[at].codes[row]
            if sheet.sorts[row, at] == WORD:
                names += 1
                same += column.codes == code
        expected = list(map(level_key, sheet.texts(row, block.columns)))
        for position in np.flatnonzero(2 * same > names).tolist():
            if list(map(level_key, sheet.texts(block.body[position], block.columns))) == expected:
                found[position] = NonDataRow(0, REPEATED_HEADER, "repeats the header.")
    return found


def _header_in_digits(
    sheet: SheetCells, block: Block, columns: Sequence[Readings]
) -> dict[int, NonDataRow]:
    """A last header row that looks like a case: (1) (2) (3), or 000 or 2024 over each number."""
    if not block.header or len(block.body) < 3:
        return {}
    texts = sheet.texts(block.body[0], block.columns)
    filled = [text for text in texts if text]
    unnamed = any(
        column.sorts[0] != WORD and (column.sorts[1:_LOOK_AHEAD] == WORD).all()
        for column in columns
    )
    counting = [str(number + 1) for number in range(len(filled))]
    if len(set(filled)) == 1:
        found = filled[0] == "000" or (unnamed and bool(_YEAR.fullmatch(filled[0])))
    else:
        in_brackets = filled == [f"({number})" for number in counting]
        found = in_brackets or (unnamed and texts == counting)
    if not found or len(filled) < 2:
        return {}
    return {0: NonDataRow(texts.index(filled[0]), HEADING, "is part of the header, not a case.")}


def _workings(sheet: SheetCells, block: Block) -> dict[int, NonDataRow]:
    """The last few rows, where an empty row and a title such as Assumptions set them apart."""
    size = len(block.body)
    for start in range(max(size - _LOOK_AHEAD, 2), size):
        above, row = block.body[start - 1 : start + 1].tolist()
        if sheet.row_numbers[row] - sheet.row_numbers[above] > 1:
            title = "".join(sheet.texts(row, block.columns))
            if _WORKINGS.fullmatch(title):
                entry = NonDataRow(0, HEADING, f"belongs to {quote(title)}, beneath the table.")
                return dict.fromkeys(range(start, size), entry)
    return {}


def _ragged(sheet: SheetCells, block: Block) -> dict[int, NonDataRow]:
    """A separator inside a value shifts the rest of its row into the wrong columns."""
    counts = sheet.grid.field_counts
    if not counts or not block.header:
        return {}
    fields = counts[block.header[-1]]
    if fields == len(sheet.column_numbers):
        return {}
    beyond = Region(block.body, np.arange(fields, len(sheet.column_numbers)))
    return {
        position: NonDataRow(
            0,
            RAGGED,
            f"has {counted(counts[block.body[position]], 'field')} and the header has {fields}. "
            f"Put quotation marks around any value that holds {quote(sheet.grid.separator)}.",
        )
        for position in np.flatnonzero((sheet.matrix(beyond) != EMPTY).any(axis=1)).tolist()
    }


def _headings(sheet: SheetCells, block: Block) -> dict[int, NonDataRow]:
    """A lone text in a row, such as the name of a section, where numbers belong."""
    sorts = sheet.matrix(Region(block.body, block.columns))
    filled, words = sorts != EMPTY, sorts == WORD
    lone = (filled.sum(axis=1) == 1) & words.any(axis=1)
    numeric = 2 * words[~lone].sum(axis=0) < filled[~lone].sum(axis=0)
    is_heading = lone & words[:, numeric].any(axis=1) & (len(block.columns) > 1)
    found = {}
    for position in np.flatnonzero(is_heading).tolist():
        column = int(words[position].argmax())
        text = quote(sheet.text(block.body[position], block.columns[column]))
        found[position] = NonDataRow(column, HEADING, f"holds only the text {text}.")
    return found
