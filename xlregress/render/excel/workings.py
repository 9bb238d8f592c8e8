"""The Calculator's formulas, each with the value that it has for the opening inputs."""

import math
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from xlregress.limits import MOST_CALCULATOR_INTERVAL_COLUMNS
from xlregress.model.prediction import TIE_TOLERANCE
from xlregress.render.excel.hidden_row import WORKINGS, WORKINGS_ROW
from xlregress.render.excel.sheet import CellFormula, Content, Sheet, absolute
from xlregress.render.excel.styles import EARLIEST_DATE, GREY, HAIRLINE, Style
from xlregress.report.calculator import Calculator, Input, Piece, Product
from xlregress.sources.addresses import Area, address
from xlregress.variables import EPOCH, Floats

# What an input's state cell can hold.
FINE, OUTSIDE, UNSEEN, INVALID = range(4)

_STYLE = Style(size=9, colour=GREY)
_TOP = WORKINGS_ROW + 2
_EPOCH = "DATE(1970,1,1)"  # right in both date systems
_LAST_DATE = 2_932_896  # 31 December 9999


class WorkingCell(NamedTuple):
    address: str
    value: float


class InputCells(NamedTuple):
    """The addresses of an input's cell and of the ends of its range in the data."""

    typed: str
    low: str
    high: str


