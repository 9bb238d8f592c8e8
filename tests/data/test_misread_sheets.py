"""Small sheets that were once misread, with answers from numpy."""

import json

import pytest

import xlregress
from tests.support.needs import FAULTS, needs_shared
from xlregress.errors import AmbiguityError

pytestmark = needs_shared

FOLDER = FAULTS / "reading"
CASES = json.loads((FOLDER / "cases.json").read_text("utf-8")) if FOLDER.is_dir() else []


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_answer_is_right_or_a_question_is_asked(case):
    _, y, *others = case["args"]
    try:
        result = xlregress.fit(FOLDER / case["file"], y, others[1::2])
    except AmbiguityError as question:
        assert case["may_ask"]
        assert len([each for each in question.remedies if each.value is not None]) > 1
        return
    model, right = result.model, case["right"]
    if case.get("or_rows_left_out"):
        assert result.dataset.ledger.left_out
        return
    assert model.n == right["n"]
    if "r_squared" in right:
        assert model.fit.r_squared == pytest.approx(right["r_squared"], abs=1e-7)
    if "slope" in case:
        assert model.terms[1].estimate == pytest.approx(case["slope"], abs=1e-5)
