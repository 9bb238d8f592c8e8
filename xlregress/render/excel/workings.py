"""The Calculator's formulas, with the Predictor's values for the opening inputs."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from xlregress.model.predictor import ESTIMABLE_TOLERANCE, departs
from xlregress.model.solvers.factors import triangle_of
from xlregress.render.excel.fingerprint import WORKINGS, WORKINGS_ROW
from xlregress.render.excel.sheet import CellFormula, Content, Sheet, absolute
from xlregress.render.excel.styles import EARLIEST_DATE, GREY, HAIRLINE, Style
from xlregress.report.calculator import Calculator, Input, Operand
from xlregress.sources.addresses import Area, address
from xlregress.variables import Floats

# What an input's state cell can hold.
FINE, OUTSIDE, UNSEEN, INVALID = range(4)

_STYLE = Style(size=9, colour=GREY)
_TOP = WORKINGS_ROW + 2
_EPOCH = "DATE(1970,1,1)"  # right in both date systems
_LAST_DATE = 2_932_896  # 31 December 9999


class WorkingCell(Struct, frozen=True):
    address: str
    value: float


class Margin(Struct, frozen=True):
    """The addresses of a case's standard deviation, and of how many of those a range reaches."""

    spread: str
    reach: str


class InputCells(Struct, frozen=True):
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
        predictor = model.predictor
        self._operands = {operand for product in model.products for operand in product}
        self._case = model.case([opening_value(item) for item in model.inputs])
        self.opening = predictor.predict(self._case, 1)
        self._x = np.nan_to_num(predictor.design.matrix(self._case, 1)[0])
        sheet.put(WORKINGS_ROW, left, WORKINGS, replace(_STYLE, bold=True))
        self._read_inputs(entries)
        self._column("Term", predictor.design.names)
        products = list(map(CellFormula, map(self._product, model.products), self._x.tolist()))
        self._terms = absolute(self._column("Value", products))
        weights = self._column("Coefficient", predictor.coefficients)
        self.fit = self._single("Fit", self._dot(weights, predictor.coefficients))
        self.not_estimable = self._single("Relations broken", self._departures())
        self.noise = self._noise()
        self.margin = self._margin()
        self.smearing = self._smearing()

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
            by_case = len(set(map(str.casefold, item.levels))) < len(item.levels)
            sides = f"TRIM({levels})", f'TRIM({cell}&"")'
            is_it = f"EXACT({','.join(sides)})" if by_case else f"({'='.join(sides)})"
            found = f"SUMPRODUCT(MAX({is_it}*(ROW({levels})-{_TOP - 1})))"
            return CellFormula(f"IFERROR({found},0)", item.levels.index(str(value)) + 1)
        shift = f"-{_EPOCH}" if item.kind == "date" else ""
        return CellFormula(f"IF(ISNUMBER({cell}),{cell}{shift},0)", value)

    def _state(self, index: int, entry: InputCells) -> CellFormula:
        typed, low, high = entry.typed, entry.low, entry.high
        item, number = self._model.inputs[index], self._values[index]
        cell, value = number.address, number.value
        if item.kind == "category":
            return CellFormula(f"IF({cell}=0,{INVALID},{FINE})", FINE)
        tests = [(f"NOT(ISNUMBER({typed}))", INVALID)]
        if item.kind == "date":
            tests.append((f"OR({typed}<0,{cell}>{_LAST_DATE})", INVALID))
        if floor := self.floor(index):
            tests.append((f"{cell}{floor}0", INVALID))
        unseen = (each for each in self._model.unseen if each.input == index)
        tests += [(self._operand(each), UNSEEN) for each in unseen]
        # N makes 0 of a date that is too early to be anything but text.
        tests.append((f"OR({typed}<N({low}),{typed}>N({high}))", OUTSIDE))
        text = "".join(f"IF({test},{state}," for test, state in tests) + f"{FINE}"
        return CellFormula(
            text + ")" * len(tests), FINE if item.low <= value <= item.high else OUTSIDE
        )

    def floor(self, index: int) -> str:
        """The comparison with 0 that rules a value out, where the model takes its log or root."""
        operations = {each.operation for each in self._operands if each.input == index}
        factor = self._model.noise_factor
        if "log" in operations or (factor and index == factor.input):
            return "<="
        return "<" if "sqrt" in operations else ""

    def _product(self, operands: Sequence[Operand]) -> str:
        text = "*".join(["1", *map(self._operand, operands)])
        return f"IF({self.worst.address}<{UNSEEN},{text},0)"

    def _operand(self, operand: Operand) -> str:
        cell, number = self._values[operand.input].address, operand.number
        if operand.operation == "power":
            base = f"({cell}-{_literal(operand.origin)})" if operand.origin else cell
            return base if number == 1 else f"{base}^{_literal(number)}"
        serial = f"{cell}+{_EPOCH}"
        return {
            "log": f"LN({cell})",
            "sqrt": f"SQRT({cell})",
            "level": f"({cell}={number + 1})",
            "month": f"(MONTH({serial})={number})",
            "quarter": f"(INT((MONTH({serial})+2)/3)={number})",
            "weekday": f"(WEEKDAY({serial},2)={number})",
        }[operand.operation]

    def _dot(self, area: Area, weights: Floats) -> CellFormula:
        return CellFormula(f"SUMPRODUCT({self._terms},{absolute(area)})", float(self._x @ weights))

    def _sparse(self, heading: str, weights: Floats) -> Area:
        return self._column(heading, np.where(weights == 0, np.nan, weights))

    def _departures(self) -> CellFormula:
        """How many of the exact relations among the columns the case departs from."""
        tests = []
        for n, relation in enumerate(self._model.predictor.null_space, 1):
            area = self._sparse(f"Relation {n}", relation)
            size = f"SUMPRODUCT(ABS({self._terms}),ABS({absolute(area)}))"
            gap = self._dot(area, relation).text
            text = f"IF(ABS({gap})>{_literal(ESTIMABLE_TOLERANCE)}*{size},1,0)"
            tests.append(CellFormula(text, float(departs(self._x, relation))))
        if not tests:
            return CellFormula("0", 0)
        broken = sum(float(test.value) for test in tests)
        return CellFormula(f"SUM({self._column('Relation broken', tests)})", broken)

    def _margin(self) -> Margin | None:
        predictor = self._model.predictor
        if not predictor.has_intervals or self._model.is_too_wide:
            return None
        noise = self.noise
        multiplier = self._single("Multiplier", float(predictor.multiplier))
        root = predictor.root
        if len(root) <= 2 * root.shape[1]:
            # QR of the reversed rows gives a triangle with the same product, and fewer cells.
            root = triangle_of(root[::-1].T).T[::-1, ::-1]
        parts = [
            self._dot(self._sparse(f"Covariance root {n}", weights), weights)
            for n, weights in enumerate(root.T, 1)
        ]
        variances = predictor.drift_variances(self._case)
        for (ahead, base, growth), added in zip(self._model.drifts, variances, strict=True):
            past = self._product(ahead)
            text = f"IF({past}>0,{_literal(base)}+{_literal(growth)}*{past},0)"
            parts.append(CellFormula(text, math.sqrt(added.item())))
        spread = self._column("Terms × root", parts or [0.0])
        variance = noise.value + sum(float(part.value) ** 2 for part in parts)
        size = CellFormula(f"SQRT({noise.address}+SUMSQ({spread}))", math.sqrt(variance))
        return Margin(self._single("Spread", size).address, multiplier.address)

    def _noise(self) -> WorkingCell:
        model, noise = self._model, self._model.predictor.noise
        variance = self._single("Noise variance", float(np.nan_to_num(model.noise_variance)))
        factors = [self._product([model.noise_factor])] if model.noise_factor else []
        if noise.lines is not None:
            sizes = (
                f"{self._dot(self._sparse(f'Size of errors {n}', line[:-1]), line[:-1]).text}"
                f"+{_literal(line[-1])}"
                for n, line in enumerate(noise.lines, 1)
            )
            factors.append(f"MAX({','.join(sizes)})^2")
        if noise.tilt is not None:
            tilt = self._dot(self._column("Noise by the mean", noise.tilt), noise.tilt)
            factors.append(f"EXP({tilt.text})")
        if not factors:
            return variance
        value = np.nan_to_num(noise.of(self._x[None], self._case, np.full(1, np.nan))).item()
        scaled = CellFormula("*".join([variance.address, *factors]), value)
        return self._single("Noise at these inputs", scaled)

    def _smearing(self) -> str:
        """What the fit lacks of the average, as a formula; empty where they are the same."""
        smearing = self._model.predictor.smearing
        rate, scales = smearing.rate, smearing.scales
        factors = [_literal(rate), self.noise.address]
        if scales is not None:
            factors.append(self._dot(self._sparse("Smearing", scales), scales).text)
        return "*".join(factors) if rate else ""

    def _column(self, heading: str, values: Floats | Sequence[Content]) -> Area:
        self._sheet.widen(self._place, 18)
        self._sheet.put(_TOP - 1, self._place, heading, replace(_STYLE, rule=HAIRLINE))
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
