"""Each chart draws the right x with the right y, under axis titles that say so."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import xlregress
from tests.words import reading
from tests.words.reading import Outputs, draws, sheet_chart


def test_actual_against_predicted(outputs, houses, reference):
    chart = sheet_chart(outputs.book["Summary"], "Predicted Price", "Actual Price")
    assert draws(chart, reference.fittedvalues, houses.Price)


def test_each_dot_on_the_page_lies_where_the_row_that_it_names_belongs(outputs, houses, reference):
    dots = reading.page_dots(outputs.page, "Actual against predicted Price")
    across, down = np.array([dots[row] for row in houses.index]).T
    assert np.corrcoef(across, reference.fittedvalues)[0, 1] > 0.9999
    assert np.corrcoef(down, houses.Price)[0, 1] < -0.9999


def test_the_residual_charts(outputs, reference):
    sheet, influence = outputs.book["Residuals"], reference.get_influence()
    predicted, standardized = reference.fittedvalues, influence.resid_studentized_internal
    normal = stats.norm.ppf((stats.rankdata(standardized) - 0.5) / 60)
    wanted = {
        ("Predicted Price", "Residual"): (predicted, reference.resid),
        ("Expected if normal", "Standardized residual"): (normal, standardized),
        ("Predicted Price", "√|standardized residual|"): (predicted, np.abs(standardized) ** 0.5),
        ("Leverage", "Standardized residual"): (influence.hat_matrix_diag, standardized),
    }
    for titles, points in wanted.items():
        assert draws(sheet_chart(sheet, *titles), *points), titles


def test_the_line_of_best_fit_and_its_band_for_single_cases(houses, reference, tmp_path):
    houses = houses.assign(Price=0.3 * houses.Area + reference.resid)
    fit = smf.ols("Price ~ Area", houses).fit()
    book = Outputs(xlregress.fit(houses, "Price", "Area"), tmp_path).book
    chart = sheet_chart(book["Summary"], "Area", "Price")
    assert draws(chart, houses.Area, houses.Price)
    [x] = (each.x for each in chart if each.name == "Best fit")
    assert (x.min(), x.max()) == (houses.Area.min(), houses.Area.max())
    wanted = fit.get_prediction(pd.DataFrame({"Area": x})).summary_frame()
    for column in ("mean", "obs_ci_lower", "obs_ci_upper"):
        assert draws(chart, x, wanted[column]), column


def test_a_predictor_is_drawn_with_the_others_held_still(outputs, houses, reference):
    chart = sheet_chart(outputs.book["Effects"], "Age", "Price")
    on_line = houses.Price.mean() + reference.params.Age * (houses.Age - houses.Age.mean())
    assert draws(chart, houses.Age, on_line + reference.resid)


def test_each_level_is_drawn_beside_its_own_label(outputs, houses, reference):
    sheet = outputs.book["Effects"]
    [ranges] = (each for each in sheet_chart(sheet, "Price") if each.low is not None)
    labels = reading.labels_down(sheet, "Price")
    wanted = {zone: reference.predict(houses.assign(Zone=zone)).mean() for zone in set(houses.Zone)}
    assert {labels[y]: x for x, y in zip(ranges.x, ranges.y, strict=True)} == pytest.approx(wanted)


def test_predictors_are_drawn_by_their_shares_of_the_variation(outputs, houses):
    def explained(names):
        return smf.ols(f"Price ~ {' + '.join(('1', *names))}", houses).fit().rsquared

    sheet, title = outputs.book["Summary"], "Share of the variation in Price"
    [bars] = (each for each in sheet_chart(sheet, title) if each.low is not None)
    labels, orders = reading.labels_down(sheet, title), list(permutations(("Area", "Age", "Zone")))
    assert len(bars.x) == 3
    for y, share in zip(bars.y, bars.x, strict=True):
        before = [order[: order.index(labels[y])] for order in orders]
        gains = [explained((*names, labels[y])) - explained(names) for names in before]
        assert share == pytest.approx(np.mean(gains))


def test_each_level_is_drawn_with_its_lopsided_range(houses, reference, tmp_path):
    houses = houses.assign(Price=np.exp(reference.resid / 200))
    fit = smf.ols("np.log(Price) ~ Zone", houses).fit()
    result = xlregress.fit(houses, "log(Price)", "Zone")
    sheet = Outputs(result, tmp_path).book["Summary"]
    [bars] = (each for each in sheet_chart(sheet, "Difference in Price") if each.low is not None)
    labels = reading.labels_down(sheet, "Difference in Price")
    terms = ("North", "West")
    assert len(bars.x) == len(terms)
    for y, *drawn in zip(bars.y, bars.x, bars.low, bars.high, strict=True):
        [name] = reading.words(labels[y], *terms)
        term = f"Zone[T.{name}]"
        wanted = np.expm1(np.r_[fit.params[term], fit.conf_int().loc[term]])
        assert drawn == pytest.approx(wanted)
