"""Errors that carry over from one period to the next: AR(1), averaged over its strength."""

import math

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct, distinct_values
from xlregress.context import codes_of
from xlregress.model.clock import Clock
from xlregress.model.numerics.distributions import f_tail
from xlregress.model.problem import Problem
from xlregress.model.ranges.gate import alpha_for
from xlregress.model.solvers.matrices import Matrix, beside, column_blocks, cross
from xlregress.variables import Floats, Indexes, Mask, Variable

_LAXITY = 3.0
_LEAST_CORRELATION = 0.1
# Where nothing shows that the sheet's order is time, the sign must be plainer.
_LEAST_IN_ROW_ORDER, _BEYOND_CHANCE = 0.3, 2.5
# Rows count as sorted by a column where this share of its steps go the same way.
_SORTED_SHARE = 0.8
_DISTINCT_SHARE = 0.9  # of the rows, with a time of their own, in a single series
_GRID = 32


class TimeOrder(Struct, frozen=True, eq=False):
    """The rows as one or more series, each in time order."""

    order: Indexes
    follows: Mask  # for each place in that order, whether the one before is of the same series
    time: Variable | None  # None for the order of the sheet
    series: Variable | None = None

    def correlation(self, values: Floats) -> float:
        ordered = values[self.order]
        return float(ordered[1:] * self.follows[1:] @ ordered[:-1] / (values @ values))


class Serial(Struct, frozen=True, eq=False):
    """All in the coordinates of the basis."""

    correlation: float
    is_evident: bool
    shift: Floats  # (k,): from least squares to the estimate that allows for it
    covariance: Floats  # (k, k): of that estimate
    strengths: Floats  # the values of the correlation that were tried
    variances: Floats  # the errors' variance under each, times its weight


def time_order_of(problem: Problem) -> TimeOrder | None:
    """None where the only order is the sheet's, and the user has sorted that by a column."""
    rows, clock = problem.rows, problem.clock
    first = np.arange(rows) > 0
    by_target = _one_way(problem.actual.values) >= _SORTED_SHARE
    if clock is None:
        by_predictor = any(
            _one_way(each.values) == 1 for each in problem.predictors if each.kind != "category"
        )
        return None if by_target or by_predictor else TimeOrder(np.arange(rows), first, None)
    time, periods = clock.time, clock.periods
    if clock.count >= _DISTINCT_SHARE * rows:
        return TimeOrder(np.argsort(periods, kind="stable"), first, time)
    for unit in problem.context.units:
        codes = codes_of(unit.values)
        pairs, count = codes * clock.count + periods, int(codes.max()) + 1
        if count <= rows / 3 and rows <= count * clock.count and count_distinct(pairs) == rows:
            order = np.argsort(pairs)
            return TimeOrder(order, np.diff(codes[order], prepend=-1) == 0, time, unit)
    # Several rows to a period, such as months under a year: the sheet may have them in order.
    return (
        TimeOrder(np.arange(rows), first, time)
        if _one_way(periods) == 1 and not by_target
        else None
    )


def can_carry_over(ordering: TimeOrder, clock: Clock | None, residuals: Floats) -> bool:
    """Rows with no dates, or scattered ones, may be people and no series. Neighbours must then be
    plainly alike, and by more than a smooth curve in time, such as pay rising with service."""
    if clock is None:
        return _is_plain(ordering, residuals)
    time, distinct = clock.time, clock.count / len(residuals)
    shares_dates = time.kind == "date" and distinct < _DISTINCT_SHARE
    if clock.has_periods(2) and (ordering.series or not shares_dates):
        return True
    # Powers of a time between -1 and 1 are far enough apart for the normal equations.
    scaled = (time.values - time.values.mean()) / np.ptp(time.values)
    curve = np.array([np.ones(len(scaled)), scaled, scaled * scaled, scaled * scaled * scaled])
    followed = np.linalg.lstsq(curve @ curve.T, curve @ residuals)[0] @ curve
    return _is_plain(ordering, residuals - followed)


def _is_plain(ordering: TimeOrder, residuals: Floats) -> bool:
    least = max(_LEAST_IN_ROW_ORDER, _BEYOND_CHANCE / math.sqrt(len(residuals)))
    return ordering.correlation(residuals) > least


