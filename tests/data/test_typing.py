from datetime import date, datetime, time

import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.data.making import BONUSES, findings, fitted, left_out, read, saved, workbook
from xlregress.errors import DataError
from xlregress.variables import Unit

DATES = [date(2024, 1, 31), date(2024, 3, 4), date(2023, 12, 25), date(2024, 2, 29)]
DAYS = [19753, 19786, 19716, 19782]


def column(*cells):
    bonuses = [BONUSES[at % 5] + at // 5 for at in range(len(cells))]
    return [["x", "bonus"], *map(list, zip(cells, bonuses, strict=True))]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12", " 3.5 ", "1e3", "-.5", "+7."], [12, 3.5, 1000, -0.5, 7]),
        (["1,234.5", "2,000", "12,34,567"], [1234.5, 2000, 1234567]),
        (["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (["1\xa0234,5", "2\u202f000", "1'000'000"], [1234.5, 2000, 1e6]),
        (["$1,200", "-$3,400", "($5,000)", "$ 7"], [1200, -3400, -5000, 7]),
        (["12,5 €", "€3", "1.000,25€"], [12.5, 3, 1000.25]),
        (["5%", "12.5 %", "(3%)", 0.07], [0.05, 0.125, -0.03, 0.07]),
        (["−4", "–5", "6-", "１２"], [-4, -5, -6, 12]),
        (["12 kg", "3.5kg", "7 KG", 9], [12, 3.5, 7, 9]),
        (["1 year", "2 years", "5 years"], [1, 2, 5]),
        (["'15", ' ="16"', "\u200e17"], [15, 16, 17]),
        (["950", "1,234", "870"], [950, 1234, 870]),
        (["5", "950", "1,234", "20,000"], [5, 950, 1234, 20000]),
        (["0,125", "1,234", "2,500"], [0.125, 1.234, 2.5]),
        (["07", "120", "3500", "8"], [7, 120, 3500, 8]),
        ([time(1, 30), "2:15", "1:00 pm"], [1.5, 2.25, 13]),
    ],
)
def test_numbers_as_people_type_them(load, cells, values):
    assert fitted(load(column(*cells), x="x"), "x") == values


def test_ambiguous_numbers_need_the_option(load):
    rows = column("1,234", "2,500", "12,750")
    with pytest.raises(DataError, match=r'A2 holds "1,234".*1234 \(decimal=.point.\).*1.234'):
        load(rows)
    assert fitted(load(rows, decimal="point"), "x") == [1234, 2500, 12750]
    assert fitted(load(rows, decimal="comma"), "x") == [1.234, 2.5, 12.75]


def test_one_slip_does_not_multiply_a_column_by_a_thousand(load):
    rows = column("1.234", "2.517", "3,5", "4.102", "2.875")
    with pytest.raises(DataError, match="decimal="):
        load(rows)
    assert fitted(load(rows, decimal="point"), "x") == [1.234, 2.517, 3.5, 4.102, 2.875]


def test_another_column_of_text_can_settle_the_decimal_mark(load):
    dataset = load([["x", "bonus"], ["1.234", "2,5"], ["2.500", "3,25"], ["7.100", "1"]])
    assert fitted(dataset, "x") == [1234, 2500, 7100]
    assert "decimal comma" in dataset.ledger.conversions[-1].what


@pytest.mark.parametrize(
    "style",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a %d %b %Y",
        "%Y-%m-%dT00:00:00Z",
        "%m/%d/%Y 12:00 AM",
        "%Y年%m月%d日",
    ],
)
def test_typed_dates(load, style):
    dataset = load(column(*(day.strftime(style) for day in DATES)))
    assert (dataset.variables["x"].kind, fitted(dataset, "x")) == ("date", DAYS)


@pytest.mark.parametrize(
    "cells", [("Jan 2024", "Mar 2024", "Feb-24"), ("2024-01", "2024-03", "2/2024")]
)
def test_months_are_their_first_days(load, cells):
    assert fitted(load(column(*cells), x="x"), "x") == [19723, 19783, 19754]


@pytest.mark.parametrize("mac", [False, True])
def test_real_dates_in_both_systems(tmp_path, mac):
    book = workbook(*column(*DATES, datetime(2024, 1, 31, 18)))
    if mac:
        book.epoch = CALENDAR_MAC_1904
    assert fitted(read(saved(book, tmp_path)), "x") == [*DAYS, 19753.75]


