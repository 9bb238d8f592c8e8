import json

import pytest

import xlregress
from tests.data.making import left_out, read
from tests.support.needs import SHARED, needs_shared
from xlregress.data.prepare.profile import profile
from xlregress.data.tables.finder import find_table
from xlregress.errors import DataError
from xlregress.sources.opening import open_source
from xlregress.spec import Spec

pytestmark = needs_shared

MANIFEST = SHARED / "workbooks" / "MANIFEST.json"
ENTRIES = json.loads(MANIFEST.read_text("utf-8")) if MANIFEST.exists() else []
TABLES = {entry["file"]: entry["table"] for entry in ENTRIES if entry.get("table")}
# Each holds several tables with the same columns.
AMBIGUOUS = ("DataTableCities", "mv-calculator", "calamine__pivots", "pivot_notes")


@pytest.mark.parametrize("file", TABLES)
@pytest.mark.parametrize("with_range", [True, False])
def test_each_table_gives_its_reference_line(file, with_range):
    table, path = TABLES[file], SHARED / "workbooks" / file
    place = {"sheet": table["sheet"], "range": table["range"]} if with_range else {}
    if not with_range and any(name in file for name in AMBIGUOUS):
        with pytest.raises(DataError, match=f"tables have these columns.*{table['range']}"):
            read(path, table["y"], table["x"])
        return
    result = xlregress.fit(path, table["y"], table["x"], **place)
    found = [*result.coefficients.values(), result.model.fit.r_squared]
    expected = [table["intercept"], table["slope"], table["r_squared"]]
    assert result.model.n == table["n_complete"]
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)
    hidden = [each.rows for each in result.model.findings if each.code == "hidden_rows"]
    assert list(*hidden) == table.get("hidden_rows_included", [])


@pytest.mark.parametrize("file", [entry["file"] for entry in ENTRIES if not entry.get("table")])
def test_other_workbooks_give_a_table_or_name_the_cause(file):
    try:
        table = find_table(open_source(SHARED / "workbooks" / file), Spec(y=""))
    except DataError as error:
        assert any(cause in str(error) for cause in ("encrypted", "no table", "no rows"))
    else:
        assert [column.name for column in profile(table, Spec(y=""))] == table.names


def test_auto():
    dataset = read(SHARED / "tables" / "Auto.csv", "mpg", "horsepower")
    assert dataset.ledger.fitted == 392
    assert list(left_out(dataset)) == ["D34", "D128", "D332", "D338", "D356"]


def test_airquality():
    path = SHARED / "tables" / "airquality.csv"
    assert read(path, "Ozone", ["Solar.R", "Wind", "Temp"]).ledger.fitted == 111


def test_ames_keeps_nine_rows_in_ten():
    dataset = read(SHARED / "tables" / "ames.csv", "price")
    assert dataset.ledger.fitted >= 0.9 * 2930
    assert not {"rownames", "Order", "PID"} & set(dataset.formula.predictors)
    assert dataset.variables["Bldg.Type"].kind == "category"


def test_a_blank_headed_index_is_an_id():
    dataset = read(SHARED / "tables" / "Salary_dataset.csv", "Salary")
    assert dataset.formula.predictors == ("YearsExperience",)


@pytest.mark.parametrize("path", sorted(SHARED.glob("nist*/*.csv")), ids=lambda path: path.stem)
def test_nist_sets_lose_no_row_and_no_column(path):
    ledger = read(path, "y").ledger
    assert (ledger.left_out, ledger.skipped, ledger.findings) == (0, (), ())
