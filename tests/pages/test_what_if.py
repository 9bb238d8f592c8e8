import json
import math

import pytest

import xlregress
from tests.pages import cases

CASE = {"salary": "41.5", "rate": "12", "team": "North", "start": "2022-08-17"}


def enter(page, **values):
    for name, value in values.items():
        field = page.locator("#what-if").get_by_label(name)
        field.select_option(value) if name == "team" else field.fill(value)
    return json.loads(page.get_attribute("#what-if", "data-result"))


@pytest.mark.parametrize(
    ("y", "x", "options"),
    [
        ("bonus", ["salary*team", "rate"], {"confidence": 0.9}),
        ("log(bonus)", ["log(salary)", "sqrt(rate)", "team"], {}),
        ("bonus", ["poly(salary, 3)", "poly(start, 2)", "month(start)"], {}),
        ("bonus", ["quarter(start)", "weekday(start)", "salary:start"], {"robust": "hc3"}),
        ("bonus", ["salary", "team"], {"weights": "1/salary^2", "intercept": False}),
    ],
)
def test_the_form_agrees_with_the_api(show, y, x, options):
    result = xlregress.fit(cases.staff(), y, x, **options)
    calculator = result.report().calculator
    case = {each.name: CASE[each.name] for each in calculator.inputs}
    api = result.predict({name: [text + "%" * (name == "rate")] for name, text in case.items()})
    expected = [api.predicted[0], api.lower[0], api.upper[0]]

    page = show(result.report(), timezone_id="America/Los_Angeles")
    assert enter(page, **case) == pytest.approx(expected, rel=1e-9)
    predicted, lower, upper = map(calculator.format, expected)
    assert page.inner_text("#predicted") == predicted
    average = f". Average: {calculator.format(api.mean[0])}" if y.startswith("log") else ""
    span = f"{calculator.confidence:.0%} range: {lower} to {upper}"
    assert page.inner_text("#range") == span + average
    assert page.inner_text("#caveat") == ""


def test_the_textbook_prediction_and_an_extrapolation(show):
    page = show(cases.five_rows().report())
    assert enter(page, salary="13") == pytest.approx([11.029412, -1.676055, 23.734879], abs=1e-6)
    assert page.inner_text("#range") == "95% range: −1.68 to 23.73"
    enter(page, salary="20")
    assert page.inner_text("#caveat") == ""
    enter(page, salary="21")
    assert "Extrapolation: salary is outside" in page.inner_text("#caveat")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"salary": ""}, "Enter a number for salary"),
        ({"salary": "0"}, "salary must be above 0"),
        ({"rate": "-1"}, "rate cannot be below 0"),
        ({"start": "2022-08-20"}, "no start in that part of the week"),
    ],
)
def test_no_prediction_comes_with_its_reason(show, change, reason):
    result = xlregress.fit(cases.staff(), "bonus", ["log(salary)", "sqrt(rate)", "weekday(start)"])
    page = show(result.report())
    assert enter(page, **change) == []
    assert reason in page.inner_text("#caveat")


def test_columns_that_always_move_together_cannot_be_parted(show):
    data = cases.staff()
    data["double"] = [2 * each for each in data["salary"]]
    result = xlregress.fit(data, "bonus", ["salary", "double"])
    page = show(result.report())
    expected = result.predict(salary=40, double=80).predicted[0]
    assert enter(page, salary="40", double="80")[0] == pytest.approx(expected, rel=1e-9)
    assert enter(page, double="81") == []
    assert math.isnan(result.predict(salary=40, double=81).predicted[0])


def test_a_huge_model_keeps_the_page_light_by_dropping_the_range(show):
    result = cases.many_terms(260)
    page = show(result.report())
    case = {each.name: each.default for each in result.report().calculator.inputs}
    assert enter(page) == pytest.approx([result.predict(**case).predicted[0]], rel=1e-9)
    assert "too large for the page" in page.inner_text("#what-if")
    assert len(page.content()) < 600_000
