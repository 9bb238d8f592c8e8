"""A run described as plain data. Every door builds a Spec and hands it to the same pipeline."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from xlregress.errors import UsageError
from xlregress.limits import MOST_ITERATIONS
from xlregress.remedy import Remedy

Robust = Literal["hc0", "hc1", "hc2", "hc3", "hac"]
Solver = Literal["qr", "gradient-descent"]
Decimal = Literal["point", "comma"]
DateOrder = Literal["dmy", "mdy", "ymd", "md", "my"]
FamilyName = Literal["linear", "logistic", "count"]
Period = Literal["day", "week", "month", "quarter", "year"]
# A case to predict: "salary=13,position=Staff", or the same as a mapping.
Case = str | dict[str, str | float | bool | None]
# A row of the table: its number on the sheet, or a pin that follows it when rows move.
Row = str | int

_Settings = TypeVar("_Settings")
_NOT_IN_FORECASTS = {
    "predict": "typed-in cases",
    "weights": "weights",
    "robust": "robust errors",
    "cluster": "clustered errors",
    "compare": "models to compare",
    "inverse": "values to read back",
    "toolpak": "the ToolPak sheet",
    "solver": "gradient descent",
    "intercept": "a fit through the origin",
    "family": "a kind of target",
    "event": "an event",
    "exposure": "an exposure",
    "search": "a search",
    "scores": "survey scores",
    "describe": "a description of the data",
}


class About(Struct, frozen=True):
    """With its name, type and default, all that any door needs to know of an option."""

    label: str  # of its control in the panel
    help: str
    metavar: str | None = None


class Rival(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A model to compare that has settings of its own, and takes none of these from the Spec."""

    y: str  # the same column, or its log
    x: tuple[str, ...]
    categorical: tuple[str, ...] = ()
    intercept: bool = True
    weights: str | None = None


