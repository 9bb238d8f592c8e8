"""Thousands that pass for decimals: 866, 965, 1.059, 1.202."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlregress.data.cells.readings import NUMBER
from xlregress.data.cells.text import label
from xlregress.data.columns.ambiguity import Habits
from xlregress.data.columns.draft import Draft
from xlregress.remedy import Remedy
from xlregress.variables import Floats

_WHOLE_NUMBERS_THAT_SETTLE = 3


def read_thousands(draft: Draft, habits_of: Callable[[int], Habits]) -> None:
    """Whole numbers in the hundreds, and all the others small and with three decimals."""
    readings, numbers = draft.readings, draft.cells(NUMBER)
    small = np.fmin(np.abs(readings.first), np.abs(readings.second))
    if not _stop_short_of_1000(small[numbers]):
        return
    habits = habits_of(NUMBER)
    broken = numbers & (small % 1 > 0)
    top = np.ceil(small[broken].max())
    hundreds = np.unique(small[numbers & (small > 10 * top)])
    two_ways = numbers & readings.two_ways()
    is_typed = bool(two_ways[broken].all())
    has_comma = np.abs(readings.second[broken]) == small[broken]
    has_comma &= np.abs(readings.first[broken]) != small[broken]
    if has_comma.any() != has_comma.all() or hundreds.size < (1 if is_typed else 2):
        return
    grouped = not has_comma.any()  # the way of reading that takes the mark for a separator
    is_settled = is_typed and hundreds.size >= _WHOLE_NUMBERS_THAT_SETTLE
    if (is_typed and habits.other_columns == grouped) or not (grouped or habits.other_columns):
        return  # nothing speaks for decimals
    if not is_typed:
        # A spreadsheet has read them already, and shows 1.920 as 1.92 and 2.000 as 2.
        cells = numbers & (small >= np.floor(small[broken].min())) & (small <= top)
        shown = np.copysign(small, np.fmax(readings.first, readings.second))
        whole = np.round(shown * 1000)
        first, other = (shown, whole) if grouped else (whole, shown)
        draft.readings = readings.with_values(cells, first, other)
    if habits.option is not None:
        second = habits.option
    elif is_settled and habits.other_columns is None:
        second = grouped
    else:
        second, example = not grouped, float(small[broken][0])
        marks = ("point", "comma")
        draft.doubt(
            broken,
            "numbers whose thousands may have been taken for decimals",
            f"beside whole numbers such as {label(float(hundreds[-1]))}",
            Remedy("read it as a decimal", "decimal", marks[second]),
            Remedy(f"read it as {round(example * 1000)}", "decimal", marks[grouped]),
        )
    draft.convention = replace(draft.convention, second=second)


def _stop_short_of_1000(sizes: Floats) -> bool:
    if not sizes.size or not 100 <= sizes.max() < 1000 or sizes.max() % 1:
        return False
    broken = sizes[sizes % 1 > 0]
    thousandths = np.round(broken * 1000, 6)
    return bool(
        broken.size
        and broken.min() > 1
        and not (thousandths % 1).any()
        and np.mean(thousandths % 10 > 0) > 0.5
    )
