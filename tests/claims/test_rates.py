"""A small run of benchmarks/claims.py, with the table sizes pooled."""

from functools import cache

import numpy as np
import pytest

from tests.claims.measuring import SIZES, rates
from tests.claims.simulation import SITUATIONS

RUNS = 30  # at each size
NO_DRIVER = ["unrelated trends", "equal levels", "idle columns"]
# In the others a row's error has no set size.
SIZED = [each for each in SITUATIONS if each not in ("unrelated trends", "repeated units")]


@cache
def measured(situation, rows):
    return rates(situation, rows, 2 * RUNS if situation == "clean" else RUNS)


def rate(measure, *situations):
    return np.mean([measured(each, rows)[measure] for each in situations for rows in SIZES])


def chance(share):
    """One standard error of a situation's rate. The rate over several gets no such slack."""
    return (share * (1 - share) / (RUNS * len(SIZES))) ** 0.5


@pytest.mark.parametrize("situation", SITUATIONS)
def test_ranges_of_effects_cover_the_truth(situation):
    assert rate("covers", situation) >= 0.9 - chance(0.9)


@pytest.mark.parametrize("rows", SIZES)
def test_and_do_so_at_each_size_without_being_needlessly_wide(rows):
    assert 0.9 <= np.mean([measured(each, rows)["covers"] for each in SITUATIONS]) <= 0.98


@pytest.mark.parametrize("situation", SIZED)
def test_prediction_ranges_cover_the_noisiest_fifth(situation):
    assert 0.9 <= rate("noisiest fifth", situation) <= 0.98


def test_a_log_target_gives_the_average_and_so_the_total():
    assert rate("average", "log target") >= 0.9
    assert rate("total", "log target") == pytest.approx(1, abs=0.02)


def test_a_false_driver_is_rarely_claimed():
    assert rate("false driver", *NO_DRIVER) <= 0.08
    for situation in NO_DRIVER:
        assert rate("false driver", situation) <= 0.08 + chance(0.08), situation


def test_an_effect_of_five_standard_errors_is_claimed_among_idle_columns():
    assert rate("claimed", "idle columns") >= 0.9


def test_clean_data_is_sound_and_pays_little_for_the_allowances():
    assert rate("sound", "clean") >= 0.88
    assert max(measured("clean", rows)["width"] for rows in SIZES) <= 1.05
