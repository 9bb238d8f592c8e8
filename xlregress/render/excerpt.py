"""The part of a table that a page or an email shows, as text."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from unicodedata import east_asian_width

from markupsafe import Markup
from msgspec import Struct

from xlregress.render.escaping import as_html
from xlregress.report.parts import Table

# Widths are in digits. A phone is 390 px wide.
_LONGEST_UNBROKEN = 24
_PHONE_WIDTH = 48
_LONG_CELL_WIDTH = 14
_PADDING = 1.5
# A wide table has its inputs in the middle and its results at the end.
_LAST_COLUMNS = 8


class ColumnHead(Struct, frozen=True):
    text: str
    numeric: bool

    @property
    def has_long_word(self) -> bool:
        return any(len(word) > _LONGEST_UNBROKEN for word in self.text.split())

    @property
    def breaks_anywhere(self) -> bool:
        """Japanese or Chinese may break after any letter, so its column needs a least width."""
        return _width(self.text) > len(self.text) + 2


class Excerpt(Struct, frozen=True):
    headings: list[ColumnHead]
    rows: list[tuple[str, ...]]
    left_out: str  # a sentence, where the table has more than is shown

    @property
    def body(self) -> Markup:
        """The rows as HTML. A loop in the sandbox would take several times as long."""
        columns = map(_cells, zip(*self.rows, strict=True), self.headings)
        return Markup("\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)))

    @property
    def names(self) -> int:
        """How many columns a phone sets on a line above the others: 0 if all of them fit."""
        if self._fit(range(len(self.headings))):
            return 0
        first_number = next((at for at, each in enumerate(self.headings) if each.numeric), 0)
        return max(first_number, 1)

    def for_phone(self) -> tuple[list[str], "Excerpt"]:
        """A line to go above each row, and the columns that then fit: an email cannot scroll."""
        names, every = self.names, range(len(self.headings))
        if not names:
            return [""] * len(self.rows), self
        kept = [at for at in every[names:] if not _long_ones(row[at] for row in self.rows)]
        while not self._fit(kept):
            del kept[0]
        moved = {at: self.headings[at] for at in every if at not in kept}
        lines = [
            " · ".join(_in_a_line(row[at], heading) for at, heading in moved.items() if row[at])
            for row in self.rows
        ]
        rows = [tuple(row[at] for at in kept) for row in self.rows]
        return lines, Excerpt([self.headings[at] for at in kept], rows, self.left_out)

    def _fit(self, columns: Iterable[int]) -> bool:
        return all(width <= _PHONE_WIDTH for width in accumulate(map(self._least_width, columns)))

    def _least_width(self, at: int) -> float:
        heading = self.headings[at]
        head = _LONG_CELL_WIDTH if heading.has_long_word else _widest_word(heading.text)
        texts = {row[at] for row in self.rows}
        long = _long_ones(texts)
        unbroken = map(_width if heading.numeric else _widest_word, texts - long)
        return max(head, _LONG_CELL_WIDTH if long else 0, *unbroken) + _PADDING


def excerpt(table: Table, most_rows: int = 100, most_columns: int = 13) -> Excerpt:
    count, columns, cut = min(len(table), most_rows), list(table.columns), []
    if count < len(table):
        cut.append(f"the first {count:,} of {len(table):,} rows")
    if len(columns) > most_columns:
        cut.append(f"{most_columns} of {len(columns):,} columns")
        last = min(_LAST_COLUMNS, most_columns - 1)
        del columns[most_columns - last : len(columns) - last]
    texts = [column.texts(count) for column in columns]
    return Excerpt(
        headings=[ColumnHead(column.heading, not column.is_text) for column in columns],
        rows=list(zip(*texts, strict=True)),
        left_out=f"These are {' and '.join(cut)}. The workbook has the rest." if cut else "",
    )


def _cells(texts: Sequence[str], heading: ColumnHead) -> list[str]:
    """A number never wraps; a remark that stands in for one may."""
    usual = ' class="n"' if heading.numeric else ""
    long = _long_ones(texts)
    return [
        f'<td class="long">{html}</td>' if text in long else f"<td{usual}>{html}</td>"
        for text, html in zip(texts, as_html(texts), strict=True)
    ]


def _in_a_line(text: str, heading: ColumnHead) -> str:
    return f"{heading.text} {text}" if heading.numeric else text


def _long_ones(texts: Iterable[str]) -> set[str]:
    most = _LONGEST_UNBROKEN
    return {text for text in texts if 2 * len(text) > most and _width(text) > most}


def _widest_word(text: str) -> int:
    return max(map(_width, text.split()), default=0)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in text)
