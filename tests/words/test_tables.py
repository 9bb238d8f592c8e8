"""Each cell holds what its heading says, in the sheets, the page, the email and the terminal."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import xlregress
from tests.support.command import invoke
from tests.words import reading
from tests.words.reading import Outputs, beside, page_table, sheet_table, terminal_table

INTERVALS = {
    "Predicted": "mean",
    "95% low": "obs_ci_lower",
    "95% high": "obs_ci_upper",
    "Average: 95% low": "mean_ci_lower",
    "Average: 95% high": "mean_ci_upper",
}


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def intervals(fit, cases):
    return fit.get_prediction(cases).summary_frame()[list(INTERVALS.values())].to_numpy()


def lines_of(outputs, outlet, *headings):
    """The lines of a table, with numbers that compare as closely as that outlet shows them."""
    if outlet == "terminal":
        return terminal_table(str(outputs.result), *headings)
    if outlet == "sheet":
        lines = sheet_table(outputs.book["Summary"], *headings).to_numpy().tolist()
        return [[c if isinstance(c, str) else pytest.approx(c) for c in line] for line in lines]
    return page_table(outputs.page if outlet == "page" else outputs.email_page, *headings)


def test_the_headline_figures(outputs, houses, reference):
    price = houses.Price
    wanted = {
        "Variation explained": reference.rsquared,
        "Typical miss": rms(reference.get_influence().resid_press),
        "Miss without the model": rms(price - [price.drop(row).mean() for row in price.index]),
        "Rows fitted": 60,
    }
    for label, value in wanted.items():
        assert beside(outputs.book["Summary"], label).value == pytest.approx(value)
        shown = [
            outputs.page.xpath("string(//dt[.=$label]/following::dd)", label=label),
            outputs.email_page.xpath("string(//b[.=$label]/following::b)", label=label),
            outputs.text("plain email").partition(f"{label}: ")[2],
        ]
        page, *emails = (reading.numbers(each)[0] for each in shown)
        assert page == value
        assert reading.agree("email", emails, [value] * 2, 0 if value == 60 else value / 10)


def test_the_drivers_table_of_an_email(outputs, reference):
    """Its names stand on a line of their own, above their figures."""
    (line,) = outputs.email_page.xpath("//tr[td[starts-with(., 'Age · ')]]")
    step = reading.numbers(line.text_content())[0].value
    *sizes, direction = (cell.text_content() for cell in line.getnext())
    wanted = step * np.r_[reference.params.Age, reference.conf_int().loc["Age"]]
    printed = reading.numbers(" ".join(sizes))
    assert reading.agree("email", printed, wanted, 0.7 * step * reference.bse.Age)
    assert direction == "Lower"


@pytest.mark.parametrize("outlet", ["sheet", "page"])
def test_the_drivers_table(outputs, reference, outlet):
    headings = ("Predictor", "Change", "Difference in Price", "95% low", "95% high", "Direction")
    lines = lines_of(outputs, outlet, *headings)
    assert sorted(line[0] for line in lines) == ["Age", "Area", "Zone", "Zone"]
    for name, change, *sizes, direction in lines:
        if name == "Zone":
            level, base = reading.words(change, "East", "North", "West")
            assert base == "East"
            term, step = f"Zone[T.{level}]", 1
        else:
            term, step = name, reading.numbers(getattr(change, "text", change))[0].value
        effect, low, high = step * np.r_[reference.params[term], reference.conf_int().loc[term]]
        assert sizes == [effect, low, high]
        assert direction == ("Higher" if low > 0 else "Lower" if high < 0 else "Unclear")


@pytest.mark.parametrize("outlet", ["sheet", "page", "terminal"])
def test_the_coefficients(outputs, reference, outlet):
    wanted = {"Estimate": reference.params, "Std. error": reference.bse, "t": reference.tvalues}
    if outlet != "terminal":
        wanted |= {"95% low": reference.conf_int()[0], "95% high": reference.conf_int()[1]}
    lines = lines_of(outputs, outlet, "Term", *wanted)
    assert len(lines) == len(reference.params)
    for term, *cells in lines:
        assert cells == [float(each[term.replace("[", "[T.")]) for each in wanted.values()]


@pytest.mark.parametrize("outlet", ["sheet", "page"])
def test_the_measures_of_fit(outputs, reference, outlet):
    wanted = {
        "R²": reference.rsquared,
        "Adjusted R²": reference.rsquared_adj,
        "MSE (SSE/n)": reference.ssr / 60,
        "RMSE": rms(reference.resid),
        "MAE": reference.resid.abs().mean(),
        "Residual standard error": reference.scale**0.5,
        "Leave-one-out RMSE": rms(reference.get_influence().resid_press),
        "Residual degrees of freedom": reference.df_resid,
    }
    shown = dict(lines_of(outputs, outlet, "Measure", "Value"))
    assert {label: shown[label] for label in wanted} == wanted


def test_the_analysis_of_variance_and_the_tests_of_whole_terms(outputs, reference):
    sheet = outputs.book["Summary"]
    squares = sheet_table(sheet, "Source", "df", "Sum of squares", "F").set_index("Source")
    assert list(squares.loc["Regression"]) == pytest.approx([4, reference.ess, reference.fvalue])
    assert list(squares.loc["Residual"][:2]) == pytest.approx([55, reference.ssr])
    terms = sheet_table(sheet, "Term", "df", "F", "p").set_index("Term")
    wanted = anova_lm(reference, typ=2).loc[["Area", "Age", "Zone"], ["df", "F", "PR(>F)"]]
    np.testing.assert_allclose(terms, wanted)


def test_the_residuals_sheet(outputs, houses, reference):
    influence = reference.get_influence()
    wanted = {
        "Row": houses.index,
        "Predicted": reference.fittedvalues,
        "Residual": houses.Price - reference.fittedvalues,
        "Standardized residual": influence.resid_studentized_internal,
        "Studentized residual": influence.resid_studentized_external,
        "Leverage": influence.hat_matrix_diag,
        "Cook's distance": influence.cooks_distance[0],
    }
    found = sheet_table(outputs.book["Residuals"], *wanted)
    np.testing.assert_allclose(found, np.column_stack(list(wanted.values())))


def test_the_page_says_how_much_of_a_long_table_it_shows(outputs):
    shown = len(page_table(outputs.page, "Row", "Leverage"))
    assert reading.numbers(reading.sentence_with(outputs.text("page"), r"first \d+")) == [shown, 60]


def test_a_logged_target_is_predicted_and_missed_in_its_own_units(houses, tmp_path):
    book = Outputs(xlregress.fit(houses, "log(Price)", "Area"), tmp_path).book
    fit = smf.ols("np.log(Price) ~ Area", houses).fit()
    wanted = np.exp(intervals(fit, houses))
    wanted[:, 3:] *= np.exp(fit.resid).mean()  # Duan's smearing, less its own small doubt
    np.testing.assert_allclose(sheet_table(book["Predictions"], *INTERVALS), wanted, rtol=1e-3)
    missed = sheet_table(book["Residuals"], "Row", "Residual").Residual
    np.testing.assert_allclose(missed, houses.Price - wanted[:, 0])


def test_the_calculator_gives_the_range_of_the_data_and_predicts_its_inputs(
    outputs, houses, reference
):
    sheet = outputs.book["Calculator"]
    inputs = sheet_table(sheet, "Input", "Your value", "Data from", "Data to").set_index("Input")
    for name in ("Area", "Age"):
        ends = [houses[name].min(), houses[name].max()]
        assert list(inputs.loc[name, ["Data from", "Data to"]]) == ends
        hint = outputs.page.xpath("string(//form//label[.=$name]/following::span)", name=name)
        assert reading.numbers(hint) == ends
    [[wanted, *_]] = intervals(reference, pd.DataFrame([dict(inputs["Your value"])]))
    assert beside(sheet, "Predicted Price").value == pytest.approx(wanted)


@pytest.fixture(scope="module")
def compared(houses, tmp_path_factory):
    result = xlregress.fit(houses, "Price", "Area", compare=["Area + Age", "Area + Age + Zone"])
    return Outputs(result, tmp_path_factory.mktemp("compared"))


@pytest.mark.parametrize("outlet", ["sheet", "page"])
def test_the_models_compared(compared, houses, outlet):
    headings = ("Model", "Coefficients", "MSE", "Adjusted R²", "Out-of-sample RMSE", "AIC", "F")
    lines = lines_of(compared, outlet, *headings)
    assert [line[0] for line in lines] == ["Area", "Area + Age", "Area + Age + Zone"]
    first = smf.ols("Price ~ Area", houses).fit()
    for model, *cells, f in lines:
        fit = smf.ols(f"Price ~ {model}", houses).fit()
        unseen = rms(fit.get_influence().resid_press)
        aic = fit.aic + 2  # as in R, the error variance counts as a parameter
        assert cells == [len(fit.params), fit.ssr / 60, fit.rsquared_adj, unseen, aic]
        assert model == "Area" or f == fit.compare_f_test(first)[0]


BLANK_PRICES, WORDS_FOR_AGE, BLANK_AREAS = [5, 30], [7, 9, 14, 21, 33, 40, 41, 52], [11, 12, 58]


@pytest.fixture(scope="module")
def untidy(houses, tmp_path_factory):
    """The path of a workbook with gaps, its outputs, and the fit of its whole rows."""
    data = houses.astype(object)
    data.loc[BLANK_PRICES, "Price"] = None
    data.loc[WORDS_FOR_AGE, "Age"] = "old"
    data.loc[BLANK_AREAS, "Area"] = None
    path = tmp_path_factory.mktemp("untidy") / "houses.xlsx"
    data.to_excel(path, index=False)
    cases = [{"Area": area, "Age": 20} for area in (100, 1500, 9000)]
    result = xlregress.fit(path, "Price", ["Area", "Age"], predict=cases)
    whole = houses.drop(BLANK_PRICES + WORDS_FOR_AGE + BLANK_AREAS)
    return path, Outputs(result, path.parent), smf.ols("Price ~ Area + Age", whole).fit()


def test_every_row_is_counted_once(untidy):
    _, outputs, _ = untidy
    texts = [outputs.text(each) for each in ("terminal", "page", "plain email")]
    wanted = {"read": 60, "fitted": 47, "predicted": 2, "left out": 11}
    assert [reading.row_counts(each) for each in texts] == [wanted] * 3
    ledger = sheet_table(outputs.book["Data notes"], "Rows", "Count").to_numpy()
    assert {reading.words(label.lower(), *wanted)[0]: count for label, count in ledger} == wanted


def test_rows_left_out_are_named_by_cell_and_counted_by_cause(untidy):
    sheet = untidy[1].book["Data notes"]
    wanted = {row: f"B{row}" for row in WORDS_FOR_AGE} | {row: f"A{row}" for row in BLANK_AREAS}
    assert dict(sheet_table(sheet, "Row", "Cell").to_numpy()) == wanted
    assert dict(sheet_table(sheet, "Column", "Rows").to_numpy()) == {"Age": 8, "Area": 3}


def test_the_command_accounts_for_the_rows_that_it_does_not_list(untidy, tmp_path):
    path, _, fit = untidy
    text = invoke("fit", path, "--y", "Price", "--x", "Area + Age", "--out", tmp_path).stdout
    [more] = reading.numbers(reading.sentence_with(text, r"lists \d+ more"))
    assert more.value + text.count("Left out:") == 11
    assert reading.claim_about(text, "Age").effect == 10 * fit.params["Age"]


def test_the_predictions_sheet_keeps_each_row_with_its_own_numbers(untidy, houses):
    _, outputs, fit = untidy
    inputs = ["Area", "Age"]
    found = sheet_table(outputs.book["Predictions"], "Row", *inputs, "Actual Price", *INTERVALS)
    np.testing.assert_allclose(found[list(INTERVALS)], intervals(fit, found[inputs]))
    found = found.dropna(subset="Row").set_index("Row")
    assert list(found.index) == [*BLANK_PRICES, *fit.resid.index]
    np.testing.assert_array_equal(found[inputs], houses.loc[found.index, inputs])
    np.testing.assert_array_equal(
        found["Actual Price"], houses.Price.drop(BLANK_PRICES).reindex(found.index)
    )


@pytest.mark.parametrize("outlet", ["sheet", "page"])
def test_new_cases_have_both_intervals_and_a_note_beyond_either_end(untidy, houses, outlet):
    _, outputs, fit = untidy
    cases = pd.DataFrame({"Area": [100, 1500, 9000], "Age": 20})
    cases = pd.concat([houses.loc[BLANK_PRICES, ["Area", "Age"]], cases])
    lines = lines_of(outputs, outlet, "Area", "Age", *INTERVALS, "Note")
    assert [line[:-1] for line in lines] == np.c_[cases, intervals(fit, cases)].tolist()
    notes = [line[-1] for line in lines[2:]]
    assert [isinstance(note, str) and "outside" in note for note in notes] == [True, False, True]
