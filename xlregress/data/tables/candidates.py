"""The tables that a sheet or a range could hold, and whether each has the named columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlregress.data.cells.readings import EMPTY, WORD
from xlregress.data.cells.text import label
from xlregress.data.dataset import Origin
from xlregress.data.tables.blocks import Block, bands, block_under, blocks_in
from xlregress.data.tables.headings import Heading, headings
from xlregress.data.tables.sheet import Region, SheetCells, is_value
from xlregress.data.tables.table import DataTable, describe
from xlregress.errors import UnknownColumnError
from xlregress.formula import parse_formula
from xlregress.sources.addresses import Area, letters
from xlregress.sources.source import NamedRange, Source
from xlregress.spec import Spec
from xlregress.terms import Headers, match_key
from xlregress.variables import Indexes
from xlregress.wording import listed

_MOST_HEADER_GUESSES = 20
_ROWS_WITH_NUMERIC_HEADERS = 30


@dataclass(frozen=True, eq=False)
class Candidate:
    file: str | None
    sheet: SheetCells
    block: Block
    name: str | None = None
    given: tuple[str, ...] = ()  # the names of a Table that shows no header row
    given_range: str = ""
    by_alias: bool = False  # columns also answer to the upper rows of their header

    @cached_property
    def area(self) -> Area:
        return self.sheet.area(self.block.region)

    @cached_property
    def origin(self) -> Origin:
        return Origin(self.file, self.sheet.name, self.given_range or str(self.area), self.name)

    @cached_property
    def headings(self) -> list[Heading]:
        return headings(self.sheet, self.block, self.given)

    @cached_property
    def size(self) -> int:
        """How many numbers and dates it holds."""
        return int(is_value(self.sheet.matrix(Region(self.block.body, self.block.columns))).sum())

    def with_header(self, header: bool | None) -> "Candidate":
        """As --header or --no-header says, where that differs from what its shape suggests."""
        block = self.block
        if header is False and block.header:
            units = [] if block.units is None else [block.units]
            body = np.concatenate([[block.header[-1], *units], block.body])
            return replace(self, block=Block(block.columns, body))
        if header and not block.header and not self.given:
            return replace(self, block=Block(block.columns, block.body[1:], (int(block.body[0]),)))
        return self

    def forced(self, spec: Spec) -> list["Candidate"]:
        """Readings to try when its plain names lack a column: by alias, and as having no header."""
        header = self.sheet.matrix(
            Region(np.array(self.block.header[-1:], np.intp), self.block.columns)
        )
        readings = [replace(self, by_alias=True)]
        if spec.header is None and is_value(header).any():
            readings.append(self.with_header(False))
        return [each for each in readings if each.fits(spec)][:1]

    def table(self, source: Source, spec: Spec) -> DataTable:
        return DataTable(source, self.sheet, self.block, self.named_for(spec), self.origin)

    def fits(self, spec: Spec) -> bool:
        try:
            self.named_for(spec)
        except UnknownColumnError:
            return False
        return True

    def has_data_for(self, spec: Spec) -> bool:
        """Whether the target has the two numbers that the least of fits needs."""
        named = self.named_for(spec)
        target = _columns_named(spec, Headers((each.name for each in named), ""))[0]
        column = self.block.columns[[each.name for each in named].index(target)]
        return bool(is_value(self.sheet.sorts[self.block.body, column]).sum() > 1)

    def named_for(self, spec: Spec) -> list[Heading]:
        """Its headings, under the names that the Spec uses. Raises UnknownColumnError."""
        where, names = describe(self.origin), [heading.name for heading in self.headings]
        try:
            if spec.y:
                _columns_named(spec, Headers(names, where))
            return self.headings
        except UnknownColumnError as error:
            if not self.by_alias:
                raise
            unknown = error
        taken = set(map(match_key, names))
        uses = Counter(match_key(alias) for each in self.headings for alias in each.aliases)
        aliases = {
            alias: heading
            for heading in self.headings
            for alias in heading.aliases
            if match_key(alias) not in taken and uses[match_key(alias)] == 1
        }
        try:
            used = _columns_named(spec, Headers([*names, *aliases], where))
        except UnknownColumnError:
            raise self._repeated(spec, uses, taken) or unknown from None
        renamed = {aliases[name]: name for name in used if name in aliases}
        named = [replace(each, name=renamed.get(each, each.name)) for each in self.headings]
        _columns_named(spec, Headers((heading.name for heading in named), where))
        return named

    def _repeated(self, spec: Spec, uses: Counter[str], taken: set[str]) -> Exception | None:
        for text in (spec.y, *spec.x):
            if uses[key := match_key(text)] > 1 and key not in taken:
                same = [each for each in self.headings if key in map(match_key, each.aliases)]
                return UnknownColumnError(
                    f'"{text}" heads columns {listed(letters(each.column) for each in same)} of '
                    f"{describe(self.origin)}. Choose one by its full name: "
                    + listed((f'"{each.name}"' for each in same), last="or")
                    + "."
                )
        return None


def _columns_named(spec: Spec, headers: Headers) -> list[str]:
    formula = parse_formula(spec, headers)
    return [*formula.columns, *formula.categorical, *formula.reference]


def excel_table(file: str | None, sheet: SheetCells, table: NamedRange) -> Candidate | None:
    area = table.areas[0]
    area = area._replace(bottom=area.bottom - table.has_totals_row)
    region = sheet.filled(sheet.within(area))
    if not region.rows.size:
        return None
    if not table.headers:
        block = Block(region.columns, region.rows[1:], (int(region.rows[0]),))
        return Candidate(file, sheet, block, table.name, given_range=str(area))
    names = dict(enumerate(table.headers, area.left))
    given = tuple(names.get(sheet.column_numbers[column], "") for column in region.columns)
    return Candidate(file, sheet, Block(region.columns, region.rows), table.name, given, str(area))


def by_shape(file: str | None, sheet: SheetCells, tables: Sequence[NamedRange]) -> list[Candidate]:
    """The sheet's Excel Tables, and the blocks of cells outside them."""
    found = [candidate for table in tables if (candidate := excel_table(file, sheet, table))]
    outside = sheet.without([table.areas[0] for table in tables])
    return found + [
        Candidate(file, outside, block) for block in blocks_in(outside, sheet.everything())
    ]


