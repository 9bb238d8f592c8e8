"""Made-up rows, and what the panel wrote or exported."""

import tomllib

import numpy as np
import openpyxl
import pytest

from tests.support.command import fit_json


def sales(count=30):
    noise = np.random.default_rng(3).normal(size=(count, 2)).round(3).tolist()
    rows = [
        [("East", "West", "North")[at % 3], 10 + spread, 50 + 4 * spread + at % 3 + error]
        for at, (spread, error) in enumerate(noise)
    ]
    return [["Region", "Spend", "Sales"], *rows]


def results_of(path):
    return path.with_suffix(".regression.xlsx")


def assert_sheets_match(written, source, *arguments):
    """Each coefficient stands beside its name with its standard error, as do the predictions."""
    rows = [
        [cell for cell in row if cell is not None]
        for sheet in openpyxl.load_workbook(written, data_only=True)
        for row in sheet.iter_rows(values_only=True)
    ]

    def is_on_one_row(name, *numbers):
        return any(
            (name is None or name in row) and all(pytest.approx(n, 1e-12) in row for n in numbers)
            for row in rows
        )

    for model in fit_json(source, *arguments)["models"]:
        for term in model["terms"]:
            assert is_on_one_row(term["name"], term["estimate"], term["std_error"], term["lower"])
        for case in model["predictions"]:
            assert is_on_one_row(None, case["predicted"], case["lower"])


def exported(panel):
    with panel.page.expect_download() as download:
        panel.click("Export job file")
    return download.value


def exported_model(panel):
    return tomllib.loads(exported(panel).path().read_text(encoding="utf-8"))["model"][0]
