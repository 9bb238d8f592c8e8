import numpy as np
import pytest

import xlregress
from tests.support.needs import SHARED, needs_shared

pytestmark = [needs_shared, pytest.mark.filterwarnings("error")]


def salary(**options):
    path = SHARED / "tables/Salary_dataset.csv"
    return xlregress.fit(path, "Salary", "YearsExperience", solver="gradient-descent", **options)


def test_teaching_run_stops_short_and_says_so():
    result = salary(learning_rate=0.01, iterations=1500, scaling=False)
    model = result.to_dict()["models"][0]
    assert list(result.coefficients.values()) == pytest.approx(
        [23798.659745, 9604.000888], abs=5e-7
    )
    assert not model["descent"]["converged"]
    assert [finding["code"] for finding in model["findings"]] == ["not_converged"]
    assert {term["p"] for term in model["terms"]} == {None}
    assert model["fit"]["f_p"] is None


def test_costs_are_those_of_the_textbook_loop():
    result = salary(learning_rate=0.01, iterations=200, scaling=False)
    analysis = result.analyses[0]
    y = analysis.fit.y
    x = np.column_stack([np.ones(len(y)), analysis.fit.problem.predictors[0].values])
    theta, costs, steps = np.zeros(2), [], []
    for _ in range(201):
        errors = x @ theta - y
        costs.append(errors @ errors / (2 * len(y)))
        steps.append(theta)
        theta = theta - 0.01 * x.T @ errors / len(y)
    np.testing.assert_allclose(analysis.descent.costs, costs, rtol=1e-10)
    _, _, *shown = result.report().table("costs").columns
    assert [each.heading for each in shown] == ["Intercept", "YearsExperience"]
    np.testing.assert_allclose(np.transpose([each.values for each in shown]), steps, rtol=1e-10)


def test_a_run_that_diverges_is_drawn_and_suggests_a_rate_which_works():
    result = salary(learning_rate=0.1, scaling=False)
    report, y = result.report(), result.analyses[0].fit.y
    assert "diverges" in report.alerts[0]
    assert report.table("descent").columns[1].text_at(0) == "No: it diverged"
    x = result.analyses[0].fit.problem.predictors[0].values
    np.testing.assert_allclose(list(result.coefficients.values()), np.polyfit(x, y, 1)[::-1])
    costs, animation = report.charts_in("descent")
    assert (np.diff(costs.series[0].y) > 0).all()
    assert max(np.abs(frame.y).max() for frame in animation.frames) <= 1.25 * y.max()
    rate = result.model.findings[0].remedies[0].value
    assert salary(learning_rate=rate, scaling=False).model.descent.converged


@pytest.mark.parametrize(
    ("file", "y", "x"),
    [
        ("ames.csv", "price", []),
        ("ames.csv", "price", ["poly(Year.Built, 3)"]),
        ("ames.csv", "price", ["Year.Built*Neighborhood"]),
        ("Auto.csv", "mpg", ["poly(horsepower, 5)", "poly(weight, 3)"]),
        ("penguins.csv", "body_mass_g", ["year*species"]),
        ("mtcars.csv", "mpg", []),
    ],
)
def test_default_descent_converges_on_badly_scaled_models(file, y, x):
    result = xlregress.fit(SHARED / "tables" / file, y, x, solver="gradient-descent")
    descent = result.analyses[0].descent
    reached = descent.fit.per_column(descent.fit.solution.coefficients)
    np.testing.assert_allclose(reached, descent.exact, rtol=1e-6)
    assert descent.fit.converged
    assert descent.iterations < 20_000
