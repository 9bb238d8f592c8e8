"""The Calculator sheet and the what-if form make the same allowances as `predict`."""

import json
from functools import cache

import numpy as np
import pytest

import xlregress
from tests.claims.simulation import carried_over, months
from tests.pages.conftest import show  # noqa: F401
from tests.sheets.support import beside, opened
from tests.sheets.test_calculator import calculator_book
from tests.support.libreoffice import convert
from tests.support.needs import needs_libreoffice

N = 300
MODELS = {
    "fan": ("fan", {}),
    "noisy shop": ("uneven", {"x": ["spend", "shop"]}),
    "carry-over": ("drifting", {}),
    "log": ("log(growth)", {}),
    "log fan": ("log(wild)", {}),
    "count": ("visits", {}),
    "share": ("rate", {}),
    "groups": ("mixed", {"by": "shop"}),
    "log groups": ("log(wild)", {"by": "shop"}),
}
# name: (model, what is typed, the first word of the caveat)
CASES = {
    "quiet end": ("fan", {"spend": 1.5}, ""),
    "noisy end": ("fan", {"spend": 9.5}, ""),
    "past the quiet end": ("fan", {"spend": -3}, "Extrapolation"),
    "noisy shop": ("noisy shop", {"spend": 4, "shop": "York"}, ""),
    "carry-over": ("carry-over", {"spend": 9}, ""),
    "log": ("log", {"spend": 8}, ""),
    "log fan": ("log fan", {"spend": 9}, ""),
    "possible": ("count", {"spend": 2}, ""),
    "below 0": ("count", {"spend": 40}, "Impossible"),
    "above 100%": ("share", {"spend": 40}, "Impossible"),
    "even group": ("groups", {"spend": 9, "shop": "Hull"}, ""),
    "fanning group": ("groups", {"spend": 9, "shop": "York"}, ""),
    "small group": ("groups", {"spend": 9, "shop": "Bath"}, ""),
    "log group": ("log groups", {"spend": 9, "shop": "York"}, ""),
    "small log group": ("log groups", {"spend": 5, "shop": "Bath"}, ""),
}


@cache
def fitted(model):
    rng = np.random.default_rng(8)
    spend, noise = rng.uniform(1, 10, N), rng.normal(size=N)
    shop = rng.permutation(np.repeat(["Bath", "Hull", "York"], [12, 138, 150]))
    york = shop == "York"
    table = {
        "date": months(N),
        "shop": shop,
        "spend": spend,
        "fan": 100 + 2 * spend + spend * noise,
        "uneven": 100 + 2 * spend + np.where(york, 6, 1) * noise,
        "drifting": 100 + 2 * spend + 3 * carried_over(rng, N, 0.8),
        "growth": np.exp(3 + 0.2 * spend + 0.6 * noise),
        "wild": np.exp(3 + 0.2 * spend + np.where(york, 0.1, 0.05) * spend * noise),
        "visits": np.round(60 - 5 * spend + 2 * noise),
        "rate": [f"{each:.1f}%" for each in 40 + 5 * spend + 2 * noise],
        "mixed": 100 + np.where(york, 5 * spend + spend * noise, -spend + noise),
    }
    y, options = MODELS[model]
    return xlregress.fit(table, y, **({"x": "spend"} | options))


def expected(name):
    """The prediction and its range, and the average where that differs."""
    model, typed, _ = CASES[name]
    result = fitted(model)
    if result.spec.by:
        result, typed = result.group(typed["shop"]), {"spend": typed["spend"]}
    found = result.predict(**typed)
    numbers = [*found.predicted, *found.lower, *found.upper]
    return numbers, found.mean[0] if "log" in model else None


def test_the_cases_need_the_allowances_that_they_are_named_for():
    for model in ("fan", "noisy shop", "log fan"):
        assert fitted(model).model.allowed_for.unequal
    assert fitted("carry-over").model.allowed_for.serial == "date"
    assert [each.allowed_for.unequal for each in fitted("groups").models] == [False, False, True]
    quiet, noisy = (np.ptp(expected(name)[0]) for name in ("quiet end", "noisy end"))
    assert noisy > 3 * quiet
    (median, _, _), average = expected("log")
    assert average / median == pytest.approx(np.exp(0.6**2 / 2), rel=0.03)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("allowances")
    for at, (model, typed, _) in enumerate(CASES.values()):
        book = opened(calculator_book(fitted(model)))
        for label, value in typed.items():
            beside(book.active, label).value = value
        book.save(folder / f"{at:02}.xlsx")
    copies = convert(sorted(folder.glob("*.xlsx")), "xlsx", folder / "out")
    sheets = (opened(path.read_bytes(), cached=True).active for path in copies)
    return dict(zip(CASES, sheets, strict=True))


@needs_libreoffice
@pytest.mark.parametrize("name", CASES)
def test_the_sheet(recalculated, name):
    sheet, (numbers, average) = recalculated[name], expected(name)
    first = beside(sheet, "Predicted")
    assert [first.offset(row=n).value for n in range(3)] == pytest.approx(numbers, rel=1e-9)
    if average:
        assert beside(sheet, "Average").value == pytest.approx(average, rel=1e-9)
    status = first.offset(4 if average else 3, -1).value or ""
    assert status.partition(":")[0] == CASES[name][2]


@pytest.mark.parametrize("name", CASES)
def test_the_form(show, name):  # noqa: F811
    (model, typed, caveat), (numbers, average) = CASES[name], expected(name)
    report = fitted(model).report()
    page = show(report)
    for label, value in typed.items():
        field = page.locator("#what-if").get_by_label(label)
        field.select_option(value) if label == "shop" else field.fill(str(value))
    shown = json.loads(page.get_attribute("#what-if", "data-result"))
    assert shown == pytest.approx(numbers, rel=1e-9)
    told = page.inner_text("#range").partition("Average: ")[2]
    assert told == (report.calculator.format(average) if average else "")
    assert page.inner_text("#caveat").partition(":")[0].lstrip("▲ ") == caveat
