"""Seeded random models against statsmodels, which codes the terms in its own way."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import xlregress

# Ours, and the same in patsy's language.
TERMS = {
    "a": "a",
    "b": "b",
    "g": "g",
    "h": "h",
    "log(c)": "np.log(c)",
    "sqrt(c)": "np.sqrt(c)",
    "poly(b, 3)": "b + I(b**2) + I(b**3)",
    "a*g": "a*g",
    "a:b": "a:b",
    "b:h": "b:h",
    "g*h": "g*h",
    "g:h": "g:h",
    "total": "total",
}
SEEDS = pytest.mark.parametrize("seed", range(40))
pytestmark = pytest.mark.filterwarnings("ignore:::statsmodels")


def random_table(rng, empty_cell):
    n = int(rng.integers(60, 200))
    g, h = rng.choice(["east", "north", "west"], n), rng.choice(["new", "old", "used"], n)
    if empty_cell:
        h[(g == "west") & (h == "old")] = "new"
    table = pd.DataFrame({"a": rng.normal(5, 2, n), "b": rng.normal(0, 1, n), "g": g, "h": h})
    table["c"], table["w"] = rng.lognormal(size=(2, n))
    table["total"] = table["a"] + 2 * table["b"]
    table["site"] = rng.choice([f"site {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"], n)
    table["y"] = table["a"] + (g == "east") + rng.standard_t(5, n)
    return table


def reference(table, terms, intercept, weighted):
    """Fitted on an orthonormal basis of patsy's columns, so that its rank is beyond doubt."""
    formula = f"y ~ {int(intercept)} + " + " + ".join(TERMS[term] for term in terms)
    basis, singular, _ = np.linalg.svd(smf.ols(formula, table).exog, full_matrices=False)
    weights = table["w"].to_numpy() if weighted else 1.0
    x = basis[:, singular > 1e-10 * singular[0]]
    return sm.WLS(table["y"].to_numpy(), x, weights, hasconst=intercept).fit()


@SEEDS
def test_any_model_has_the_same_fit_even_with_collinear_columns_and_empty_cells(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng, empty_cell=seed % 2)
    terms = rng.choice(list(TERMS), rng.integers(1, 7), replace=False).tolist()
    terms += ["a", "b", "total"] if seed % 3 == 0 else []
    intercept, weighted = bool(rng.random() < 0.8), bool(rng.random() < 0.4)
    options = {"intercept": intercept} | ({"weights": "w"} if weighted else {})
    analysis = xlregress.fit(table, "y", terms, **options).analyses[0]
    fit, ours, theirs = (
        analysis.fit,
        analysis.statistics,
        reference(table, terms, intercept, weighted),
    )

    assert ours.df_residual == theirs.df_resid
    assert_allclose(fit.fitted, theirs.fittedvalues, atol=1e-9)
    assert_allclose(
        [ours.r_squared, ours.adj_r_squared, ours.f, ours.f_p, ours.residual_mean_square],
        [theirs.rsquared, theirs.rsquared_adj, theirs.fvalue, theirs.f_pvalue, theirs.mse_resid],
        rtol=1e-8,
    )
    # R, which xlregress follows, counts the error variance as a parameter.
    assert_allclose([ours.aic, ours.bic], [theirs.aic + 2, theirs.bic + np.log(fit.n)], rtol=1e-10)
    band, rows = (
        theirs.get_prediction().summary_frame(),
        fit.predict_rows(fit.predictor, fit.covariance),
    )
    assert_allclose(rows.lower, band["obs_ci_lower"], atol=1e-8)
    assert_allclose(rows.mean_upper, band["mean_ci_upper"], atol=1e-8)
    influence = sm.OLS(theirs.model.wendog, theirs.model.wexog).fit().get_influence()
    free = fit.leverage < 1
    assert_allclose(fit.leverage, influence.hat_matrix_diag, atol=1e-9)
    assert_allclose(fit.cooks_distance[free], influence.cooks_distance[0][free], rtol=1e-6)


@SEEDS
def test_coefficients_and_every_kind_of_standard_error(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng, empty_cell=False)
    terms = rng.choice(["b", "h", "log(c)", "a*g"], rng.integers(1, 5), replace=False).tolist()
    lag = int(4 * (len(table) / 100) ** (2 / 9))
    options, kind, settings = [
        ({}, "nonrobust", None),
        *(({"robust": f"hc{number}"}, f"HC{number}", None) for number in range(4)),
        ({"robust": "hac"}, "HAC", {"maxlags": lag, "use_correction": True}),
        ({"cluster": "site"}, "cluster", {"groups": pd.factorize(table["site"])[0]}),
    ][seed % 7]
    formula = "y ~ " + " + ".join(TERMS[term] for term in terms)
    theirs = smf.ols(formula, table).fit(cov_type=kind, cov_kwds=settings, use_t=True)
    model = xlregress.fit(table, "y", terms, **options).model
    ours = {term.name: term for term in model.terms}
    names = [name.replace("[T.", "[").replace("np.", "") for name in theirs.params.index]

    assert ours.keys() == set(names)
    expected = {"estimate": theirs.params, "std_error": theirs.bse, "p": theirs.pvalues}
    for key, values in (expected | {"lower": theirs.conf_int()[0]}).items():
        assert_allclose([getattr(ours[name], key) for name in names], values, rtol=1e-8)
    assert_allclose(model.fit.f, theirs.fvalue, rtol=1e-8)


@pytest.mark.parametrize(
    ("season", "label"),
    [
        ("month", lambda dates: dates.strftime("%b")),
        ("quarter", lambda dates: "Q" + dates.quarter.astype(str)),
        ("weekday", lambda dates: dates.strftime("%a")),
    ],
)
def test_seasons_on_both_sides_of_1970(season, label):
    dates = pd.date_range("1968-01-01", periods=300, freq="5D")
    table = pd.DataFrame({"d": dates, "y": np.random.default_rng(0).normal(size=300)})
    theirs = smf.ols("y ~ 0 + s", table.assign(s=label(dates))).fit().params
    ours = xlregress.fit(table, "y", f"{season}(d)", intercept=False).coefficients
    assert ours == pytest.approx({f"{season}(d){name[1:]}": each for name, each in theirs.items()})


@pytest.mark.parametrize("seed", range(8))
def test_type_two_tests_are_comparisons_of_nested_models(seed):
    table = random_table(np.random.default_rng(seed), empty_cell=seed % 2)
    tests = xlregress.fit(table, "y", ["a", "b", "total", "g*h"]).model.term_tests
    numbers = ["a", "b", "total"]
    full = reference(table, [*numbers, "g*h"], True, False)
    pairs = {
        "g": (["h"], ["g", "h"]),
        "h": (["g"], ["g", "h"]),
        "g:h": (["g", "h"], ["g*h"]),
    }
    for test in tests[3:]:
        small, large = (reference(table, numbers + each, True, False) for each in pairs[test.name])
        assert test.df == small.df_resid - large.df_resid
        assert_allclose(test.f, (small.ssr - large.ssr) / test.df / full.mse_resid, rtol=1e-8)
    # Any two of the numbers stand in for the third.
    assert [test.df for test in tests[:3]] == [0, 0, 0]
