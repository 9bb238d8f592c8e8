"""Where a table's header is and where its body ends, judged by the sorts of its cells."""

import re
from itertools import compress

import numpy as np
from msgspec import Struct

from xlregress.data.cells.readings import DATE, EMPTY, MARK, WORD
from xlregress.data.cells.text import level_key
from xlregress.data.cells.units import looks_like_unit
from xlregress.data.tables.doubtful_rows import LONG_GAP
from xlregress.data.tables.sheet import Region, SheetCells, is_value
from xlregress.data.tables.survey_headers import lists_items
from xlregress.patterns import lazy_pattern
from xlregress.variables import Indexes, Mask

LOOK_AHEAD = 30
_MOST_ROWS_AROUND = 200
_MOST_HEADER_ROWS = 4
_MOST_TITLE_ROWS = 8
_MOST_DETAIL_ROWS = 25
_MOST_SCRATCH_ROWS = 5
_LONGEST_STEP = 10  # years
_PAGE = lazy_pattern(r"\b(page|continued|cont'?d)\b", re.IGNORECASE)
_NOTE = lazy_pattern(r"[*†‡#`(\[]|(notes?|sources?|end)\b|.*:|(\S+ ){3}", re.IGNORECASE)


class Block(Struct, frozen=True, eq=False):
    """A table, by positions in a SheetCells. Its body has no empty rows."""

    columns: Indexes
    body: Indexes
    header: tuple[int, ...] = ()  # top down: any group rows, then the row of names
    units: int | None = None
    # A row at which the table may end, or go on, and the last row if it ends the other way.
    parting: tuple[int, int] | None = None

    @property
    def region(self) -> Region:
        return Region(np.concatenate([np.array(self.header, np.intp), self.body]), self.columns)

    @property
    def rows(self) -> Indexes:
        """All of them, the row of units included."""
        units = () if self.units is None else (self.units,)
        return np.concatenate([np.array((*self.header, *units), np.intp), self.body])


def names_in(sheet: SheetCells, row: int, columns: Indexes) -> list[str]:
    return list(map(level_key, sheet.texts(row, columns)))


