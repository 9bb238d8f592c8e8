"""The Calculator and the what-if form put the days at each boundary in the right season."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.support.libreoffice import convert
from tests.support.needs import needs_libreoffice
from tests.words.reading import beside, numbers

MODELS = {
    "quarter": ("quarter(Date) + Date", "Sales ~ C(quarter) + days"),
    "month and weekday": ("month(Date) + weekday(Date)", "Sales ~ C(month) + C(weekday)"),
}
# 31 March 2024 is a Sunday: the last day of a week, a month and a quarter.
TYPED = {
    "quarter": ["2024-03-31", "2024-04-01", "2024-10-01", "2024-12-31"],
    "month and weekday": ["2024-02-29", "2024-03-31", "2024-04-01"],
}
START = pd.Timestamp("2023-01-01")


def calendar(dates):
    dates = pd.DatetimeIndex(dates)
    seasons = {"quarter": dates.quarter, "month": dates.month, "weekday": dates.day_of_week}
    return pd.DataFrame({"Date": dates, "days": (dates - START).days, **seasons})


def expected(fit, dates):
    found = fit.get_prediction(calendar(dates)).summary_frame()
    return found[["mean", "obs_ci_lower", "obs_ci_upper"]].to_numpy()


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """For each model, our files and statsmodels' fit."""
    data = calendar(pd.date_range(START, "2025-01-31", freq="5D"))
    noise = np.random.default_rng(3).normal(0, 5, len(data))
    data["Sales"] = 40 * data.quarter + 11 * data.month + 7 * data.weekday + noise
    return {
        name: (
            xlregress.fit(data[["Date", "Sales"]], "Sales", x).save(tmp_path_factory.mktemp("fit")),
            smf.ols(formula, data).fit(),
        )
        for name, (x, formula) in MODELS.items()
    }


def prediction_in(path):
    sheet = openpyxl.load_workbook(path, data_only=True)["Calculator"]
    labels = ("Predicted Sales", "95% prediction interval: from", "95% prediction interval: to")
    return beside(sheet, "Date").value, [beside(sheet, label).value for label in labels]


@needs_libreoffice
def test_the_calculator_recalculates_to_the_season_of_the_date_typed(fitted, tmp_path):
    cases = [(name, date) for name, dates in TYPED.items() for date in dates]
    paths = [tmp_path / f"{n}.xlsx" for n in range(len(cases))]
    books = {name: openpyxl.load_workbook(files.workbook) for name, (files, _) in fitted.items()}
    for path, (name, date) in zip(paths, cases, strict=True):
        book = books[name]
        for other in set(book.sheetnames) - {"Calculator"}:
            del book[other]
        book.active = 0
        beside(book["Calculator"], "Date").value = pd.Timestamp(date).to_pydatetime()
        book.save(path)
    for path, (name, date) in zip(convert(paths, "xlsx", tmp_path / "out"), cases, strict=True):
        [wanted] = expected(fitted[name][1], [date])
        assert prediction_in(path)[1] == pytest.approx(wanted), (name, date)


@pytest.mark.parametrize(
    ("name", "last"),
    [("quarter", "2024-03-31"), ("quarter", "2024-10-01"), ("month and weekday", "2024-03-31")],
)
def test_the_calculator_opens_on_the_right_season_before_any_recalculation(
    rng, tmp_path, name, last
):
    data = calendar(pd.date_range(end=last, periods=90, freq="5D"))
    data["Sales"] = 40 * data.quarter + 11 * data.month + 7 * data.weekday + rng.normal(0, 5, 90)
    x, formula = MODELS[name]
    date, shown = prediction_in(xlregress.fit(data, "Sales", x).save(tmp_path).workbook)
    assert shown == pytest.approx(expected(smf.ols(formula, data).fit(), [date])[0])


@pytest.mark.parametrize(
    ("name", "zone"),
    [("quarter", "America/Los_Angeles"), ("month and weekday", "Pacific/Honolulu")],
)
def test_the_form_predicts_for_the_season_of_the_date_typed(fitted, browser, name, zone):
    files, fit = fitted[name]
    with browser.new_context(timezone_id=zone) as context:
        page = context.new_page()
        page.goto(files.html.as_uri())
        form = page.locator("#what-if")
        for date, wanted in zip(TYPED[name], expected(fit, TYPED[name]), strict=True):
            form.get_by_label("Date").fill(date)
            predicted, level, *ends = numbers(form.get_by_role("status").inner_text())
            assert [predicted, *ends] == list(wanted), date
            assert level == 0.95
