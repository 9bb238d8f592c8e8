"""Chains the stages. The command line, the add-in and the batch all come through here."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from xlregress.analysis import Analysis, Study, study
from xlregress.data.dataset import Dataset
from xlregress.data.prepare.cases import read_cases
from xlregress.data.tables.finder import find_table
from xlregress.data.tables.table import DataTable
from xlregress.deliver.outputs import Identity, fate_of_earlier, output_stem, write_outputs
from xlregress.deliver.staging import clear_abandoned
from xlregress.deliver.workbook import result_workbook
from xlregress.errors import DeliveryError, UsageError, suggestion
from xlregress.model.predictor import Predictions
from xlregress.options import spec_from
from xlregress.questions import settled
from xlregress.remedy import Remedy, keyword
from xlregress.render.html import check_branding, render_html
from xlregress.render.terminal import render_terminal
from xlregress.report import results
from xlregress.report.build import build_report
from xlregress.report.parts import Report
from xlregress.report.view import full_views
from xlregress.saved import remember
from xlregress.sources.opening import open_source
from xlregress.sources.source import Source
from xlregress.spec import Branding, Spec, checked
from xlregress.terms import match_key, term_name

if TYPE_CHECKING:
    from email.message import EmailMessage

__all__ = ["Branding", "Files", "Result", "fit", "run", "run_on"]

_PLAIN = Branding()


@dataclass(frozen=True)
class Files:
    workbook: Path
    html: Path
    email: Path | None = None
    pdf: Path | None = None
    message: str = ""  # why the results are not in a copy of the workbook, if they are not
    replaced: tuple[Path, ...] = ()  # those of the above that took the place of an earlier run's
    removed: tuple[Path, ...] = ()  # an earlier run's PDF or draft, where this run made none

    @property
    def notes(self) -> list[str]:
        """What the user should be told, besides the names of the files."""
        earlier = fate_of_earlier(self.replaced, self.removed)
        return [self.message, *earlier] if self.message else earlier


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A fitted model or, under `by`, one for each group."""

    study: Study
    table: DataTable
    branding: Branding = _PLAIN
    _reports: dict[bool, Report] = field(default_factory=dict, init=False)

    @property
    def spec(self) -> Spec:
        return self.study.spec

    @property
    def path(self) -> Path | None:
        return self.table.source.path

    @property
    def dataset(self) -> Dataset:
        return self.study.dataset

    @property
    def analyses(self) -> tuple[Analysis, ...]:
        return self.study.analyses

    @cached_property
    def models(self) -> list[results.Model]:
        return [results.model_of(self.study, view) for view in full_views(self.study)]

    @property
    def model(self) -> results.Model:
        self._require_one_model()
        return self.models[0]

    @property
    def coefficients(self) -> dict[str, float]:
        return {term.name: term.estimate for term in self.model.terms}

    @property
    def rows(self) -> dict[str, Sequence[Any]]:
        """The columns of the Residuals sheet, ready for pandas.DataFrame."""
        table = self.report().table("row_residuals")
        return {each.heading: list(each.values) for each in table.columns} if table else {}

    def group(self, level: str) -> "Result":
        """One group's model, holding none of the other groups' rows."""
        groups = {each.group: each for each in self.analyses if each.group is not None}
        found = groups.get(level) or next(
            (each for name, each in groups.items() if match_key(name) == match_key(str(level))),
            None,
        )
        if found is None:
            hint = suggestion(str(level), groups, "groups")
            raise UsageError(f'No model was fitted for a group "{level}". {hint}')
        return replace(self, study=self.study.alone(found))

    def predict(self, cases: object = None, /, **values: object) -> Predictions:
        """For one case by keyword, a list of cases, a mapping of columns or a DataFrame."""
        self._require_one_model()
        typed = read_cases(self.dataset, values if cases is None else cases)
        return self.analyses[0].predictor.predict(typed.variables, typed.size)

    def report(self, shareable: bool = False) -> Report:
        """A shareable report holds nothing of any single row."""
        if shareable not in self._reports:
            self._reports[shareable] = build_report(self.study, self.branding, shareable)
        return self._reports[shareable]

    def to_dict(self) -> dict[str, Any]:
        """What the command line prints as JSON, less the files."""
        whole = {"schema": 1, "models": self.models, **results.account_of(self.study)}
        # By way of JSON, so that NaN becomes None.
        return msgspec.json.decode(msgspec.json.encode(whole, enc_hook=float), type=dict[str, Any])

    def saved_model(self) -> str:
        """The text that a workbook keeps so that it can be refreshed."""
        return remember(self.spec, self.table, self.dataset, self.to_dict()["models"])

    def email(
        self, recipients: Iterable[str] = (), with_rows: bool = False, stale: Collection[str] = ()
    ) -> "EmailMessage":
        """A draft. Without `with_rows`, neither it nor its attachments show any single row.

        `stale` names earlier result sheets to leave out of the attached workbook.
        """
        from xlregress.render.email import render_email

        report = self.report(shareable=not with_rows)
        original = self._original if with_rows else None
        workbook = result_workbook(report, original, replace=stale if original else ())
        name = f"{output_stem(self._stem)}.{'regression' if with_rows else 'summary'}"
        attachments = {
            f"{name}.html": render_html(report).encode(),
            f"{name}{workbook.suffix}": workbook.content,
        }
        return render_email(report, recipients, attachments)

    def save(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        pdf: bool = False,
        email: str | Sequence[str] = (),
        with_rows: bool = False,
        send: bool = False,
        keep_others: bool = False,
    ) -> Files:
        """Write the workbook and reports into the folder `out`; by default beside the input.

        With `keep_others`, only the files of this very model are replaced.
        """
        recipients = [email] if isinstance(email, str) else email
        if send and not recipients:
            raise UsageError(
                "There is nobody to send to. ", Remedy("Name a recipient", "email"), "."
            )
        saved_model = "" if self._is_one_group else self.saved_model()
        workbook = result_workbook(self.report(), self._original, saved_model=saved_model)
        html = render_html(self.report())
        contents = {workbook.suffix: workbook.content, ".html": html.encode()}
        if pdf:
            from xlregress.deliver.pdf import print_pdf

            contents[".pdf"] = print_pdf(html)
        if recipients:
            draft = self.email(recipients, with_rows)
            contents[".eml"] = bytes(draft)
        folder = Path(out) if out is not None else self.path.parent if self.path else Path()
        identity = Identity.of(self.path, self.dataset.origin, self.spec)
        if keep_others:
            terms = tuple(map(term_name, self.dataset.formula.terms))
            model = msgspec.structs.replace(self.spec, x=terms, sheet=None, range=None)
            identity = identity.apart(msgspec.json.encode(model).decode())
        stem = f"{self._stem} {self.analyses[0].group}" if self._is_one_group else self._stem
        clear_abandoned(folder)
        written = write_outputs(folder, stem, identity, contents)
        paths = written.paths
        if send:
            _send(draft, paths[".eml"])
        return Files(
            paths[workbook.suffix],
            paths[".html"],
            paths.get(".eml"),
            paths.get(".pdf"),
            workbook.message,
            written.replaced,
            written.removed,
        )

    def __repr__(self) -> str:
        return render_terminal(self.report(), keyword)

    def _repr_html_(self) -> str:
        page = escape(render_html(self.report()))
        return (
            f'<iframe title="Regression report" sandbox="allow-scripts" srcdoc="{page}" '
            'style="width:100%;height:720px;border:0"></iframe>'
        )

    @property
    def _is_one_group(self) -> bool:
        return self.spec.by is not None and not self.study.grouped

    @property
    def _original(self) -> Path | None:
        return None if self._is_one_group else self.path

    @property
    def _stem(self) -> str:
        file = self.dataset.origin.file
        return Path(file).stem if file else self.dataset.formula.target.column

    def _require_one_model(self) -> None:
        if self.study.grouped:
            raise UsageError(
                f'There is a model for each "{self.spec.by}". Pick one, as in '
                f"result.group({self.analyses[0].group!r}), or use result.models."
            )


def _send(draft: "EmailMessage", kept: Path) -> None:
    from xlregress.deliver.mail import send

    try:
        send(draft)
    except DeliveryError as error:
        error.args = (*error.message, f' The draft is kept as "{kept}".')
        raise


def fit(
    source: object,
    y: str,
    x: str | Iterable[str] = (),
    *,
    branding: Branding | Mapping[str, str] = _PLAIN,
    **options: Any,
) -> Result:
    """Fit `y` on the terms `x`, or on every usable column.

    `source` is a path, an openpyxl workbook or sheet, a mapping of columns or a DataFrame. The
    options are those of the command line; docs/api.md lists them.
    """
    spec = spec_from({"y": y, "x": x, **options})
    look = checked(msgspec.to_builtins(branding, enc_hook=os.fspath), Branding)
    check_branding(look)
    return run(open_source(source, spec), spec, look)


def run(source: Source, spec: Spec, branding: Branding = _PLAIN) -> Result:
    return run_on(find_table(source, spec), spec, branding)


def run_on(table: DataTable, spec: Spec, branding: Branding = _PLAIN) -> Result:
    """For a table that has been found already."""
    return Result(study(settled(table, spec), spec), table, branding)
