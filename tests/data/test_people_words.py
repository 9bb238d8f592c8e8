"""The headers and values that say whether a column holds people."""

import pytest

from xlregress.data.prepare.header_words import words_of
from xlregress.data.prepare.people import headers, values


@pytest.mark.parametrize(
    ("test", "passing", "failing"),
    [
        (
            headers.is_certain,
            "Employee,Sales woman,StaffMember E-mail address,Customer #,Name of the tenant,Surname",
            "Customer,Employee turnover,Name of the store,Store name",
        ),
        (headers.is_of_person, "Employee unit,Name of the pupil,Salarié", "Unit employee,Manager"),
        (headers.is_possible, "Customer,Account manager,Signed by", "Key account manager,# users"),
        (headers.is_thing, "Store,Parent store ID,Postcode,Cost centre name", "Restore,Store size"),
        (headers.is_kind, "Job title,Grade no", "Upgrade,Grade points"),
        (headers.is_period, "Week ending,Pay period no,Year", "Birthday,Year total"),
    ],
)
def test_what_a_header_says(test, passing, failing):
    found = [each for each in f"{passing},{failing}".split(",") if test(words_of(each))]
    assert found == passing.split(",")


@pytest.mark.parametrize("value", ["Patient 12", "EMP-007", "Employee B", "社員3", "Dr. Okafor"])
def test_a_value_that_names_a_person_under_any_header(value):
    assert values.are_personal([value])


@pytest.mark.parametrize("value", ["Store 12", "Employee costs", "Patient", "12"])
def test_a_value_that_does_not(value):
    assert not values.are_personal([value])
