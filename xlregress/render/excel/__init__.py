"""A Report as result sheets, ready to be written into any workbook."""

from collections.abc import Iterable, Sequence

from xlregress.render.excel.appearance import OldSheet, carry_over
from xlregress.render.excel.hidden_row import store_record
from xlregress.render.excel.layout import Layout, free_name
from xlregress.render.excel.listing import listing_sheet
from xlregress.render.excel.sheet import Sheet
from xlregress.render.excel.styles import Look
from xlregress.report.parts import Report, Table
from xlregress.sources.sheet_mark import SHEET_MARK
from xlregress.spec import Branding

__all__ = ["OldSheet", "Sheet", "render_sheets", "table_sheet"]


def render_sheets(
    report: Report,
    taken_names: Iterable[str] = (),
    saved_model: str = "",
    old_sheets: Iterable[OldSheet] = (),
) -> list[Sheet]:
    """The sheets in tab order, under names that are not taken."""
    sheets = Layout(report, taken_names).sheets()
    if saved_model:
        store_record(sheets, saved_model)
    # After the record, so that the next refresh can still tell the user's widths from ours.
    carry_over(sheets, old_sheets)
    return sheets


def table_sheet(name: str, table: Table, branding: Branding, links: Sequence[str] = ()) -> Sheet:
    """One table as a sheet. `links` has a URL, or "" for none, for each line."""
    look = Look(branding.colour)
    return listing_sheet(free_name(name, set()), look, SHEET_MARK, table, links=links)
