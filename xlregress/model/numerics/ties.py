"""Rankings that are the same on every processor. Values that differ only by rounding tie."""

import numpy as np

from xlregress.variables import Floats, Indexes

_SAME = 1e-9


def largest_first(values: Floats) -> Indexes:
    """Those that tie keep their order, and NaN comes last."""
    order = np.argsort(-values, kind="stable")
    if len(order) < 2:
        return order
    ranked = values[order]
    places = np.zeros(len(order), dtype=np.intp)
    np.cumsum(~(ranked[1:] >= _just_below(ranked[:-1])), out=places[1:])
    return order[np.lexsort((order, places))]


def tied_for_largest(values: Floats) -> Indexes:
    """There must be no NaN."""
    return np.flatnonzero(values >= _just_below(values.max(keepdims=True)))


def _just_below(values: Floats) -> Floats:
    return values * (1 - _SAME * np.sign(values))
