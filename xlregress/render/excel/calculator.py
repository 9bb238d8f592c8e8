"""The Calculator sheet: inputs to type over, and a prediction in plain formulas."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from xlregress.checks.impossible import is_impossible
from xlregress.formats import Format
from xlregress.limits import MOST_CALCULATOR_INTERVAL_COLUMNS
from xlregress.render.excel.columns import number_width, write_column
from xlregress.render.excel.measure import text_height
from xlregress.render.excel.page import Page
from xlregress.render.excel.sheet import CellFormula
from xlregress.render.excel.styles import CELL, GREY, INPUT, MUTED, WARNING, Style
from xlregress.render.excel.workings import (
    FINE,
    OUTSIDE,
    UNSEEN,
    InputCells,
    Workings,
    opening_value,
)
from xlregress.report.calculator import Calculator, Input
from xlregress.report.parts import Column
from xlregress.sources.addresses import Area, address

CALCULATOR_WIDTHS = (36, 26, 13, 13, 42)

_FLAG = Style(bold=True, colour=WARNING.colour, wrap=True)
_NO_PREDICTION = "No prediction: see the note beside the inputs below."
_NOT_ESTIMABLE = "No prediction: the data cannot tell what goes with this combination of inputs."
_EXTRAPOLATION = "Extrapolation: an input lies outside the data, so treat this with caution."
_IMPOSSIBLE = "Impossible: the prediction is beyond what the target can be."
_TOO_LARGE = "Too large"


def add_calculator(page: Page, model: Calculator) -> None:
    sheet = page.sheet
    page.heading("Prediction")
    results = page.row
    labels = [f"Predicted {model.target}"]
    too_wide = model.is_too_wide
    if model.predictor.has_intervals and not too_wide:
        level = f"{model.confidence * 100:g}% {model.interval}"
        labels += [f"{level}: from", f"{level}: to"]
    if model.predictor.smearing.rate:
        labels.append("Average of such cases")
    for n, label in enumerate(labels):
        page.advance(page.span(1, 1, label, replace(CELL, wrap=True, bold=not n)) + 8)
    status = Area(page.row, 1, page.row, page.columns)
    page.advance(22)
    page.heading("Inputs")
    _add_header(page)
    rows = range(page.row, page.row + len(model.inputs))
    for item in model.inputs:
        _add_input(page, item)
    entries = [InputCells(*(address(row, place) for place in (2, 3, 4))) for row in rows]
    workings = Workings(sheet, model, entries, page.columns + 8)
    for n, (row, item) in enumerate(zip(rows, model.inputs, strict=True)):
        sheet.put(row, 5, _check(workings, n, item), replace(_FLAG, indent=1, wrap=False))
    for n, formula in enumerate(_results(workings, model)):
        style = replace(CELL, horizontal="right") if n else replace(page.look.figure, size=14)
        sheet.put(results + n, 2, formula, style.showing(model.format))
    sheet.spread(status, _status(workings, model), _FLAG)
    page.gap()
    if too_wide:
        limit = f"{MOST_CALCULATOR_INTERVAL_COLUMNS:,}"
        page.text(f"This sheet gives no interval for a model of over {limit} coefficients.", MUTED)
    if model.note:
        page.text(model.note, MUTED)


def _add_header(page: Page) -> None:
    for place, text in enumerate(("Input", "Your value", "Data from", "Data to"), 1):
        style = replace(page.look.header, horizontal="right" if place > 1 else "left")
        page.sheet.put(page.row, place, text, style)
    page.advance(20)


def _add_input(page: Page, item: Input) -> None:
    sheet, row = page.sheet, page.row
    label, limit = replace(CELL, wrap=True), replace(CELL, horizontal="right", colour=GREY)
    sheet.put(row, 1, item.name, label)
    height = text_height(item.name, sheet.widths[1], label)
    if item.kind == "category":
        # In a text cell, a choice such as 02131 or 1-2 stays as it is.
        sheet.put(row, 2, item.default, replace(INPUT, code="@"))
        # Across both columns, since it is neither end of a range.
        hint = f"Pick from {len(item.levels):,} choices"
        sheet.spread(Area(row, 3, row, 4), hint, replace(limit, horizontal="left", indent=1))
        sheet.put(row, 4, None, limit)
        height = max(height, text_height(max(item.levels, key=len), sheet.widths[2], INPUT))
    else:
        sheet.put(row, 2, opening_value(item), INPUT.showing(_as_entered(item)))
        for place, value in ((3, item.low), (4, item.high)):
            column = Column("", [value], item.format)
            write_column(sheet, row, place, column, limit)
            sheet.widen(place, number_width(column, limit))
    page.advance(height + 5)


def _as_entered(item: Input) -> Format:
    """With the data's decimals, 2.5 typed for a column of small whole numbers would show as 3."""
    if item.kind == "date" or item.low >= 1000:
        return item.format
    return Format("general", unit=item.format.unit)


