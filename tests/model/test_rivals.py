"""A compared model with settings of its own, against leave-one-out fits in plain numpy."""

import numpy as np
import pytest

import xlregress
from tests.panel.driver import save_rows
from tests.support.command import invoke
from xlregress.batch.jobfile import job_text, read_job
from xlregress.errors import DataError, UsageError
from xlregress.saved import read_saved

RANDOM = np.random.default_rng(5)
GRADE, SIZE = np.arange(60) % 4 + 1.0, RANDOM.uniform(1, 9, 60).round(2)
PAY = (np.exp(2 + SIZE / 4 + (GRADE == 2) + RANDOM.normal(0, 0.1, 60))).round(2)
DATA = {"grade": GRADE.tolist(), "size": SIZE.tolist(), "pay": PAY.tolist()}
ONES, DUMMIES = np.ones(60), [level == GRADE for level in (2, 3, 4)]
PLAIN = {"y": "pay", "x": ["grade", "size"]}


def unseen_miss(columns, logged=False, weights=ONES):
    design, y = np.column_stack(columns), np.log(PAY) if logged else PAY
    guesses = []
    for row in range(60):
        root = np.sqrt(np.where(np.arange(60) == row, 0, weights))
        guesses.append(design[row] @ np.linalg.lstsq(design * root[:, None], y * root)[0])
    return np.sqrt(np.mean((PAY - (np.exp(guesses) if logged else guesses)) ** 2))


@pytest.mark.parametrize(
    ("own", "words", "miss", "is_alike"),
    [
        (
            {"categorical": ["grade"]},
            "grade as categories",
            unseen_miss([ONES, *DUMMIES, SIZE]),
            True,
        ),
        ({"intercept": False}, "no intercept", unseen_miss([GRADE, SIZE]), True),
        ({"y": "log(pay)"}, "predicting log(pay)", unseen_miss([ONES, GRADE, SIZE], True), False),
        (
            {"weights": "1/size"},
            "weighted by 1/size",
            unseen_miss([ONES, GRADE, SIZE], weights=1 / SIZE),
            False,
        ),
    ],
)
def test_each_setting_is_the_rivals_own(own, words, miss, is_alike):
    result = xlregress.fit(DATA, **PLAIN, compare=PLAIN | own)
    main, rival = result.to_dict()["models"][0]["comparison"]
    assert rival["name"] == f"grade + size ({words})"
    assert main["out_of_sample"]["rmse"] == pytest.approx(unseen_miss([ONES, GRADE, SIZE]))
    assert rival["out_of_sample"]["rmse"] == pytest.approx(miss)
    held = [rival["statistics"]["aic"], rival["statistics"]["mse"], rival["nested"]]
    assert [each is not None for each in held] == [is_alike] * 3
    table = result.report().table("comparison")
    shown = {each.heading for each in table.columns if each.text_at(0) or each.text_at(1)}
    assert ({"AIC", "MSE", "F"} <= shown) if is_alike else not shown & {"AIC", "MSE", "F"}
    is_better = miss < main["out_of_sample"]["rmse"]
    assert (f"{rival['name']} predicts better" in " ".join(result.report().answer)) == is_better


def test_a_rival_takes_none_of_the_main_models_settings():
    settings = {"categorical": "grade", "intercept": False, "weights": "size"}
    result = xlregress.fit(DATA, "log(pay)", PLAIN["x"], compare=[PLAIN, "size"], **settings)
    _, table, text = result.model.comparison
    assert table.out_of_sample.rmse == pytest.approx(unseen_miss([ONES, GRADE, SIZE]))
    assert text.out_of_sample.rmse == pytest.approx(unseen_miss([SIZE], True, SIZE))
    assert "this one predicts unseen rows best" in " ".join(result.report(shareable=True).answer)


def test_a_row_that_one_model_cannot_use_is_left_out_of_all():
    data = DATA | {"pay": [-1.0, *DATA["pay"][1:]], "w": [1.0, 0.0, *[2.0] * 58]}
    result = xlregress.fit(data, **PLAIN, compare=PLAIN | {"y": "log(pay)", "weights": "w"})
    assert [each.out_of_sample.tested for each in result.model.comparison] == [58, 58]


def test_a_rival_survives_in_a_saved_model_and_a_job_file(tmp_path):
    path = save_rows(tmp_path / "pay.xlsx", [list(DATA), *zip(*DATA.values(), strict=True)])
    own = {"y": "log(pay)", "categorical": ["grade"], "intercept": False, "weights": "size"}
    result = xlregress.fit(path, **PLAIN, compare=["size", PLAIN | own])
    (tmp_path / "job.toml").write_text(job_text([result.spec], [path]), encoding="utf-8")
    assert read_job(tmp_path / "job.toml").models == (result.spec,)
    assert read_saved(result.saved_model(), "Summary").spec.compare == result.spec.compare
    assert invoke("run", tmp_path / "job.toml").exit_code == 0


@pytest.mark.parametrize(
    ("rival", "words"),
    [
        ({"y": "size", "x": ["grade"]}, "Only models of one column"),
        ({"y": "pay", "x": []}, "at least one predictor"),
        (PLAIN | {"by": "grade"}, "unknown field `by`"),
    ],
)
def test_a_rival_that_cannot_be_compared_is_refused(rival, words):
    with pytest.raises((DataError, UsageError), match=words):
        xlregress.fit(DATA, "pay", "grade", compare=rival)
