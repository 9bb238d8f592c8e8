"""Reads a target as yes or no, or as counts."""

import re
from collections.abc import Callable

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import EMPTY, MARK
from xlregress.data.cells.text import quote
from xlregress.data.columns.levels import find_level
from xlregress.data.columns.typed import TypedColumn
from xlregress.data.prepare.exclusions import Loss, outside
from xlregress.data.prepare.header_words import header_words
from xlregress.data.tables.table import DataTable
from xlregress.data.tables.two_ways import example
from xlregress.errors import DataError, UsageError, suggestion
from xlregress.formula import Formula
from xlregress.patterns import lazy_pattern
from xlregress.remedy import Remedy
from xlregress.spec import FamilyName, Spec
from xlregress.variables import Floats, Mask, Unit, Variable
from xlregress.wording import quoted

_YES = frozenset(
    [
        "yes",
        "y",
        "true",
        "t",
        "1",
        "ja",
        "j",
        "oui",
        "si",
        "sí",
        "sim",
        "wahr",
        "vrai",
        "verdadero",
        "✓",
        "✔",
        "☑",
    ]
)
_NO = frozenset(
    [
        "no",
        "n",
        "false",
        "f",
        "0",
        "nein",
        "nee",
        "non",
        "não",
        "nej",
        "falsch",
        "faux",
        "falso",
        "✗",
        "✘",
        "☐",
    ]
)
# Of two other words, these name the one that happened.
_EVENTS = lazy_pattern(
    r"\b(left|leaver?|quit|resigned|terminated|churn(ed)?|attrited|cancell?ed|lapsed|default(ed)?"
    r"|fraud(ulent)?|late|died|dead|deceased|malignant|positive|pos|present|pass(ed)?|success(ful)?"
    r"|won|win|accepted|approved|admitted|hired|bought|purchased|converted|clicked|spam)\b"
)
# Beside two outcomes, these say that a case has none yet.
_OPEN = lazy_pattern(
    r"(still )?(open|pending|ongoing|outstanding|undecided|tb[acd]|not (yet )?(known|decided))"
    r"|in (progress|review)|under review|on hold|awaiting\b.*"
    r"|prospect(ing)?|qualif(ied|ying|ication)|proposal|quoted|negotiati(on|ng)",
    re.IGNORECASE,
)
_NEGATION = lazy_pattern(r"^(no|not|non|never|did ?n[o'’]t)\b|^(un|in|non|dis)(?=\w{4})")
_NOTHING = lazy_pattern(r"none|nil|[-–—]", re.IGNORECASE)  # beside one other word, it is the no
# Words besides the two commonest cost their rows, if they are at most this share of the rarer.
_MOST_STRAYS = 1 / 5
_MOST_SPELLINGS, _MOST_NAMED = 200, 12
_MOST_NOT_COUNTS = 1 / 3


class _Values(Struct, frozen=True, eq=False):
    """A column's different values, with all the ways to write yes as one, and no likewise."""

    names: list[str]  # yes and no first, and then the commonest
    codes: Floats  # for each cell, an index into `names` or NaN
    counts: list[int]
    spellings: dict[str, int]  # every level, and the value that it counts as

    @property
    def is_two(self) -> bool:
        return len(self.names) > 1 and sum(self.counts[2:]) <= _MOST_STRAYS * min(self.counts[:2])

    def find(self, text: str) -> int | None:
        levels = list(self.spellings)
        if (at := find_level(text, levels)) is not None:
            return self.spellings[levels[at]]
        side = _side(text)
        return next(
            (at for at, name in enumerate(self.names) if side and _side(name) == side), None
        )


