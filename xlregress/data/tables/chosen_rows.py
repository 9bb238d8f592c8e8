"""The rows that a Spec excludes or includes."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from xlregress.errors import DataError
from xlregress.remedy import Remedy
from xlregress.spec import Row, Spec
from xlregress.variables import Indexes, Mask


@dataclass(frozen=True, eq=False)
class ChosenRows:
    excluded: Mask
    included: Mask


def choose_rows(rows: Indexes, where: str, spec: Spec) -> ChosenRows:
    def marked(option: str, named: Iterable[Row]) -> Mask:
        found = np.zeros(len(rows), bool)
        for each in named:
            text = str(each).strip()
            is_it = rows == (int(text) if text.isdecimal() else 0)
            if not is_it.any():
                row = Remedy(f"row {each}", option)
                raise DataError("There is no ", row, f" among the rows of {where}.")
            found |= is_it
        return found

    return ChosenRows(marked("exclude", spec.exclude), marked("include", spec.include))
