"""Tables whose faults are in the textbooks."""

import pytest

import xlregress
from tests.support.needs import SHARED, needs_shared

pytestmark = needs_shared


def findings(file, y, x):
    return xlregress.fit(SHARED / file, y, x).model.findings


@pytest.mark.parametrize(
    ("number", "expected"),
    [(1, []), (2, [("curvature", [])]), (3, [("outlier", [4])]), (4, [("influential", [9])])],
)
def test_anscombe(number, expected):
    found = findings("tables/anscombe.csv", f"y{number}", f"x{number}")
    assert [(each.code, each.rows) for each in found] == expected
    assert all(each.severity == "warning" for each in found)


def test_duncan_rests_on_the_minister():
    (found,) = findings("tables/Duncan.csv", "prestige", ["income", "education"])
    assert (found.code, found.rows) == ("influential", [7])


def test_prestige_wants_the_log_of_income():
    found = findings("tables/Prestige.csv", "prestige", ["education", "income", "type"])
    assert [(each.value, each.instead) for each in found[0].remedies] == [("log(income)", "income")]


@pytest.mark.parametrize(
    ("file", "y", "x"),
    [
        ("tables/Salary_dataset.csv", "Salary", "YearsExperience"),
        ("nist/Pontius.csv", "y", "poly(x, 2)"),
    ],
)
def test_sound_lines_and_calibration_curves_get_no_warning(file, y, x):
    assert [each for each in findings(file, y, x) if each.severity == "warning"] == []


def test_longley_is_collinear():
    assert "collinearity" in [each.code for each in findings("nist/Longley.csv", "y", [])]