class Workings:
    """Writes columns of working, from the column `left` rightwards."""

    def __init__(
        self, sheet: Sheet, model: Calculator, entries: Sequence[InputCells], left: int
    ) -> None:
        self._sheet, self._model, self._place = sheet, model, left
        self._pieces = {piece for product in model.products for piece in product.pieces}
        sheet.put(WORKINGS_ROW, left, WORKINGS, _STYLE._replace(bold=True))
        self._read_inputs(entries)
        self._column("Term", [product.name for product in model.products])
        products = [self._product(product) for product in model.products]
        self._x = np.array([float(product.value) for product in products])
        self._terms = absolute(self._column("Value", products))
        weights = self._column("Coefficient", model.coefficients)
        self.fit = self._single("Fit", self._dot(weights, model.coefficients))
        self.broken_ties = self._single("Ties broken", self._ties())
        self.margin = self._margin()

    def _read_inputs(self, entries: Sequence[InputCells]) -> None:
        inputs, typed = self._model.inputs, [entry.typed for entry in entries]
        for cell, item in zip(typed, inputs, strict=True):
            if item.kind == "category":
                self._sheet.dropdowns[cell] = self._column(item.name, item.levels)
        self._column("Input", [item.name for item in inputs])
        self._values = self._cells("As a number", list(map(self._number, typed, inputs)))
        states = [self._state(n, entry) for n, entry in enumerate(entries)]
        self.states = self._cells("State", states)
        worst = max((state.value for state in self.states), default=FINE)
        among = f"{self.states[0].address}:{self.states[-1].address}" if states else FINE
        self.worst = self._single("Worst state", CellFormula(f"MAX({among})", worst))

    def _number(self, cell: str, item: Input) -> CellFormula:
        """A category becomes its place in the list from 1, or 0. MATCH would expand * and ?."""
        value = opening_value(item)
        if item.kind == "category":
            levels = absolute(self._sheet.dropdowns[cell])
            found = f'SUMPRODUCT(MAX((TRIM({levels})=TRIM({cell}&""))*(ROW({levels})-{_TOP - 1})))'
            return CellFormula(f"IFERROR({found},0)", item.levels.index(str(value)) + 1)
        shift = f"-{_EPOCH}" if item.kind == "date" else ""
        return CellFormula(f"IF(ISNUMBER({cell}),{cell}{shift},0)", value)

    def _state(self, index: int, entry: InputCells) -> CellFormula:
        typed, low, high = entry
        item, (cell, value) = self._model.inputs[index], self._values[index]
        if item.kind == "category":
            return CellFormula(f"IF({cell}=0,{INVALID},{FINE})", FINE)
        tests = [(f"NOT(ISNUMBER({typed}))", False, INVALID)]
        if item.kind == "date":
            tests.append((f"OR({typed}<0,{cell}>{_LAST_DATE})", False, INVALID))
        if floor := self.floor(index):
            tests.append((f"{cell}{floor}0", value <= 0 if floor == "<=" else value < 0, INVALID))
        for piece in self._model.unseen:
            if piece.input == index:
                text, holds = self._piece(piece)
                tests.append((text, bool(holds), UNSEEN))
        # N makes 0 of a date that is too early to be anything but text.
        outside = f"OR({typed}<N({low}),{typed}>N({high}))"
        tests.append((outside, not item.low <= value <= item.high, OUTSIDE))
        text = "".join(f"IF({test},{state}," for test, _, state in tests) + f"{FINE}"
        state = next((state for _, holds, state in tests if holds), FINE)
        return CellFormula(text + ")" * len(tests), state)

    def floor(self, index: int) -> str:
        """The comparison with 0 that rules a value out, where the model takes its log or root."""
        operations = {piece.operation for piece in self._pieces if piece.input == index}
        if "log" in operations or index == self._model.noise_input:
            return "<="
        return "<" if "sqrt" in operations else ""

    def _product(self, product: Product) -> CellFormula:
        pieces = [self._piece(piece) for piece in product.pieces]
        text = "*".join(["1", *(piece.text for piece in pieces)])
        value = math.prod(float(piece.value) for piece in pieces) if self._usable else 0
        return CellFormula(f"IF({self.worst.address}<{UNSEEN},{text},0)", value)

    @property
    def _usable(self) -> bool:
        return self.worst.value < UNSEEN

    def _piece(self, piece: Piece) -> CellFormula:
        (cell, value), number = self._values[piece.input], piece.number
        match piece.operation:
            case "power":
                base = f"({cell}-{_literal(piece.origin)})" if piece.origin else cell
                text = base if number == 1 else f"{base}^{_literal(number)}"
                return CellFormula(text, (value - piece.origin) ** number)
            case "log":
                return CellFormula(f"LN({cell})", math.log(value) if value > 0 else 0)
            case "sqrt":
                return CellFormula(f"SQRT({cell})", math.sqrt(max(value, 0)))
            case "level":
                return CellFormula(f"({cell}={number + 1})", float(value == number + 1))
        day, serial = EPOCH + timedelta(days=value), f"{cell}+{_EPOCH}"
        text, season = {
            "month": (f"MONTH({serial})", day.month),
            "quarter": (f"INT((MONTH({serial})+2)/3)", (day.month + 2) // 3),
            "weekday": (f"WEEKDAY({serial},2)", day.isoweekday()),
        }[piece.operation]
        return CellFormula(f"({text}={number})", float(season == number))

    def _dot(self, area: Area, weights: Floats) -> CellFormula:
        return CellFormula(f"SUMPRODUCT({self._terms},{absolute(area)})", float(self._x @ weights))

    def _sparse(self, heading: str, weights: Floats) -> Area:
        return self._column(heading, np.where(weights == 0, np.nan, weights))

    def _ties(self) -> CellFormula:
        tests = []
        for n, tie in enumerate(self._model.ties, 1):
            area = self._sparse(f"Tie {n}", tie)
            gap = self._dot(area, tie)
            size = f"SUMPRODUCT(ABS({self._terms}),ABS({absolute(area)}))"
            broken = abs(float(gap.value)) > TIE_TOLERANCE * (abs(self._x) @ abs(tie))
            text = f"IF(ABS({gap.text})>{_literal(TIE_TOLERANCE)}*{size},1,0)"
            tests.append(CellFormula(text, float(broken)))
        if not tests:
            return CellFormula("0", 0)
        broken_ties = sum(float(test.value) for test in tests)
        return CellFormula(f"SUM({self._column('Tie broken', tests)})", broken_ties)

    def _margin(self) -> WorkingCell | None:
        model = self._model
        if model.multiplier is None or len(model.products) > MOST_CALCULATOR_INTERVAL_COLUMNS:
            return None
        noise = self._noise()
        multiplier = self._single("Multiplier", float(model.multiplier))
        parts = [
            self._dot(self._sparse(f"Covariance root {n}", weights), weights)
            for n, weights in enumerate(model.root.T, 1)
        ]
        spread = self._column("Terms × root", parts or [0.0])
        variance = noise.value + sum(float(part.value) ** 2 for part in parts)
        text = f"{multiplier.address}*SQRT({noise.address}+SUMSQ({spread}))"
        return self._single("Margin", CellFormula(text, multiplier.value * math.sqrt(variance)))

    def _noise(self) -> WorkingCell:
        model = self._model
        noise = self._single("Noise variance", float(model.noise_variance))
        if model.noise_input is None:
            return noise
        factor = Product("", (Piece(model.noise_input, "power", model.noise_power),))
        text, value = self._product(factor)
        scaled = CellFormula(f"{noise.address}*{text}", noise.value * float(value))
        return self._single("Noise at these inputs", scaled)

    def _column(self, heading: str, values: Floats | Sequence[Content]) -> Area:
        self._sheet.widen(self._place, 18)
        self._sheet.put(_TOP - 1, self._place, heading, _STYLE._replace(rule=HAIRLINE))
        self._place += 1
        return self._sheet.fill(_TOP, self._place - 1, values, _STYLE)

    def _cells(self, heading: str, values: Sequence[CellFormula | float]) -> list[WorkingCell]:
        place = self._column(heading, values).left
        numbers = (float(v.value) if isinstance(v, CellFormula) else v for v in values)
        return [
            WorkingCell(address(row, place), number) for row, number in enumerate(numbers, _TOP)
        ]

    def _single(self, heading: str, value: CellFormula | float) -> WorkingCell:
        return self._cells(heading, [value])[0]


def opening_value(item: Input) -> float | str:
    if item.kind == "date":
        return max(float(item.default), EARLIEST_DATE)
    return item.default


def _literal(number: float) -> str:
    text = repr(float(number)).upper().removesuffix(".0")
    return f"({text})" if number < 0 else text
