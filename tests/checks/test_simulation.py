"""A small run of the simulation in benchmarks/report_card.py."""

import pytest

from tests.checks.simulation import ALLOWED_FOR, FAULTS, severities, share_named, share_warned


@pytest.mark.parametrize(("rows", "runs"), [(30, 300), (200, 300), (20_000, 20)])
def test_at_most_a_tenth_of_sound_models_get_a_warning(rows, runs):
    assert share_warned(rows, runs) <= 0.1


def test_nor_are_more_said_to_have_a_fault_that_is_allowed_for():
    assert sum(not found.keys().isdisjoint(ALLOWED_FOR) for found in severities(200, 200)) <= 20


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_named_nine_times_in_ten(fault):
    assert share_named(200, 100, fault) >= 0.9


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "outlier"])
def test_and_in_a_large_table(fault):
    assert share_named(20_000, 10, fault) >= 0.9
