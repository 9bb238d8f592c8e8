"""Arithmetic on pairs (high, low) whose sum carries about 30 digits.

np.longdouble would be simpler, but it is a plain double on Windows and Apple silicon.
"""

import numpy as np

from xlregress.variables import Floats

Pair = tuple[Floats, Floats]


def exact_sum(a: Floats, b: Floats) -> Pair:
    high = a + b
    from_b = high - a
    return high, (a - (high - from_b)) + (b - from_b)


def _halves(a: Floats) -> Pair:
    stretched = a * (2.0**27 + 1)
    high = stretched - (stretched - a)
    return high, a - high


def times(pair: Pair, b: Floats) -> Pair:
    """The elementwise product of a pair and plain doubles."""
    a, a_low = pair
    (a1, a2), (b1, b2) = _halves(a), _halves(b)
    high = a * b
    return exact_sum(high, ((a1 * b1 - high) + a1 * b2 + a2 * b1) + a2 * b2 + a_low * b)


def _slices(a: Floats, axis: int, bits: int) -> tuple[Floats, Floats, Floats]:
    """Three parts that sum to `a`; along `axis`, the first two are short multiples of one unit."""
    _, exponent = np.frexp(np.abs(a).max(axis=axis, keepdims=True))
    shift = np.ldexp(1.5, exponent + 52 - bits)
    first = (a + shift) - shift
    rest = a - first
    shift = np.ldexp(shift, -bits)
    second = (rest + shift) - shift
    return first, second, rest - second


def matmul(pair: Pair, b: Floats) -> Pair:
    """pair @ b. The slices are so short that BLAS multiplies the leading ones with no rounding."""
    a, a_low = pair
    bits = (53 - len(b).bit_length()) // 2
    (a1, a2, a3), (b1, b2, b3) = _slices(a, 1, bits), _slices(b, 0, bits)
    middle, middle_low = exact_sum(a1 @ b2, a2 @ b1)
    high, low = exact_sum(a1 @ b1, middle)
    return exact_sum(high, low + middle_low + a1 @ b3 + a2 @ (b2 + b3) + (a3 + a_low) @ b)