class Searched(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What a search leaves with its terms, so that no run of them claims more than it did."""

    columns: tuple[str, ...]  # that it chose among
    models: int  # that it tried
    # How many predictors and shapes, and how many pairs, the terms were picked from. Both are 0
    # where the plain model was kept.
    choices: Annotated[int, Meta(ge=0, le=1_000_000)]
    pairs: Annotated[int, Meta(ge=0)]
    # What the miss on unseen rows and the unexplained share are multiplied by.
    miss: Annotated[float, Meta(ge=1)]
    unexplained: Annotated[float, Meta(ge=1)]
    beats_guess: bool  # on unseen rows, and by more than chance
    unit: str | None = None  # the column whose values it held back whole
    is_edited: bool = False  # its terms have since been changed by hand


class Spec(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """What to fit. It holds no code, path or recipient, so it can travel inside a workbook.

    Each field is a flag, a keyword of `fit`, a key of a job file and part of the saved model.
    """

    y: Annotated[
        str, About("Column to predict", "The column to predict, or log(COLUMN).", "COLUMN")
    ]
    x: Annotated[
        tuple[str, ...],
        About(
            "Predictors",
            "A column, log(c), sqrt(c), poly(c, 3), month(c), quarter(c), weekday(c), lag(c, 1), "
            "change(c), a:b or a*b. By default, every usable column.",
            "TERM",
        ),
    ] = ()
    sheet: Annotated[str | None, About("Sheet", "The sheet that holds the data.", "NAME")] = None
    range: Annotated[
        str | None, About("Range", "A1:D99, an Excel Table or a defined name.", "RANGE")
    ] = None
    header: Annotated[bool | None, About("First row", "Whether the first row is a header.")] = None
    visible_only: Annotated[
        bool, About("Visible rows only", "Leave out hidden and filtered rows.")
    ] = False
    decimal: Annotated[
        Decimal | None, About("Decimal mark", "The decimal mark of typed numbers.")
    ] = None
    date_order: Annotated[
        DateOrder | None,
        About("Order of dates", "How to read 03/04/25 (dmy, mdy, ymd) or Mar-01 (md, my)."),
    ] = None
    categorical: Annotated[
        tuple[str, ...], About("Categories", "Treat a column as categories.", "COLUMN")
    ] = ()
    reference: Annotated[
        dict[str, str],
        About("Compared with", "The level that others are compared with.", "COLUMN=LEVEL"),
    ] = {}
    intercept: Annotated[bool, About("Intercept", "Fit through the origin.")] = True
    confidence: Annotated[float, About("Confidence level", "Of the intervals.", "LEVEL")] = 0.95
    predict: Annotated[
        tuple[Case, ...], About("New cases", "A new case to predict.", "COLUMN=VALUE,...")
    ] = ()
    weights: Annotated[
        str | None, About("Weights", "A column of weights, or 1/COLUMN or 1/COLUMN^2.", "COLUMN")
    ] = None
    robust: Annotated[Robust | None, About("Standard errors", "Robust standard errors.")] = None
    cluster: Annotated[
        str | None, About("Clustered by", "Cluster the standard errors.", "COLUMN")
    ] = None
    by: Annotated[
        str | None, About("Fit each group separately", "Fit each group on its own.", "COLUMN")
    ] = None
    compare: Annotated[
        tuple[str | Rival, ...],
        About("Compare models", "Another model to fit to the same rows.", '"TERM + TERM"'),
    ] = ()
    inverse: Annotated[
        tuple[float, ...],
        About("Read back a value", "Find the x that goes with this y.", "Y_VALUE"),
    ] = ()
    toolpak: Annotated[
        bool, About("ToolPak sheet", "Add a sheet in the Analysis ToolPak's layout.")
    ] = False
    solver: Annotated[Solver, About("Method", "How to fit.")] = "qr"
    learning_rate: Annotated[
        float | None, About("Learning rate", "The step of gradient descent.", "R")
    ] = None
    iterations: Annotated[
        int | None, About("Iterations", "Run gradient descent for exactly this long.", "N")
    ] = None
    scaling: Annotated[
        bool, About("Scale the columns", "Run gradient descent on the columns as they are.")
    ] = True
    exclude: Annotated[
        tuple[Row, ...], About("Rows left out", "Leave out a row: 22, or 22:25.", "ROW")
    ] = ()
    include: Annotated[
        tuple[Row, ...], About("Rows kept", "Take a row as a case, just as it stands.", "ROW")
    ] = ()
    missing: Annotated[
        tuple[str | float, ...],
        About("Missing values", "A value that stands for a missing one, such as -999.", "VALUE"),
    ] = ()
    where: Annotated[
        tuple[str, ...],
        About("Only rows where", "Use only the rows where Region=East, or Age>=18.", "CONDITION"),
    ] = ()
    predict_from: Annotated[
        str | None,
        About("Predict another sheet", "Predict the rows of another table.", "SHEET|RANGE|FILE"),
    ] = None
    scores: Annotated[
        bool, About("Survey scores", "Read words such as Agree as 1 to 5, or 1 to 7.")
    ] = False
    family: Annotated[
        FamilyName | None,
        About("Kind of target", "By default, logistic for two values and linear for more."),
    ] = None
    event: Annotated[
        str | None, About("Event", "The value of a yes/no target whose chance is given.", "LEVEL")
    ] = None
    exposure: Annotated[
        str | None, About("Exposure", "The time or size that each count is out of.", "COLUMN")
    ] = None
    search: Annotated[
        bool, About("Find a better model", "Choose the predictors and their shapes.")
    ] = False
    always: Annotated[
        tuple[str, ...], About("Always keep", "A term that the search must keep.", "TERM")
    ] = ()
    forecast: Annotated[
        int | None, About("Periods to forecast", "Forecast this many periods ahead.", "PERIODS")
    ] = None
    date: Annotated[
        str | None, About("Date column", "The column that says when, if not the first.", "COLUMN")
    ] = None
    per: Annotated[Period | None, About("Add up per", "Add up the rows of each period.")] = None
    focus: Annotated[
        str | None,
        About("Focus on", "Report on one column, with the others as controls.", "COLUMN"),
    ] = None
    calibration: Annotated[
        bool, About("Calibration", "Fit standards, and read the unknowns back.")
    ] = False
    describe: Annotated[
        bool, About("Describe the data", "Add summary statistics, correlations and scatter plots.")
    ] = False
    searched: Searched | None = None  # set by a search, and no option

    def __post_init__(self) -> None:
        self._check_one_question()
        if not 0 < self.confidence < 1:
            level = Remedy("The confidence level", "confidence")
            raise UsageError(level, " must lie between 0 and 1; write 95% as 0.95.")
        if self.robust and self.cluster:
            raise UsageError(
                Remedy("Robust errors", "robust"),
                " and ",
                Remedy("clustered errors", "cluster"),
                " cannot be combined. Use one.",
            )
        if not all(map(math.isfinite, self.inverse)):
            raise UsageError(Remedy("A value to read back", "inverse"), " must be a number.")
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            rate = Remedy("The learning rate", "learning_rate")
            raise UsageError(rate, " must be a number above 0, such as 0.01.")
        if self.iterations is not None and not 1 <= self.iterations <= MOST_ITERATIONS:
            count = Remedy("The number of iterations", "iterations")
            raise UsageError(count, f" must be a whole number from 1 to {MOST_ITERATIONS:,}.")
        if self.solver == "qr" and (self.learning_rate or self.iterations or not self.scaling):
            raise UsageError(
                "A learning rate, iterations and unscaled columns need ",
                Remedy("gradient descent", "solver", "gradient-descent"),
                ".",
            )

    def _check_one_question(self) -> None:
        questions = {
            "forecast": ("a forecast", self.forecast is not None),
            "focus": ("a focus on one column", self.focus is not None),
            "calibration": ("a calibration", self.calibration),
        }
        asked = [Remedy(words, name) for name, (words, is_asked) in questions.items() if is_asked]
        if len(asked) > 1:
            raise UsageError("A run answers one question. Choose ", asked[0], " or ", asked[1], ".")
        if self.forecast is not None:
            self._check_forecast(self.forecast)
        if self.always and not self.search:
            raise UsageError(
                Remedy("Terms to keep", "always"), " need ", Remedy("a search", "search", True), "."
            )

    def _check_forecast(self, periods: int) -> None:
        forecast = Remedy("A forecast", "forecast")
        if periods < 1:
            raise UsageError(forecast, " needs 1 period or more.")
        plain = Spec(y=self.y, family="linear" if self.family == "linear" else None)
        for name, words in _NOT_IN_FORECASTS.items():
            if getattr(self, name) != getattr(plain, name):
                raise UsageError(forecast, " has no use for ", Remedy(words, name), ". Drop one.")


class Branding(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the reports look. It names local files, so it is never stored in a workbook."""

    title: str | None = None
    author: str | None = None
    logo: str | None = None
    colour: Annotated[str, Meta(pattern=r"\A#[0-9a-fA-F]{6}\Z")] = "#1f4e79"
    templates: str | None = None


def checked(options: Mapping[str, object], kind: type[_Settings]) -> _Settings:
    """Build a Spec or other settings from outside values. Only this route checks their types."""
    try:
        return msgspec.convert(options, kind)
    except msgspec.ValidationError as error:
        raise UsageError(f"These options are not valid: {error}.".replace("$.", "")) from None
