"""One workbook from start to finish: fit it, and write its results and drafts."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from xlregress.api import Result, run
from xlregress.batch.outcome import Estimate, Fitted, Letter, Outcome, Task
from xlregress.data.cells.text import level_key
from xlregress.deliver.outputs import Identity, output_stem, planned_outputs, write_outputs
from xlregress.deliver.workbook import result_workbook, sheets_in_use
from xlregress.errors import DataError, XlregressError
from xlregress.refresh.plan import Refreshed, plan_refresh
from xlregress.remedy import Remedy
from xlregress.render.html import render_html
from xlregress.report.parts import Report
from xlregress.saved import baselines
from xlregress.sources.opening import open_source

_FIT_FIGURES = ("r_squared", "adj_r_squared", "rmse", "residual_std_error", "loo_rmse")


@dataclass(frozen=True)
class _Deliverable:
    """One report and the files that go with it."""

    number: int  # of its model
    group: str | None  # where it is on one group alone
    result: Result
    report: Report
    to: tuple[str, ...]

    @property
    def label(self) -> str:
        model = f"model {self.number}" if self.number > 1 else ""
        return f"{model} {self.group or ''}".strip()


def process(task: Task, dry_run: bool = False) -> Outcome:
    try:
        return deliver(task, _fits(task), dry_run)
    except XlregressError as error:
        return Outcome(error.message)
    except MemoryError:
        return Outcome(
            ("There is not enough memory for this file. ", Remedy("Fit fewer at once", "jobs"), ".")
        )


def refreshed(task: Task) -> list[Refreshed]:
    in_use = partial(sheets_in_use, task.source)
    fits = plan_refresh(open_source(task.source), in_use, task.branding)
    # Other formats get a new workbook, in which there is no old sheet to keep.
    is_copied = task.source.suffix.lower() not in (".ods", ".xls", ".xlsb")
    return fits if is_copied else [replace(fit, replace=(), kept={}) for fit in fits]


def deliver(task: Task, fits: Sequence[Result | Refreshed], dry_run: bool = False) -> Outcome:
    """Everything is made before anything is written, so that a fault leaves no files."""
    workbook, message = _workbook(task, fits) if "workbook" in task.formats else ({}, "")
    pieces = list(_pieces(task, fits))
    stale = [name for fit in fits if isinstance(fit, Refreshed) for name in fit.replace]
    contents = [_contents(task, piece, stale, dry_run) for piece in pieces]
    contents[0] = workbook | contents[0]
    changes = [line for fit in fits if isinstance(fit, Refreshed) for line in fit.lines]
    outcome = Outcome(message=message, changes=changes)
    for piece, content in zip(pieces, contents, strict=True):
        names = _write(task, piece, content, dry_run) if content else {}
        outcome.files.extend(names.values())
        if piece.group is None:
            report = names.get(".html") or names.get(".pdf") or outcome.files[0]
            outcome.models.extend(_fitted(piece, report))
        if piece.to:
            outcome.letters.append(_letter(task, piece, names[".eml"]))
    return outcome


def _write(
    task: Task, piece: _Deliverable, content: dict[str, bytes], dry_run: bool
) -> dict[str, str]:
    identity = Identity.of(task.source, piece.result.dataset.origin, piece.result.spec)
    if task.job:  # it owns its reports, wherever the table has moved to
        identity = Identity(task.source, task.job, "")
    identity = replace(identity, target=identity.target + piece.label)
    stem = f"{output_stem(task.stem)} {piece.label}" if piece.label else task.stem
    files = (planned_outputs if dry_run else write_outputs)(task.folder, stem, identity, content)
    return {suffix: path.name for suffix, path in files.paths.items()}


def _fits(task: Task) -> Sequence[Result | Refreshed]:
    if not task.models:
        return refreshed(task)
    source = open_source(task.source)
    return [run(source, spec, task.branding) for spec in task.models]


def _workbook(task: Task, fits: Sequence[Result | Refreshed]) -> tuple[dict[str, bytes], str]:
    """One copy of the input, with the sheets of every model."""
    content: Path | bytes = task.source
    message = ""
    for fit in fits:
        if isinstance(fit, Refreshed):
            # In a new workbook, a sheet with an old one's name holds another model's results.
            old = () if message else fit.replace
            book = result_workbook(fit.report, content, saved_model=fit.saved_model, replace=old)
        else:
            book = result_workbook(fit.report(), content, saved_model=fit.saved_model())
        content, message = book.content, message or book.message
    return {book.suffix: book.content}, message


def _pieces(task: Task, fits: Sequence[Result | Refreshed]) -> Iterator[_Deliverable]:
    owners: dict[str, tuple[str, ...]] = {}
    for group, addresses in task.groups.items():
        owners[level_key(group)] = owners.get(level_key(group), ()) + addresses
    column_of: dict[str, str | None] = {}
    for number, fit in enumerate(fits, 1):
        result = fit.result if isinstance(fit, Refreshed) else fit
        report = fit.report if isinstance(fit, Refreshed) else fit.report()
        yield _Deliverable(number, None, result, report, task.to)
        for level in (analysis.group for analysis in result.analyses):
            if level is not None and (to := owners.get(level_key(level))):
                by = result.dataset.formula.by
                if (other := column_of.setdefault(level_key(level), by)) != by:
                    raise DataError(
                        f'"{level}" is a group of both "{other}" and "{by}", so [mail.groups] '
                        "does not say whose it is. Put those models in separate jobs."
                    )
                alone = result.group(level)
                yield _Deliverable(number, level, alone, alone.report(), to)


def _contents(task: Task, piece: _Deliverable, stale: list[str], dry_run: bool) -> dict[str, bytes]:
    html = render_html(piece.report) if {"html", "pdf"}.intersection(task.formats) else ""
    contents = {".html": html.encode()} if "html" in task.formats else {}
    if "pdf" in task.formats:
        from xlregress.deliver.pdf import print_pdf

        contents[".pdf"] = b"" if dry_run else print_pdf(html)
    if piece.to:
        contents[".eml"] = bytes(piece.result.email(piece.to, task.with_rows, stale))
    return contents


def _warnings(result: Result) -> list[list[str]]:
    """The headlines, for each of the result's models."""
    shared = result.study.ledger.findings
    return [
        [each.headline for each in (*analysis.card.findings, *shared) if each.severity == "warning"]
        for analysis in result.analyses
    ]