def family_and_event(
    table: DataTable, spec: Spec, formula: Formula, column: TypedColumn
) -> tuple[FamilyName, str | None]:
    family = _asked_for(spec)
    only_linear = _only_linear(table, spec, formula)
    if family and only_linear:
        kind = Remedy("a yes/no target" if family == "logistic" else "counts", "family")
        raise UsageError("A model of ", kind, " does not go with ", only_linear, ". Drop one.")
    if family == "count":
        _check_counts(table, column)
        return family, None
    if not family and column.detected == "number" and (only_linear or _is_measured(column)):
        return "linear", None
    values = _values_of(column, spec.event) if column.spellings <= _MOST_SPELLINGS else None
    if not (values and values.is_two):
        if family or (values and column.detected == "text" and len(values.names) <= _MOST_NAMED):
            raise _not_two(table, column, values)
        return "linear", None  # which refuses it, and names a cell that is no number
    if only_linear:
        raise DataError(
            f'"{column.name}" is a yes/no target, which does not go with ',
            only_linear,
            ". Drop that, or add a column that holds 1 and 0 for its two values.",
        )
    return "logistic", values.names[_event(values, spec, header_words(table, column), column.name)]


def event_variable(column: TypedColumn, event: str) -> Variable:
    values = _values_of(column, event)
    at = values.names.index(event)
    codes = np.where(values.codes < 2, values.codes == at, np.nan)
    levels = values.names[1 - at], event
    return Variable(column.name, "category", codes, levels, Unit(percent=True))


def open_cases(column: TypedColumn, event: str | None) -> Mask:
    """Cells such as Open beside Won and Lost. Beside Closed alone, Open is itself an outcome."""
    levels = column.levels
    says_open = _cells_with(column, _OPEN.fullmatch)
    others = levels.values[column.named & (column.sorts != MARK) & ~says_open]
    repeated = np.count_nonzero(np.bincount(others.astype(np.intp)) > 1)
    return says_open & (repeated > 1 and not (event and _OPEN.fullmatch(event)))


def target_loss(column: TypedColumn, target: Variable) -> Loss:
    if not target.levels:
        rule = "a count is a whole number that is not negative"
        return outside(column, target, _not_counts(target.values), "not a count", rule)
    other, event = map(quote, target.levels)

    def is_neither(at: int) -> str:
        return f"holds {quote(column.readings.cell(at))}, which is neither {event} nor {other}."

    return Loss(column.named & np.isnan(target.values), target.name, "a third value", is_neither)


def _asked_for(spec: Spec) -> FamilyName | None:
    event, exposure = Remedy("An event", "event"), Remedy("An exposure", "exposure")
    if spec.event and (spec.exposure or spec.family in ("linear", "count")):
        raise UsageError(event, " needs ", Remedy("a yes/no target", "family", "logistic"), ".")
    if spec.exposure and spec.family in ("linear", "logistic"):
        raise UsageError(exposure, " needs ", Remedy("a model of counts", "family", "count"), ".")
    return "logistic" if spec.event else "count" if spec.exposure else spec.family


def _only_linear(table: DataTable, spec: Spec, formula: Formula) -> Remedy | None:
    """An option that only least squares has."""
    targets = [each.target for each in (formula, *formula.compared)]
    is_derived = table.headers.shifted(formula.target.column) or any(t.function for t in targets)
    options = {
        Remedy("a log, a lag or a change of the target", "y"): is_derived,
        Remedy("gradient descent", "solver"): spec.solver != "qr",
        Remedy("the ToolPak sheet", "toolpak"): spec.toolpak,
        Remedy("a forecast", "forecast"): spec.forecast is not None,
        Remedy("a calibration", "calibration"): spec.calibration,
    }
    return next(filter(options.get, options), None)


def _is_measured(column: TypedColumn) -> bool:
    """Two numbers are codes only if each repeats, or one for 0 and 1. Else the table is short."""
    numbers, counts = np.unique(column.numbers[column.has_value], return_counts=True)
    return bool((counts.max() if numbers.tolist() == [0, 1] else counts.min()) < 2)


def _side(text: str) -> str:
    word = text.strip().rstrip(".!").casefold()
    return "yes" if word in _YES else "no" if word in _NO else ""


def _cells_with(column: TypedColumn, test: Callable[[str], object]) -> Mask:
    levels = column.levels
    return np.isin(levels.values, np.flatnonzero([bool(test(each)) for each in levels.names]))


