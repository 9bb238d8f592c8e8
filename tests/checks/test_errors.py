"""The checks of the residuals."""

import re
import shlex

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.models import FIRST_ROW, card_of, coefficients, fit_of
from xlregress.checks.least_squares.sensitivity import delete, refitted
from xlregress.options import flag
from xlregress.remedy import Remedy, remedies_in, worded

pytestmark = pytest.mark.filterwarnings("error")
N = 200
DAYS = np.datetime64("2022-01-01") + np.arange(N).astype("m8[D]")


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def found(table, *terms, **options):
    return {each.code: each for each in card_of(fit_of(table, terms, **options)).findings}


def pasted(finding, name):
    """The value of the first such option in the advice, as a shell would pass it."""
    words = shlex.split(" ".join(map(flag, remedies_in(finding.advice))))
    return words[words.index(name) + 1]


def drifting(rng):
    return np.convolve(rng.normal(size=N), 0.7 ** np.arange(30))[:N]


def test_a_sound_model_passes_everything(rng):
    a, b, noise = rng.normal(size=(3, N))
    card = card_of(fit_of({"a": a, "b": b, "y": a + b + noise}))
    assert card.findings == ()
    assert {"curvature", "outliers", "collinearity", "autocorrelation"} <= set(card.passed)


def test_five_rows_are_too_few_to_pass_a_check_of_the_errors():
    card = card_of(fit_of({"x": [20, 18, 10, 12, 15], "y": [25, 24, 7, 9, 10]}))
    assert [(each.code, each.severity) for each in card.findings] == [("small_sample", "warning")]
    assert card.passed == ()


@pytest.mark.parametrize(
    ("shape", "remedy"),
    [
        (lambda x: (x - 4) ** 2 / 4, "poly(floor area, 2)"),
        (lambda x: (x - 5) ** 3 / 8, "poly(floor area, 3)"),
        (lambda x: 9 * np.log(x), "log(floor area)"),
    ],
)
def test_curvature_names_the_predictor_and_a_remedy_that_works(rng, shape, remedy):
    x, other = rng.uniform(0.1, 10, (2, N))
    table = {"other": other, "floor area": x, "y": shape(x) - other + rng.normal(size=N)}
    (finding,) = (each for each in found(table).values() if each.severity == "warning")
    assert (finding.code, pasted(finding, "--x")) == ("curvature", remedy)
    assert 'in place of --x "floor area"' in worded(finding.advice, flag)
    assert found(table, "other", remedy) == {}


def test_percentage_growth_is_mended_by_a_log_target(rng):
    a, b = rng.uniform(0, 2, (2, N))
    table = {"a": a, "b": b, "y": np.exp(a + b + rng.normal(0, 0.2, N))}
    assert found(table, y=pasted(found(table)["curvature"], "--y")) == {}


def test_a_missing_interaction_is_offered(rng):
    a, b, c, noise = rng.normal(size=(4, N))
    table = {"c": c, "a": a, "b": b, "y": 3 * a + 2 * b + a * b + noise}
    assert found(table, "c", pasted(found(table)["curvature"], "--x")) == {}


def test_a_line_forced_through_zero_is_not_called_a_curve(rng):
    x = rng.uniform(1, 10, N)
    noise = rng.normal(size=N)
    assert list(found({"x": x, "y": 9 + x + noise}, intercept=False)) == ["missing_intercept"]
    assert found({"x": x, "y": x + noise}, intercept=False) == {}


def test_unequal_variance_is_allowed_for_and_evened_out_by_its_remedy(rng):
    x = rng.uniform(1, 10, N)
    table = {"x": x, "y": x + x * rng.normal(size=N)}
    (finding,) = found(table).values()
    assert (finding.code, finding.severity) == ("unequal_variance", "note")
    assert "The ranges allow for it." in finding.detail
    assert [each.option for each in remedies_in(finding.advice)] == ["weights"]
    assert pasted(finding, "--weights") == "1/x^2"
    assert found(table, weights=x**-2) == {}
    assert found(table, robust="hc3")["unequal_variance"].headline == finding.headline


def test_no_weights_are_offered_that_would_not_even_out_the_errors(rng):
    x = rng.uniform(1, 10, N)
    finding = found({"x": x, "y": x + (11 - x) * rng.normal(size=N)})["unequal_variance"]
    assert 'where "x" is lowest as where it is highest' in finding.detail
    assert finding.remedy == ""