def test_ambiguous_dates_need_the_option(load):
    rows = column("03/04/2025", "01/02/2025", "05/05/2025")
    with pytest.raises(DataError, match=r"2025-04-03 \(date_order='dmy'\) or 2025-03-04"):
        load(rows)
    assert fitted(load(rows, date_order="dmy"), "x")[0] == 20181
    assert fitted(load(rows, date_order="mdy"), "x")[0] == 20151


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (None, "blank"),
        ("  ", "blank"),
        ("n/a", "marked as missing"),
        ("?", "marked as missing"),
        ("—", "marked as missing"),
        ("NaN", "marked as missing"),
        ("#DIV/0!", "error value"),
        *(
            (stray, "not a number")
            for stray in [
                "Unlimited",
                "approx. 40",
                "inf",
                "1e999",
                "1_000",
                "10²",
                "<5",
                "1,2,3",
                "3-4",
                "40%",
                "2 1/2",
                True,
                date(2024, 5, 1),
            ]
        ),
    ],
)
def test_one_bad_cell_costs_its_row_and_no_more(load, cell, cause):
    dataset = load(column(20, 18, cell, 12, 15), x="x")
    assert fitted(dataset, "x") == [20, 18, 12, 15]
    assert left_out(dataset) == {"A4": cause}


def test_a_stray_word_is_named_with_its_cell():
    (entry,) = read(workbook(*column(1, 2, "approx. 40", 4))).ledger.excluded
    assert entry.reason == 'Data!A4 holds "approx. 40", and "x" is a column of numbers.'


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (("$5", "$6", "€7", "$8"), "another currency"),
        (("5 kg", "6 kg", "700 g", "8 kg"), "not a number"),
    ],
)
def test_a_number_in_another_unit_is_not_mixed_in(load, cells, cause):
    assert left_out(load(column(*cells))) == {"A4": cause}


def test_an_impossible_date_is_left_out(load):
    assert left_out(load(column(*DATES, "31/02/2024"))) == {"A6": "not a date"}


def test_an_even_mix_is_refused_until_it_is_called_categorical(load):
    rows = column(1, "low", 2, "high", 10, "low")
    with pytest.raises(DataError, match="categorical='x'"):
        load(rows, x="x")
    assert load(rows, x="x", categorical=("x",)).variables["x"].levels == (
        *("1", "2", "10", "high", "low"),
    )


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["NA", "EU", "None", "-", "NA"], ("-", "EU", "NA", "None")),
        (["NA", "NA", "NA", "EU"], ("EU", "NA")),
        (["02131", "90210", 10001, "02131"], ("02131", "10001", "90210")),
        (["east ", "East", "EAST", "East", "Ｅast", "East.", "west"], ("East", "west")),
        (["Zürich", "Zu\u0308rich", "Zug", "Évian"], ("Évian", "Zug", "Zürich")),
        (["St John’s", "St  John's", "St John’s", "a"], ("a", "St John’s")),
        ([True, False, "true", False], ("FALSE", "TRUE")),
        (["1Fam", "1Fam", "1Fam", "2fmCon"], ("1Fam", "2fmCon")),
        (["1A", "1A", "2A", "2A", "2A", "1B", "1B", "1A"], ("1A", "1B", "2A")),
        (["2023 H1", "2024 H1", "2025 H1"], ("2023 H1", "2024 H1", "2025 H1")),
        (["2010-11", "2011-12", "2012-13"], ("2010-11", "2011-12", "2012-13")),
    ],
)
def test_levels(load, cells, levels):
    dataset = load(column(*cells), x="x")
    assert dataset.variables["x"].levels == levels
    assert dataset.ledger.left_out == 0


@pytest.mark.parametrize("slip", ["East!", "Ea st", "Manger", "Mangaer"])
def test_a_near_duplicate_is_named(load, slip):
    dataset = load(column("East", "East", slip, "Manager", "Manager"), x="x")
    assert f'"{slip}" (' in findings(dataset)["similar_levels"].detail
    assert slip not in findings(dataset)["similar_levels"].headline


def test_real_neighbours_are_not_near_duplicates(load):
    cells = ["A", "A", "A+", "A-", "Type I", "Type I", "Type II", "Northeast", "Northwest", "Male"]
    assert not findings(load(column(*cells, "Female"), x="x"))


@pytest.mark.parametrize(
    ("code", "unit"),
    [
        ("0%", Unit(percent=True)),
        ('"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', Unit(prefix="$")),
        ('_("$"* #,##0_)', Unit(prefix="$")),
        ("#,##0.00\\ [$€-407]", Unit(suffix=" €")),
        ('0.0" kg"', Unit(suffix=" kg")),
        ('0.0,,"M"', Unit()),
        ("0.00E+00", Unit()),
    ],
)
def test_the_number_format_gives_the_unit(tmp_path, code, unit):
    book = workbook(*column(1, 2, 4))
    for cell in book["Data"]["A"]:
        cell.number_format = code
    assert read(saved(book, tmp_path)).variables["x"].unit == unit


def test_a_unit_with_a_power(load):
    assert load(column("50 m²", "72 m2", "90 m²")).variables["x"].unit == Unit(suffix=" m2")


def test_conversions_are_counted_by_column():
    dataset = read(workbook(*column("$1,200", "$950", "7", 8)))
    assert dataset.variables["x"].unit == Unit(prefix="$")
    assert [(each.count, each.cells, each.example) for each in dataset.ledger.conversions] == [
        (1, ("A4",), '"7" was read as 7'),
        (2, ("A2", "A3"), '"$1,200" was read as 1200'),
    ]