class Shape:
    """A region that has no empty rows. Rows are counted from its top."""

    def __init__(self, sheet: SheetCells, region: Region) -> None:
        self.sheet, self.rows, self.columns = sheet, region.rows, region.columns
        self.sorts = sheet.matrix(region)
        self.values, self.words = is_value(self.sorts), self.sorts == WORD
        self.widths = (self.sorts != EMPTY).sum(axis=1)
        self.has_values: Mask = self.values.sum(axis=1) > 0
        steps = np.diff(sheet.row_numbers[self.rows], prepend=-1)
        self.after_gap: Mask = steps > 1
        self.after_long_gap: Mask = steps > LONG_GAP
        self._headers: dict[int, list[str]] = {}
        self._first_uses: dict[tuple[int, int], Indexes] = {}

    def head(self) -> tuple[Block, int]:
        """The header rows, and where the body starts."""
        names = None
        for row in range(min(len(self.rows), _MOST_ROWS_AROUND)):
            if self.heads(row):
                names = row
            elif self.has_values[row] and self._is_wide(row):
                break
        else:
            if not self.has_values.any():
                names = int(np.argmax(self.widths >= np.median(self.widths)))
        if names is None:
            start = next((r for r in range(len(self.rows)) if self._is_wide(r)), 0)
            return Block(self.columns, self.rows[:0]), start
        if names and self.is_units(names) and self._names_above(names):
            names -= 1
        if names + 2 < len(self.rows) and not self.has_values[names + 1]:
            pair = [self.sheet.texts(row, self.columns) for row in self.rows[names : names + 2]]
            names += int(lists_items(*pair))
        top = names
        while top and names - top < _MOST_HEADER_ROWS - 1 and self._is_group_row(top - 1):
            top -= 1
        has_units = names + 1 < len(self.rows) and self.is_units(names + 1)
        header = tuple(self.rows[top : names + 1].tolist())
        units = int(self.rows[names + 1]) if has_units else None
        return Block(self.columns, self.rows[:0], header, units), names + 1 + has_units

    def heads(self, row: int) -> bool:
        """Whether the row has names, or years, over the numbers below it."""
        numeric = self._numeric(row + 1)
        names = int((self.words[row] & numeric).sum())
        if not (numeric.any() and self._is_wide(row)):
            return False
        if not self.has_values[row]:
            return names > 0
        periods = self._periods(row)
        others = int((self.values[row] & ~periods).sum())
        if others:
            return names > 2 * others
        return names > 0 or (periods.sum() > 1 and self._counts_up(row))

    def is_units(self, row: int) -> bool:
        if not (self.words[row] & self._numeric(row + 1)).any():
            return False
        texts = [text for text in self.sheet.texts(self.rows[row], self.columns) if text]
        units = sum(map(looks_like_unit, texts))
        is_missing = self.sorts[row] == MARK
        if self.values[row].any() and units < len(texts):
            return False
        return bool(2 * (units - is_missing.sum()) >= len(texts) - is_missing.sum())

    def end(self, start: int) -> int:
        """Where the next table down begins, or the region ends."""
        width = self.widths[start : start + LOOK_AHEAD].min(initial=len(self.columns))
        could_head = (self.words.sum(axis=1) > 1) & ~self.has_values
        after_title = self.after_gap[1:] | (self.widths[:-1] == 1) & (self.widths[1:] > 1)
        rows = np.flatnonzero(after_title) + 1
        below = np.minimum(rows + 1, len(self.rows) - 1)
        here, under = (self.sheet.periods(self.rows[each], self.columns) for each in (rows, below))
        could_head[rows] |= (here & ~under).sum(axis=1) > 1
        could_head[np.flatnonzero(self.has_values).max(initial=0) :] = False
        stop = self._toolpak_beneath(start)
        for row in (np.flatnonzero(could_head[start + 1 : stop]) + start + 1).tolist():
            top, highest = row, max(start + 1, row - _MOST_TITLE_ROWS)
            while top > highest and not self.after_gap[top] and not self.has_values[top - 1]:
                top -= 1
            # Export details, as name and value, can sit right on top of the table.
            under_details = (
                row - start < _MOST_DETAIL_ROWS and width <= 2 and self._breaks_with(start, row)
            )
            if (self.after_gap[top] or under_details) and self._starts_table(row, start):
                return top
            if self._is_another_header(row, start):
                return row - int(self.widths[row - 1] == 1 and not self.has_values[row - 1])
        return stop

    def parting(self, start: int, end: int) -> tuple[int, int] | None:
        """The first row of the body that could head another table, and the row before it."""
        numeric = self._numeric(start, end)
        header, is_wordy = self._header(start), self.words[start:end, numeric].all(axis=1)
        for row in (start + 1 + np.flatnonzero(is_wordy[1:-1] & numeric.any())).tolist():
            texts = names_in(self.sheet, self.rows[row], self.columns)
            names = list(compress(texts, numeric))
            is_new = names != list(compress(header, numeric))
            are_names = all(name[:1].isalpha() for name in names) and len(set(names)) == len(names)
            # One word among numbers is likelier a remark.
            is_many = len(names) > 1 or bool(set(texts) & set(header) - {""})
            if (
                is_new
                and are_names
                and is_many
                and self.has_values[start:row].any()
                and self.heads(row)
            ):
                return int(self.rows[row]), int(self.rows[row - 1])
        return None

    def _header(self, start: int) -> list[str]:
        """The names above the body that starts here."""
        if start not in self._headers:
            row = start - 2 if start > 1 and self.is_units(start - 1) else start - 1
            self._headers[start] = (
                names_in(self.sheet, self.rows[row], self.columns) if start else []
            )
        return self._headers[start]

    def _is_another_header(self, row: int, start: int) -> bool:
        """Whether the row has the header's names in other places, or under a title of its own."""
        ours, theirs = self._header(start), names_in(self.sheet, self.rows[row], self.columns)
        shared = set(compress(ours, self._numeric(start))) & set(theirs) - {""}
        if not (shared and self.has_values[start:row].any()):
            return False
        if ours != theirs:
            return self.heads(row)
        if self.widths[row - 1] > 1 or self.has_values[row - 1]:
            return False
        title, *above = (
            "".join(names_in(self.sheet, self.rows[at], self.columns))
            for at in (row - 1, *range(start))
        )
        return title not in above and not _PAGE.search(title)

    def _toolpak_beneath(self, start: int) -> int:
        titles = [row for row, column in self.sheet.toolpak_titles if column in self.columns]
        if not titles:
            return len(self.rows)
        rows = np.flatnonzero(np.isin(self.rows, titles) & ~self.has_values)
        return int(rows[rows > start].min(initial=len(self.rows)))

    def _without_scratch(self, start: int, end: int) -> int:
        """A cell or two, far below the table, are no part of it."""
        counts = self.values[start:end].sum(axis=1)
        widths, usual = self.widths[start:end], np.median(counts[:LOOK_AHEAD])
        is_case = (widths > 2) | ((widths == 2) & (counts >= usual))
        after = max(
            start + 1 + int(np.flatnonzero(is_case).max(initial=0)), end - _MOST_SCRATCH_ROWS
        )
        return int((after + np.flatnonzero(self.after_long_gap[after:end])).min(initial=end))

    def without_notes(self, start: int, end: int) -> int:
        """The end of the body, less the notes beneath it."""
        numeric = self._numeric(start, end)
        if not numeric.any():
            return end
        end = self._without_scratch(start, end)
        values = self.values[start:end, numeric].sum(axis=1)
        words = self.words[start:end, numeric].sum(axis=1)
        is_case = (values > words) | ((values > 0) & (self.widths[start:end] > 2))
        last = start + int(np.flatnonzero(is_case)[-1]) if is_case.any() else end
        beneath = range(last + 1, min(end, last + _MOST_ROWS_AROUND))
        return next((row for row in beneath if self._is_note(row, start, numeric)), end)

    def _is_note(self, row: int, start: int, numeric: Mask) -> bool:
        among_numbers = bool(self.words[row, numeric].any())
        if self.widths[row] == 1:
            text = "".join(self.sheet.texts(self.rows[row], self.columns))
            if _NOTE.match(text) and not self._has_known_word(row, start):
                return True
            if among_numbers and len(self.columns) > 1:
                return True
        # A row to predict may hold nothing but a category.
        return bool(self.after_gap[row]) and (among_numbers or not self._has_known_word(row, start))

    def _has_known_word(self, row: int, start: int) -> bool:
        columns = self.columns[self.words[row]].tolist()
        return any(self._first_use(row, column, start) < row for column in columns)

    def _first_use(self, row: int, column: int, start: int) -> int:
        readings = self.sheet.readings[column]
        if (column, start) not in self._first_uses:
            firsts = np.full(len(readings.distinct) + 1, len(self.rows))
            np.minimum.at(
                firsts, readings.codes[self.rows[start:]], np.arange(start, len(self.rows))
            )
            self._first_uses[column, start] = firsts
        return int(self._first_uses[column, start][readings.codes[self.rows[row]]])

    def _starts_table(self, row: int, start: int) -> bool:
        if self.widths[row] < 2 or not self.heads(row):
            return False
        numeric = self._numeric(row + 1)
        names = list(filter(None, self.sheet.texts(self.rows[row], self.columns[numeric])))
        is_wordy_case = len(names) > len(set(names)) == 1 or self._has_known_word(row, start)
        if is_wordy_case and (numeric == self._numeric(start, min(row, start + LOOK_AHEAD))).all():
            return False
        if not self.has_values[row]:
            return True
        # Among values that run into the thousands, 1950 and 2010 are no years.
        return self._counts_up(row) or bool((self.words[row] & numeric).any())

    def _breaks_with(self, start: int, row: int) -> bool:
        """Whether the rows from here on are wider, or have numbers where there were words."""
        turns_numeric = self.words[start:row].all(axis=0) & self._numeric(row + 1)
        return bool(self.widths[row] > max(2, self.widths[start:row].max()) or turns_numeric.any())

    def _counts_up(self, row: int) -> bool:
        """Whether the years or dates of a row go in small steps, as those of a header do."""
        columns = self.columns[self._periods(row)].tolist()
        values = [self.sheet.readings[column].first[self.rows[row]] for column in columns]
        steps = np.abs(np.diff(list(dict.fromkeys(values))))
        is_date = (self.sorts[row] == DATE).any()
        return bool(steps.size and (is_date or steps.max() <= _LONGEST_STEP))

    def _periods(self, row: int) -> Mask:
        """Years or dates in the row that stand over other kinds of number."""
        periods = self.sheet.periods(self.rows[row], self.columns)
        below = range(row + 1, min(row + 4, len(self.rows)))
        for other in below if periods.any() else ():
            periods &= ~self.sheet.periods(self.rows[other], self.columns)
        return periods

    def _numeric(self, start: int, end: int | None = None) -> Mask:
        """The columns that hold mostly values in the rows from here down."""
        rows = slice(start, end or start + LOOK_AHEAD)
        values = self.values[rows].sum(axis=0)
        numeric: Mask = (values > 0) & (
            values >= (self.words[rows] & self.has_values[rows, None]).sum(axis=0)
        )
        return numeric

    def _is_wide(self, row: int) -> bool:
        """Wider than a title or a line of export details."""
        rows = slice(row + 1, row + 1 + LOOK_AHEAD)
        below = np.sort(self.widths[rows][self.has_values[rows]])
        usual = below[len(below) // 2] if below.size else 1
        return bool(self.widths[row] >= min(2, usual) and 2 * self.widths[row] >= min(usual, 6))

    def _names_above(self, row: int) -> bool:
        return (
            not self.after_gap[row]
            and self.widths[row - 1] >= self.widths[row]
            and self.heads(row - 1)
        )

    def _is_group_row(self, row: int) -> bool:
        if self.after_gap[row + 1]:
            return False
        if self.has_values[row]:
            periods = self.sheet.periods(self.rows[row], self.columns)
            if (self.values[row] & ~periods).any():
                return False
        is_title = self.widths[row] == 1 and self.sorts[row, 0] != EMPTY
        return not is_title or self.sorts[row + 1, 0] == EMPTY
