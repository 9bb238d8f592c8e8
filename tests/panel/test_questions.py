"""Questions about the cells, and other remedies, as buttons."""

import pytest

from tests.panel.driver import save_rows
from tests.panel.support import assert_sheets_match, exported_model, results_of, sales
from xlregress.addin.host import FileHost

FAR_BELOW = [*sales(), *[[]] * 15, ["East", 90, 7]]  # the last is row 47
EAST = 'row 47 ("East")'


def listed(panel):
    return panel.page.locator(".chips button").evaluate_all("(all) => all.map((b) => b.ariaLabel)")


@pytest.fixture
def path(tmp_path):
    return save_rows(tmp_path / "sales.xlsx", FAR_BELOW)


@pytest.mark.parametrize(
    ("at", "label", "option", "rows"),
    [(0, "Rows left out", "--exclude", 30), (1, "Rows kept", "--include", 31)],
)
def test_each_reading_is_a_button_whose_answer_can_be_removed(visit, path, at, label, option, rows):
    panel = visit(FileHost(path), range="A1:C47")
    assert "The answer depends on it" in panel.text("#result")
    panel.page.locator("#result .fix").nth(at).click()
    panel.settle()
    assert f"{rows} rows" in panel.text("#summary")
    assert listed(panel) == [f"Remove {EAST} from {label}"]
    panel.click("Write the sheets")
    assert_sheets_match(results_of(path), path, "--y", "Sales", "--range", "A1:C47", option, 47)
    panel.unfold("How the cells are read")
    panel.click(f"Remove {EAST} from {label}")
    assert "The answer depends on it" in panel.text("#result")


def test_answers_can_be_typed_and_a_wrong_one_points_at_its_list(visit, tmp_path):
    panel = visit(FileHost(save_rows(tmp_path / "sales.xlsx", sales())))
    panel.unfold("How the cells are read")
    panel.type("Missing values", "-999")
    panel.type("Rows left out", "9-10")
    assert "28 rows" in panel.text("#summary")
    assert exported_model(panel)["missing"] == ["-999"]
    panel.type("Rows left out", "400")
    panel.page.get_by_role("link", name="the rows to exclude").click()
    assert panel.page.evaluate("document.activeElement.id") == "exclude"
    assert panel.ticked() == ["Region", "Spend"]
    panel.click("Undo")
    assert "28 rows" in panel.text("#summary")


def test_an_answer_follows_its_row(visit, tmp_path):
    header, *rows = sales()
    path = save_rows(tmp_path / "sales.xlsx", [header, *rows])
    panel = visit(FileHost(path))
    panel.unfold("How the cells are read")
    panel.type("Rows left out", "3")
    equation = panel.text(".equation")
    save_rows(path, [[], [], header, *reversed(rows)])
    panel.click("Write the sheets")
    assert listed(panel) == ['Remove row 32 ("West") from Rows left out']
    assert panel.text(".equation") == equation
    assert_sheets_match(results_of(path), path, "--y", "Sales", "--exclude", 32)
    save_rows(path, [["Area", *header[1:]], *reversed(rows)])
    panel.click("Read again")
    panel.click('Use "Area" in its place')
    assert panel.text(".equation") == equation.replace("Region", "Area")
    save_rows(path, [["Area", *header[1:]], rows[0], *rows[2:]])
    panel.click("Read again")
    assert "which has gone" in listed(panel)[0]
    assert "29 rows ·" in panel.text("#summary")