def _check(workings: Workings, index: int, item: Input) -> CellFormula:
    bound = {"<=": " above 0", "<": " of 0 or more", "": ""}[workings.floor(index)]
    invalid = {
        "number": f"Enter a number{bound}.",
        "date": "Enter a date.",
        "category": "Pick a choice from the list.",
    }[item.kind]
    notes = (
        "",
        "Outside the range of the data.",
        "The data has no such season or weekday.",
        invalid,
    )
    state = workings.states[index]
    return CellFormula(f"CHOOSE({state.address}+1,{_quoted(notes)})", notes[int(state.value)])


def _status(workings: Workings, model: Calculator) -> CellFormula:
    worst, broken, opening = workings.worst, workings.not_estimable, workings.opening
    predicted = model.predictor.link.excel.format(workings.fit.address)
    sides = zip("<>", model.bounds, strict=True)
    beyond = [f"{predicted}{side}{bound:g}" for side, bound in sides if math.isfinite(bound)]
    cases = [
        (f"{worst.address}>={UNSEEN}", opening.reasons and not broken.value, _NO_PREDICTION),
        (f"{broken.address}>0", broken.value, _NOT_ESTIMABLE),
        (
            f"IFERROR(OR({','.join(beyond or ['FALSE'])}),FALSE)",
            is_impossible(opening.predicted, model.bounds).item(),
            _IMPOSSIBLE,
        ),
        (f"{worst.address}={OUTSIDE}", worst.value != FINE, _EXTRAPOLATION),
    ]
    text = "".join(f'IF({test},"{note}",' for test, _, note in cases) + '""' + ")" * len(cases)
    return CellFormula(text, next((note for _, holds, note in cases if holds), ""))


def _results(workings: Workings, model: Calculator) -> list[CellFormula]:
    fit, opening, link = workings.fit.address, workings.opening, model.predictor.link
    results = {link.excel.format(fit): opening.predicted}
    if margin := workings.margin:
        ends = link.excel_range or (
            link.excel.format(f"{{fit}}{s}{{reach}}*{{spread}}") for s in "-+"
        )
        cells = {"fit": fit, "spread": margin.spread, "reach": margin.reach}
        for end, opens_at in zip(ends, (opening.lower, opening.upper), strict=True):
            results[end.format(**cells)] = opens_at
    if workings.smearing:
        results[link.excel.format(f"{fit}+{workings.smearing}")] = opening.mean
    refused = f"OR({workings.worst.address}>={UNSEEN},{workings.not_estimable.address}>0)"
    formulas = []
    for shown, number in results.items():
        value = number.item() if math.isfinite(number.item()) else _TOO_LARGE
        formula = f'IFERROR(IF({refused},"",{shown}),"{_TOO_LARGE}")'
        formulas.append(CellFormula(formula, "" if opening.reasons else value))
    return formulas


def _quoted(texts: Sequence[str]) -> str:
    return ",".join(f'"{text}"' for text in texts)
