"""The checks of the predictors, of the amount of data and of new cases."""

import numpy as np
import pytest

from tests.support.models import FIRST_ROW, card_of, fit_of
from xlregress.remedy import remedies_in

pytestmark = pytest.mark.filterwarnings("error")

N = 200


@pytest.fixture
def rng():
    return np.random.default_rng(12)


def found(table, *terms, cases=None, **options):
    return {each.code: each for each in card_of(fit_of(table, terms, **options), cases).findings}


def test_collinearity_names_the_pair_and_not_the_bystander(rng):
    a, other, nudge, noise = rng.normal(size=(4, N))
    table = {"a": a, "other": other, "twin": a + nudge / 10, "y": a + other + noise}
    for intercept in (True, False):
        headline = found(table, intercept=intercept)["collinearity"].headline
        assert ['"a"' in headline, '"twin"' in headline, "other" in headline] == [True, True, False]


def test_a_number_that_a_category_nearly_fixes_is_collinear(rng):
    codes = rng.integers(3, size=N)
    table = {"g": codes.astype(str), "x": codes + rng.normal(0, 0.1, N), "y": rng.normal(size=N)}
    assert found(table)["collinearity"].headline.startswith('"x" and "g" move together')


@pytest.mark.parametrize(
    "terms",
    [
        ("poly(a, 3)", "b"),
        ("a*b",),
        ("a*g",),
        ("a", "log(a)", "b"),
        ("a", "b", "square", "product"),
    ],
)
def test_powers_and_interactions_are_not_collinearity(rng, terms):
    a, b = rng.uniform(50, 60, (2, N))
    table = {"a": a, "b": b, "square": a * a, "product": a * b, "g": rng.choice(list("pq"), N)}
    assert "collinearity" not in found(table | {"y": a + rng.normal(size=N)}, *terms)


def test_aliased_says_what_duplicates_what(rng):
    a, b, noise = rng.normal(size=(3, N))
    table = {"a": a, "b": b, "inches": a / 2.54, "total": a + b, "same": np.ones(N), "y": a + noise}
    (finding,) = found(table).values()
    assert (finding.code, finding.severity) == ("aliased", "warning")
    assert '"inches" duplicates "a".' in finding.detail
    assert '"total" is an exact combination of "a" and "b".' in finding.detail
    assert '"same" is the same in every row.' in finding.detail


def test_an_empty_cell_is_a_note_that_keeps_levels_out_of_the_headline(rng):
    g, h = rng.choice(["East", "North", "West"], N), rng.choice(["New", "Old"], N)
    h[g == "West"] = "New"
    finding = found({"g": g, "h": h, "y": rng.normal(size=N)}, "g*h")["aliased"]
    assert (finding.severity, finding.detail) == ("note", 'No row has "g[West]:h[Old]".')
    assert "West" not in finding.headline + finding.remedy


def test_a_category_with_one_level(rng):
    x, noise = rng.normal(size=(2, N))
    assert list(found({"x": x, "g": np.full(N, "East"), "y": x + noise})) == ["one_level"]


def test_a_rare_level_is_a_warning_once_something_rests_on_it(rng):
    g = np.array(["Main", "Next"] * 99 + ["Zed", "Zed"])
    table = {"g": g, "y": rng.normal(size=N)}
    finding = found(table)["rare_level"]
    assert (finding.severity, finding.rows) == ("note", (198 + FIRST_ROW, 199 + FIRST_ROW))
    assert "Zed" not in finding.headline + finding.remedy
    assert found(table, cases={"g": ["Zed"]})["rare_level"].severity == "warning"
    g[0] = "Aaa"
    finding = found(table)["rare_level"]
    assert finding.severity == "warning"
    assert [each.value for each in remedies_in(finding.advice)] == [{"g": "Next"}]


def test_a_balanced_experiment_has_no_rare_level(rng):
    assert "rare_level" not in found({"g": np.repeat(list("pqrs"), 3), "y": rng.normal(size=12)})


