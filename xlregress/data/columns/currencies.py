"""Amounts in more than one currency, by their number formats or their typed signs."""

from dataclasses import replace

import numpy as np

from xlregress.data.cells.readings import NUMBER, Readings
from xlregress.data.cells.text import label
from xlregress.data.cells.units import NO_UNIT, spaced, unit_name
from xlregress.data.columns.draft import OTHER_CURRENCY, Draft, Hints
from xlregress.sources.number_formats import currency_in
from xlregress.variables import Floats, Indexes, Unit


def keep_one_currency(draft: Draft, hints: Hints) -> Unit | None:
    """Where there are several: the unit of the amounts that stay."""
    readings = draft.readings
    typed = [currency_in(unit_name(style.unit)) for style in readings.styles]
    signs = ["", *sorted({*typed, *hints.currencies} - {""})]
    if len(signs) < 3:
        return None
    codes = np.array(list(map(signs.index, typed)))[readings.style_codes]
    for sign, positions in hints.currencies.items():
        codes[positions[codes[positions] == 0]] = signs.index(sign)
    codes[~draft.cells(NUMBER)] = 0
    counts = np.bincount(codes, minlength=len(signs))[1:]
    if np.count_nonzero(counts) < 2:
        return None
    if _one_to_a_group(codes, hints.groups()):
        draft.restyle(codes > 0, lambda style: replace(style, unit=NO_UNIT))
        return NO_UNIT
    kept = codes[np.argmax(np.append(0, counts)[codes])]  # in a tie, the first on the sheet
    others = (codes > 0) & (codes != kept)
    draft.readings = _with_signs(
        readings, np.flatnonzero(others & (readings.codes < 0)), signs, codes
    )
    draft.set_aside(others, OTHER_CURRENCY)
    return Unit(spaced(signs[kept]))


def _one_to_a_group(codes: Indexes, groups: Floats | None) -> bool:
    if groups is None:
        return False
    known = (codes > 0) & ~np.isnan(groups)
    pairs = groups[known] * (codes.max() + 1) + codes[known]
    return len(np.unique(pairs)) == len(np.unique(groups[known]))


def _with_signs(readings: Readings, stored: Indexes, signs: list[str], codes: Indexes) -> Readings:
    """A message quotes these cells as the sheet shows them."""
    amounts = zip(codes[stored].tolist(), readings.first[stored].tolist(), strict=True)
    texts = [spaced(signs[code]) + label(amount) for code, amount in amounts]
    places = readings.codes.copy()
    places[stored] = len(readings.distinct) + np.arange(len(stored))
    return replace(readings, codes=places, distinct=[*readings.distinct, *texts])
