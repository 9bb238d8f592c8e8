"""The part of a table that a page or an email shows, as text."""

from dataclasses import dataclass

from markupsafe import Markup, escape

from xlregress.render.printable import printable
from xlregress.report.parts import Table

_LONGEST_UNBROKEN = 24
# A wide table has its inputs in the middle and its results at the end.
_LAST_COLUMNS = 8


@dataclass(frozen=True)
class ColumnHead:
    text: str
    numeric: bool

    @property
    def has_long_word(self) -> bool:
        return any(len(word) > _LONGEST_UNBROKEN for word in self.text.split())


@dataclass(frozen=True)
class Excerpt:
    headings: list[ColumnHead]
    rows: list[tuple[str, ...]]
    left_out: str  # a sentence, where the table has more than is shown

    @property
    def body(self) -> Markup:
        """The rows as HTML. A loop in the sandbox would take several times as long."""
        cells = ("".join(map(_cell, row, self.headings)) for row in self.rows)
        return Markup("\n".join(f"<tr>{row}</tr>" for row in cells))


def excerpt(table: Table, most_rows: int = 100, most_columns: int = 13) -> Excerpt:
    count, columns, cut = min(len(table), most_rows), list(table.columns), []
    if count < len(table):
        cut.append(f"the first {count:,} of {len(table):,} rows")
    if len(columns) > most_columns:
        cut.append(f"{most_columns} of {len(columns):,} columns")
        last = min(_LAST_COLUMNS, most_columns - 1)
        del columns[most_columns - last : len(columns) - last]
    texts = [[column.text_at(row) for row in range(count)] for column in columns]
    return Excerpt(
        headings=[ColumnHead(column.heading, not column.is_text) for column in columns],
        rows=list(zip(*texts, strict=True)),
        left_out=f"These are {' and '.join(cut)}. The workbook has the rest." if cut else "",
    )


def _cell(text: str, heading: ColumnHead) -> str:
    """A number never wraps; a remark that stands in for one may."""
    html = str(escape(printable(text)))
    if len(text) > _LONGEST_UNBROKEN:
        return f'<td class="long">{html}</td>'
    return f'<td class="n">{html}</td>' if heading.numeric else f"<td>{html}</td>"