def joined(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Blocks with the same rows may be one table, with empty columns as spacers."""
    groups: dict[tuple[object, ...], list[Candidate]] = {}
    for each in candidates:
        if each.block.body.size and not each.given:
            key = each.sheet.name, each.block.header[-1:], each.block.body[-1]
            groups.setdefault(key, []).append(each)
    for first, *others in groups.values():
        if others:
            blocks = [each.block for each in (first, *others)]
            columns = np.unique(np.concatenate([block.columns for block in blocks]))
            body = np.unique(np.concatenate([block.body for block in blocks]))
            block = replace(first.block, columns=columns, body=body)
            yield Candidate(first.file, first.sheet.whole, block)


def by_name(sheet: SheetCells, region: Region, spec: Spec, is_range: bool) -> Iterator[Block]:
    """A table under each cell that holds the target's name, for headers of an unusual shape."""
    wanted = match_key(spec.y)
    cells = [
        (row, column)
        for column in region.columns.tolist()
        for row in _rows_holding(sheet, region.rows, column, wanted)
    ]
    for row, column in sorted(cells)[:_MOST_HEADER_GUESSES]:
        below = sheet.filled(Region(region.rows[region.rows >= row], region.columns))
        if not is_range:
            top = sheet.filled(Region(below.rows[:2], below.columns))
            band = next(band for band in bands(sheet, top) if column in band.columns)
            below = sheet.filled(Region(below.rows, band.columns))
        yield block_under(sheet, below, to_the_end=is_range)


def _rows_holding(sheet: SheetCells, rows: Indexes, column: int, wanted: str) -> list[int]:
    readings, sorts = sheet.readings[column], sheet.sorts[rows, column]
    spellings = (wanted, wanted.removeprefix("log(").removesuffix(")"))
    words = rows[sorts == WORD]
    codes = [
        code
        for code in np.unique(readings.codes[words]).tolist()
        if match_key(label(readings.distinct[code])) in spellings
    ]
    top = rows[sorts != EMPTY][:_ROWS_WITH_NUMERIC_HEADERS].tolist()
    named = [row for row in top if match_key(sheet.text(row, column)) in spellings][:1]
    return sorted({*named, *words[np.isin(readings.codes[words], codes)].tolist()})
