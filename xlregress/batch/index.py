"""The index: every workbook of a run side by side, as a page, a sheet and JSON."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import median
from urllib.parse import quote

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from xlregress.batch.inputs import INDEX_NAME
from xlregress.batch.outcome import Entry, Fitted
from xlregress.deliver.outputs import Identity, write_set
from xlregress.deliver.staging import Access
from xlregress.deliver.workbook import new_workbook
from xlregress.formats import COUNT, PERCENT, significant
from xlregress.model.design import INTERCEPT
from xlregress.model.family import Measure, family_named
from xlregress.patterns import lazy_pattern
from xlregress.remedy import worded
from xlregress.render.excel import table_sheet
from xlregress.render.html import page_context
from xlregress.render.templates import render
from xlregress.report.parts import Column, Table
from xlregress.spec import Branding
from xlregress.version import __version__
from xlregress.wording import counted, listed

_MOST_TERMS_ON_PAGE = 12
_MOST_TERMS_ON_SHEET = 200
_CHANGED = {True: "Changed", False: "Unchanged", None: "New"}
# Excel takes all else in a link as it stands, and would look for a file with %C3%BC in its name.
_NOT_IN_LINK = lazy_pattern(r'[\x00-\x20"#%:<>?[\\\]^`{|}\x7f]')


class _Line(Struct, frozen=True):
    name: str
    model: Fitted
    link: str


class Linked(Struct, frozen=True):
    """A table whose first column links to the reports; "" where a line has none."""

    table: Table
    links: list[str]

    def rows(self) -> Iterator[tuple[str, list[str]]]:
        for row in range(len(self.table)):
            link = self.links[row] if self.links else ""
            yield link, [column.text_at(row) for column in self.table.columns]


def write_index(
    entries: Sequence[Entry], folder: Path, job: str, branding: Branding, access: Access
) -> dict[str, Path]:
    lines = [
        _Line(entry.name, model, _link(entry, model.report, folder))
        for entry in entries
        for model in entry.outcome.models
    ]
    forecasts = _forecasts([line for line in lines if line.model.forecast])
    lines = [line for line in lines if not line.model.forecast]
    problems, fit = _problems(entries), _fit(lines)
    notes, mail = _notes(entries), _mail(entries, folder)
    on_page = [problems, notes, forecasts, fit, _coefficients(lines, _MOST_TERMS_ON_PAGE), mail]
    on_sheets = [problems, notes, forecasts, fit, _coefficients(lines, _MOST_TERMS_ON_SHEET), mail]
    page = render(
        "batch/index.html",
        branding.templates,
        **page_context(branding),
        summary=summary(entries),
        tables=[each for each in on_page if len(each.table)],
        made=datetime.now(),
        version=__version__,
    )
    sheets = [
        table_sheet(each.table.key.capitalize(), each.table, branding, each.links)
        for each in on_sheets
        if len(each.table)
    ]
    contents = {
        ".html": page.encode(),
        ".xlsx": new_workbook(sheets),
        ".json": index_json(entries, folder),
    }
    return write_set(folder, INDEX_NAME, Identity(folder, INDEX_NAME, job), contents, access).paths


def summary(entries: Sequence[Entry]) -> str:
    fitted = [entry for entry in entries if entry.outcome.error is None]
    counts = {
        "changed since the last run": sum(bool(entry.outcome.changed) for entry in fitted),
        "unchanged": sum(entry.outcome.changed is False for entry in fitted),
        "with warnings": sum(any(m.warnings for m in entry.outcome.models) for entry in fitted),
    }
    text = f"{counted(len(fitted), 'workbook')} fitted"
    if details := [f"{count:,} {what}" for what, count in counts.items() if count]:
        text += f" ({listed(details)})"
    failed = len(entries) - len(fitted)
    return f"{text}; {failed:,} failed." if failed else f"{text}."


def index_json(entries: Sequence[Entry], folder: Path) -> bytes:
    """Paths are relative to the index."""
    workbooks = [
        {
            "input": entry.name,
            "status": "failed"
            if entry.outcome.error
            else "unchanged"
            if entry.unchanged
            else "done",
            "error": worded(entry.outcome.error) if entry.outcome.error else None,
            "files": [_relative(entry.folder / name, folder) for name in entry.outcome.files],
            "replaced": [_relative(entry.folder / name, folder) for name in entry.outcome.replaced],
            "removed": [_relative(entry.folder / name, folder) for name in entry.outcome.removed],
            "changed": entry.outcome.changed,
            "models": [
                replace(model, report=_relative(entry.folder / model.report, folder))
                for model in entry.outcome.models
            ],
            "notes": entry.outcome.notes,
            "mail": [
                {
                    "draft": _relative(m.draft, folder),
                    "to": m.to,
                    "status": m.status,
                    "detail": m.detail,
                }
                for m in entry.mailings
            ],
        }
        for entry in entries
    ]
    return msgspec.json.encode({"schema": 1, "workbooks": workbooks})


def _problems(entries: Sequence[Entry]) -> Linked:
    found = [(entry.name, problem) for entry in entries for problem in entry.problems]
    return Linked(_text_table("problems", "Problems", ("Workbook", "Problem"), found), [])


def _notes(entries: Sequence[Entry]) -> Linked:
    noted = [entry for entry in entries if entry.outcome.notes]
    noted.sort(key=lambda entry: not entry.outcome.changed)
    found = [
        (entry.name, _CHANGED[entry.outcome.changed], " ".join(entry.outcome.notes))
        for entry in noted
    ]
    headings = ("Workbook", "Since the last run", "Note")
    return Linked(_text_table("changes", "Changes and notes", headings, found), [])


def _mail(entries: Sequence[Entry], folder: Path) -> Linked:
    mailings = [(entry, mailing) for entry in entries for mailing in entry.mailings]
    found = [
        (
            _relative(m.draft, folder),
            ", ".join(m.to),
            ". ".join(filter(None, (m.status.capitalize(), m.detail))),
        )
        for _, m in mailings
    ]
    table = _text_table("mail", "Mail", ("Draft", "To", "Status"), found)
    return Linked(table, [_link(entry, m.draft.name, folder) for entry, m in mailings])


def _fit(lines: Sequence[_Line]) -> Linked:
    families = dict.fromkeys(family_named(line.model.family) for line in lines)
    measures = {measure.key: measure for family in families for measure in family.indexed}
    columns = [
        *_names(lines),
        Column("Rows", [float(line.model.n) for line in lines], COUNT),
        *(_measure(measure, lines) for measure in measures.values()),
        Column("Warnings", [" ".join(line.model.warnings) for line in lines]),
    ]
    table = Table("fit", "statistics", "Fit and warnings", columns)
    return Linked(table, [line.link for line in lines])


def _forecasts(lines: Sequence[_Line]) -> Linked:
    totals = [line.model.forecast for line in lines if line.model.forecast]
    kinds = ["Average" if each.is_average else "Total" for each in totals]
    percents = [each.is_percent for each in totals]
    # A percent's change as a share of itself would be taken for points.
    changes = [None if each.is_percent else each.change for each in totals]
    columns = [
        *_names(lines),
        Column("From", [each.first for each in totals]),
        Column("To", [each.last for each in totals]),
        Column("Figure", kinds),
        _amounts("Forecast", [each.predicted for each in totals], percents),
        _amounts("Low", [each.lower for each in totals], percents),
        _amounts("High", [each.upper for each in totals], percents),
        Column("On a year before", changes, PERCENT),
        Column("Warnings", [" ".join(line.model.warnings) for line in lines]),
    ]
    table = Table("forecasts", "forecast", "Forecasts", columns)
    return Linked(table, [line.link for line in lines])


def _amounts(heading: str, values: list[float | None], percents: list[bool]) -> Column:
    pairs = list(zip(values, percents, strict=True))
    others = _numbers(heading, [None if is_percent else value for value, is_percent in pairs])
    formats = [
        significant(value, 3, PERCENT.unit) if is_percent else others.format_at(at)
        for at, (value, is_percent) in enumerate(pairs)
    ]
    return Column(heading, values, formats)


def _measure(measure: Measure, lines: Sequence[_Line]) -> Column:
    values = [line.model.fit.get(measure.key) for line in lines]
    if measure.kind == "error":
        return _numbers(measure.label, values)
    return Column(measure.label, values, measure.format(1))


def _coefficients(lines: Sequence[_Line], most: int) -> Linked:
    estimates = [{term.name: term.estimate for term in line.model.terms} for line in lines]
    sizes: dict[str, float] = {}
    for term in (term for line in lines for term in line.model.terms):
        sizes[term.name] = max(abs(term.standardized or 0), sizes.get(term.name, 0))
    effects = sorted((name for name in sizes if name != INTERCEPT), key=lambda name: -sizes[name])
    shown = {INTERCEPT, *effects[:most]}
    columns = [
        _numbers(name, [each.get(name) for each in estimates]) for name in sizes if name in shown
    ]
    note = (
        f"The {most} of {len(effects):,} terms with the largest standardised effect in any model; "
        "the JSON index has all, with intervals."
    )
    table = Table(
        "coefficients",
        "statistics",
        "Coefficients",
        [*_names(lines), *_unlike_baselines(lines), *columns],
        note if len(effects) > most else "",
    )
    return Linked(table, [line.link for line in lines])


def _unlike_baselines(lines: Sequence[_Line]) -> list[Column]:
    """A workbook that lacks the first level measures the others from a different one."""
    pairs = {pair for line in lines for pair in line.model.baselines.items()}
    unlike = [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]
    return [
        Column(f"{name} measured from", [line.model.baselines.get(name) for line in lines])
        for name in sorted(unlike)
    ]


def _names(lines: Sequence[_Line]) -> list[Column]:
    columns = [Column("Workbook", [line.name for line in lines])]
    if any(line.model.model > 1 for line in lines):
        columns.append(Column("Model", [float(line.model.model) for line in lines], COUNT))
    columns.append(Column("Target", [line.model.target for line in lines]))
    if any(line.model.group is not None for line in lines):
        columns.append(Column("Group", [line.model.group for line in lines]))
    return columns


def _numbers(heading: str, values: list[float | None]) -> Column:
    """One format for a column, but for numbers so unlike the rest that it would hide them."""
    typical = median([abs(value) for value in values if value] or [0])
    usual = significant(typical)
    formats = [significant(v) if v and abs(v) < typical / 100 else usual for v in values]
    return Column(heading, values, formats if set(formats) - {usual} else usual)


def _text_table(
    key: str, title: str, headings: Sequence[str], rows: Sequence[Sequence[str]]
) -> Table:
    columns = [Column(heading, [row[at] for row in rows]) for at, heading in enumerate(headings)]
    return Table(key, "notes", title, columns)


def _link(entry: Entry, name: str, folder: Path) -> str:
    return _NOT_IN_LINK.sub(lambda found: quote(found[0]), _relative(entry.folder / name, folder))


def _relative(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix()
