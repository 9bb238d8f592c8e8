"""What the panel's controls hold. The page sends all of it with every request."""

from collections.abc import Sequence
from typing import Annotated, Literal, cast

from msgspec import Meta, Struct, structs

from xlregress.data.columns.typed import Detected
from xlregress.data.prepare.profile import ColumnProfile
from xlregress.spec import DateOrder, Decimal, Robust, Solver
from xlregress.terms import SEASONS, Factor, Function

# One way in which a column enters the model.
Shape = Annotated[
    str, Meta(pattern=r"\A(plain|category|log|sqrt|poly[0-9]{1,2}|month|quarter|weekday)\Z")
]


class Pick(Struct, kw_only=True):
    """One column's line in the list of predictors."""

    name: str
    detected: Detected
    ticked: bool
    forms: list[Shape]
    reference: str = ""
    cases: list[str | float | None] = []  # its value in each case to predict

    @property
    def factors(self) -> list[Factor]:
        return [_factor(self.name, form) for form in self.forms]

    @property
    def has_levels(self) -> bool:
        """Whether one reference level can be named for it."""
        return sum(form in ("category", *SEASONS) for form in self.forms) == 1


class Choices(Struct, kw_only=True):
    sheet: str | None = None
    range: str | None = None
    header: bool | None = None
    with_hidden: bool = False  # this way round, so that a filter set later is obeyed too
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    target: str = ""
    log_target: bool = False
    picks: list[Pick] = []
    interactions: list[tuple[str, str]] = []
    terms: list[str] = []  # typed in the term language
    intercept: bool = True
    confidence: float | None = 95
    weights: str | None = None
    weights_power: Literal[1, -1, -2] = 1
    errors: Robust | Literal["cluster"] | None = None
    cluster: str | None = None
    by: str | None = None
    compare: list[str] = []
    cases: Annotated[int, Meta(ge=0, le=10_000)] = 0
    inverse: list[float | None] = []
    toolpak: bool = False
    solver: Solver = "qr"
    learning_rate: float | None = None
    iterations: float | None = None
    scaling: bool = True

    @property
    def predictors(self) -> dict[str, Pick]:
        """A column keeps its tick while it is the target or splits the groups, but sits out."""
        taken = (self.target, self.by)
        return {p.name: p for p in self.picks if p.ticked and p.forms and p.name not in taken}


def form_of(factor: Factor) -> str:
    return f"poly{factor.degree}" if factor.function == "poly" else factor.function or "plain"


def _factor(name: str, form: str) -> Factor:
    if form.startswith("poly"):
        return Factor(name, "poly", int(form.removeprefix("poly")))
    return Factor(name, None if form in ("plain", "category") else cast(Function, form))


def target_among(columns: Sequence[ColumnProfile], wanted: str) -> str:
    numeric = [column.name for column in columns if column.detected == "number"]
    if any(column.name == wanted for column in columns):
        return wanted
    return numeric[-1] if numeric else ""


def fitted_to(choices: Choices, columns: Sequence[ColumnProfile]) -> Choices:
    """The choices that still make sense for a table just read, and defaults for its new columns."""
    known = {(pick.name, pick.detected): pick for pick in choices.picks}
    picks = [
        known.get((column.name, column.detected))
        or Pick(
            name=column.name,
            detected=column.detected,
            ticked=column.picked or column.name == choices.target,
            forms=["category" if column.detected in ("text", "code") else "plain"],
        )
        for column in columns
    ]
    names = {column.name for column in columns}
    return structs.replace(
        choices,
        picks=picks,
        interactions=[pair for pair in choices.interactions if names.issuperset(pair)],
        weights=choices.weights if choices.weights in names else None,
        cluster=choices.cluster if choices.cluster in names else None,
        by=choices.by if choices.by in names else None,
    )


def without_model(choices: Choices) -> Choices:
    """For a table that has nothing in common with the last."""
    return Choices(
        sheet=choices.sheet,
        range=choices.range,
        header=choices.header,
        decimal=choices.decimal,
        date_order=choices.date_order,
    )
