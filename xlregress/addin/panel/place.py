"""Which sheet and range the panel is on."""

from msgspec import Struct, structs

from xlregress.addin.host import Host
from xlregress.addin.panel.choices import Choices
from xlregress.data.tables.table import DataTable
from xlregress.following import corner
from xlregress.sources.addresses import parse_area, parse_reference
from xlregress.sources.source import Source
from xlregress.spec import Spec


class Places(Struct):
    """Where else the data might be."""

    workbook: str
    is_live: bool
    sheets: list[str]
    ranges: list[str]  # Tables and defined names


def places_in(source: Source, host: Host) -> Places:
    sheets = [each.name for each in source.sheets() if each.name and not each.is_result]
    names = dict.fromkeys(each.name for each in source.named_ranges())
    return Places(host.name, host.is_live, sheets, list(names))


def is_one_cell(cells: str | None) -> bool:
    area = parse_area(cells or "")
    return area is not None and area[:2] == area[2:]


def to_find(choices: Choices, source: Source) -> Spec:
    """A range that says which sheet it is on overrules the list of sheets."""
    cells, sheet = (choices.range or "").strip(), choices.sheet
    homes = [r.sheet for r in source.named_ranges() if r.name.casefold() == cells.casefold()]
    reference = parse_reference(cells)
    if (homes and sheet not in homes) or (reference and reference.sheet):
        sheet = None
    return Spec(y="", sheet=sheet, range=cells or None, header=choices.header)


def settled(choices: Choices, table: DataTable) -> Choices:
    """Stay on the table that was found. One cell means the table around it, however it grows."""
    cells = (choices.range or "").strip()
    reference = parse_reference(cells)
    if reference and reference.sheet:
        cells = ",".join(map(str, reference.areas))
    return structs.replace(
        choices, sheet=table.origin.sheet, range=cells or corner(table.origin.range)
    )
