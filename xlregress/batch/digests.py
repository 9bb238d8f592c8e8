"""What makes two messages the same one. They are stored, so none may ever be made another way.

A message has several keys, and is a repeat if any of them has gone to that recipient. Those from
the cells outlive a release whose figures differ; the one from the figures outlives a change to
cells that the model does not use.
"""

import hashlib
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
from msgspec import json
from msgspec.structs import replace

from xlregress.api import Result
from xlregress.data.tables.other_table import other_table
from xlregress.errors import DataError
from xlregress.sources.packed import Packed
from xlregress.sources.source import Cell, Grid, Source
from xlregress.spec import Spec
from xlregress.variables import Floats, Indexes

# Of a number's 52 bits. LibreOffice saves fifteen digits, and this leaves about twelve.
_DROPPED_BITS = 12


def sheet_digest(source: Source, sheet: str | None) -> str | None:
    """Of the values as they are stored, before we find a table in them or read any text."""
    try:
        grid = source.read(sheet)
    except DataError:  # too large, though the model's own range is not
        return None
    return _cells_digest(grid, np.arange(len(grid.rows)), np.asarray(grid.rows))


def data_digest(result: Result) -> str | None:
    """Of all that decides which values the model is given."""
    source, origin = result.table.source, result.dataset.origin
    if (cells := sheet_digest(source, origin.sheet)) is None:
        return None
    hidden = source.read(origin.sheet).hidden_rows if result.spec.visible_only else None
    return _digest(
        cells, origin.name and origin.range, sorted(hidden or ()), *_other_digest(result)
    )


def _other_digest(result: Result) -> tuple[str | None, ...]:
    """Of the table to predict, where the model has one."""
    if not result.spec.predict_from:
        return ()
    other = result.dataset.other or other_table(result.table, result.spec)
    return (sheet_digest(other.source, other.origin.sheet),)


def message_keys(result: Result, spec: Spec, data: str | None, *about: object) -> tuple[str, ...]:
    """`spec` is as the user gave it. `about` is the input's name, and whether rows are attached."""
    keys = [_digest(*about, *map(_gist, result.to_dict()["models"]))]
    if data is not None:
        group = result.groups[0] if result.is_one_group else None
        # Saved models did not always name their family.
        spec = replace(spec, family=None) if spec.family == "linear" else spec
        asked = (*about, json.encode(spec, order="sorted").decode(), group)
        keys.append(_digest(*asked, data))
        # A period's figure comes from many rows, so there the figures alone tell a repeat.
        if result.is_one_group and not (spec.per or spec.forecast):
            keys.append(_digest(*asked, _group_digest(result), *_other_digest(result)))
    return tuple(keys)


def _group_digest(result: Result) -> str:
    """Another group's new rows move this one's down, and change nothing for it."""
    (analysis,), dataset = result.analyses, result.dataset
    grid = result.table.source.read(dataset.origin.sheet)
    rows = np.sort(dataset.rows[np.append(analysis.fitted, analysis.to_predict)])
    return _cells_digest(grid, np.searchsorted(grid.rows, rows), np.arange(len(rows)))


def _cells_digest(grid: Grid, places: Indexes, numbering: Indexes) -> str:
    digest = hashlib.sha256()
    for column, whole in sorted(grid.columns.items()):
        numbers, cells = _floats_apart(whole, places)
        is_number = ~np.isnan(numbers)
        others = [
            (row, _text(cell))
            for row, cell in zip(numbering[~is_number].tolist(), cells, strict=True)
            if cell not in (None, "")
        ]
        if others or is_number.any():
            bits = (numbers[is_number] + 0.0).view("<u8")
            digest.update(json.encode([column, len(bits)]) + ascii(others).encode())
            digest.update(numbering[is_number].astype("<i8").tobytes())
            digest.update(((bits + (1 << _DROPPED_BITS - 1)) >> _DROPPED_BITS).tobytes())
    return digest.hexdigest()


def _floats_apart(column: Sequence[Cell], places: Indexes) -> tuple[Floats, Iterable[Cell]]:
    """The cells at `places`, with NaN for any that is no float; and those others."""
    if isinstance(column, Packed):
        codes = column.codes[places]
        return column.numbers[places], column.distinct[codes[codes >= 0]]
    cells = [column[place] for place in places.tolist()]
    numbers = np.array([cell if type(cell) is float else np.nan for cell in cells], "<f8")
    return numbers, compress(cells, np.isnan(numbers))


def _text(cell: Cell) -> str:
    if isinstance(cell, date):
        return cell.isoformat()[:19].removesuffix("T00:00:00")
    return str(getattr(cell, "value", cell))


def _gist(model: dict[str, Any]) -> Sequence[object]:
    numbers = [
        *(term[part] for term in model["terms"] for part in ("estimate", "upper")),
        *(case["predicted"] for case in model["predictions"]),
        *(reading["y"] for reading in model.get("inverse", ())),
        *(each["estimate"] for each in (model.get("calibration") or {}).get("unknowns", ())),
        *(each["predicted"] for each in model.get("forecast", {}).get("periods", ())),
    ]
    names = [term["name"] for term in model["terms"]]
    digits = [number and f"{number:.7g}" for number in numbers]
    return [model["target"], model["group"], model["n"], names, digits]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()
