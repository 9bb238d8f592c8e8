"""A small run of the simulation in benchmarks/report_card.py."""

import pytest

from tests.checks.simulation import FAULTS, warning_codes


@pytest.mark.parametrize(("rows", "runs"), [(30, 300), (200, 300), (20_000, 20)])
def test_at_most_a_tenth_of_sound_models_get_a_warning(rows, runs):
    assert sum(map(bool, warning_codes(rows, runs))) <= runs / 10


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named_nine_times_in_ten(fault):
    assert sum(fault in codes for codes in warning_codes(200, 100, fault)) >= 90


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "outlier"])
def test_and_in_a_large_table(fault):
    assert sum(fault in codes for codes in warning_codes(20_000, 10, fault)) >= 9
