"""Which columns count as repeated units, and so decide what is held back for the test."""

import numpy as np
import pytest

import xlregress

N = 300


def held_back(labels, shifts):
    x, noise = np.random.default_rng(3).normal(size=(2, N))
    result = xlregress.fit({"x": x, "kind": labels, "y": x + shifts + noise}, "y", "x")
    return result.model.out_of_sample.unit


def test_stores_that_differ_are_held_back_whole():
    store = np.arange(N) % 10
    assert held_back([f"S{each}" for each in store], store % 4) == "kind"


@pytest.mark.parametrize(
    "labels",
    [
        pytest.param(["F", "M"] * 145 + [None] * 10, id="two levels and some blanks"),
        pytest.param(["Tile"] * 270 + list("ABCDEF") * 5, id="one level and its exceptions"),
    ],
)
def test_a_few_kinds_are_no_sample_of_units(labels):
    labels = np.random.default_rng(4).permutation(np.array(labels, dtype=object))
    assert held_back(list(labels), 4.0 * np.isin(labels, ["M", "A", "B", "C"])) is None
