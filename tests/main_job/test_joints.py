"""What only the model may know, and what only the terminal may say."""

import ast
import re

import numpy as np
import pytest

import xlregress
from tests.mail.simulation import contents
from tests.support.command import invoke
from tests.support.needs import ROOT
from xlregress.options import control, flag
from xlregress.remedy import Remedy, keyword, worded

PACKAGE = ROOT / "xlregress"
FLAG = re.compile(r"(?<![\w-])--(?!ms|>)[a-z]+[\w-]*(?![\w-]*[:)])")


def modules_outside(*places):
    paths = sorted(PACKAGE.rglob("*.py"))
    assert len(paths) > 200
    return [p for p in paths if not any(p.is_relative_to(PACKAGE / each) for each in places)]


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def strings(path):
    """Those that the program uses, and not its docstrings."""
    found = list(nodes(path))
    docstrings = {id(node.value) for node in found if isinstance(node, ast.Expr)}
    constants = (n for n in found if isinstance(n, ast.Constant) and id(n) not in docstrings)
    return [node.value for node in constants if isinstance(node.value, str)]


def test_only_the_model_and_the_checks_of_least_squares_read_the_qr():
    readers = [
        path.name
        for path in modules_outside("model", "checks/least_squares")
        if any(isinstance(node, ast.Attribute) and node.attr == "solution" for node in nodes(path))
    ]
    assert readers == []


def test_only_the_model_names_r_squared():
    assert [p.name for p in modules_outside("model") if "R²" in " ".join(strings(p))] == []


def test_only_the_terminal_holds_flags():
    # The others start a program, or name pip's options.
    terminal = ("cli", "options.py", "batch/console.py", "deliver/pdf.py", "addin/install.py")
    found = [(p.name, s) for p in modules_outside(*terminal) for s in strings(p) if FLAG.search(s)]
    assert found == []


def test_no_folder_is_crowded():
    folders = {path.parent for path in modules_outside()}
    assert [each.name for each in folders if len(list(each.glob("*.py"))) > 22] == []


@pytest.mark.parametrize(
    ("setting", "in_terminal", "in_python", "label"),
    [
        (("robust", "hc3"), "--robust hc3", "robust='hc3'", "Standard errors"),
        (("intercept", True), "without --no-intercept", "intercept=True", "Intercept"),
        (("header", False), "--no-header", "header=False", "First row"),
        (("visible_only", True), "--visible-only", "visible_only=True", "Visible rows only"),
        (
            ("reference", {"a b": "c"}),
            '--reference "a b=c"',
            "reference={'a b': 'c'}",
            "Compared with",
        ),
        (("x",), "--x", "x=", "Predictors"),
    ],
)
def test_each_door_words_a_remedy_in_its_own_way(setting, in_terminal, in_python, label):
    message = ("Try ", Remedy("this", *setting), ".")
    assert worded(message) == "Try this."
    assert worded(message, flag) == f"Try this ({in_terminal})."
    assert worded(message, keyword) == f"Try this ({in_python})."
    assert worded(message, control) == f'Try this ("{label}" in the panel).'


def test_the_terminal_gives_the_flag_that_a_reader_is_spared(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "bend.csv"
    x = rng.uniform(1, 10, 80)
    rows = (f"{a:.3f},{a * a + rng.normal():.3f}" for a in x)
    path.write_text("\n".join(["x,y", *rows]), encoding="utf-8")
    assert '(--x "poly(x, 2)" in place of --x x)' in " ".join(
        invoke("fit", path, "--y", "y").stdout.split()
    )
    told = " ".join(map(str, contents(xlregress.fit(path, "y").email(with_rows=True))))
    assert "Use a curve of degree 2 in x in place of the straight line." in told
    assert not re.search(r"--x\b|x='poly", told)
