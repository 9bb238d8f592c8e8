"""The fonts and number formats of a sheet's cells, asked for a block at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from xlregress.sources.addresses import Area
from xlregress.sources.live.dialect import Aspect, Dialect
from xlregress.sources.live.session import Worksheet

ASPECTS: tuple[Aspect, ...] = get_args(Aspect)


def count_lettering(
    dialect: Dialect, sheet: Worksheet, rows_by_column: Mapping[int, Sequence[int]]
) -> Counter[tuple[object, ...]]:
    """How many of these cells have each set of ASPECTS. Only a mixed block is divided."""
    counts: Counter[tuple[object, ...]] = Counter()
    columns = sorted((column, rows) for column, rows in rows_by_column.items() if rows)
    waiting = [(columns, dict[Aspect, object]())] if columns else []
    while waiting:
        block, known = waiting.pop()
        top, bottom = min(rows[0] for _, rows in block), max(rows[-1] for _, rows in block)
        cells = sheet.range(str(Area(top, block[0][0], bottom, block[-1][0])))
        found = {each: dialect.lettering(cells, each) for each in ASPECTS if each not in known}
        known = known | {aspect: value for aspect, value in found.items() if value is not None}
        size = sum(len(rows) for _, rows in block)
        if len(known) == len(ASPECTS) or size == 1:
            counts[tuple(map(known.get, ASPECTS))] += size
        elif len(block) > 1:
            waiting += [([column], known) for column in block]
        else:
            ((column, rows),) = block
            # A long column is alike but for its first few cells.
            cut = min(len(rows) // 2, rows[0] + 2)
            waiting += [([(column, part)], known) for part in (rows[:cut], rows[cut:])]
    return counts