def test_unequal_variance_between_levels_can_change_the_conclusion():
    noisy = np.arange(N) < 20
    swing = np.tile([1.0, -1.0, -0.5, 0.5], N // 4) * np.where(noisy, 8, 1)
    table = {"g": np.where(noisy, "Zeta", "Alpha"), "y": swing + 1.8 * noisy}
    finding = found(table)["unequal_variance"]
    ratio = re.search(r'([\d.]+) times as large for "Zeta" as for "Alpha"', finding.detail)[1]
    assert float(ratio) == pytest.approx(8, rel=0.05)
    assert '"g" is no longer significant' in finding.detail
    assert "Zeta" not in finding.headline + finding.remedy


def test_outliers_cannot_hide_each_other(rng):
    x = np.arange(30.0)
    y = x + rng.normal(size=30)
    y[[10, 14, 17]] += 25
    (finding,) = found({"x": x, "y": y}).values()
    assert (finding.code, sorted(finding.rows)) == ("outlier", [12, 16, 19])
    assert not re.search(r"\d", finding.headline + finding.remedy)


def test_one_outlier_among_thousands_is_only_a_note(rng):
    x, noise = rng.normal(size=(2, 5000))
    noise[7] = 7
    (finding,) = found({"x": x, "y": x + noise}).values()
    assert (finding.code, finding.severity, finding.rows) == ("outlier", "note", (7 + FIRST_ROW,))


def test_a_slope_made_by_one_far_row(rng):
    x, y = rng.normal(size=(2, 40))
    x[5], y[5] = 40, 30
    finding = found({"x": x, "y": y})["influential"]
    assert (finding.severity, finding.rows) == ("warning", (5 + FIRST_ROW,))
    assert "no longer significant" in finding.detail


@pytest.mark.parametrize("lone", [np.array(["a", "b"] * 19 + ["a", "c"]), np.arange(40) == 39])
def test_a_one_row_level_or_flag_is_not_an_influential_point(rng, lone):
    x, noise = rng.normal(size=(2, 40))
    assert set(found({"x": x, "lone": lone, "y": x + noise})) <= {"rare_level"}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"robust": "hc3"},
        {"robust": "hac"},
        {"cluster": "g"},
        {"weights": np.arange(1.0, N + 1)},
    ],
)
def test_the_update_for_lost_rows_equals_a_refit(rng, options):
    a, b, noise = rng.normal(size=(3, N))
    table = {"a": a, "b": b, "g": rng.choice(list("pqrstu"), N), "y": a + noise}
    fit, rows = fit_of(table, ["a", "b"], **options), np.array([3, 50, 51, 90, 120])
    kept = np.delete(np.arange(N), rows)
    options = {key: each[kept] if key == "weights" else each for key, each in options.items()}
    again = fit_of({name: each[kept] for name, each in table.items()}, ["a", "b"], **options)
    expected = coefficients(again)
    assert_allclose(refitted(delete(fit, rows)), [expected.estimate, expected.p], rtol=1e-9)


def test_lopsided_errors_are_named_as_such(rng):
    x = rng.normal(size=N)
    findings = found({"x": x, "y": x + rng.exponential(size=N)})
    assert [code for code, each in findings.items() if each.severity == "warning"] == ["non_normal"]


def test_a_yes_or_no_target(rng):
    x, noise = rng.normal(size=(2, N))
    assert "only two values" in found({"x": x, "y": x > noise})["non_normal"].headline


def test_autocorrelation_is_found_in_date_order_and_allowed_for(rng):
    order = rng.permutation(N)
    table = {"day": DAYS[order], "y": (np.arange(N) / 50 + drifting(rng))[order]}
    finding = found(table)["autocorrelation"]
    assert (finding.severity, finding.remedy) == ("note", "")
    assert finding.headline == 'Errors carry over from one "day" to the next.'
    correlation = re.search(r"correlation is about ([\d.]+),", finding.detail)[1]
    assert float(correlation) == pytest.approx(0.7, abs=0.1)
    assert found(table, robust="hac")["autocorrelation"].headline == finding.headline


def test_a_missing_season_is_offered(rng):
    months = np.datetime64("2015-01") + np.arange(96).astype("m8[M]")
    y = 3 * np.sin(np.arange(96) * np.pi / 6) + rng.normal(size=96)
    table = {"day": months, "y": y}
    after = found(table, "day", pasted(found(table)["seasons"], "--x"))
    assert "autocorrelation" not in after
    assert [code for code, each in after.items() if each.severity == "warning"] == []


def test_errors_shared_within_groups_are_put_down_to_the_groups(rng):
    site, x = np.arange(N) // 5, rng.normal(size=N)
    table = {"x": x, "y": x + 2 * rng.normal(size=40)[site] + rng.normal(size=N)}
    assert list(found(table)) == ["autocorrelation"]
    table["site"] = site.astype(str)
    for options in ({}, {"cluster": "site"}):
        (finding,) = found(table, "x", **options).values()
        assert (finding.code, finding.severity) == ("related_rows", "note")
        assert finding.headline == 'Rows with the same "site" have similar errors.'


@pytest.mark.parametrize("keys", [["y"], ["x"], ["y", "g"]])
@pytest.mark.parametrize("way", [1, -1])
def test_sorting_is_not_autocorrelation(rng, keys, way):
    x, noise = rng.normal(size=(2, N))
    table = {"x": x, "g": rng.choice(list("pqrs"), N), "y": x + noise}
    order = np.lexsort([table[key] for key in keys])[::way]
    assert found({name: values[order] for name, values in table.items()}) == {}


@pytest.mark.parametrize("name", ["area", "Price ($)", "$HOME", 'a "b"', "it's `x`!", "a*b"])
def test_an_option_survives_the_shell(name):
    text = flag(Remedy("", "x", name))
    assert shlex.split(text) == ["--x", name]
    assert not re.search(r'--x "[^"]*(\$\w|[`!])', text)
