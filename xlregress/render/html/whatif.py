"""The what-if form: its fields, and the model as data for its script."""

import math
from dataclasses import dataclass

import numpy as np

from xlregress.formats import DATE
from xlregress.model.prediction import TIE_TOLERANCE
from xlregress.report.calculator import Calculator, Input

# The numbers behind an interval grow as the square of the model's columns.
_MOST_ROOT_CELLS = 250 * 250


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    value: str
    levels: tuple[str, ...]
    unit: str
    hint: str


@dataclass(frozen=True)
class Form:
    fields: list[Field]
    model: dict[str, object]
    note: str


def what_if(calculator: Calculator, shareable: bool) -> Form:
    too_large = calculator.multiplier is not None and calculator.root.size > _MOST_ROOT_CELLS
    has_intervals = calculator.multiplier is not None and not too_large
    model = {
        "inputs": calculator.inputs,
        "products": [product.pieces for product in calculator.products],
        "coefficients": calculator.coefficients.tolist(),
        "root": calculator.root.T.tolist() if has_intervals else [],
        "noiseVariance": calculator.noise_variance,
        "noiseInput": calculator.noise_input,
        "noisePower": calculator.noise_power,
        "multiplier": calculator.multiplier if has_intervals else None,
        "confidence": f"{100 * calculator.confidence:.10g}%",
        "logTarget": calculator.log_target,
        "ties": [[(j, tie[j]) for j in np.flatnonzero(tie).tolist()] for tie in calculator.ties],
        "tieTolerance": TIE_TOLERANCE,
        "beyond": "near or past the edge" if shareable else "outside the range",
        "unseen": calculator.unseen,
        "format": calculator.format,
    }
    note = calculator.note
    if too_large:
        note += " This model is too large for the page to work out ranges."
    return Form([_field(entry, shareable) for entry in calculator.inputs], model, note.strip())


def _field(entry: Input, shareable: bool) -> Field:
    if entry.kind == "category":
        return Field(entry.name, entry.kind, str(entry.default), entry.levels, "", "")
    unit, default = entry.format.unit, float(entry.default)
    # A shared report's range stops short of the extremes, which are single rows' values.
    extent = f"Data: {'about ' * shareable}{entry.format(entry.low)} to {entry.format(entry.high)}"
    return Field(
        entry.name,
        entry.kind,
        DATE(math.floor(default))
        if entry.kind == "date"
        else f"{default * (100 if unit.percent else 1):.15g}",
        (),
        f"{unit.prefix}{'%' * unit.percent}{unit.suffix}".strip(),
        extent if entry.low < entry.high else "",
    )