def fit_serial(basis: Matrix, residuals: Floats, ordering: TimeOrder) -> Serial:
    """Each strength is weighed by its restricted likelihood; none is chosen."""
    rows, width = basis.shape
    df, series = rows - width, int(np.count_nonzero(~ordering.follows))
    both = beside(basis, residuals)[ordering.order]
    starts, ends = both[~ordering.follows], both[np.append(~ordering.follows[1:], True)]
    whole, lagged = cross(both, both), cross(both[1:], both[:-1]) - cross(starts[1:], ends[:-1])
    lagged, inner = lagged + lagged.T, whole - cross(starts, starts) - cross(ends, ends)

    strengths = _grid(rows, series, ordering.correlation(residuals), width)
    each = strengths[:, None, None]
    products = whole - each * lagged + each**2 * inner
    inverses, pulls = np.linalg.inv(products[:, :-1, :-1]), products[:, :-1, -1]
    shifts = np.einsum("sij,sj->si", inverses, pulls)
    left = np.maximum(products[:, -1, -1] - (shifts * pulls).sum(axis=1), 1e-14 * whole[-1, -1])
    volumes, variances = np.linalg.slogdet(inverses).logabsdet, left / df
    likelihoods = (series * np.log1p(-(strengths**2)) + volumes - df * np.log(left)) / 2
    weights = np.exp(likelihoods - likelihoods.max())
    weights /= weights.sum()
    shift, correlation = weights @ shifts, float(weights @ strengths)
    between = (shifts - shift).T * weights @ (shifts - shift)
    # With no correlation, the basis is orthonormal and the residuals are all that is left.
    ratio = 2 * likelihoods.max() + df * math.log(max(whole[-1, -1], 1e-300))
    is_likely = ratio > 0 and f_tail(ratio, 1, df) / 2 < alpha_for(rows, _LAXITY)
    is_evident = is_likely if ordering.time else _is_plain(ordering, residuals)
    return Serial(
        correlation,
        is_evident and correlation > _LEAST_CORRELATION,
        shift,
        np.tensordot(weights * variances, inverses, 1) + between,
        strengths,
        weights * variances / (1 - strengths**2),
    )


def least_squares_covariance(basis: Matrix, ordering: TimeOrder, serial: Serial) -> Floats:
    """That of the ordinary estimate under these errors."""
    lengths = np.diff(np.flatnonzero(np.append(~ordering.follows, True)))
    # Series of about one length go together, or every short one would be padded to the longest.
    sizes = 1 << np.frexp(2 * lengths - 1)[1].astype(np.intp)
    covariance = np.zeros((basis.shape[1], basis.shape[1]))
    for size in distinct_values(sizes).tolist():
        rows = ordering.order[np.repeat(sizes == size, lengths)]
        covariance += _convolved(basis[rows], lengths[sizes == size], size, serial)
    return covariance


def _convolved(ordered: Matrix, lengths: Indexes, size: int, serial: Serial) -> Floats:
    """The part of it that some series give, each by an FFT of this size."""
    lags = np.minimum(np.arange(size), size - np.arange(size))
    likely = serial.variances > 1e-9 * serial.variances.max()
    decay = serial.variances[likely] @ serial.strengths[likely, None] ** lags
    spectrum, filled = np.fft.rfft(decay), np.arange(size) < lengths[:, None]
    products, padded = [], np.zeros(filled.shape)
    for block in column_blocks(ordered):
        spread = np.empty_like(block)
        for at, column in enumerate(block.T):
            padded[filled] = column
            spread[:, at] = np.fft.irfft(np.fft.rfft(padded) * spectrum)[filled]
        products.append(cross(ordered, spread))
    return np.hstack(products)


def _grid(rows: int, series: int, seen: float, width: int) -> Floats:
    """Even in arcsine, where the likelihood is about as wide everywhere: 1 / √rows."""
    top = math.asin(1 - 1.5 / max(rows / math.sqrt(series), 3))
    reach = 6 / math.sqrt(rows - width) + 2 * width / rows
    # Fitting hides some of the correlation, so the truth lies above what is seen.
    centre = math.asin(min(max(seen, 0), 1))
    low, high = max(min(centre, top) - reach, 0), min(centre + 2 * reach, top)
    return np.sin(np.linspace(low, high, _GRID))


def _one_way(values: Floats | Indexes) -> float:
    """The share of its changes that go in the commoner direction."""
    steps = np.diff(values)
    up, down = int(np.count_nonzero(steps > 0)), int(np.count_nonzero(steps < 0))
    return max(up, down) / max(up + down, 1)
