"""A default email describes nothing smaller than five rows, and all that is not smaller."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xlregress
from tests.words import reading


def everything_in(message):
    """The text of both bodies, the attached page and every cell of the attached workbook."""
    texts = []
    for part in message.walk():
        if part.get_content_maintype() == "text":
            texts.append(part.get_content())
        elif (part.get_filename() or "").endswith(".xlsx"):
            book = openpyxl.load_workbook(io.BytesIO(part.get_content()), data_only=True)
            texts += [str(cell) for sheet in book for row in sheet.values for cell in row if cell]
    return "\n\n".join(texts)


def draft(data, x, **options):
    return xlregress.fit(data, "Price", x, **options).email(["finance@example.com"])


@pytest.mark.parametrize("rows", [2, 4, 5])
def test_a_level_is_named_only_from_five_rows(houses, rows):
    data = houses.assign(Zone=["Quayside"] * rows + list(houses.Zone[rows:]))
    text = everything_in(draft(data, ["Area", "Zone"]))
    assert ("Quayside" in text) == (rows >= 5)
    assert "North" in text


@pytest.mark.parametrize("rows", [4, 5])
def test_a_group_is_named_only_from_five_rows(houses, rows):
    data = houses.assign(Zone=["Quayside"] * rows + ["North"] * 25 + ["West"] * (35 - rows))
    text = everything_in(draft(data, "Area", by="Zone"))
    assert ("Quayside" in text) == (rows >= 5)
    assert "North" in text


@pytest.mark.parametrize("rows", [4, 5])
def test_the_effect_of_a_flag_is_told_only_from_five_rows(houses, rows):
    pool = (np.arange(60) < rows).astype(int)
    data = houses.assign(Pool=pool, Price=houses.Price + 500 * pool)
    text = draft(data, ["Area", "Pool"]).get_body(("plain",)).get_content()
    assert any("Pool" in each.subject for each in reading.claims(text)) == (rows >= 5)


def test_a_shared_chart_draws_the_line_and_no_rows(rng):
    data = pd.DataFrame({"Area": rng.uniform(400, 3000, 40)})
    data["Price"] = 0.3 * data.Area + rng.normal(0, 40, 40)
    [attached] = (
        each for each in draft(data, "Area").walk() if (each.get_filename() or "").endswith("xlsx")
    )
    sheet = openpyxl.load_workbook(io.BytesIO(attached.get_content()), data_only=True)["Summary"]
    drawn = reading.sheet_chart(sheet, "Area", "Price")
    (line,) = (series for series in drawn if series.name == "Best fit")
    assert line.y == pytest.approx(np.polyval(np.polyfit(data.Area, data.Price, 1), line.x), abs=8)
    assert not any(np.isin(series.x, data.Area).any() for series in drawn)
