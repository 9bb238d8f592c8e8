"""What a finding says of a planted fault is true: its numbers, its sides and its rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.tsa.arima.model import ARIMA

import xlregress
from tests.words import reading
from tests.words.reading import Outputs, finding, numbers, quoted, sentence_with


def table(**columns):
    """Indexed by the row numbers that a sheet would have."""
    data = pd.DataFrame(columns)
    return data.set_axis(data.index + 2)


def ols(data, formula="y ~ x", **options):
    return smf.ols(formula, data).fit(**options)


def found_in(data, code, x="x", **options):
    return finding(xlregress.fit(data, "y", x, **options), code)


@pytest.fixture
def line(rng):
    x = rng.uniform(10, 50, 60).round(1)
    return table(x=x, y=(100 + 3 * x + rng.normal(0, 5, 60)).round(1))


def test_an_outlier_is_quoted_beside_what_the_other_rows_predict(line, tmp_path):
    line.loc[17, "y"] -= 70
    outputs, fit = Outputs(xlregress.fit(line, "y", "x"), tmp_path), ols(line)
    others = ols(line.drop(17)).predict(line)[17]
    for text in map(outputs.text, ("terminal", "sheet", "page")):
        assert numbers(sentence_with(text, "other rows point"))[-3:] == [17, line.y[17], others]
        assert reading.share_of_error(text) == fit.resid[17] ** 2 / fit.ssr


def test_several_outliers_are_listed_worst_first(line):
    line.loc[[9, 30, 44], "y"] += [60, -110, 80]
    found, fit = found_in(line, "outlier"), ols(line)
    assert list(found.rows) == reading.rows_named(found.detail)[:3] == [30, 44, 9]
    others = ols(line.drop(30)).predict(line)[30]
    assert numbers(sentence_with(found.detail, "other rows point")) == [30, line.y[30], others]
    assert reading.share_of_error(found.detail) == (fit.resid[[9, 30, 44]] ** 2).sum() / fit.ssr


def test_an_influential_row_is_told_with_the_coefficient_before_and_after(line):
    line.loc[25] = [200, 150]
    found = found_in(line, "influential")
    assert list(found.rows) == reading.rows_named(found.detail) == [25]
    wanted = ("x", ols(line).params.x, ols(line.drop(25)).params.x)
    assert reading.coefficient_move(found.detail) == wanted


def test_a_link_that_rests_on_one_row_is_no_longer_significant_without_it(line):
    line["y"] = ols(line).resid + 0.03 * line.x
    line.loc[25] = [200, 150]
    after = ols(line.drop(25)).pvalues.x
    assert ols(line).pvalues.x < 0.05 < after
    assert reading.significance_change(found_in(line, "influential").detail) == ("x", False, after)


@pytest.mark.parametrize("ends", [("highest", "lowest"), ("lowest", "highest")])
def test_unequal_errors_are_said_to_be_larger_at_the_end_where_they_are(rng, ends):
    x = rng.uniform(0, 1, 400)
    spread = 1 + 4 * (x if ends[0] == "highest" else 1 - x)
    data = table(x=x, y=50 * x + spread * rng.normal(size=400))
    ratio, *sides = reading.spread_comparison(found_in(data, "unequal_variance").detail)
    assert tuple(sides) == ends
    assert 3 < ratio.value < 7


def test_unequal_errors_between_levels_are_measured(rng):
    data = table(x=["Calm"] * 160 + ["Wild"] * 40)
    data["y"] = np.where(data.x == "Wild", rng.normal(30, 4, 200), rng.normal(10, 1, 200))
    fit, detail = ols(data), found_in(data, "unequal_variance").detail
    sizes = np.abs(fit.get_influence().resid_studentized_internal)
    ratio, *sides = reading.spread_comparison(detail)
    assert sides == ["Wild", "Calm"]
    # Rows that count as outliers are cut down to size first.
    assert ratio.value == pytest.approx(sizes[160:].mean() / sizes[:160].mean(), rel=0.1)
    assert "The ranges allow for it." in detail


@pytest.mark.parametrize(("sign", "side"), [(1, "above"), (-1, "below")])
def test_lopsided_errors_name_their_side_and_count_the_rows_beyond_each_limit(rng, sign, side):
    x = rng.uniform(0, 10, 300)
    data = table(x=x, y=5 * x + sign * rng.exponential(2, 300))
    found = found_in(data, "non_normal")
    assert reading.words(found.headline, "above", "below") == [side]
    limits = ols(data).get_prediction(data).summary_frame().set_axis(data.index)
    above, below = (data.y > limits.obs_ci_upper).mean(), (data.y < limits.obs_ci_lower).mean()
    told = sentence_with(found.detail, "of rows lie")
    shares = dict(zip(reading.words(told, "above", "below"), numbers(told), strict=False))
    assert shares["above"].value == pytest.approx(above, abs=0.005)
    assert shares["below"].value == pytest.approx(below, abs=0.005)
    assert numbers(told)[-1] == 0.025


def test_a_bend_names_its_predictor_and_the_error_that_following_it_removes(line, rng):
    line["y"] += 0.06 * (line.x - 30) ** 2
    line["z"] = rng.normal(size=60)
    found = found_in(line, "curvature", "z + x")
    assert set(quoted(found.headline)) == {"y", "x"}
    left = ols(line, "y ~ z + x + I(x**2)").ssr / ols(line, "y ~ z + x").ssr
    assert reading.share_of_error(found.detail) == 1 - left


def test_a_missing_intercept_gives_the_error_that_one_removes(line):
    found = found_in(line, "missing_intercept", intercept=False)
    assert reading.share_of_error(found.detail) == 1 - ols(line).ssr / ols(line, "y ~ 0 + x").ssr


def test_collinearity_names_the_pair_and_how_much_wider_the_interval_is(line, rng):
    line["twin"], line["other"] = line.x + rng.normal(0, 2, 60), rng.normal(size=60)
    found = found_in(line, "collinearity", "other + x + twin")
    assert set(quoted(found.headline)) == {"x", "twin"}
    told = sentence_with(found.detail, "times as wide")
    [name] = quoted(told)
    inflation = 1 / (1 - ols(line, f"{name} ~ other + x + twin - {name}").rsquared)
    assert numbers(told) == [inflation**0.5, inflation]


def test_autocorrelation_is_measured_in_date_order(rng):
    errors = np.convolve(rng.normal(size=124), np.ones(5), "valid")
    data = table(Date=pd.date_range("2024-01-01", periods=120), day=range(120), y=errors)
    data["y"] += data.day
    reference = ARIMA(data.y, data.day, order=(1, 0, 0)).fit().params["ar.L1"]
    found = found_in(data.sample(frac=1, random_state=2), "autocorrelation", "Date")
    [told] = numbers(sentence_with(found.detail, "correlation is"))
    # Restricted likelihood, unlike the full one, makes up for what the fit hides.
    assert reference < told.value < reference + 0.06


def test_extrapolation_gives_the_range_the_furthest_case_and_the_rows(line):
    line.loc[[5, 6, 7], ["x", "y"]] = [[70, np.nan], [30, np.nan], [95.5, np.nan]]
    found, fitted = found_in(line, "extrapolation"), line.dropna().x
    assert numbers(sentence_with(found.detail, "runs from")) == [fitted.min(), fitted.max(), 95.5]
    assert list(found.rows) == reading.rows_named(found.detail) == [5, 7]


def test_a_rare_level_is_named_with_its_rows(line):
    line["Kind"] = ["Common", "Usual"] * 30
    line.loc[[8, 21, 40], "Kind"] = "Odd"
    found = found_in(line, "rare_level", "x + Kind")
    assert reading.words(found.detail, "Common", "Usual", "Odd") == ["Odd"]
    assert numbers(found.detail) == [3]
    assert list(found.rows) == [8, 21, 40]


def test_a_small_sample_gives_the_r_squared_of_pure_chance(rng):
    data = table(**{name: rng.normal(size=9) for name in "abcy"})
    told = sentence_with(found_in(data, "small_sample", "a + b + c").detail, "chance")
    assert numbers(told) == [9, 4, 3 / 8]


def test_few_clusters_are_counted(line):
    line["Site"] = [f"Site {letter}" for letter in "ABCDEF"] * 10
    assert numbers(found_in(line, "few_clusters", cluster="Site").detail)[0] == 6


def test_leakage_names_the_copy_and_its_multiple(line):
    line["Tax"] = (0.07 * line.y).round(2)
    found = found_in(line, "leakage", "x + Tax")
    assert quoted(found.headline) == ["Tax", "y"]
    assert numbers(sentence_with(found.detail, "times")) == [0.07]
