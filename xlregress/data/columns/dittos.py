"""Ditto marks, which stand for the cell above."""

import numpy as np

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import EMPTY, WORD
from xlregress.data.cells.text import label, level_key
from xlregress.data.columns.draft import Draft
from xlregress.variables import Mask

# Beside these, do. is Thursday in German or Dutch.
_WEEKDAYS = {"mo.", "ma.", "di.", "mi.", "wo.", "fr.", "vr."}


def fill_dittos(draft: Draft) -> Mask:
    """Gives each the value above it, and returns them."""
    readings, none = draft.readings, np.zeros(len(draft.in_use), bool)
    if not draft.has_style(lambda style: style.is_ditto):
        return none
    words = readings.codes_in(readings.sorts == WORD).tolist()
    keys = {code: level_key(label(readings.distinct[code])) for code in words}
    thursday = {"do."} if _WEEKDAYS.intersection(keys.values()) else set()
    dittos = readings.styled([style.is_ditto for style in readings.styles])
    dittos &= (readings.sorts == WORD) & ~_among(draft, keys, thursday)
    # A blank subtotal row or a repeated header does not part a mark from its label.
    is_passed = (readings.sorts == EMPTY) | _among(draft, keys, {level_key(draft.name)})
    positions = np.arange(len(dittos))
    above = np.maximum.accumulate(np.where(dittos | is_passed & ~draft.in_use, -1, positions))
    dittos &= above >= 0
    if not dittos.any() or _is_a_name(draft, dittos):
        return none
    draft.readings = readings.take(np.where(dittos, above, positions))
    return dittos


def _among(draft: Draft, keys: dict[int, str], wanted: set[str]) -> Mask:
    return np.isin(draft.readings.codes, [code for code, key in keys.items() if key in wanted])


def _is_a_name(draft: Draft, dittos: Mask) -> bool:
    """One Ditto in a list of names that are all different."""
    codes = draft.readings.codes[draft.cells(WORD)]
    is_list = count_distinct(codes) == len(codes) > draft.in_use.sum() / 2
    return bool(
        is_list and dittos.sum() == 1 and draft.readings.cell(int(dittos.argmax())) == "Ditto"
    )
