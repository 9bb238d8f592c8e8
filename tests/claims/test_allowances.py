"""Each allowance against statsmodels, through the ranges that a report gives."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.linalg import toeplitz
from statsmodels.stats.multitest import multipletests

import xlregress
from tests.claims.simulation import carried_over, months


@pytest.fixture
def rng():
    return np.random.default_rng(21)


def slope_of(result, name="x"):
    """The estimate and its range, for a rise of 1."""
    (effect,) = (each for each in result.model.effects if each.predictor == name)
    return np.array([effect.estimate, effect.lower, effect.upper]) / effect.step


def range_of(fitted):
    return [fitted.params[1], *fitted.conf_int()[1]]


def design(*columns):
    return sm.add_constant(np.column_stack(columns))


def stores(rng, count, each):
    store = rng.permutation(np.repeat(np.arange(count), each))
    x = rng.normal(size=count)[store] + 0.5 * rng.normal(size=len(store))
    y = 50 + 2 * x + 2 * rng.normal(size=count)[store] + rng.normal(size=len(store))
    table = {"store": [f"S{each}" for each in store], "x": x, "y": y}
    return xlregress.fit(table, "y", "x"), store, design(x), y


def restricted_gls(y, x):
    """AR(1) errors, at the correlation with the greatest restricted likelihood."""

    def at(rho):
        fitted = sm.GLS(y, x, toeplitz(rho ** np.arange(len(y)))).fit()
        volume = np.linalg.slogdet(fitted.normalized_cov_params).logabsdet
        spread = (len(y) - 1) * np.log1p(-(rho**2))
        return volume - spread - fitted.df_resid * np.log(fitted.ssr), rho, fitted

    return max(map(at, np.arange(0.4, 0.9, 0.02)), key=lambda each: each[0])[1:]


def test_errors_that_fan_out_get_hc3_and_the_coefficient_table_stays_classical(rng):
    x = rng.uniform(1, 10, 200)
    y = 50 + 2 * x + x * rng.normal(size=200)
    result, model = xlregress.fit({"x": x, "y": y}, "y"), sm.OLS(y, design(x))
    assert slope_of(result) == pytest.approx(range_of(model.fit(cov_type="HC3", use_t=True)))
    term = result.model.terms[1]
    assert [term.estimate, term.lower, term.upper] == pytest.approx(range_of(model.fit()))
    shown = {each.heading: each.values[1] for each in result.report().table("coefficients").columns}
    assert [shown["Used: low"], shown["Used: high"]] == pytest.approx(slope_of(result)[1:])
    assert "The ranges allow for errors that are larger for some rows" in str(result)


def test_with_weights_that_leave_the_errors_unequal_it_is_weighted_hc3(rng):
    x, weights = rng.uniform(1, 10, 300), rng.uniform(1, 3, 300)
    y = 50 + 2 * x + x * rng.normal(size=300) / weights**0.5
    result = xlregress.fit({"x": x, "w": weights, "y": y}, "y", "x", weights="w")
    expected = sm.WLS(y, design(x), weights).fit(cov_type="HC3", use_t=True)
    assert slope_of(result) == pytest.approx(range_of(expected))


def test_prediction_ranges_follow_the_size_of_the_errors(rng):
    x = rng.uniform(1, 10, 5000)
    result = xlregress.fit({"x": x, "y": 50 + 2 * x + x * rng.normal(size=5000)}, "y")
    cases = np.array([2.0, 5.0, 9.0])
    found = result.predict({"x": cases})
    assert found.upper - found.predicted == pytest.approx(1.96 * cases, rel=0.05)


def test_with_nothing_to_allow_for_every_range_is_classical(rng):
    x = rng.uniform(1, 10, 400)
    y = 50 + 2 * x + rng.normal(size=400)
    result = xlregress.fit({"date": months(400), "x": x, "y": y}, "y", "x")
    expected, found = sm.OLS(y, design(x)).fit(), result.predict(x=9)
    assert slope_of(result) == pytest.approx(range_of(expected))
    band = expected.get_prediction([1, 9]).conf_int(obs=True)[0]
    assert [*found.lower, *found.upper] == pytest.approx(band)
    assert "ranges allow" not in str(result)


@pytest.mark.parametrize("trend", [0, 10])
def test_errors_that_carry_over_get_gls_and_a_shared_trend_is_taken_out(rng, trend):
    """The report averages over the correlation, so it comes close to GLS at the likeliest one."""
    time, order = np.linspace(0, 1, 240), rng.permutation(240)
    x = carried_over(rng, 240, 0.5) + trend * time
    y = 50 + 2 * x + 2 * trend * time + 2 * carried_over(rng, 240, 0.7)
    result = xlregress.fit({"date": months(240)[order], "x": x[order], "y": y[order]}, "y", "x")
    allowed = result.model.allowed_for
    assert (allowed.serial, allowed.trend) == ("date", "date" if trend else None)
    rho, expected = restricted_gls(y, design(x, time) if trend else design(x))
    assert slope_of(result) == pytest.approx(range_of(expected), abs=0.1 * expected.bse[1])
    assert result.analyses[0].allowance.serial.correlation >= rho - 0.03
    assert result.coefficients["x"] == pytest.approx(sm.OLS(y, design(x)).fit().params[1])


def test_repeated_units_get_the_jackknife_over_units(rng):
    result, store, x, y = stores(rng, 30, 8)
    slope = sm.OLS(y, x).fit().params[1]
    without = [sm.OLS(y[store != each], x[store != each]).fit().params[1] for each in range(30)]
    margin = stats.t.ppf(0.975, 29) * np.sqrt(29 / 30 * np.square(without - slope).sum())
    assert slope_of(result) == pytest.approx([slope, slope - margin, slope + margin])


def test_very_many_units_get_ordinary_clustered_errors(rng):
    result, store, x, y = stores(rng, 300, 4)
    expected = sm.OLS(y, x).fit(cov_type="cluster", cov_kwds={"groups": store}, use_t=True)
    assert slope_of(result) == pytest.approx(range_of(expected), abs=0.01 * expected.bse[1])


def test_units_that_repeat_are_held_back_whole(rng):
    result, store, x, y = stores(rng, 5, 30)
    misses = np.empty(len(y))
    for unseen in (store == each for each in range(5)):
        misses[unseen] = y[unseen] - sm.OLS(y[~unseen], x[~unseen]).fit().predict(x[unseen])
    tested = result.model.out_of_sample
    assert (tested.unit, tested.rmse) == ("store", pytest.approx(np.mean(misses**2) ** 0.5))


def test_the_average_of_a_log_target_is_duans(rng):
    x = rng.uniform(0, 2, 200)
    y = np.exp(3 + 0.4 * x + rng.gumbel(0, 0.4, 200))
    found = xlregress.fit({"x": x, "y": y}, "log(y)").predict({"x": [0.2, 1.9]})
    expected = sm.OLS(np.log(y), design(x)).fit()
    median = np.exp(expected.predict(design([0.2, 1.9])))
    assert found.predicted == pytest.approx(median)
    assert found.mean == pytest.approx(median * np.exp(expected.resid).mean())
    assert (found.mean_lower < found.mean).all() and (found.mean < found.mean_upper).all()


def test_drivers_are_those_that_pass_holms_correction(rng):
    x = rng.normal(size=(12, 200))
    y = np.linspace(0, 0.3, 12) @ x + rng.normal(size=200)
    result = xlregress.fit({f"c{at}": each for at, each in enumerate(x)} | {"y": y}, "y")
    p = sm.OLS(y, design(*x)).fit().pvalues[1:]
    passes = multipletests(p, 0.05, "holm")[0]
    assert 0 < passes.sum() < (p < 0.05).sum()
    claimed = {each.predictor for each in result.model.effects if each.claimed}
    assert claimed == {f"c{at}" for at in np.flatnonzero(passes)}
