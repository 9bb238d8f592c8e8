"""NIST's certified values, through the command line."""

import json
import math
from decimal import Decimal

import pytest
from click.testing import CliRunner

from tests.support.needs import SHARED, needs_shared
from xlregress.cli.commands import cli

pytestmark = needs_shared

REGRESSIONS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
REGRESSIONS += [f"Wampler{number}" for number in range(1, 6)]
# Within a digit of what survives reading the input as float64.
ANOVA_DIGITS = {"SiRstv": 12, "SmLs01": 14, "SmLs02": 14, "AtmWtAg": 9, "SmLs04": 9, "SmLs05": 9}


def certified(folder, name):
    return json.loads((SHARED / folder / "certified.json").read_text(encoding="utf-8"))[name]


def fitted(path, out, *options):
    run = CliRunner().invoke(cli, ["fit", str(path), "--y", "y", *options, "--out", out, "--json"])
    assert run.exit_code == 0, run.output
    return json.loads(run.stdout)["models"][0]


def right_digits(ours, text):
    """The log relative error; absolute where the certified value is 0."""
    error = abs(Decimal(ours) - Decimal(text)) / (abs(Decimal(text)) or 1)
    return -math.log10(error) if error else math.inf


@pytest.mark.parametrize("name", REGRESSIONS)
def test_regression_has_13_right_digits(name, tmp_path):
    truth = certified("nist", name)
    terms = [f"x{number}" for number in range(1, 7)] if name == "Longley" else None
    options = [f"--x={term}" for term in terms or [f"poly(x, {truth['degree']})"]]
    options += [] if truth["intercept"] else ["--no-intercept"]
    model = fitted(SHARED / "nist" / f"{name}.csv", str(tmp_path), *options)
    for term, estimate, error in zip(model["terms"], truth["coef"], truth["se"], strict=True):
        assert right_digits(term["estimate"], estimate) >= 13, term
        assert right_digits(term["std_error"], error) >= 13, term
    assert right_digits(model["fit"]["residual_std_error"], truth["residual_sd"]) >= 13
    assert right_digits(model["fit"]["r_squared"], truth["r_squared"]) >= 13


@pytest.mark.parametrize(("name", "digits"), ANOVA_DIGITS.items())
def test_anova_is_as_right_as_its_input_allows(name, digits, tmp_path):
    truth, path = certified("nist-anova", name), SHARED / "nist-anova" / f"{name}.csv"
    model = fitted(path, str(tmp_path), "--x=group", "--categorical=group")
    fit = model["fit"]
    assert (fit["df_model"], fit["df_residual"]) == (truth["df_between"], truth["df_within"])
    for ours, key in [
        (fit["ss_model"], "ss_between"),
        (fit["ss_residual"], "ss_within"),
        (fit["residual_mean_square"], "ms_within"),
        (fit["r_squared"], "r_squared"),
        (fit["residual_std_error"], "residual_sd"),
        (fit["f"], "f"),
        (model["term_tests"][0]["f"], "f"),
    ]:
        assert right_digits(ours, truth[key]) >= digits, key
