"""A difference of two percents is shown with a % sign, so its table or chart must say "points"."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lxml import html

import xlregress
from tests.support.command import invoke

POINTS = "(% points)"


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


def test_headline_figures_say_points(margins):
    report = xlregress.fit(margins, "Margin", ["Channel", "Size"], focus="Channel").report()
    assert [each.label for each in report.figures[:2]] == [
        f"Raw gap {POINTS}",
        f"Adjusted gap {POINTS}",
    ]
    report = xlregress.fit(margins, "Margin", "Size").report()
    assert f"Typical miss {POINTS}" in [each.label for each in report.figures]


def occupancy(months=60, rise=0.1):
    """It gains `rise` points a month, and December is 12 points above the average month."""
    t = np.arange(months)
    values = 40 + rise * t + 12 * np.cos(2 * np.pi * (t + 1) / 12)
    days = pd.date_range("2021-01-01", periods=months, freq="MS")
    return pd.DataFrame({"Month": days, "Occupancy": [f"{each:.4f}%" for each in values]})


def test_a_forecast_tells_its_seasons_and_changes_in_points():
    report = xlregress.fit(occupancy(), "Occupancy", forecast=12).report()
    total, pattern, record = report.answer
    assert "1.2 percentage points more than" in total
    assert "December is the highest, about 12 percentage points above" in pattern
    assert record.endswith("against 1.2 percentage points for simply repeating last year.")
    change = report.table("forecast").columns[-1]
    assert change.heading == f"Change {POINTS}"
    assert change.values == pytest.approx(np.full(12, 0.012), abs=3e-4)


def test_a_small_percent_keeps_its_digits():
    table = occupancy()
    table["Occupancy"] = [f"{float(each[:-1]) / 100:.6f}%" for each in table.Occupancy]
    report = xlregress.fit(table, "Occupancy", forecast=12).report()
    assert "0.012 percentage points more than" in report.answer[0]
    assert report.table("forecast").columns[-1].text_at(0) == "0.012%"


def test_a_forecast_compares_its_groups_in_points():
    table = pd.concat([occupancy().assign(Site="Bay"), occupancy(rise=-0.2).assign(Site="Hill")])
    answer = xlregress.fit(table, "Occupancy", by="Site", forecast=12).report().answer
    assert '"Bay" is up 1.2 percentage points and "Hill" is down 2.4 percentage points' in answer[1]


def test_the_index_averages_what_does_not_add_up(tmp_path):
    table = occupancy(rise=0.2).rename(columns={"Occupancy": "y"})
    table.to_csv(tmp_path / "rate.csv", index=False)
    table.assign(y=100 + np.arange(60)).to_csv(tmp_path / "sales.csv", index=False)
    invoke("batch", tmp_path, "--y", "y", "--forecast", "12", "--jobs", "1")
    page = html.fromstring((tmp_path / "index.html").read_text())
    lines = [[cell.text_content() for cell in row] for row in page.iter("tr")]
    rate, sales = (line[4:6] for line in lines if line[0].endswith(".csv"))
    assert rate == ["Average", f"{40 + 0.2 * np.arange(60, 72).mean():.1f}%"]
    assert sales == ["Total", f"{(100 + np.arange(60, 72)).sum():,}"]


def test_the_index_keeps_the_digits_of_a_small_percent(tmp_path):
    table = occupancy().assign(Occupancy=[f"{0.02 + month / 10_000:.4f}%" for month in range(60)])
    table.to_csv(tmp_path / "rate.csv", index=False)
    invoke("batch", tmp_path, "--y", "Occupancy", "--forecast", "3", "--jobs", "1")
    assert ">0.0261%<" in (tmp_path / "index.html").read_text()


def test_a_later_run_tells_how_the_forecast_did_in_points(tmp_path):
    table, arguments = occupancy(61), ("batch", tmp_path, "--y", "Occupancy", "--forecast", "3")
    table[:60].to_csv(tmp_path / "rate.csv", index=False)
    invoke(*arguments)
    table.loc[60, "Occupancy"] = f"{float(table.Occupancy[60][:-1]) + 5}%"
    table.to_csv(tmp_path / "rate.csv", index=False)
    invoke(*arguments)
    assert "5.0 percentage points above it" in (tmp_path / "index.html").read_text()
