"""Finds the table that a Spec means. The columns that it names settle which."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from xlregress.data.cells.text import label
from xlregress.data.tables.blocks import Block
from xlregress.data.tables.candidates import Candidate, by_name, by_shape, joined
from xlregress.data.tables.ranges import Scope, in_range, select
from xlregress.data.tables.sheet import SheetCells
from xlregress.data.tables.table import DataTable, describe
from xlregress.errors import DataError, UnknownColumnError
from xlregress.remedy import Parts, Remedy
from xlregress.sources.addresses import LAST_COLUMN, Area, bounds, on_sheet
from xlregress.sources.source import SheetInfo, Source
from xlregress.spec import Spec
from xlregress.terms import match_key
from xlregress.wording import listed

_TOP_ROWS = 1_000


def find_table(source: Source, spec: Spec) -> DataTable:
    """A one-cell range means the table around that cell, and y="" the largest table."""
    selection = select(source, spec)
    shaped: list[Candidate] = []
    for tier in _tiers(source, selection, spec, shaped):
        if fitting := [candidate for candidate in tier if candidate.fits(spec)]:
            return _with_rows(_the_one(fitting, spec).table(source, spec))
    if not shaped:
        where = on_sheet(selection.sheets[0].name, spec.range) if spec.range else None
        sheet = spec.sheet and f'the sheet "{spec.sheet}"'
        raise DataError(f"There is no table in {where or sheet or source.file or 'the data'}.")
    # None fits, so this raises the error of the one that comes nearest.
    nearest = max(shaped, key=lambda candidate: _nearness(candidate, spec))
    _check_upright(nearest, spec)
    return replace(nearest, by_alias=True).table(source, spec)


def _tiers(
    source: Source, selection: Scope, spec: Spec, shaped: list[Candidate]
) -> Iterator[Sequence[Candidate]]:
    """Candidates from the plainest reading to the most forced. `shaped` gathers the plain ones."""
    for sheets in _likeliest_first(source, selection, spec):
        cells = list(_cells(source, sheets, selection))
        is_range = selection.areas and not selection.is_one_cell
        options = [
            in_range(source.file, each, selection, spec)
            if is_range
            else (_around(tier, selection) for tier in _on_sheet(source, each, spec))
            for each in cells
        ]
        plain: list[Candidate] = []
        for rank, tier in enumerate(zip(*options, strict=True)):
            found = [candidate for candidates in tier for candidate in candidates]
            plain = plain if rank else found
            yield found
        shaped += plain
        yield [forced for each in plain for forced in each.forced(spec)]


def _likeliest_first(source: Source, selection: Scope, spec: Spec) -> list[list[SheetInfo]]:
    """Hidden sheets, and long ones with no sign of the target, are read only as a last resort."""
    visible = [sheet for sheet in selection.sheets if not sheet.hidden]
    data = [sheet for sheet in visible if not sheet.is_result]
    is_choice = len(data) > 1 and spec.y and not selection.areas
    unlikely = [sheet for sheet in data if is_choice and _lacks(source, sheet, match_key(spec.y))]
    likely = [sheet for sheet in visible if sheet not in unlikely]
    return [likely, unlikely, [sheet for sheet in selection.sheets if sheet.hidden]]


def _lacks(source: Source, sheet: SheetInfo, target: str) -> bool:
    grid = source.read(sheet.name, Area(1, 1, _TOP_ROWS, LAST_COLUMN))
    if len(grid.rows) < _TOP_ROWS // 2:
        return False
    texts = (label(cell) for column in grid.columns.values() for cell in column[:_TOP_ROWS])
    return not any(text and match_key(text) in target for text in texts)


def _cells(source: Source, sheets: Sequence[SheetInfo], selection: Scope) -> Iterator[SheetCells]:
    area = bounds(selection.areas) if selection.areas and not selection.is_one_cell else None
    if area:
        # The header may lie just above the range.
        area = area._replace(top=max(area.top - 1, 1))
    for sheet in sheets:
        cells = None if sheet.is_result else SheetCells(sheet.name, source.read(sheet.name, area))
        if cells and not cells.is_result:
            yield cells
        elif len(selection.sheets) == 1:
            raise DataError(
                f'The sheet "{sheet.name}" holds results that xlregress wrote, not data. '
                "Choose the sheet with your table."
            )


def _on_sheet(source: Source, sheet: SheetCells, spec: Spec) -> Iterator[list[Candidate]]:
    """Three readings of a whole sheet: by shape, across empty columns, and by the target's name."""
    whole = sheet.everything()
    if sheet.grid.is_table:
        body = sheet.filled(replace(whole, rows=whole.rows[1:])).rows
        yield [Candidate(None, sheet, Block(whole.columns, body, (0,)))] if whole.rows.size else []
        return
    tables = [each for each in source.named_ranges() if each.is_table and each.sheet == sheet.name]
    found = [each.with_header(spec.header) for each in by_shape(source.file, sheet, tables)]
    yield found
    yield list(joined(found))
    blocks = by_name(sheet, whole, spec, False) if spec.y and spec.header is not False else ()
    yield [Candidate(source.file, sheet, block) for block in blocks]


def _around(candidates: list[Candidate], selection: Scope) -> list[Candidate]:
    """Those that hold the selected cell or, failing that, touch it."""
    if not selection.is_one_cell:
        return candidates
    row, column, _, _ = selection.areas[0]
    beside = Area(row - 1, column - 1, row + 1, column + 1)
    holding = [each for each in candidates if each.area.holds(row, column)]
    return holding or [each for each in candidates if each.area.overlaps(beside)]


def _the_one(fitting: list[Candidate], spec: Spec) -> Candidate:
    if not spec.y:
        return max(fitting, key=lambda candidate: candidate.size)
    if len(fitting) > 1:
        fitting = [each for each in fitting if each.has_data_for(spec)] or fitting[:1]
    if len(fitting) == 1:
        return fitting[0]
    first, places = fitting[0], [describe(each.origin) for each in fitting]
    ways: Parts = (
        "Choose one, such as ",
        Remedy("the first", "range", on_sheet(first.sheet.name, str(first.area))),
    )
    if len({(each.sheet.name, each.area.left, each.area.right) for each in fitting}) == 1:
        whole = on_sheet(first.sheet.name, str(bounds(tuple(each.area for each in fitting))))
        ways += (", or ", Remedy("fit them as one", "range", whole))
    raise DataError(f"{len(fitting)} tables have these columns: {listed(places)}. ", *ways, ".")


def _nearness(candidate: Candidate, spec: Spec) -> tuple[int, int, int]:
    names = {match_key(text) for each in candidate.headings for text in (each.name, each.text)}
    wanted = [match_key(text) for text in (spec.y, *spec.x)]
    close = sum(bool(get_close_matches(text, names, 1, 0.7)) for text in wanted)
    return sum(text in names for text in wanted), close, candidate.size


def _check_upright(candidate: Candidate, spec: Spec) -> None:
    block, wanted = candidate.block, set(map(match_key, (spec.y, *spec.x)))
    rows = block.region.rows[:_TOP_ROWS].tolist()
    down = {match_key(candidate.sheet.text(row, block.columns[0])) for row in rows}
    if wanted <= down:
        raise UnknownColumnError(
            f'"{spec.y}" names a row of {describe(candidate.origin)}, not a column. Turn the table '
            "so that each case is a row: in Excel, copy it and use Paste Special > Transpose."
        )


def _with_rows(table: DataTable) -> DataTable:
    if not table.rows.size:
        raise DataError(f"There are no rows under the header of {table.headers.where}.")
    return table
