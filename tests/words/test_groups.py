"""Under --by, each group is told its own numbers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.words import reading
from tests.words.reading import Outputs, sheet_table

SLOPES = {"Bath": 2, "Derby": -6, "Ely": 0.5, "Hull": 4, "York": -1}


@pytest.fixture(scope="module")
def shops():
    """The groups' rows are mixed, and their sizes differ."""
    rng = np.random.default_rng(5)
    data = pd.DataFrame({"Town": rng.choice(list(SLOPES), 130), "Ads": rng.uniform(0, 50, 130)})
    noise = rng.normal(0, 1, 130) * np.where(data.Town == "Ely", 25, 8)
    data["Sales"] = 500 + data.Town.map(SLOPES) * data.Ads + noise
    return data.set_axis(range(2, 132))


@pytest.fixture(scope="module")
def fits(shops):
    return {town: smf.ols("Sales ~ Ads", rows).fit() for town, rows in shops.groupby("Town")}


@pytest.fixture(scope="module")
def grouped(shops, tmp_path_factory):
    return Outputs(xlregress.fit(shops, "Sales", "Ads", by="Town"), tmp_path_factory.mktemp("by"))


def typical_miss(fit):
    return np.sqrt(np.mean(fit.get_influence().resid_press ** 2))


def test_the_answer_quotes_the_two_ends_and_the_span_of_the_rest(grouped, fits, outlet):
    text = grouped.text(outlet)
    told = {reading.quoted(each.subject)[0]: each for each in reading.claims(text)}
    assert set(told) == {"Hull", "Derby"}
    for town, claim in told.items():
        assert claim.steps == [10]
        fit = fits[town]
        # Derby's errors happen to fan out, and Ely's slope is lost in its noise.
        fit = fit.model.fit(cov_type="HC3", use_t=True) if town == "Derby" else fit
        wanted = 10 * np.r_[fit.params.Ads, fit.conf_int().loc["Ads"]]
        assert reading.agree(outlet, claim.sizes, wanted, 7 * fit.bse.Ads)
    assert reading.groups_between(text) == [2, 1]
    shares, misses = [each.rsquared for each in fits.values()], [*map(typical_miss, fits.values())]
    assert reading.agree(outlet, reading.shares_explained(text), [min(shares), max(shares)], 0.07)
    ends = np.array([min(misses), max(misses)])
    assert reading.agree(outlet, reading.misses(text), ends, ends / 7)


def test_the_headline_figures(grouped, fits):
    median = np.median([each.rsquared for each in fits.values()])
    wanted = {"Groups": 5, "Variation explained": median, "Rows fitted": 130}
    assert reading.figures(grouped.result) == pytest.approx(wanted)


def test_the_groups_side_by_side(grouped, fits):
    headings = ("Town", "Rows", "R²", "Typical miss")
    wanted = [[town, f.nobs, f.rsquared, typical_miss(f)] for town, f in fits.items()]
    assert reading.page_table(grouped.page, *headings) == wanted
    assert reading.terminal_table(str(grouped.result), *headings) == wanted
    effects = sheet_table(grouped.book["Summary"], "Town", "Difference in Sales").to_numpy()
    assert dict(effects) == pytest.approx({town: 10 * f.params.Ads for town, f in fits.items()})


def test_each_row_is_predicted_by_its_own_group(grouped, shops, fits):
    found = sheet_table(grouped.book["Predictions"], "Row", "Town", "Actual Sales", "Predicted")
    assert list(zip(found.Row, found.Town, strict=True)) == list(shops.Town.items())
    predicted = pd.concat([each.fittedvalues for each in fits.values()]).sort_index()
    np.testing.assert_allclose(found[["Actual Sales", "Predicted"]], np.c_[shops.Sales, predicted])
    residuals = sheet_table(grouped.book["Residuals"], "Town", "Residual")
    assert list(residuals.Town) == list(shops.Town)
    np.testing.assert_allclose(residuals.Residual, shops.Sales - predicted)


def test_the_legend_names_the_group_whose_rows_are_drawn(grouped, shops):
    chart = reading.sheet_chart(grouped.book["Summary"], "Ads", "Sales")
    for town, rows in shops.groupby("Town"):
        assert reading.draws([each for each in chart if each.name == town], rows.Ads, rows.Sales)


def test_a_finding_names_the_group_that_has_it(shops):
    row = shops.index[shops.Town == "York"][3]
    slipped = shops.assign(Sales=shops.Sales + 300 * (shops.index == row))
    found = reading.finding(xlregress.fit(slipped, "Sales", "Ads", by="Town"), "outlier")
    assert reading.words(found.headline, *SLOPES) == ["York"]
    assert list(found.rows) == reading.rows_named(found.detail) == [row]
