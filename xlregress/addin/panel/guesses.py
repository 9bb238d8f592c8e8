"""First guesses for each question, so that it has a preview before anything else is clicked."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from msgspec.structs import replace

from xlregress.addin.panel.choices import Choices, Question, kind_of
from xlregress.addin.panel.place import has_periods_across
from xlregress.addin.panel.sketch import event_of, profiles_of
from xlregress.addin.panel.specs import model_spec, reading_spec
from xlregress.calibration.roles import concentration_column, dilution_column
from xlregress.data.periods.grid import periods_of
from xlregress.data.prepare.header_words import words_of
from xlregress.data.prepare.people.headers import is_period
from xlregress.data.prepare.profile import ColumnProfile
from xlregress.data.prepare.row_ids import is_id
from xlregress.data.tables.other_table import other_table
from xlregress.data.tables.table import DataTable
from xlregress.errors import AmbiguityError, XlregressError
from xlregress.patterns import lazy_pattern
from xlregress.spec import Period, Spec

_OUTCOME = lazy_pattern(
    r"\b(status|outcome|result|churn(ed)?|attrition|left|exited|default(ed)?|converted|bought|"
    r"purchased|responded|survived|passed|admitted|approved|won|fraud|target|y)\b"
)
_RESPONSE = lazy_pattern(
    r"\b(area|response|signal|abs(orbance)?|intensity|height|ratio|counts|y)\b"
)
_AMOUNT_IN_PERIOD = lazy_pattern(r"\b(per|a|each|this|last|next|to)\b")
_PROTECTED = lazy_pattern(r"\b(gender|sex|ethnic\w*|race|disab\w*|treat\w*|variant|arm|group)\b")
_NAMES_FOR_FIGURES = ("Amount", "Value", "Figure")
_AHEAD: dict[Period, int] = {"day": 28, "week": 13, "month": 12, "quarter": 4, "year": 3}
_MOST_SHEETS_TRIED = 6

Columns = Sequence[ColumnProfile]


def with_target(choices: Choices, table: DataTable, scales: Collection[str]) -> Choices:
    """The one that was named, or else the last column that suits the question."""
    if choices.question == "forecast" and has_periods_across(table):
        name = next((each for each in _NAMES_FOR_FIGURES if not table.headers.find(each)), "")
        return replace(choices, target=name, is_wide=True)
    columns, named = profiles_of(table, choices), table.headers.find(choices.target)
    numbers = [each.name for each in columns if each.detected == "number"]
    likely = [each.name for each in columns if _is_a_measure(each, table)] or numbers
    if choices.question == "calibration":
        likely = _responses(choices, table, likely)
    if kind_of(choices.question) != "regression":
        return replace(choices, target=named if named in numbers else _last(likely))
    last = columns[-1]
    is_outcome = _OUTCOME.search(words_of(last.name)) and event_of(table, choices, last)
    # Beside a survey's questions, a number is more often an ID or an age than what is asked about.
    suited = [last.name] if is_outcome else [*scales] if len(scales) > 1 else likely or [*scales]
    choices = replace(choices, target=named or _last(suited))
    return choices.with_options(scores=True) if choices.target in scales else choices


def _is_a_measure(column: ColumnProfile, table: DataTable) -> bool:
    """Numbers that vary, and that neither name a row nor say when it is from."""
    if column.detected != "number" or column.low == column.high:
        return False
    words, typed = words_of(column.name), table.column(column.name, Spec(y=""))
    is_time = typed.is_whole and is_period(words) and not _AMOUNT_IN_PERIOD.search(words)
    return not (is_time or is_id(table, typed))


def _last(names: Sequence[str]) -> str:
    return names[-1] if names else ""


def _responses(choices: Choices, table: DataTable, numbers: list[str]) -> list[str]:
    others: list[str | None] = []
    with suppress(XlregressError):
        spec = reading_spec(choices, table)
        others.append(dilution_column(table, spec, ()))
        others.append(concentration_column(table, spec, ()))
    left = [name for name in numbers if name not in others] or numbers
    return [name for name in left if _RESPONSE.search(words_of(name))] or left


def with_guesses(choices: Choices, table: DataTable, columns: Columns) -> Choices:
    guess = _GUESSES.get(choices.question)
    return guess(choices, table, columns) if guess else choices


def _sheet_to_predict(choices: Choices, table: DataTable, columns: Columns) -> Choices:
    """Another sheet that has every predictor, and nothing yet in the column to predict."""
    wanted, target = list(choices.predictors), choices.target
    if not wanted or not choices.found or "predict_from" in choices.options:
        return choices
    sheets = [sheet for sheet in choices.found.sheets if sheet != choices.sheet]
    for sheet in sheets[:_MOST_SHEETS_TRIED]:
        with suppress(XlregressError):
            spec = replace(reading_spec(choices, table), predict_from=sheet)
            other = other_table(table, spec, wanted)
            known = other.headers.find(target)
            is_open = not known or other.column(known, Spec(y="")).detected == "empty"
            if is_open and all(map(other.headers.find, wanted)):
                return choices.with_options(predict_from=sheet)
    return choices


def _forecast(choices: Choices, table: DataTable, columns: Columns) -> Choices:
    """No predictors, since each would need its future values. A ledger is added up."""
    choices = choices.with_ticks(()).with_options(forecast=_AHEAD["month"])
    if choices.is_wide:
        labels = (each.name for each in columns if each.detected == "text" and each.distinct > 1)
        choices = choices.with_options(by=next(labels, None))
    with suppress(XlregressError):
        try:
            step = periods_of(table, model_spec(choices, table)).calendar.step
        except AmbiguityError as error:
            per = next((each.value for each in error.remedies if each.option == "per"), None)
            choices, step = choices.with_options(per=per), per or "month"
        return choices.with_options(forecast=_AHEAD[step])
    return choices


def _focus(choices: Choices, table: DataTable, columns: Columns) -> Choices:
    """A column that audits are about, or else the predictor with the fewest groups."""
    taken = (choices.target, choices.options.get("by"))
    groups = [each for each in columns if len(each.levels) > 1 and each.name not in taken]
    groups.sort(key=lambda each: (each.detected == "number", len(each.levels)))
    names = [each.name for each in groups if _PROTECTED.search(words_of(each.name))]
    names += [each.name for each in groups if each.name in choices.predictors]
    first = next(iter((*names, *choices.predictors)), None)
    return choices.with_options(focus=choices.options.get("focus", first))


def _calibration(choices: Choices, table: DataTable, columns: Columns) -> Choices:
    try:
        found = [concentration_column(table, reading_spec(choices, table), [choices.target])]
    except XlregressError as error:
        found = [each.value for each in error.remedies if each.option == "x"]
    return choices.with_ticks(found)


_GUESSES: dict[Question, Callable[[Choices, DataTable, Columns], Choices]] = {
    "predict": _sheet_to_predict,
    "forecast": _forecast,
    "focus": _focus,
    "calibration": _calibration,
}
