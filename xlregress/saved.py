"""The saved model: what a workbook keeps so that its fit can be run again.

It travels inside other people's workbooks, so it is plain data with no path, template or
recipient in it. Every later release must still read format 1.
"""

import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct, structs

from xlregress.data.dataset import Dataset
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError, UsageError
from xlregress.following import filled_below, following
from xlregress.formats import DATE
from xlregress.spec import Spec
from xlregress.variables import Indexes

FORMAT = 1

# Past this many, over all groups, a refresh compares the rows and the fit alone.
_MOST_COEFFICIENTS = 20_000


class Figures(Struct, frozen=True):
    """What a model, or one group's, came to."""

    group: str | None
    n: int
    r_squared: float | None
    residual_std_error: float | None
    terms: dict[str, tuple[float | None, float | None]]  # estimate and standard error
    warnings: list[str]  # their codes


class SavedModel(Struct, frozen=True, kw_only=True):
    format: int
    id: str  # shared by a fit and all its refreshes
    run: int = 0  # counts those, so that an old Summary that was kept is not refreshed too
    spec: Spec
    range: str = ""  # where the table was
    clear_below: bool = False  # of a Table or defined name: rows found just below it are new
    baselines: dict[str, str] = {}
    figures: list[Figures] = []


class _Version(Struct):
    format: int


def remember(spec: Spec, table: DataTable, dataset: Dataset, models: Iterable[Any]) -> str:
    """The text to keep for a new fit. `models` are as --json prints them."""
    spec = following(spec, table, dataset)
    first = SavedModel(
        format=FORMAT,
        id=f"{zlib.crc32(msgspec.json.encode(spec)):08x}",
        spec=spec,
        clear_below=bool(dataset.origin.name) and not filled_below(table.source, dataset.origin, 1),
    )
    return as_text(next_run(first, dataset, models))


def next_run(model: SavedModel, dataset: Dataset, models: Iterable[Any]) -> SavedModel:
    figures = list(map(_figures, models))
    if sum(len(each.terms) for each in figures) > _MOST_COEFFICIENTS:
        figures = [structs.replace(each, terms={}) for each in figures]
    return structs.replace(
        model,
        run=model.run + 1,
        spec=structs.replace(model.spec, sheet=model.spec.sheet and dataset.origin.sheet),
        range=dataset.origin.range,
        baselines=baselines(dataset, dataset.fitted),
        figures=figures,
    )


def as_text(model: SavedModel) -> str:
    return msgspec.json.encode(model).decode()


def read_saved(text: str, sheet: str) -> SavedModel:
    try:
        version = msgspec.json.decode(text, type=_Version).format
        if version > FORMAT:
            raise DataError(
                f'The model saved on the sheet "{sheet}" is in format {version}, from a newer '
                f"xlregress; this one reads format {FORMAT}. Upgrade xlregress."
            )
        return msgspec.json.decode(text, type=SavedModel)
    except (msgspec.DecodeError, UsageError, RecursionError, UnicodeError) as error:
        raise DataError(
            f'The model saved on the sheet "{sheet}" is damaged ({str(error).rstrip(".")}). '
            "Delete that sheet and fit the model again."
        ) from None


def _figures(model: Mapping[str, Any]) -> Figures:
    return Figures(
        model["group"],
        model["n"],
        model["fit"]["r_squared"],
        model["fit"]["residual_std_error"],
        {term["name"]: (term["estimate"], term["std_error"]) for term in model["terms"]},
        sorted({each["code"] for each in model["findings"] if each["severity"] == "warning"}),
    )


def baselines(dataset: Dataset, rows: Indexes) -> dict[str, str]:
    """The level or month that each category or date is measured from, in a fit of these rows."""
    found = {}
    for name in dataset.formula.predictors:
        variable = dataset.variables[name]
        first = variable.values[rows].min()
        if variable.kind == "category":
            found[name] = dataset.formula.reference.get(name, variable.levels[int(first)])
        elif variable.kind == "date":
            found[name] = DATE(first)[:7]
    return found
