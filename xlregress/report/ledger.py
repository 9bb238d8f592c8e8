"""The account of every row, as tables."""

from collections import Counter
from collections.abc import Sequence

from xlregress.data.dataset import Excluded, Ledger
from xlregress.formats import COUNT, ROW
from xlregress.report.parts import Column, Table
from xlregress.wording import listed

_FEW = 10


def ledger_tables(ledger: Ledger, shareable: bool) -> list[Table]:
    counts = {
        "Fitted": ledger.fitted,
        "Predicted (blank target)": ledger.predicted,
        "Left out": ledger.left_out,
        "Read in all": ledger.read,
    }
    totals = [Column("Rows", list(counts)), Column("Count", list(counts.values()), COUNT)]
    skipped = [
        Column("Column", [each.column for each in ledger.skipped]),
        Column("Why", [each.reason for each in ledger.skipped]),
    ]
    tables = [
        Table("ledger", "notes", "Every row accounted for", totals),
        Table(
            "skipped", "notes", "Columns not used", skipped, "To use one, name it as a predictor."
        ),
        _conversions(ledger, shareable),
    ]
    if shareable or len(ledger.excluded) > _FEW:
        tables.append(_causes(ledger.excluded))
    if not shareable:
        tables.append(_cells(ledger.excluded))
    return [table for table in tables if len(table)]


def _causes(excluded: Sequence[Excluded]) -> Table:
    counts = Counter((each.column, each.cause) for each in excluded).most_common()
    columns = [
        Column("Column", [column or "(whole row)" for (column, _), _ in counts]),
        Column("Cause", [cause for (_, cause), _ in counts]),
        Column("Rows", [count for _, count in counts], COUNT),
    ]
    note = "A row with several faults is counted under each."
    return Table("causes", "notes", "Why rows were left out", columns, note)


def _cells(excluded: Sequence[Excluded]) -> Table:
    columns = [
        Column("Row", [each.row for each in excluded], ROW),
        Column("Cell", [each.cell for each in excluded]),
        Column("Reason", [each.reason for each in excluded]),
    ]
    return Table("excluded", "notes", "Rows left out", columns)


def _conversions(ledger: Ledger, shareable: bool) -> Table:
    found = ledger.conversions
    columns = [
        Column("Column", [each.column for each in found]),
        Column("What", [each.what for each in found]),
        Column("Cells", [each.count for each in found], COUNT),
    ]
    if not shareable:
        places = [
            listed([*each.cells, *["others"] * (each.count > len(each.cells))]) for each in found
        ]
        columns += [Column("Where", places), Column("Example", [each.example for each in found])]
    return Table("conversions", "notes", "Cells converted", columns, "Your file is unchanged.")
