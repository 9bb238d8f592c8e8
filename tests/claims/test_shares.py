"""Past 14 terms the shares of R² are sampled. Here they are also worked out in full."""

import math
from itertools import combinations

import numpy as np
import pytest

import xlregress
from xlregress.model.importance import MOST_TERMS_FOR_ALL_ORDERS

TERMS = MOST_TERMS_FOR_ALL_ORDERS + 1


def exact_shares(x, y):
    """Shapley values, from the R² of every subset."""
    moments, explained = np.corrcoef(x, y), np.zeros(2**TERMS)
    for size in range(1, TERMS + 1):
        subsets = np.array(list(combinations(range(TERMS), size)))
        inner, pull = moments[subsets[:, :, None], subsets[:, None]], moments[subsets, -1:]
        explained[(1 << subsets).sum(axis=1)] = (pull * np.linalg.solve(inner, pull)).sum((1, 2))
    every, shares = np.arange(2**TERMS), []
    weights = np.array([1 / (TERMS * math.comb(TERMS - 1, size)) for size in range(TERMS)])
    for bit in 1 << np.arange(TERMS):
        before = every[every & bit == 0]
        gains = explained[before | bit] - explained[before]
        shares.append(weights[np.bitwise_count(before)] @ gains)
    return np.array(shares)


@pytest.mark.parametrize("seed", range(8))
def test_a_close_top_three_is_ranked_as_by_the_exact_shares(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(TERMS, 1000)) + rng.normal(size=1000)
    y = np.array([1.0] * 3 + [0.2] * (TERMS - 3)) @ x + rng.normal(size=1000)
    exact = exact_shares(x, y)
    top = np.argsort(-exact)[:3]
    assert np.ptp(exact[top]) < 0.025
    result = xlregress.fit({f"c{at}": each for at, each in enumerate(x)} | {"y": y}, "y")
    sampled = [each.r_squared_share for each in result.model.term_tests]
    assert sampled == pytest.approx(exact, abs=0.001)
    assert [each.predictor for each in result.model.effects[:3]] == [f"c{at}" for at in top]
