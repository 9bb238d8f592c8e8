"""Which columns are taken for people, and what a default email then holds."""

import numpy as np
import pandas as pd
import pytest

import xlregress
from tests.mail.simulation import contents

GIVEN = ["Anna", "Ben", "Carla", "Dev", "Elif", "Femi", "Greta", "Hugo"]
FAMILY = ["Okafor", "Lindqvist", "Marchetti", "Nakamura", "Petrov", "Quigley", "Rossi", "Smith"]
UNKNOWN = [f"Qz{letter}" for letter in "abcdefghijklm"]
TOWNS = ["Leeds", "York", "Hull", "Bath", "Derby", "Luton", "Wigan", "Ely"]
JOBS = ["Clerk"] * 6 + ["Analyst"] * 6 + ["Chief Pilot"]


def monthly(target, columns):
    """Twelve months for each row of `columns`."""
    rng = np.random.default_rng(0)
    months = pd.DataFrame({"Month": pd.date_range("2024-01-01", periods=12, freq="MS")})
    table = months.merge(pd.DataFrame(columns), how="cross")
    table["Hours"] = rng.integers(140, 180, len(table))
    return table.assign(**{target: 25 * table.Hours + rng.normal(0, 60, len(table)).round()})


def taken_for_people(result):
    return [each.column for each in result.study.ledger.skipped if "people" in each.reason]


def emailed(result):
    return " ".join(str(each) for each in contents(result.email()) if not isinstance(each, bytes))


@pytest.mark.parametrize(
    "columns",
    [
        {"Resource": [f"{b}, {a}" for a, b in zip(GIVEN, FAMILY, strict=True)]},
        {"Resource": [f"{b.upper()} {a}" for a, b in zip(GIVEN, FAMILY, strict=True)]},
        {"Resource": ["Qzx, Hugo", *(f"{name}, {name}o" for name in UNKNOWN[:6])]},
        {"Resource": GIVEN},
        {"Stylist": FAMILY},
        {"Lead": ["José", "Zoë", "Björn"]},
        {"Associate": UNKNOWN},
        {"Fee earner": UNKNOWN},
        {"Store manager": GIVEN[:3]},
        {"Staff": UNKNOWN[:3]},
        {"First": UNKNOWN[:4], "Last": UNKNOWN[4:8]},
    ],
)
def test_names_are_no_default_predictor(columns):
    assert taken_for_people(xlregress.fit(monthly("Billed", columns), "Billed")) == list(columns)


def test_what_is_paid_month_after_month_is_a_person_under_any_header():
    assert "Qz" not in emailed(xlregress.fit(monthly("Pay", {"Crew": UNKNOWN}), "Pay"))


@pytest.mark.parametrize(
    ("target", "columns"),
    [
        ("Sales", {"Product": ["Billy", "Emma", "Oscar"]}),
        ("Sales", {"Company": ["John Lewis", "Thomas Cook", "Robert Dyas"]}),
        ("Sales", {"Customer": [f"{name} Ltd" for name in FAMILY]}),
        ("Sales", {"Where": ["George Street", "Peter Road", "St John"]}),
        ("Sales", {"Where": ["Austin, Texas", "Dayton, Ohio", "Reno, Nevada"]}),
        ("Sales", {"Where": TOWNS}),
        ("Sales", {"Car": ["BMW Mini", "VW Golf", "KIA Rio"]}),
        ("Sales", {"Name": ["Widget", "Gadget", "Sprocket"], "SKU": ["W1", "G1", "S1"]}),
        ("Sales", {"Store ID": ["S101", "S102", "S103"]}),
        ("Sales", {"ID": ["A101", "A102", "A103"], "Town": TOWNS[:3]}),
        ("Sales", {"Reynolds number": [2100, 4300, 9800]}),
        ("Sales", {"Shop": TOWNS[:3], "Staff": [3, 2, 9]}),
        ("Pay", {"Staff": ["Full-time", "Part-time"]}),
        ("Pay", {"Employee": ["Permanent", "Temporary", "Contract"]}),
        ("Pay", {"Office": TOWNS}),
    ],
)
def test_things_and_kinds_of_people_are_not_people_and_are_shown(target, columns):
    result = xlregress.fit(monthly(target, columns), target)
    assert taken_for_people(result) == []
    assert "withheld" not in emailed(result)


@pytest.mark.parametrize(
    ("target", "columns"),
    [
        *(
            ("Score", {header: range(1001, 1014)})
            for header in ("ID", "EE #", "EMPLID", "Works No", "Pers.Nr.", "Personalnummer", "Kz")
        ),
        ("Score", {"Clock No": range(1, 14)}),
        ("Score", {"Tag": [f"K{n}" for n in range(4000, 4130, 10)]}),
        ("Score", {"First": np.resize(GIVEN[:4], 13), "Last": np.resize(FAMILY[:5], 13)}),
        ("Pay", {"Kz": range(10_007, 99_000, 7_001)}),
        ("Pay", {"ID": range(13), "Store": UNKNOWN}),
    ],
)
def test_an_identifier_that_repeats_counts_the_people(target, columns):
    table = monthly(target, {**columns, "Job": JOBS})
    text = emailed(xlregress.fit(table, target, ["Job", "Hours"]))
    assert "12 rows are withheld" in text
    assert "Chief Pilot" not in text


@pytest.mark.parametrize("header", ["Headcount", "FTE", "No. of employees", "Staff"])
@pytest.mark.parametrize("options", [{"x": ["Dept", "Month"]}, {"x": "Hours", "by": "Dept"}])
def test_the_payroll_of_a_small_department_is_withheld(header, options):
    table = monthly("Payroll", {"Dept": ["Stores", "Works", "Legal"], header: [12, 5, 4]})
    text = emailed(xlregress.fit(table, "Payroll", **options))
    assert "Legal" not in text
    assert "Works" in text


def test_two_kinds_of_pay_do_not_make_two_people():
    units = {"Dept": ["Stores", "Works", "Legal"] * 2, "Headcount": [12, 5, 1] * 2}
    table = monthly("Pay", units | {"Element": ["Basic"] * 3 + ["Extra"] * 3})
    assert "Legal" not in emailed(xlregress.fit(table, "Pay", ["Dept", "Element", "Month"]))


def test_an_employees_own_fte_is_no_head_count():
    table = monthly("Pay", {"Dept": ["Stores", "Works"] * 6, "FTE": [1, 0.8, 0.6] * 4})
    assert "withheld" not in emailed(xlregress.fit(table, "Pay"))


def test_a_number_is_an_identifier_with_no_dates_too_but_a_count_is_not():
    table = monthly("Score", {"Works No": range(1001, 1014), "Job": JOBS}).drop(columns="Month")
    result = xlregress.fit(table.rename(columns={"Hours": "Visitor number"}), "Score")
    assert taken_for_people(result) == ["Works No"]
    assert "Chief Pilot" not in emailed(result)
