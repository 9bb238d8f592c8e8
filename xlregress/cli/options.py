"""The options that fit and batch share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from xlregress.errors import UsageError
from xlregress.spec import Branding, DateOrder, Decimal, Robust, Solver, Spec, checked

_Command = TypeVar("_Command", bound=Callable[..., Any])


def _choice(kind: object) -> click.Choice[str]:
    return click.Choice(get_args(kind), case_sensitive=False)


def _options(y_required: bool) -> list[Callable[[_Command], _Command]]:
    def value(name: str, metavar: str, help: str, **more: Any) -> Callable[[_Command], _Command]:
        return click.option(name, metavar=metavar, help=help, **more)

    def values(name: str, metavar: str, help: str, **more: Any) -> Callable[[_Command], _Command]:
        return value(name, metavar, f"{help} Repeatable.", multiple=True, **more)

    def flag(*names: str, help: str) -> Callable[[_Command], _Command]:
        return click.option(*names, is_flag=True, help=help)

    return [
        value("--y", "COLUMN", "The column to predict, or log(COLUMN).", required=y_required),
        values(
            "--x",
            "TERM",
            "A column, log(c), sqrt(c), poly(c, 3), month(c), quarter(c), "
            "weekday(c), a:b or a*b. By default, every usable column.",
        ),
        value("--sheet", "NAME", "The sheet that holds the data."),
        value("--range", "RANGE", "A1:D99, an Excel Table or a defined name."),
        click.option(
            "--header/--no-header", default=None, help="Whether the first row is a header."
        ),
        flag("--visible-only", help="Leave out hidden and filtered rows."),
        click.option("--decimal", type=_choice(Decimal), help="The decimal mark of typed numbers."),
        click.option("--date-order", type=_choice(DateOrder), help="How to read 03/04/2025."),
        values("--categorical", "COLUMN", "Treat a column as categories."),
        values("--reference", "COLUMN=LEVEL", "The level that others are compared with."),
        flag("--no-intercept", help="Fit through the origin."),
        value("--confidence", "LEVEL", "Of the intervals.  [default: 0.95]", type=float),
        values("--predict", "COLUMN=VALUE,...", "A new case to predict."),
        value("--weights", "COLUMN", "A column of weights, or 1/COLUMN or 1/COLUMN^2."),
        click.option("--robust", type=_choice(Robust), help="Robust standard errors."),
        value("--cluster", "COLUMN", "Cluster the standard errors."),
        value("--by", "COLUMN", "Fit each group on its own."),
        values("--compare", '"TERM + TERM"', "Another model to fit to the same rows."),
        values("--inverse", "Y_VALUE", "Find the x that goes with this y.", type=float),
        flag("--toolpak", help="Add a sheet in the Analysis ToolPak's layout."),
        click.option("--solver", type=_choice(Solver), help="How to fit.  [default: qr]"),
        value("--learning-rate", "R", "The step of gradient descent.", type=float),
        value("--iterations", "N", "Run gradient descent for exactly this long.", type=int),
        flag("--no-scaling", help="Run gradient descent on the columns as they are."),
        values("--email", "ADDRESS", "Write an email draft to this address."),
        flag("--with-rows", help="Let the email hold single rows and your sheets."),
        flag("--send", help="Send the email as well."),
        flag("--pdf", help="Print the report to PDF with Edge, Chrome or Chromium."),
        value("--title", "TEXT", "The report's title."),
        value("--author", "TEXT", "The report's author."),
        value("--logo", "FILE", "A picture for the top of the report."),
        value("--colour", "#RRGGBB", "The report's accent colour."),
        value("--templates", "DIR", "A folder of templates that replace the built-in ones."),
        value("--out", "DIR", "Where results go.  [default: beside the input]", type=Path),
        flag("--json", "as_json", help="Print the results as JSON, and nothing else."),
    ]


def fit_options(y_required: bool = True) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(_options(y_required)):
            command = option(command)
        return command

    return decorate


@dataclass(frozen=True)
class Invocation:
    spec: Spec | None  # None where no --y was given
    branding: Branding
    email: tuple[str, ...]
    with_rows: bool
    send: bool
    pdf: bool
    out: Path | None
    as_json: bool

    def check_delivery(self) -> None:
        """Fail before any work on what would only fail after it."""
        if self.branding.logo or self.branding.templates:
            from xlregress.render.html import check_branding

            check_branding(self.branding)
        if self.email:
            from xlregress.render.email.addresses import check_addresses

            check_addresses(self.email)
        if self.pdf:
            from xlregress.deliver.pdf import find_browser

            find_browser()


def read_options(options: Mapping[str, Any]) -> Invocation:
    given = {name: value for name, value in options.items() if value not in (None, ())}
    model = {name: given[name] for name in Spec.__struct_fields__ if name in given}
    model["reference"] = dict(map(_reference, options["reference"]))
    model |= {"intercept": not options["no_intercept"], "scaling": not options["no_scaling"]}
    spec = checked({"y": "", **model}, Spec)
    if "y" not in model and spec != Spec(y=""):
        raise UsageError("The options of a model need --y, the column to predict.")
    if (options["send"] or options["with_rows"]) and not options["email"]:
        raise UsageError("--send and --with-rows need a recipient. Name one with --email.")
    look = {name: given[name] for name in Branding.__struct_fields__ if name in given}
    delivery = (options[name] for name in ("email", "with_rows", "send", "pdf", "out", "as_json"))
    return Invocation(spec if "y" in model else None, checked(look, Branding), *delivery)


def _reference(text: str) -> tuple[str, str]:
    column, equals, level = text.partition("=")
    if not equals:
        raise UsageError(f'--reference takes COLUMN=LEVEL, as in "region=East", not "{text}".')
    return column, level
