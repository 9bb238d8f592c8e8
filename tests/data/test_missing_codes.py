from datetime import date

import numpy as np
import pytest

import xlregress
from tests.data.making import fitted, left_out, read
from xlregress.errors import AmbiguityError

AGES = [23, 45, 31, 52, 38, 61, 27, 44]


def table(cells, **others):
    return {"x": cells, "bonus": [3.1 * at + at * at % 7 for at in range(len(cells))], **others}


@pytest.mark.parametrize(
    ("others", "codes"),
    [
        (AGES, [-999]),
        (AGES, [999, 999]),
        (AGES, [99, 99]),
        (AGES, [-1, -1]),
        ([12.5, -3.2, 18.1, 7.7, 0.4], [999.9]),
        ([12.5, -3.2, 18.1, 7.7, 0.4], [-99.99]),
        ([1200, 84000, 45100, 23050, 310], [-99]),
        ([1200, 84000, 45100, 23050, 310], [9999] * 3),
        ([1, 2, 3, 4, 5, 3, 2], [9, 9]),
        ([date(2020, 1, day) for day in range(1, 6)], [date(9999, 12, 31)]),
    ],
)
def test_a_code_is_asked_about_and_each_answer_gives_its_reading(others, codes):
    data = table([*others[:2], *codes, *others[2:]])
    with pytest.raises(AmbiguityError, match=f"A4 holds {codes[0]}, .* missing value") as asked:
        xlregress.fit(data, "bonus")
    missing, include = ({each.option: [each.value]} for each in asked.value.remedies)
    assert xlregress.fit(data, "bonus", **missing).model.n == len(others)
    assert xlregress.fit(data, "bonus", **include).model.n == len(others) + len(codes)


@pytest.mark.parametrize(
    "cells",
    [
        [199, 249, 299, 349, 999, 999],
        [4.99, 9.99, 14.99, 2.49, 19.95, 99.99],
        [10, 25, 50, 99, 120, 999],
        [88, 91, 85, 90, 99, 99],
        [640, 999, 1210, 870, 1500],
        [-40, 12, -99, 77, -120],
        [-1, 0, 1, 2, -1, 3],
        [1, 3, 9, 1, 3, 9, 1, 3],
    ],
)
def test_honest_numbers_raise_no_doubt(cells):
    assert not read(table(cells), x="x").doubts


def test_a_category_may_be_numbered_999():
    assert not read(table([1, 2, 3, 999] * 3), categorical=("x",)).doubts


def test_ordinary_columns_are_seldom_in_doubt():
    random = np.random.default_rng(12)
    draws = [
        lambda n: random.lognormal(3, 1.2, n).round(),
        lambda n: (random.standard_t(2, n) * 20).round(),
        lambda n: random.geometric(0.4, n),
        lambda n: random.normal(30, 15, n).round(),
        lambda n: random.choice([9.99, 19.99, 49, 99, 149, 999], n),
    ]
    columns = [draw(n).tolist() for draw in draws for n in (8, 20, 60) for _ in range(30)]
    doubted = [cells for cells in columns if read(table(cells), x="x").doubts]
    assert len(doubted) < len(columns) / 100


def test_a_missing_target_is_left_out_and_listed(load):
    rows = [["x", "bonus"], [1, 5], [2, -999], [3, "-999.0"], [4, 9], [5, None], [6, 14]]
    dataset = load(rows, missing=("-999",))
    assert left_out(dataset) == dict.fromkeys(("B3", "B4"), "marked as missing")
    assert (dataset.ledger.fitted, dataset.ledger.predicted) == (3, 1)


def test_a_missing_99_is_not_99_thousand():
    data = table([99, "99K", "1.2M", 450, "3K"])
    assert fitted(read(data, x="x", missing=(99,)), "x") == [99e3, 12e5, 450, 3e3]


def test_a_word_can_be_named_as_missing():
    dataset = read(table(["a", "b", "Refused", "a", "b", "refused "]), x="x", missing=("refused",))
    assert (dataset.variables["x"].levels, list(left_out(dataset))) == (("a", "b"), ["A4", "A7"])


def test_a_code_in_one_column_spares_the_same_number_in_another():
    data = table([1, 4, 99, 2, 3, 5, 2], score=[97, 99, 80, 92, 88, 95, 83])
    (doubt,) = read(data).doubts
    assert doubt.other.value == "x=99"
    assert fitted(read(data, missing=("x=99",)), "score") == [97, 99, 92, 88, 95, 83]