def _values_of(column: TypedColumn, event: str | None) -> _Values:
    levels = column.levels
    present = column.named & (column.sorts != MARK) & ~open_cases(column, event)
    if column.detected == "number":
        present &= column.has_value | _cells_with(column, _side)
    elif count_distinct(levels.values[present]) == 1:
        present |= _cells_with(column, _NOTHING.fullmatch)
    own = levels.values[present].astype(np.intp)
    counts = np.bincount(own, minlength=len(levels.names))
    order = [at for at in np.argsort(-counts, kind="stable").tolist() if counts[at]]
    sides = {at: _side(levels.names[at]) for at in order}
    if not {"yes", "no"} <= set(sides.values()):  # F beside M is no FALSE
        sides = dict.fromkeys(order, "")
    members: dict[str | int, list[int]] = {}
    for at in order:
        members.setdefault(sides[at] or at, []).append(at)
    merged = sorted(members.values(), key=lambda each: (not sides[each[0]], -counts[each].sum()))
    places = {at: place for place, each in enumerate(merged) for at in each}
    codes = np.full(len(present), np.nan)
    codes[present] = np.array([places.get(at, np.nan) for at in range(len(counts))])[own]
    return _Values(
        [levels.names[each[0]] for each in merged],
        codes,
        [int(counts[each].sum()) for each in merged],
        {levels.names[at]: place for at, place in places.items()},
    )


def _event(values: _Values, spec: Spec, header: str, name: str) -> int:
    """Yes, TRUE or 1; the larger number; the word that names what happened; or else the rarer."""
    names = values.names[:2]
    if spec.event:
        if (at := values.find(spec.event)) in (0, 1):
            return int(at or 0)
        raise DataError(
            Remedy("The event", "event"),
            f' must be one of the two values of "{name}", not {quote(spec.event)}. ',
            suggestion(spec.event, names, "values"),
        )
    words = [each.casefold() for each in names]
    if all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", each) for each in words):
        return int(float(words[1]) > float(words[0]))
    sides = list(map(_side, names))
    signs = (
        [side == "yes" and "no" in sides for side in sides],
        [bool(_NOTHING.fullmatch(each)) for each in words[::-1]],
        [bool(_NEGATION.search(one)) and other[:4] in one for other, one in (words, words[::-1])],
        [len(each) > 2 and each[:5] in [word[:5] for word in header.split()] for each in words],
        [not _NEGATION.search(each) and bool(_EVENTS.search(each)) for each in words],
    )
    if telling := next((each for each in signs if each[0] != each[1]), None):
        return telling.index(True)
    return 1


def _not_two(table: DataTable, column: TypedColumn, values: _Values | None) -> DataError:
    name = column.name
    if values is None or len(values.names) > _MOST_NAMED:
        return DataError(
            Remedy("A yes/no target", "family"),
            f' has two values, and "{name}" has {column.spellings:,}. Add a column that says which '
            "rows count as yes, or choose another.",
        )
    if not values.names:
        return DataError(f'The target, "{name}", has no value in any row.')
    if len(values.names) == 1:
        blanks = int(np.count_nonzero(column.sorts == EMPTY))
        advice = "A blank target marks a row to predict, so if blank means no, type No there."
        return DataError(
            f'"{name}" holds only {quote(values.names[0])}, so there is nothing to explain. '
            + (advice if blanks else "Choose a target that varies.")
        )
    opening = (
        f'The target needs numbers or two values, but "{name}" has {len(values.names):,}: '
        f"{quoted(values.names)}. For one, {example(table, column, values.codes == 2)}. "
    )
    if len(values.names) > 3:
        return DataError(opening, "Add a column that says which rows count as yes.")
    third = values.names[2]
    leave_out = Remedy(f"leave out the rows with {quote(third)}", "where", f"{name}!={third}")
    return DataError(opening, "Add a column that says which rows count as yes, or ", leave_out, ".")


def _not_counts(numbers: Floats) -> Mask:
    return (numbers < 0) | (np.abs(numbers - numbers.round()) > 1e-9)


def _check_counts(table: DataTable, column: TypedColumn) -> None:
    wrong = _not_counts(column.numbers)
    if wrong.sum() > _MOST_NOT_COUNTS * column.has_value.sum():
        raise DataError(
            f'Counts are whole numbers that are not negative, but in "{column.name}" '
            f"{example(table, column, wrong)}. For a rate, predict the count itself and name ",
            Remedy("what it is out of", "exposure"),
            ", or ",
            Remedy("fit a straight line", "family", "linear"),
            ".",
        )
