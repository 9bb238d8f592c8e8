"""Refits every saved model and decides which old sheets may go. It changes nothing itself."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from xlregress.api import Result, run_on
from xlregress.errors import DataError, UsageError
from xlregress.refresh.changes import Changes, changes_table, compare
from xlregress.refresh.locate import Located, locate
from xlregress.refresh.stored import StoredModel, is_unedited, stored_models
from xlregress.report.parts import Report
from xlregress.saved import as_text, next_run
from xlregress.sources.source import Source
from xlregress.spec import Branding
from xlregress.wording import quoted

# Of the sheets named, those that something else refers to or that the user has added to.
InUse = Callable[[Collection[str]], Collection[str]]

_EDITED = "edited"
_IN_USE = "referred to or added to"
_SUPERSEDED = "superseded by another Summary of the same model"


@dataclass(frozen=True)
class Refreshed:
    result: Result
    changes: Changes
    saved_model: str
    replace: tuple[str, ...]  # old sheets that the new ones may take the place of
    kept: dict[str, str]  # old sheets that must stay, and why
    whereabouts: tuple[str, ...]  # what the reader should know of where the data was taken from

    @property
    def report(self) -> Report:
        report = self.result.report()
        return replace(
            report,
            alerts=(*report.alerts, *self.whereabouts),
            answer=(*report.answer, " ".join(self.changes.sentences)),
            tables=(*report.tables, changes_table(self.changes)),
        )

    @property
    def lines(self) -> list[str]:
        lines = [*self.whereabouts, *self.changes.sentences]
        for reason in dict.fromkeys(self.kept.values()):
            names = [name for name, why in self.kept.items() if why == reason]
            it, has = ("they", "have") if len(names) > 1 else ("it", "has")
            lines.append(f"Kept {quoted(names)} with the old figures: {it} {has} been {reason}.")
        return lines


def plan_refresh(source: Source, in_use: InUse, branding: Branding) -> list[Refreshed]:
    """All the models or none: a workbook is never left with some of them out of date."""
    models = stored_models(source)
    if not models:
        raise DataError(
            f'"{source.file}" holds no saved model. Fit one first: it is kept in the Summary '
            "sheet of the results."
        )
    ours = {name for stored in models for name in (stored.summary, *stored.sheets)}
    if all(sheet.name in ours for sheet in source.sheets()):
        raise DataError(
            f'"{source.file}" holds results but no data: they came from a CSV file or another '
            "workbook. Fit that file again."
        )
    fits = [refit(source, stored, branding) for stored in models]
    fates = _fates(source, models, in_use)
    return [_refreshed(*each) for each in zip(models, fits, fates, strict=True)]


def refit(source: Source, stored: StoredModel, branding: Branding) -> tuple[Result, Located]:
    try:
        found = locate(source, stored.model)
        return run_on(found.table, found.spec, branding), found
    except (DataError, UsageError) as error:
        raise DataError(
            f'The model saved on the sheet "{stored.summary}" cannot be run. ',
            *error.message,
            " To drop the model, delete that sheet.",
        ) from None


def _refreshed(
    stored: StoredModel, fit: tuple[Result, Located], fates: dict[str, str | None]
) -> Refreshed:
    result, found = fit
    now = next_run(stored.model, result.dataset, result.to_dict()["models"])
    headlines = {
        (analysis.group, finding.code): finding.headline
        for analysis in result.analyses
        for finding in (*analysis.card.findings, *result.study.ledger.findings)
        if finding.severity == "warning"
    }
    return Refreshed(
        result,
        compare(stored.model, now, headlines),
        as_text(now),
        tuple(name for name, reason in fates.items() if reason is None),
        {name: reason for name, reason in fates.items() if reason}
        | dict.fromkeys(stored.superseded, _SUPERSEDED),
        found.remarks,
    )


def _fates(
    source: Source, models: Sequence[StoredModel], in_use: InUse
) -> list[dict[str, str | None]]:
    """For each model, why each of its sheets must stay; None where it need not."""
    present = {sheet.name for sheet in source.sheets()}
    unedited: dict[str, StoredModel] = {}
    for stored in models:
        for name, recorded in stored.sheets.items():
            if name in present and is_unedited(source, name, recorded):
                unedited.setdefault(name, stored)
    used = set(in_use(list(unedited)))
    return [
        {
            name: _EDITED if name not in unedited else _IN_USE if name in used else None
            for name in stored.sheets
            if name in present and unedited.get(name, stored) is stored
        }
        for stored in models
    ]
