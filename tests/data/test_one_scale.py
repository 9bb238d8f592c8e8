"""A column has one scale, settled by the whole column."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import xlregress
from tests.data.making import csv_file, fitted, left_out, read, saved, workbook
from xlregress.errors import AmbiguityError
from xlregress.variables import Unit


def column(cells, name="x"):
    return [[name, "bonus"], *([cell, 3 * at + at * at % 7] for at, cell in enumerate(cells))]


def days(dates):
    return [(day - date(1970, 1, 1)).days for day in dates]


def every(step, first, count):
    return [first + timedelta(days=step * at) for at in range(count)]


def months(year, month, count):
    return [date(year + at // 12, at % 12 + 1, 1) for at in range(month - 1, month - 1 + count)]


def answers(dataset):
    (doubt,) = dataset.doubts
    return [(remedy.option, remedy.value) for remedy in (doubt.taken, doubt.other)]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["950K", "1.1M", "2B", "12K"], [95e4, 11e5, 2e9, 12e3], Unit()),
        (["850", "1.1k", "12k", 0], [850, 1100, 12e3, 0], Unit()),
        (["1.2m", "850,000", "3m", "640,500"], [12e5, 85e4, 3e6, 640500], Unit()),
        (["900k", "1.2m", "3bn", "45mn"], [9e5, 12e5, 3e9, 45e6], Unit()),
        (["$5m", "$12m", "($3m)"], [5e6, 12e6, -3e6], Unit("$")),
        (["$1.5T", "$900B", "$12MM"], [15e11, 9e11, 12e6], Unit("$")),
        (["1,5 Mio. €", "800 Tsd. €", "950k€"], [15e5, 8e5, 95e4], Unit(suffix=" €")),
        (["2 million", "750 thousand", "1.2 Billion"], [2e6, 75e4, 12e8], Unit()),
        (["300 K", "310 K", "305", "290 K"], [300, 310, 305, 290], Unit(suffix=" K")),
        (["5m", "12m", 7, "30m"], [5, 12, 7, 30], Unit(suffix=" m")),
        (["400m", "800m", "1500m", "10k", "200m"], [400, 800, 1500, 200], Unit(suffix=" m")),
    ],
)
def test_multipliers(load, cells, values, unit):
    dataset = load(column(cells), x="x")
    assert (fitted(dataset, "x"), dataset.variables["x"].unit) == (values, unit)
    assert not dataset.doubts


def test_a_multiplier_far_from_the_other_numbers_is_asked_about(load):
    assert answers(load(column([20, 18, "15k", 12, 15]))) == [("include", 4), ("exclude", (4,))]


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["45:30", "58:00", "1:02:30"], [45.5, 58, 62.5]),
        (["12:30", "18:00", "1:02:30"], [12.5, 18, 62.5]),
        (["7:30", "8:00", "7:45:30"], [450, 480, 465.5]),
        (["26:30", "3:15", "110:00"], [1590, 195, 6600]),
        (["1:30.0", "2:15.0", "1:45"], [1.5, 2.25, 1.75]),
        (["1 day, 2:30:00", "5:00:00", "2 days 00:15:00"], [1590, 300, 2895]),
        (
            ["25:10:00", "37:20:00", "55:40:00", "1:00:30"],
            [25 + 1 / 6, 37 + 1 / 3, 55 + 2 / 3, 60.5],
        ),
        ([time(6), 0.3125, time(9), 0.5], [360, 450, 540, 720]),
        ([time(6), 0.3125, 0.25, 0.5], [360, 450, 360, 720]),
        ([time(6), 7.5, time(9), 8], [360, 450, 540, 480]),
        ([time(22), datetime(1900, 1, 1, 2), datetime(1900, 1, 2)], [1320, 1560, 2880]),
        ([datetime(1900, 1, day, 6) for day in (1, 2, 4)], [1800, 3240, 6120]),
    ],
)
def test_times_are_hours(load, cells, minutes):
    dataset = load(column(cells), x="x")
    assert np.multiply(fitted(dataset, "x"), 60) == pytest.approx(minutes)
    assert not dataset.doubts


def test_times_that_fit_either_reading_are_asked_about(load):
    rows = column(["1:30", "2:15", "1:45:30", "3:05"])
    assert answers(load(rows)) == [("include", 4), ("exclude", (4,))]
    assert fitted(load(rows, exclude=(4,)), "x")[:2] == [1.5, 2.25]


@pytest.mark.parametrize("mac", [False, True])
def test_hours_past_24_under_a_clock_format(tmp_path, mac):
    book = workbook(*column([0.5, 0.75, 1.25, 3, 70.5]))
    if mac:
        book.epoch = CALENDAR_MAC_1904
    for cell in book["Data"]["A"]:
        cell.number_format = "h:mm"
    assert fitted(read(saved(book, tmp_path)), "x") == [12, 18, 30, 72, 1692]


THOUSANDS = [736, 866, 965, 1059, 1202, 1920, 2000, 2042]


def test_typed_thousands_after_hundreds(load):
    dataset = load(column([f"{value:,}".replace(",", ".") for value in THOUSANDS]))
    assert fitted(dataset, "x") == THOUSANDS
    assert not dataset.doubts


def test_typed_thousands_of_any_size(load):
    cells = ["965", "1.202", "412", "45.310", "250.118", "88", "730"]
    assert fitted(load(column(cells)), "x") == [int(cell.replace(".", "")) for cell in cells]


def test_decimals_among_whole_numbers_of_their_own_size_are_not_multiplied(load):
    cells = ["120", "135", "122.125", "150", "131.375"]
    assert fitted(load(column(cells)), "x") == list(map(float, cells))


def test_thousands_that_a_spreadsheet_took_for_decimals(load):
    cells = [value / 1000 if value > 999 else value for value in THOUSANDS]
    assert answers(load(column(cells))) == [("decimal", "point"), ("decimal", "comma")]
    assert fitted(load(column(cells), decimal="point"), "x") == cells
    assert fitted(load(column(cells), decimal="comma"), "x") == THOUSANDS


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%y-%b-%d", "%d/%m/%y"])
@pytest.mark.parametrize(
    "dates",
    [
        every(7, date(2024, 1, 1), 20),
        every(-3, date(2025, 2, 20), 40),
        every(11, date(1998, 11, 14), 60),
        every(1, date(2023, 5, 10), 30) * 2,
    ],
)
def test_two_digit_years_first_or_last(load, form, dates):
    dataset = load(column([day.strftime(form) for day in dates]), x="x")
    assert (fitted(dataset, "x"), dataset.doubts) == (days(dates), ())


@pytest.mark.parametrize("form", ["%b-%y", "%y-%b", "%y-%m-%d", "%d.%m.%y"])
@pytest.mark.parametrize("dates", [months(2023, 1, 12), months(2001, 1, 280), months(2029, 7, 14)])
def test_months_with_two_digit_years(load, form, dates):
    dataset = load(column([day.strftime(form) for day in dates]), x="x")
    assert (fitted(dataset, "x"), dataset.doubts) == (days(dates), ())


@pytest.mark.parametrize("form", ["%b-%d", "%d-%b", "%B %d", "%d %b"])
@pytest.mark.parametrize(
    "dates", [every(1, date(2023, 3, 20), 30), every(7, date(2023, 11, 6), 20)]
)
def test_days_with_no_year_keep_their_steps(load, form, dates):
    dataset = load(column([day.strftime(form) for day in dates]), x="x")
    assert np.diff(fitted(dataset, "x")).tolist() == np.diff(days(dates)).tolist()
    assert not dataset.doubts


def test_unsorted_dates_are_not_turned_round_by_chance(load):
    cells = ["20-Jul-12", "10-Jun-12", "10-Jul-12", "23-Aug-12", "14-Jul-12", "30-May-12"]
    dates = [datetime.strptime(cell, "%d-%b-%y").date() for cell in cells]
    assert fitted(load(column(cells), x="x"), "x") == days(dates)


def test_one_month_could_be_days_or_years(load):
    rows = column([f"Mar-{number}" for number in range(19, 25)])
    assert answers(load(rows)) == [("date_order", "md"), ("date_order", "my")]
    assert np.diff(fitted(load(rows, date_order="md"), "x")).tolist() == [1] * 5
    assert fitted(load(rows, date_order="my"), "x") == days(
        date(y, 3, 1) for y in range(2019, 2025)
    )


def test_years_of_birth_before_1930(load):
    dates = [date(year, 5, 17) for year in (1926, 1961, 1929, 1931, 1948, 1975, 1954)]
    assert fitted(load(column([f"{day:%d/%m/%y}" for day in dates]), x="x"), "x") == days(dates)


def test_half_swapped_dates_are_asked_about_and_each_answer_gives_its_reading():
    stored = [date(2024, 3, 1), date(2024, 9, 1), date(2024, 2, 2), date(2024, 8, 2)]
    book = workbook(*column([*stored[:2], "15/01/2024", "21/01/2024", *stored[2:]]))
    typed = [date(2024, 1, 15), date(2024, 1, 21)]
    with pytest.raises(AmbiguityError, match=r"A2 holds .2024-03-01.*making this one 2024-01-03"):
        xlregress.fit(book, "bonus")
    meant = [date(2024, 1, 3), date(2024, 1, 9), *typed, date(2024, 2, 2), date(2024, 2, 8)]
    assert fitted(read(book, date_order="dmy"), "x") == days(meant)
    assert fitted(read(book, date_order="mdy"), "x") == days([*stored[:2], *typed, *stored[2:]])


def test_stored_dates_in_order_are_not_swapped():
    book = workbook(*column([*months(2024, 1, 5), "15/06/2024"]))
    assert not read(book).doubts
    assert fitted(read(book, date_order="dmy"), "x")[:5] == days(months(2024, 1, 5))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Salary at hire date", [30211, 41876, 38002, 45113]),
        ("Balance on due date", [30211, 41876, 38002, 45113]),
        ("Renewal date", [30000, 31500, 33000, 45250]),
        ("Due date", [31234.55, 28765.1, 45011.72]),
        ("Date", ["$30,211", "$41,876", "$38,002"]),
    ],
)
def test_amounts_under_a_date_word(load, name, cells):
    assert load(column(cells, name), x=name).variables[name].kind == "number"


def test_dates_that_lost_their_format_among_others(load):
    rows = column([date(2023, 10, 1), 45231, date(2023, 12, 1), 45292])
    assert fitted(load(rows, x="x"), "x") == days(months(2023, 10, 4))


@pytest.mark.parametrize(
    ("cells", "case", "value"),
    [
        (["950K", "1.1M", "12K"], "2.5m", 25e5),
        (["45:30", "58:00", "1:02:30"], "30:00", 0.5),
        (["245", "570", "965", "1.202"], "1.500", 1500),
        ([f"{day:%y-%m-%d}" for day in every(7, date(2024, 1, 1), 9)], "24-04-08", 19821),
        ([f"{day:%b-%y}" for day in months(2029, 1, 9)], "Jan-30", 21915),
        ([f"{day:%b-%d}" for day in every(7, date(2001, 10, 1), 12)], "Jan-07", 11694),
    ],
)
def test_a_new_case_is_read_as_its_column_was(cells, case, value):
    data = {"x": cells, "bonus": [at * at % 7 for at in range(len(cells))]}
    assert read(data, x="x", predict=(f"x={case}",)).cases.variables["x"].values == [value]


def test_rows_in_another_typed_currency_are_left_out_however_many(load):
    dataset = load(column(["£5", "$6", "GBP 7", "$8", "€9", "£3", 4]), x="x")
    assert (fitted(dataset, "x"), list(left_out(dataset))) == ([5, 7, 3, 4], ["A3", "A5", "A6"])


def test_a_second_currency_far_down_a_sheet(tmp_path):
    book = workbook(*column(range(1, 3001)))
    for cell in book["Data"]["A"]:
        cell.number_format = "[$€-407]#,##0" if cell.row > 2990 else '"$"#,##0'
    for data in (book, saved(book, tmp_path)):
        dataset = read(data)
        assert (dataset.ledger.left_out, dataset.variables["x"].unit) == (11, Unit("$"))
        reason = 'Data!A2991 holds "€2990", and "x" is a column of numbers in $.'
        assert dataset.ledger.excluded[0].reason == reason


def test_each_group_may_have_its_own_currency(tmp_path):
    rows = [[land, f"{sign}{n}", n * n] for land, sign in ("a£", "b$") for n in range(1, 6)]
    dataset = read(csv_file([["land", "x", "bonus"], *rows], tmp_path), by="land")
    assert (dataset.ledger.fitted, dataset.variables["x"].unit) == (10, Unit())


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["6.300,-", "985,-", "1.242,--"], [6300, 985, 1242]),
        (["CHF 6'300.–", "CHF 985.—", "CHF 12.50"], [6300, 985, 12.5]),
        (["6.300,- €", "-985,- €", "(40,-)", "1.881,05-"], [6300, -985, -40, -1881.05]),
        (["300 kr.-", "450:-", "20, -"], [300, 450, 20]),
        (["Rs. 1,200/-", "Rs. 950/-", "Rs. 75"], [1200, 950, 75]),
        (["1881.05-", "300-", "12.50"], [-1881.05, -300, 12.5]),
    ],
)
def test_a_dash_for_the_cents_is_no_minus_sign(load, cells, values):
    assert fitted(load(column(cells), x="x"), "x") == values


def with_some_as(form, dates, places):
    return column([f"{day:{form}}" if at in places else day for at, day in enumerate(dates)])


@pytest.mark.parametrize("form", ["%d %b", "%d-%b", "%b %d"])
@pytest.mark.parametrize(
    ("dates", "places"),
    [
        (every(17, date(2023, 1, 3), 70), {0, 4, 21, 22, 43, 69}),
        (every(-7, date(2025, 1, 2), 110), {0, 30}),
        (every(1, date(2023, 12, 20), 80), range(1, 80)),
        ([date(2023, month, 9) for month in (5, 11, 2, 8, 1, 12, 6)], {2, 5}),
        ([date(2023 + (month < 7), month, 9) for month in (1, 11, 2, 12, 1, 10, 11)], {2, 5}),
    ],
)
def test_a_date_with_no_year_takes_that_of_its_neighbours(load, form, dates, places):
    dataset = load(with_some_as(form, dates, places), x="x")
    assert (fitted(dataset, "x"), dataset.doubts) == (days(dates), ())
    counts = {each.what: each.count for each in dataset.ledger.conversions}
    assert counts["dates given the year of their neighbours"] == len(places)


@pytest.mark.parametrize("years", [(2021, 2024, 2022, 2020, 2023, 2021), range(2019, 2025)])
def test_a_date_whose_year_nothing_settles_is_left_out(load, years):
    dates = [date(year, 3, 12) for year in years]
    dataset = load(with_some_as("%d %b", dates, {5}), x="x")
    (entry,) = dataset.ledger.excluded
    assert (fitted(dataset, "x"), entry.cause) == (days(dates[:5]), "date with no year")
    assert 'A7 holds "12 Mar", and the other dates of "x" do not settle its year.' in entry.reason


@pytest.mark.parametrize("places", [{3}, {2, 9}, range(6, 30)])
def test_months_among_full_dates_stay_months(load, places):
    dates = months(2023, 1, 30)
    dataset = load(with_some_as("%b-%y", dates, places), x="x")
    assert (fitted(dataset, "x"), dataset.doubts) == (days(dates), ())


def test_a_day_that_could_be_the_year_of_its_neighbours_is_asked_about(load):
    rows = with_some_as("%d-%b", every(7, date(2024, 3, 3), 9), {3})
    assert answers(load(rows, x="x")) == [("date_order", "md"), ("date_order", "my")]


def formatted(cells):
    """Each cell is a value and its number format."""
    book = workbook(*column([value for value, _ in cells]))
    for cell, (_, code) in zip(book["Data"]["A"][1:], cells, strict=True):
        cell.number_format = code
    return book


@pytest.fixture(params=["file", "openpyxl"])
def load_formatted(request, tmp_path):
    def load(cells, **options):
        book = formatted(cells)
        return read(saved(book, tmp_path) if request.param == "file" else book, x="x", **options)

    return load


SHARES = [(share, "0%") for share in (0.21, 0.08, 0.35, 0.17)]


def test_plain_numbers_among_formatted_percentages_are_left_out(load_formatted):
    dataset = load_formatted([(20, "General"), (0.3, "General"), *SHARES, (12, "0")])
    assert fitted(dataset, "x") == [0.3, 0.21, 0.08, 0.35, 0.17]
    assert left_out(dataset) == {"A2": "another unit", "A8": "another unit"}
    reason = 'Data!A2 holds "20", and "x" is a column of numbers in percent.'
    assert dataset.ledger.excluded[0].reason == reason


def test_a_formatted_percentage_among_plain_numbers_is_left_out(load_formatted):
    dataset = load_formatted([(20, "General"), (0.21, "0%"), (35, "General"), (8, "General")])
    assert (fitted(dataset, "x"), dataset.variables["x"].unit) == ([20, 35, 8], Unit())
    assert 'A3 holds "21%"' in dataset.ledger.excluded[0].reason


def test_a_plain_number_far_down_among_percentages_is_asked_about(tmp_path):
    book = formatted([*SHARES * 700, (20, "General"), *SHARES])
    with pytest.raises(AmbiguityError, match=r'A2802 holds "20", which among .* is 2,000%'):
        xlregress.fit(saved(book, tmp_path), "bonus")


@pytest.mark.parametrize(
    "cells",
    [
        [*SHARES, (20, "0.0%"), *SHARES],
        [(1.05, "0%"), (1.2, "General"), (0.9, "0%"), (1.4, "General")],
        [(round(0.002 * 1.01 ** (at * 389 % 1000), 4), "0%") for at in range(2500)],
        [(1, '0 "day"'), (3, '0 "days"'), (2, '0" Days"'), (5, "General")],
        [(900, '0 "kg"'), (2500, '0.0,"t"'), (700, '0 "kg"')],
        [(5, '0"A"'), (6, '0"B"'), (7, '0"F"'), (8, '0" est."'), (9, '0"*"')],
        [(900, "$0"), (25e3, '$0,"K"'), (3e6, '$0.0,,"M"'), (7, '$0" each"')],
    ],
)
def test_formats_that_differ_on_one_scale(load_formatted, cells):
    dataset = load_formatted(cells)
    assert (fitted(dataset, "x"), dataset.doubts) == ([value for value, _ in cells], ())


@pytest.mark.parametrize(
    ("usual", "other", "shown", "unit"),
    [
        ('0 "kg"', '0.0 "t"', "6.3 t", "kg"),
        ('General" boxes"', "0.0\\ \\k\\g", "6.3 kg", "boxes"),
        ('"$"0"k"', '"$"0.0"m"', "$6.3 m", "$ k"),
    ],
)
@pytest.mark.parametrize("above", [3, 2500])
def test_a_second_unit_by_number_format_is_left_out(
    load_formatted, usual, other, shown, unit, above
):
    dataset = load_formatted([*((800 + at, usual) for at in range(above)), (6.3, other)])
    (entry,) = dataset.ledger.excluded
    assert entry.cause == "another unit"
    assert entry.reason.endswith(f'holds "{shown}", and "x" is a column of numbers in {unit}.')


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (
            ["03/01/2023", "20/01/2023", "02/06/2023", "02/23/2023"],
            'A3 holds "20/01/2023", day first, but .*A5 holds "02/23/2023", month first. '
            '.*A2 holds "03/01/2023".*all 2 such cells and may misread some',
        ),
        (
            ["1.234", "2.5", "3,25", "7"],
            'A3 holds "2.5", with a decimal point, but .*A4 holds "3,25", with a decimal comma',
        ),
    ],
)
def test_a_column_written_in_both_ways_is_shown_a_cell_of_each(load, cells, words):
    with pytest.raises(AmbiguityError, match=words):
        load(column(cells), x="x")
