"""Amounts in more than one currency or unit, by their number formats or typed currency signs."""

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct, distinct_values
from xlregress.data.cells.readings import NUMBER
from xlregress.data.cells.text import label
from xlregress.data.cells.units import NO_UNIT, looks_like_unit, multiplier_of, spaced, unit_name
from xlregress.data.columns.draft import OTHER_CURRENCY, OTHER_UNIT, Draft, Hints
from xlregress.sources.number_formats import PERCENT, money_in
from xlregress.variables import Floats, Indexes, Mask, Unit

_NOTES = ("a", "b")  # after a figure these are actual and budget, more often than amps and bytes


def keep_one_unit(draft: Draft, hints: Hints) -> Unit | None:
    """Where there are several, the rarer are set aside: the unit of the amounts that stay."""
    readings = draft.readings
    typed = [Unit(spaced(money_in(unit_name(style.unit)))) for style in readings.styles]
    shown = [(_unit(sign), cells) for sign, cells in hints.formatted_units.items()]
    # The first spelling of each unit stands for the others.
    units = {_key(unit): unit for unit in reversed([*typed, *(unit for unit, _ in shown)])}
    keys = [NO_UNIT, *(key for key in units if key != NO_UNIT)]
    if len(keys) < 3:
        return None
    codes = np.array([keys.index(_key(unit)) for unit in typed])[readings.style_codes]
    for unit, positions in shown:
        codes[positions[codes[positions] == 0]] = keys.index(_key(unit))
    codes[~draft.cells(NUMBER)] = 0
    counts = np.bincount(codes, minlength=len(keys))[1:]
    if np.count_nonzero(counts) < 2:
        return None
    if _one_to_a_group(codes, hints.groups()):
        draft.restyle(codes > 0, lambda style: replace(style, unit=NO_UNIT))
        return NO_UNIT
    kept = codes[np.argmax(np.append(0, counts)[codes])]  # in a tie, the first on the sheet
    for code in distinct_values(codes[(codes > 0) & (codes != kept)]).tolist():
        unit = units[keys[code]]
        quote_as_shown(draft, codes == code, unit)
        is_currency = unit.prefix and unit.prefix != keys[kept].prefix
        draft.set_aside(codes == code, OTHER_CURRENCY if is_currency else OTHER_UNIT)
    return units[keys[kept]]


def quote_as_shown(draft: Draft, cells: Mask, unit: Unit) -> None:
    """Makes messages quote the stored numbers among `cells` with the unit of their format."""
    readings = draft.readings
    stored = np.flatnonzero(cells & (readings.codes < 0))
    scale, suffix = (100, PERCENT) if unit.percent else (1, unit.suffix)
    texts = [unit.prefix + label(scale * each) + suffix for each in readings.first[stored].tolist()]
    places = readings.codes.copy()
    places[stored] = len(readings.distinct) + np.arange(len(stored))
    draft.readings = replace(readings, codes=places, distinct=[*readings.distinct, *texts])


def _unit(sign: str) -> Unit:
    """A format may also end in a note, such as * or est., which is no unit."""
    if sign == PERCENT:
        return Unit(percent=True)
    money, _, word = sign.partition(" ")
    unit = Unit(spaced(money), word and f" {word}")
    if money:
        is_unit = bool(multiplier_of(unit))
    else:
        is_unit = looks_like_unit(word) or (len(word) > 3 and word.endswith("s"))
    return unit if is_unit and word.lower() not in _NOTES else Unit(unit.prefix)


def _key(unit: Unit) -> Unit:
    """The same for kg and KG, and for day and days."""
    word = unit.suffix.casefold()
    return replace(unit, suffix=word.removesuffix("s") if len(word.strip()) > 2 else word)


def _one_to_a_group(codes: Indexes, groups: Floats | None) -> bool:
    if groups is None:
        return False
    known = (codes > 0) & ~np.isnan(groups)
    pairs = groups[known] * (codes.max() + 1) + codes[known]
    return count_distinct(pairs) == count_distinct(groups[known])
