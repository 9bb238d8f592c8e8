"""Sentences and figures that a reader could take the wrong way."""

import pytest
import statsmodels.formula.api as smf

import xlregress
from tests.report.test_report import column, staff


def test_a_date_is_named_unless_it_is_the_clock():
    data = staff()
    assert "start being a year later" in xlregress.fit(data, "bonus", "start").report().answer[0]
    dated = data.rename(columns={"start": "Date"})
    assert "each passing year" in xlregress.fit(dated, "bonus", "Date").report().answer[0]


def test_drivers_are_not_measured_against_a_level_of_one_row():
    data = staff().drop(columns="start").assign(site=["Annex", *["North"] * 70, *["South"] * 49])
    table = xlregress.fit(data, "bonus", "site").report().table("drivers")
    assert column(table, "Change") == ["Annex vs North", "South vs North"]
    reference = smf.ols("bonus ~ C(site, Treatment('North'))", data).fit()
    assert column(table, "95% low") == pytest.approx(list(reference.conf_int()[0])[1:])
    chosen = xlregress.fit(data, "bonus", "site", reference={"site": "Annex"}).report()
    assert column(chosen.table("drivers"), "Change")[0] == "North vs Annex"


def test_errors_on_another_scale_say_so_in_the_terminal():
    result = xlregress.fit(staff(), "log(bonus)", "salary", weights="1/salary")
    assert "RMSE, weighted, log scale" in str(result)


def test_dropping_the_intercept_does_not_flatter_the_verdict():
    data = staff().assign(bonus=lambda d: 100 + d.noise + 0.6 * (d.site == "North"))
    verdicts = [
        xlregress.fit(data, "bonus", "site", intercept=kept).report().verdict
        for kept in (True, False)
    ]
    assert verdicts[0] == verdicts[1]
    assert "no better than guessing" in verdicts[1].text


def test_groups_that_all_stopped_short_are_not_reliable():
    short = {"solver": "gradient-descent", "iterations": 1, "learning_rate": 0.5}
    report = xlregress.fit(staff(), "bonus", "salary", by="site", **short).report()
    assert report.verdict.label == "Not reliable"


def test_month_names_are_not_told_to_add_rows():
    data = {"Month": ["Jan", "Feb", "Mar", "Apr"], "Sales": [10, 13, 15, 22]}
    text = " ".join(str(xlregress.fit(data, "Sales", "Month")).split())
    assert "dates such as Jan 2024" in text
    assert "Add rows" not in text
    assert "--reference" not in text


def test_too_few_rows_names_the_cells_that_cost_the_rest():
    data = {"Region": [None, "East", None, "West", None], "x": [1, 2, 3, 5, 9]}
    with pytest.raises(xlregress.DataError, match=r"too few rows.*3 cells of \"Region\""):
        xlregress.fit(data | {"y": [2, 5, 6, 9, 20]}, "y", ["x", "Region"])
