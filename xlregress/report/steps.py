"""The changes in a number that its effects are told for: ones that a reader can picture."""

import math
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xlregress.formats import (
    DATE,
    Format,
    points_text,
    round_number,
    rounded,
    significant,
    to_digits,
)
from xlregress.model.effects import MarginalEffect
from xlregress.report.view import format_of
from xlregress.variables import Floats, Unit, Variable
from xlregress.wording import in_sentence

_DAYS_IN = {"year": 365.25, "month": 30.4375, "week": 7.0, "day": 1.0}
CLOCKS = {*_DAYS_IN, "date", "time", "quarter", "period", "timestamp"}


class Step(Struct, frozen=True):
    start: float
    end: float
    change: str  # for a table: "+1,000"
    subject: str  # for a sentence: "a rise of 1,000 in salary"
    shape: str = "line"  # or "log" or "curve"
    turn: str = ""  # where it ends at the turning point of a curve, that value

    @property
    def size(self) -> float | None:
        """None for a log, whose step is 10%."""
        return None if self.shape == "log" else self.end - self.start


def steps_for(marginal: MarginalEffect, variable: Variable, may_turn: bool) -> list[Step]:
    """A curve has no one slope, so it gets two steps, which meet where it turns."""
    shapes = {tuple((p.operation, p.power) for p in pieces) for pieces in marginal.own.values()}
    name = variable.name
    if shapes == {(("log", 1),)}:
        return [Step(1.0, 1.1, "+10%", f"10% more {in_sentence(name)}", "log")]
    if shapes != {(("power", 1),)}:
        return _along_curve(variable, _turning_point(marginal, variable) if may_turn else None)
    if variable.kind == "date":
        span = np.ptp(variable.values)
        period = next((each for each, days in _DAYS_IN.items() if span >= 3 * days), "day")
        # A later date of hiring means less time served, so such a column must be named.
        is_clock = name.casefold() in CLOCKS
        subject = f"each passing {period}" if is_clock else f"{name} being a {period} later"
        return [Step(0.0, _DAYS_IN[period], f"+1 {period}", subject)]
    if name.casefold() == "year":
        return [Step(0.0, 1.0, "+1", "each passing year")]
    step = _round_step(variable.values)
    text = difference_text(step, variable.unit, 1)
    return [Step(0.0, step, f"+{text}", f"a rise of {text} in {in_sentence(name)}")]


def low_and_high(variable: Variable) -> dict[str, float]:
    """Round values near each end of the data, by how they are written."""
    marks, show = _landmarks(variable, np.quantile(variable.values, [0.1, 0.9]))
    return {show(mark): mark for mark in marks}


def difference_text(size: float, unit: Unit, digits: int = 3) -> str:
    return points_text(size, digits) if unit.percent else rounded(size, digits, unit)


def _along_curve(variable: Variable, turn: float | None) -> list[Step]:
    exact = np.quantile(variable.values, [0.1, 0.5, 0.9] if turn is None else [0.02, 0.5, 0.98])
    if turn is not None:
        exact[1] = turn
    marks, show = _landmarks(variable, exact)
    name, turns = in_sentence(variable.name), turn is not None and len(marks) == 3
    return [
        Step(
            a,
            b,
            f"{show(a)} to {show(b)}",
            f"a move in {name} from {show(a)} to {show(b)}",
            "curve",
            show(b) if turns and b == marks[1] else "",
        )
        for a, b in pairwise(marks)
    ]


def _turning_point(marginal: MarginalEffect, variable: Variable) -> float | None:
    """The peak or trough inside the data that the curve falls or rises most from, on both sides."""
    low, high = np.quantile(variable.values, [0.02, 0.98])
    x = np.linspace(low, high, 401)
    y = marginal.profile(x).value
    top, bottom = int(y.argmax()), int(y.argmin())
    depths = {top: y[top] - max(y[0], y[-1]), bottom: min(y[0], y[-1]) - y[bottom]}
    at = max(depths, key=depths.__getitem__)
    return float(x[at]) if depths[at] > 0.01 * np.ptp(y) else None


def _round_step(values: Floats) -> float:
    """The power of ten nearest below the spread, and whole where the values are."""
    step = 10.0 ** math.floor(math.log10(1.5 * (float(values.std()) or 1.0)))
    return max(step, 1.0) if (values == values.round()).all() else step


def _landmarks(variable: Variable, exact: Floats) -> tuple[list[float], Format]:
    """Round values near these, and never outside the data."""
    values = variable.values
    if not np.ptp(exact):
        exact = np.array([values.min(), values.max()])
    gaps = np.diff(exact)
    step = round_number(float(gaps[gaps > 0].min(initial=np.inf) if gaps.any() else 1) / 12)
    if variable.kind == "date" or (values == values.round()).all():
        step = 1.0 if variable.kind == "date" else max(step, 1.0)
    inside = math.ceil(values.min() / step - 1e-9), math.floor(values.max() / step + 1e-9)
    counts = np.clip(np.round(exact / step), *inside)
    if values.min() > 0:  # logs and roots need a positive start
        counts = np.maximum(counts, 1)
    marks = sorted({to_digits(count * step, 15) for count in counts})
    if variable.kind == "date":
        return marks, DATE
    show = significant(step, 1, variable.unit)
    return marks, replace(show, style="plain") if format_of(variable).style == "plain" else show