def _fitted(piece: _Deliverable, report: str) -> Iterator[Fitted]:
    result = piece.result
    for analysis, model, warnings in zip(
        result.analyses, result.to_dict()["models"], _warnings(result), strict=True
    ):
        yield Fitted(
            model=piece.number,
            target=model["target"],
            group=model["group"],
            n=model["n"],
            fit={name: model["fit"][name] for name in _FIT_FIGURES},
            terms=msgspec.convert(model["terms"], list[Estimate]),
            baselines=baselines(result.dataset, analysis.fitted),
            warnings=warnings,
            report=report,
        )


def _letter(task: Task, piece: _Deliverable, draft: str) -> Letter:
    """The key comes from the figures, so saving or moving the input again sends nothing.

    It is stored in the state: a change to how it is made would send old messages again.
    """
    said = [
        output_stem(task.source.stem),
        task.with_rows,
        *map(_gist, piece.result.to_dict()["models"]),
    ]
    key = hashlib.sha256(ascii(said).encode()).hexdigest()
    warned = any(each.severity == "warning" for each in piece.report.findings)
    return Letter(draft, key, piece.to, piece.group, warned or any(_warnings(piece.result)))


def _gist(model: dict[str, Any]) -> list[object]:
    numbers = [
        *(term[part] for term in model["terms"] for part in ("estimate", "upper")),
        *(case["predicted"] for case in model["predictions"]),
        *(reading["y"] for reading in model["inverse"]),
    ]
    names = [term["name"] for term in model["terms"]]
    digits = [number and f"{number:.7g}" for number in numbers]
    return [model["target"], model["group"], model["n"], names, digits]
