"""A difference of two percents is shown with a % sign, so its table or chart must say "points"."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import xlregress

POINTS = "(percentage points)"


@pytest.fixture(scope="module")
def margins():
    rng = np.random.default_rng(4)
    table = pd.DataFrame(
        {
            "Month": pd.date_range("2019-01-01", periods=96, freq="MS"),
            "Size": rng.uniform(10, 90, 96).round(),
            "Channel": rng.choice(["Shop", "Web"], 96),
        }
    )
    margin = 20 + 0.1 * table.Size + 6 * (table.Channel == "Web") + rng.normal(size=96)
    return table.assign(Margin=margin.map("{:.1f}%".format))


def words_of(table):
    return " ".join([*(column.heading for column in table.columns), table.note])


def test_the_heading_names_the_unit_of_the_cells(margins):
    numbers = margins.assign(Margin=margins.Margin.str.rstrip("%").astype(float))
    points = smf.ols("Margin ~ Channel", numbers).fit().params["Channel[T.Web]"]
    table = xlregress.fit(margins, "Margin", "Channel").report().table("drivers")
    (column,) = (each for each in table.columns if each.heading.endswith(POINTS))
    assert column.text_at(0) == f"{points:.2f}%"


@pytest.mark.parametrize(
    ("key", "x", "options"),
    [
        ("groups", ["Size"], {"by": "Channel"}),
        ("focus", ["Channel", "Size"], {"focus": "Channel"}),
        ("focus_portions", ["Channel", "Size"], {"focus": "Channel"}),
        ("focus_sides", ["Channel*Size"], {"focus": "Channel"}),
    ],
)
def test_each_table_of_effects_says_points(margins, key, x, options):
    assert POINTS in words_of(xlregress.fit(margins, "Margin", x, **options).report().table(key))


def test_so_does_a_forecast(margins):
    table = margins.assign(Margin=margins.Margin.where(margins.index < 93))
    report = xlregress.fit(table, "Margin", ["Size"], forecast=3).report()
    assert POINTS in words_of(report.table("drivers"))


def test_and_the_axis_of_a_chart(margins):
    charts = xlregress.fit(margins, "Margin", "Size", by="Channel").report().charts_in("groups")
    assert charts[0].x.title == f"Difference in Margin {POINTS}"


def test_a_logged_target_has_true_percents(margins):
    table = xlregress.fit(margins, "log(Margin)", "Channel").report().table("drivers")
    assert "points" not in words_of(table)
