import re
import shutil
from pathlib import Path

import pytest

from tests.batch.support import FORMAT_1, as_json, listing, workbook
from tests.support.command import invoke
from xlregress.batch.job import Mail, Output
from xlregress.batch.jobfile import job_text, read_job
from xlregress.errors import UsageError
from xlregress.spec import Branding, Spec

pytestmark = pytest.mark.usefixtures("in_process")

MODEL = 'inputs = ["a.xlsx"]\n[[model]]\ny = "sales"\n'


def job(folder, text, encoding="utf-8"):
    (folder / "job.toml").write_text(text, encoding=encoding)
    return folder / "job.toml"


def test_a_job_in_format_1_still_reads():
    read = read_job(FORMAT_1 / "job.toml")
    assert read.models[0] == Spec(y="sales", x=("spend",), by="region", confidence=0.9)
    assert read.output == Output(folder="out", formats=("workbook", "html"))
    assert read.branding == Branding(title="Sales", colour="#005544")
    assert read.mail == Mail(
        to=("office@example.com",),
        workbooks={"sales.xlsx": ("owner@example.com",)},
        groups={"East": ("east@example.com",)},
        hold_on_warning=False,
    )


def test_an_exported_job_reads_back_the_same(tmp_path):
    models = (
        Spec(y='Pay "£"\\', x=("[model]", "a\nb"), reference={"a.b": "東"}, intercept=False),
        Spec(y="y", predict=({"x": 1.5, "on": True}, "x=2"), inverse=(3.0,)),
    )
    mail = Mail(groups={"East": ("east@example.com",)})
    read = read_job(job(tmp_path, job_text(models, [tmp_path], Branding(title="T"), mail)))
    assert (read.models, read.branding.title, read.mail) == (models, "T", mail)
    assert read.path(read.inputs[0]) == tmp_path


def test_a_job_as_people_type_it(tmp_path):
    text = """inputs = 'a.xlsx'
    [model]
    y = "sales"
    x = "spend"
    sheet = 2027
    reference = { grade = 3 }
    predict = { day = 2027-01-31, spend = 5 }
    """
    read = read_job(job(tmp_path, text, encoding="utf-8-sig"))
    cases = ({"day": "2027-01-31", "spend": 5},)
    expected = Spec(y="sales", x=("spend",), sheet="2027", reference={"grade": "3"}, predict=cases)
    assert (read.inputs, read.models) == (("a.xlsx",), (expected,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('input = ["a"]', 'no key "input" at the top of the file. Did you mean "inputs"?'),
        (MODEL + "wieghts = 'w'", 'no key "wieghts" in [model]. Did you mean "weights"?'),
        (MODEL + "[branding]\ncolor = 'red'", 'Did you mean "colour"?'),
        (MODEL + "[mail]\npassword = 'hunter2'", "come from the environment"),
        (MODEL + "[mail]\nsend = true", "says to send"),
        (MODEL + "confidence = 'high'", "model[0].confidence"),
        (MODEL + "confidence = 95", "between 0 and 1"),
        (MODEL + "[output]\nformats = ['docx']", "docx"),
        ("version = 2\nnew = 1", "Upgrade xlregress"),
        ("", "`inputs`"),
        ("inputs = []", "at least one"),
        ("inputs = a.xlsx", "line 1"),
        (r'inputs = ["C:\Users\a.xlsx"]', "single quotes"),
        (r'inputs = ["data\new.xlsx"]', "single quotes"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=re.escape(message)) as caught:
        read_job(job(tmp_path, text))
    assert "job.toml" in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_a_job_file_that_cannot_be_read(tmp_path):
    assert "cannot be read" in invoke("run", tmp_path / "none.toml").stderr
    outcome = invoke("run", job(tmp_path, MODEL, encoding="utf-16"))
    assert (outcome.exit_code, "UTF-8" in outcome.stderr) == (2, True)


def test_several_models_share_one_workbook_and_paths_start_from_the_job(tmp_path):
    folder = tmp_path / "[2027] jobs"
    workbook(folder / "a.xlsx")
    text = MODEL.replace("a.xlsx", "*.xlsx") + '[[model]]\ny = "sales"\nx = ["spend"]\n'
    (entry,) = as_json("run", job(folder, text + '[output]\nfolder = "out"'))["workbooks"]
    assert [(len(model["terms"]), model["report"]) for model in entry["models"]] == [
        (3, "a.regression.html"),
        (2, "a model 2.regression.html"),
    ]
    assert len(as_json("refresh", folder / "out" / "a.regression.xlsx")["models"]) == 2


@pytest.mark.parametrize(("formats", "written"), [("html", ".html"), ("workbook", ".xlsx")])
def test_only_the_formats_asked_for_are_written(tmp_path, formats, written):
    workbook(tmp_path / "a.xlsx")
    as_json("run", job(tmp_path, f'{MODEL}[output]\nformats = ["{formats}"]'))
    assert [name for name in listing(tmp_path) if "regression" in name] == [
        f"a.regression{written}"
    ]


def test_two_jobs_in_one_folder_each_keep_their_index(tmp_path):
    workbook(tmp_path / "a.xlsx")
    first = job(tmp_path, MODEL)
    second = shutil.copy(first, tmp_path / "other.toml")
    names = [Path(as_json("run", each)["index"]["html"]).name for each in (first, second, first)]
    assert names == ["index.html", "index-2.html", "index.html"]
