"""Which of our sheets in an open workbook a refresh must not delete."""

from collections.abc import Collection, Iterator

from xlregress.render.excel.hidden_row import CHART_NAME, sheets_named_in
from xlregress.render.excel.styles import FILLS
from xlregress.sources.addresses import LAST_COLUMN, LAST_ROW, Area
from xlregress.sources.live.book import LiveBook, area_of
from xlregress.sources.live.dialect import MIXED, NO_FILL, WHOLE_SHEET, Dialect
from xlregress.sources.live.grid import formulas_in
from xlregress.sources.live.rules import rule_formulas
from xlregress.sources.live.session import Worksheet, in_excel

# Excel keeps these for each sheet's own printing and filter.
_BUILT_IN_NAMES = ("Print_Area", "Print_Titles", "_FilterDatabase")
# The arrows of a filter or a list of choices count as shapes too.
_OUR_SHAPES = (CHART_NAME, "Drop Down")


@in_excel
def sheets_in_use(live: LiveBook, names: Collection[str]) -> set[str]:
    """Those of `names` that something else refers to, or that the user has marked or added to.

    It raises WithheldError or RefusedError where Excel does not show all that might refer to them.
    """
    added_to = {name for name in names if _was_added_to(live.dialect, live.book.sheets[name])}
    free = set(names) - added_to
    return added_to | sheets_named_in("\n".join(_references(live, free) if free else ()), free)


def _was_added_to(dialect: Dialect, sheet: Worksheet) -> bool:
    return (
        len(sheet.tables) > 0
        or any(not shape.name.startswith(_OUR_SHAPES) for shape in sheet.shapes)
        or dialect.link_count(sheet) > 0
        or len(sheet.range(WHOLE_SHEET).conditional_formats) > 0
        or bool(dialect.special_cells(sheet, WHOLE_SHEET, "commented"))
        or _is_highlighted(dialect, sheet)
    )


def _is_highlighted(dialect: Dialect, sheet: Worksheet) -> bool:
    """Only cells of mixed fills are divided, so the plain rows of a long table take one call."""
    ours = {NO_FILL, dialect.tab_colour(sheet), *FILLS} - {MIXED}
    waiting = [Area(1, 1, LAST_ROW, LAST_COLUMN)]
    while waiting:
        top, left, bottom, right = area = waiting.pop()
        if dialect.fill(sheet.range(str(area))) in ours:
            continue
        if top < bottom:
            cut = _cut(top, bottom)
            waiting += [area._replace(top=cut + 1), area._replace(bottom=cut)]
        elif left < right:
            cut = _cut(left, right)
            waiting += [area._replace(left=cut + 1), area._replace(right=cut)]
        else:
            return True
    return False


def _cut(first: int, last: int) -> int:
    """Nearer the start than the middle, since that is where a sheet's cells are."""
    return min(2 * first + 2, (first + last) // 2)


def _references(live: LiveBook, ours: set[str]) -> Iterator[str]:
    for name in live.book.names:
        if not name.name.endswith(_BUILT_IN_NAMES):
            yield str(name.refers_to)
    yield from live.dialect.chart_sheet_series(live.book)
    for sheet in live.book.sheets:
        if sheet.name not in ours:
            found = formulas_in(live.dialect, sheet, area_of(sheet.used_range))
            yield from (text for _, text in found)
            yield from live.dialect.drawn_from(sheet)
            yield from rule_formulas(live.dialect, sheet)
