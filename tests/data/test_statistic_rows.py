"""Medians, quartiles and the like are no cases where they are true to their labels."""

import numpy as np
import pytest

from tests.data.making import HEADER, fitted, read, workbook

NUMBERS = np.random.default_rng(5).integers(100, 9000, (36, 3))
COLUMNS = [*HEADER, "hours"]
CASES = [[f"S{at}", *row] for at, row in enumerate(NUMBERS.tolist())]


def percentile(label, percent, rows=slice(None), method="linear"):
    return [label, *np.percentile(NUMBERS[rows], percent, axis=0, method=method).tolist()]


def by_group(*labels, size=9, above=False):
    rows = []
    for at in range(0, len(CASES), size):
        group = slice(at, at + size)
        figures = [percentile(label.format(at), percent, group) for label, percent in labels]
        rows += [*figures, *CASES[group]] if above else [*CASES[group], *figures]
    return rows


SHEETS = {
    "a median": [*CASES, percentile("Median", 50)],
    "a median on top": [percentile("Median", 50), *CASES],
    "a maximum": [*CASES, percentile("Max", 100)],
    "quartiles": [*CASES, [], percentile("Lower quartile", 25), percentile("3rd Quartile", 75)],
    "in short": [*CASES, *map(percentile, ("Q1", "Median", "Q3"), (25, 50, 75))],
    "an exclusive percentile": [*CASES, percentile("90th percentile", 90, method="weibull")],
    "group medians": by_group(("Median", 50)),
    "group medians above": by_group(("Median", 50), above=True),
    "named group medians": by_group(("Area {} median", 50), size=6),
    "group extremes": by_group(("Min", 0), ("Max", 100)),
    "group medians and that of all": [*by_group(("Median", 50)), percentile("Median", 50)],
}


@pytest.mark.parametrize("kind", SHEETS)
def test_statistics_that_are_true_to_their_labels_are_left_out(load, kind):
    dataset = load([COLUMNS, *SHEETS[kind]], x="salary")
    assert (fitted(dataset, "bonus"), dataset.doubts) == (NUMBERS[:, 1].tolist(), ())


def test_a_stale_median_among_true_ones_is_in_doubt():
    rows = by_group(("Median", 50))
    rows[9][2] += 40
    dataset = read(workbook(COLUMNS, *rows), x="salary")
    assert (dataset.ledger.left_out, [each.other.value for each in dataset.doubts]) == (3, [11])


def test_the_twin_of_the_largest_case_is_only_in_doubt():
    rows = [COLUMNS, *CASES, ["Zoe", 9500, 9600, 9700], ["Max", 9500, 9600, 9700]]
    dataset = read(workbook(*rows), x="salary")
    assert (dataset.ledger.left_out, [each.other.value for each in dataset.doubts]) == (0, [39])


def test_quarters_of_a_year_are_no_quartiles():
    rows = [[f"Q{at + 1}", *row] for at, row in enumerate(NUMBERS[:3].tolist())]
    total = ["Total", *NUMBERS[:3].sum(axis=0).tolist()]
    dataset = read(workbook(COLUMNS, *rows, total), x="salary")
    assert (dataset.ledger.fitted, dataset.doubts) == (3, ())


def test_a_label_with_a_digit_is_found_among_ids():
    rows = [*CASES, ["Slope", 0.2], ["R2", 0.04]]
    doubts = read(workbook(COLUMNS, *rows), x="salary").doubts
    assert [each.other.value for each in doubts] == [38, 39]
