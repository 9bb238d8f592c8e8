"""Operations on arrays for which numpy's own are slow to run or to load."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

_Item = TypeVar("_Item", bound=np.generic)


def distinct_values(values: NDArray[_Item]) -> NDArray[_Item]:
    """In order. A bare np.unique imports numpy.ma, and is slower for many integers."""
    return np.unique(values, return_counts=True)[0]


def count_distinct(values: NDArray[Any]) -> int:
    """All NaNs count as one value, as they do in `distinct_values`."""
    ordered = np.sort(values, axis=None)
    earlier, later = ordered[:-1], ordered[1:]
    changes = np.count_nonzero((later != earlier) & (earlier == earlier))
    return min(len(ordered), 1) + int(changes)


def is_among(values: NDArray[Any], *wanted: float) -> NDArray[np.bool_]:
    """For a few wanted values, many times quicker than np.isin."""
    found: NDArray[np.bool_] = values == wanted[0]
    for each in wanted[1:]:
        found |= values == each
    return found
