"""One workbook from start to finish: fit it, and write its results and drafts."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from xlregress.api import Result, run
from xlregress.batch.digests import message_keys
from xlregress.batch.format_1 import FirstRelease, first_release
from xlregress.batch.history import Compared, compared
from xlregress.batch.outcome import Estimate, Fitted, ForecastTotal, Letter, Outcome, Task
from xlregress.batch.owners import owners_of
from xlregress.data.cells.text import level_key
from xlregress.deliver.names import output_stem
from xlregress.deliver.outputs import FileSet
from xlregress.errors import DataError, XlregressError
from xlregress.refresh.news import kept_sheets
from xlregress.remedy import Remedy
from xlregress.sources.opening import open_file
from xlregress.writing import Deliverable, Request, label_of, write_results


class _Report(Struct, frozen=True):
    number: int  # of its model
    model: Compared
    group: str | None  # where it is on one group alone
    to: tuple[str, ...]
    deliverable: Deliverable


def process(task: Task, dry_run: bool = False) -> Outcome:
    try:
        return _process(task, dry_run)
    except XlregressError as error:
        return Outcome(error.message)
    except MemoryError:
        return Outcome(
            ("There is not enough memory for this file. ", Remedy("Fit fewer at once", "jobs"), ".")
        )


def _process(task: Task, dry_run: bool) -> Outcome:
    source = open_file(task.source)
    content = hashlib.sha256(source.content()).hexdigest()
    fits = [run(source, spec, task.branding) for spec in task.models]
    if not fits:
        from xlregress.refresh.plan import refresh_file

        fits = refresh_file(source, task.branding)
    old = first_release(task, content, fits)
    models = list(compared(task, fits, old))
    reports = list(_reports(task, models))
    request = Request(
        task.folder, task.stem, task.formats, task.brief, job=task.job, dry_run=dry_run
    )
    results, deliverables = [each.result for each in models], [each.deliverable for each in reports]
    written, message = write_results(results, deliverables, request)
    changed = [each.changed for each in models if each.changed is not None]
    return Outcome(
        content=content,
        files=[path.name for each in written for path in each.paths.values()],
        replaced=[path.name for each in written for path in each.replaced],
        removed=[path.name for each in written for path in each.removed],
        models=list(_fitted(reports, written)),
        letters=list(_letters(task, reports, written, old)),
        message=message,
        changed=any(changed) if changed else None,
        changes=list(_notes(models)),
        history={each.key: each.history for each in models},
    )


def _notes(models: Sequence[Compared]) -> Iterator[str]:
    for number, model in enumerate(models, 1):
        if notes := [*model.notes, *kept_sheets(model.result)]:
            yield f"Model {number}: {notes[0]}" if len(models) > 1 else notes[0]
            yield from notes[1:]


def _reports(task: Task, models: Sequence[Compared]) -> Iterator[_Report]:
    stale = [name for model in models for name in model.result.replaced_sheets]
    column_of: dict[str, str | None] = {}

    def report(number: int, model: Compared, group: str | None, to: tuple[str, ...]) -> _Report:
        result, mailed = model.result, model.for_mail
        if group is not None:
            alone = result.group(group)
            result, mailed = alone, alone if mailed is result else mailed.group(group)
        draft = mailed.email(to, task.with_rows, stale) if to else None
        return _Report(
            number, model, group, to, Deliverable(result, draft, label_of(number, group))
        )

    for number, model in enumerate(models, 1):
        yield report(number, model, None, task.to)
        owners = owners_of(task.groups, model.result)
        for level in model.result.groups:
            if level is not None and (to := owners.get(level)):
                by = model.result.dataset.formula.by
                if (other := column_of.setdefault(level_key(level), by)) != by:
                    raise DataError(
                        f'"{level}" is a group of both "{other}" and "{by}", so [mail.groups] '
                        "does not say whose it is. Put those models in separate jobs."
                    )
                yield report(number, model, level, to)


def _warnings(result: Result) -> list[list[str]]:
    """The headlines, for each of the result's models."""
    return [
        [each.headline for each in own if each.severity == "warning"] for own in result.findings
    ]


def _fitted(reports: Sequence[_Report], written: Sequence[FileSet]) -> Iterator[Fitted]:
    pages = {
        (report.number, report.group): page.name
        for report, files in zip(reports, written, strict=True)
        if (page := files.paths.get(".html") or files.paths.get(".pdf"))
    }
    workbook = next(iter(written[0].paths.values())).name
    for report in (each for each in reports if each.group is None):
        result, whole = report.model.result, pages.get((report.number, None), workbook)
        for figures, model, warnings in zip(
            result.this_run.figures, result.to_dict()["models"], _warnings(result), strict=True
        ):
            yield Fitted(
                model=report.number,
                target=model["target"],
                family=model["family"],
                group=model["group"],
                n=model["n"],
                fit=figures.measures,
                terms=msgspec.convert(model["terms"], list[Estimate]),
                baselines=figures.baselines,
                warnings=warnings,
                report=pages.get((report.number, figures.group), whole),
                forecast=_total(model["forecast"]) if "forecast" in model else None,
            )


def _total(forecast: dict[str, Any]) -> ForecastTotal:
    first, last = (forecast["periods"][at]["label"] for at in (0, -1))
    return ForecastTotal(
        first,
        last,
        **(forecast["average"] or forecast["total"]),
        change=forecast["change_on_year"],
        is_average=forecast["average"] is not None,
        is_percent=forecast["is_percent"],
    )


def _letters(
    task: Task, reports: Sequence[_Report], written: Sequence[FileSet], old: FirstRelease | None
) -> Iterator[Letter]:
    before: Counter[str | None] = Counter()
    for report, files in zip(reports, written, strict=True):
        if not report.to:
            continue
        result, saved = report.deliverable.result, report.model.result.saved
        about = output_stem(task.source.stem), task.with_rows
        spec = saved.spec if saved else result.spec
        keys = message_keys(result, spec, report.model.history.data, *about)
        keys += old.key(report.group, before[report.group]) if old else ()
        before[report.group] += 1
        warned = any(each.severity == "warning" for each in result.report().findings)
        warned |= any(_warnings(result))
        yield Letter(files[".eml"].name, keys, report.to, report.group, warned)