@pytest.mark.parametrize(("value", "severity"), [(5, None), (10.2, "note"), (-20, "warning")])
def test_extrapolation_beyond_a_range(rng, value, severity):
    x = np.linspace(0, 10, N)
    finding = found({"x": x, "y": x + rng.normal(size=N)}, cases={"x": [3, value]}).get(
        "extrapolation"
    )
    assert (finding and finding.severity) == severity
    assert not finding or finding.rows == (N + 1 + FIRST_ROW,)


@pytest.mark.parametrize(("ahead", "severity"), [(30, "note"), (300, "warning")])
def test_a_short_forecast_is_only_a_note(rng, ahead, severity):
    days = np.datetime64("2024-01-01") + np.arange(N).astype("m8[D]")
    findings = found(
        {"day": days, "y": rng.normal(size=N)},
        cases={"day": [days[-1] + np.timedelta64(ahead, "D")]},
    )
    assert findings["extrapolation"].severity == severity


def test_hidden_extrapolation(rng):
    a = rng.uniform(0, 10, N)
    table = {"a": a, "b": a + rng.normal(size=N), "y": a + rng.normal(size=N)}
    finding = found(table, cases={"a": [8, 9], "b": [8, 1]})["extrapolation"]
    assert (finding.severity, finding.rows) == ("warning", (N + 1 + FIRST_ROW,))
    assert "no fitted row has such a combination" in finding.detail


def test_a_case_with_no_prediction(rng):
    table = {"g": rng.choice(["East", "West"], N), "y": rng.normal(size=N)}
    (finding,) = found(table, cases={"g": ["East", "Mars"]}).values()
    assert (finding.code, finding.rows) == ("no_prediction", (N + 1 + FIRST_ROW,))
    assert "Mars" in finding.detail
    assert "Mars" not in finding.headline + finding.remedy


@pytest.mark.parametrize("terms", [("tax",), ("x", "tax"), ("x", "log(tax)")])
@pytest.mark.parametrize("y", ["y", "log(y)"])
def test_a_rounded_multiple_of_the_target_is_leakage(rng, terms, y):
    x, noise = rng.normal(size=(2, N))
    price = (900 + 50 * x + 80 * noise).round(2)
    findings = found({"x": x, "tax": (price * 0.07).round(2), "y": price}, *terms, y=y)
    assert list(findings) == ["leakage"]
    assert findings["leakage"].headline.startswith('"tax" looks like "y"')


def test_a_noisy_copy_that_displaces_the_real_predictors_is_leakage(rng):
    x, noise, nudge = rng.normal(size=(3, N))
    assert "leakage" in found({"x": x, "copy": 5 + x + noise + nudge / 100, "y": x + noise})


@pytest.mark.parametrize("noise", [0.01, 0.3, 0.55])
def test_a_calibration_line_is_not_leakage(rng, noise):
    x = np.arange(1.0, 101)
    table = {"x": x, "batch": rng.choice(list("pq"), 100), "y": 2 * x + rng.normal(0, noise, 100)}
    assert "leakage" not in found(table, "x") | found(table)


def test_an_exact_line_is_a_perfect_fit_and_nothing_else():
    x = np.array([1, 2, 4, 5, 7, 8, 10, 13, 14, 19, 20, 26])
    (finding,) = found({"x": x, "y": 2 * x}).values()
    assert (finding.code, finding.severity) == ("perfect_fit", "note")


def test_no_degrees_of_freedom():
    assert list(found({"x": [1, 2], "y": [3, 7]})) == ["no_degrees_of_freedom"]


@pytest.mark.parametrize(("clusters", "severity"), [(5, "warning"), (20, "note"), (50, None)])
def test_few_clusters(rng, clusters, severity):
    x, noise = rng.normal(size=(2, N))
    table = {"x": x, "site": np.arange(N) % clusters, "y": x + noise}
    finding = found(table, "x", cluster="site").get("few_clusters")
    assert (finding and finding.severity) == severity
