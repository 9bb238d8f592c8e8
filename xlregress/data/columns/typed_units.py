"""Numbers typed with a unit, such as 12 kg or $5, of which a column keeps to one."""

from collections import Counter

import numpy as np

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import NUMBER, QUANTITY, WORD, Readings, Sorts
from xlregress.data.cells.units import unit_name
from xlregress.data.columns.percentages import OTHER_SCALE
from xlregress.sources.number_formats import money_in
from xlregress.variables import Mask, Unit

_SCALED = {"k", "m", "mm", "mn", "mio", "b", "bn", "thousand", "million", "billion", "h"}


def agree_on_unit(readings: Readings, sorts: Sorts) -> Unit:
    """The unit that most numbers carry. In `sorts`, those with another become words."""
    units = [style.unit for style in readings.styles]
    if all(unit == Unit() for unit in units):
        return Unit()
    numeric = (sorts == NUMBER) | (sorts == QUANTITY)
    tally: Counter[Unit] = Counter()
    for code, count in enumerate(np.bincount(readings.style_codes[numeric]).tolist()):
        tally[unit_key(units[code])] += count
    bare = tally.pop(Unit(), 0)
    sign, count = next(iter(tally.most_common(1)), (Unit(), 0))
    carries = numeric & readings.styled([unit_key(unit) == sign for unit in units])
    is_bare = numeric & readings.styled([unit == Unit() for unit in units])
    accepted = carries | is_bare
    worded = readings.codes[sorts == QUANTITY]
    # 1A, 2A and 2B, over and over, are names; 12 kg and 500 g are measurements.
    are_names = len(worded) > count + 1 and 2 * count_distinct(worded) <= len(worded)
    # Beside bare numbers, CR and DR are a ledger's minus sign, and no unit.
    is_side = bare > 0 and sign.suffix in ("cr", "dr")
    if (sorts[carries] == QUANTITY).any() and (count <= max(bare, 1) or are_names or is_side):
        accepted = is_bare
    elif count and bare and _other_scale(readings, sign, carries, is_bare):
        accepted = carries if count > bare else is_bare
    sorts[numeric] = np.where(accepted[numeric], NUMBER, WORD)
    shown = readings.style_codes[carries & accepted]
    return units[np.bincount(shown).argmax()] if shown.size else Unit()


def _other_scale(readings: Readings, sign: Unit, carries: Mask, is_bare: Mask) -> bool:
    """Whether the bare numbers are in another unit, as 7 is beside 5%, or 800 beside 5k."""
    if not sign.percent and sign.suffix not in _SCALED:
        return False
    sizes = np.abs(readings.likeliest())
    return bool(np.median(sizes[is_bare]) > OTHER_SCALE * np.median(sizes[carries]))


def unit_key(unit: Unit) -> Unit:
    """The same for €5 and 5 €, for kg and KG, and for year and years."""
    name = unit_name(unit)
    name = (name if unit.prefix and unit.suffix else money_in(name) or name).casefold()
    return Unit("", name.removesuffix("s") if len(name) > 2 else name, unit.percent)
