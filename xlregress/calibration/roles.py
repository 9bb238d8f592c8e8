"""What each column of a laboratory's sheet is for. Patterns are for a whole header's words."""

import re
from collections.abc import Collection

import numpy as np

from xlregress.arrays import count_distinct
from xlregress.data.prepare.header_words import REMARKS, header_words
from xlregress.data.prepare.people import People
from xlregress.data.prepare.row_ids import Labels
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError
from xlregress.patterns import lazy_pattern
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.variables import Floats, Indexes, Mask
from xlregress.wording import quoted

_CONCENTRATION = lazy_pattern(
    r".*\b(conc\w*|konz\w*|nominal|amount|pp[mbt]|[mnpuµμ]?(g|mol) [mdµμu]?l)\b.*"
)
_DILUTION = lazy_pattern(r"(sample )?(dilution|diluted|dil|df|verdünnung)( (factor|fold|x))?")
_NAMES_A_SAMPLE = lazy_pattern(
    r"((sample|specimen|patient|subject|lab(?= )|solution|probe|muestra|échantillon|unknown) ?)?"
    r"(id|name|no|number|code|label|ref|#)?"
)
_ANALYTE = lazy_pattern(r"(analyte?|compound|component|element|isotope|substance)( name)?")
# What may differ between two readings of one sample.
_OF_A_READING = lazy_pattern(
    r"(.* )?(rep|replicate|repeat|inj|injection|reading|vial|well|pos|position|order|seq|sequence"
    r"|index|file|filename|acq|acquired|acquisition|rt|retention|area|height|response|signal"
    r"|intensity|abs|absorbance|ratio|calc|calculated|accuracy|recovery)( .*)?|#|no"
)
_CONTROL = lazy_pattern(r"(?<![a-z])([lmhd]|lloq)?qc(?![a-z])|quality control|^[ci]cv\b", re.I)
_STANDARD = lazy_pattern(
    r"std|standard|^cal(ib\w*)?(?![a-z])|blank|level|^(s|c|l|cs)\W?\d\d?\D?$|\d ?(pp[mbt]|\w?g/)",
    re.I,
)


def concentration_column(table: DataTable, spec: Spec, taken: Collection[str]) -> str:
    """The one column of numbers that is left or, among several, the one that its header names."""
    words = {name: _words(table, spec, name) for name in _visible(table, spec, taken)}
    others = (_DILUTION, _NAMES_A_SAMPLE, _OF_A_READING)
    left = [name for name, each in words.items() if not any(p.fullmatch(each) for p in others)]
    named = [name for name in left if _CONCENTRATION.fullmatch(words[name])]
    numbers = [name for name in left if table.column(name, spec).detected == "number"]
    # One that is named but holds words is refused later, with its cells.
    found = [name for name in named if name in numbers] or named or numbers
    if len(found) == 1:
        return found[0]
    if not found:
        raise DataError(
            f"No column of {table.headers.where} looks like the standards' concentration. ",
            Remedy("Name it", "x"),
            ".",
        )
    raise DataError(
        f"The concentration could be {quoted(found, last='or')}. ",
        Remedy("Name the one that it is", "x", found[0]),
        ".",
    )


def dilution_column(table: DataTable, spec: Spec, taken: Collection[str]) -> str | None:
    names = (name for name in table.names if name not in taken)
    return next((name for name in names if _DILUTION.fullmatch(_words(table, spec, name))), None)


def analyte_column(table: DataTable, spec: Spec, taken: Collection[str]) -> str | None:
    """One that names several analytes, which never share a curve."""
    for name in _texts(table, spec, taken):
        if _ANALYTE.fullmatch(_words(table, spec, name)):
            column = table.column(name, spec)
            if count_distinct(column.levels.values[table.in_use(spec) & column.named]) > 1:
                return name
    return None


def describing_columns(table: DataTable, spec: Spec, taken: Collection[str]) -> list[str]:
    """Those that say what a solution is, so that two readings of it agree in all of them."""
    return [
        name
        for name in _visible(table, spec, taken)
        if not any(p.fullmatch(_words(table, spec, name)) for p in (_OF_A_READING, REMARKS))
    ]


def sample_column(
    table: DataTable, spec: Spec, taken: Collection[str], nominal: Floats | None
) -> str | None:
    """The column that names a solution: by its header, or since it tells the standards apart.

    `nominal` has each row's concentration, or NaN; it is None for a sheet without standards.
    """
    for name in describing_columns(table, spec, taken):
        if (words := _words(table, spec, name)) and _NAMES_A_SAMPLE.fullmatch(words):
            return name
    if nominal is None:
        return None
    known = np.flatnonzero(np.isfinite(nominal)).tolist()
    for name in _texts(table, spec, taken):
        labels = Labels(table.column(name, spec))
        pairs = {(labels[at], nominal[at]) for at in known}
        if len(pairs) == len({label for label, _ in pairs if label}) > 1:
            return name
    return None


def control_rows(table: DataTable, spec: Spec, taken: Collection[str], known: Indexes) -> Mask:
    """Which of the rows of known concentration are labelled as quality controls."""
    found = np.zeros(len(known), bool)
    for name in _texts(table, spec, taken):
        labels = Labels(table.column(name, spec))
        says = np.array([bool(_CONTROL.search(labels[at])) for at in known.tolist()], bool)
        # Beside every row, "QC" is the laboratory's name.
        if not says.all():
            found |= says
    return found & ~table.included(spec).rows[known]


def are_people(table: DataTable, spec: Spec, taken: Collection[str], standards: Indexes) -> bool:
    """Whether a column of people names these rows, and not as standards are named."""
    people = People(table, spec)
    for name in table.names:
        if name not in taken and people.are_identified_by(column := table.column(name, spec)):
            labels = Labels(column)
            names = {labels[at] for at in standards.tolist()} - {""}
            # One or two names are the analysts'.
            if sum(not _STANDARD.search(each) for each in names) > 2:
                return True
    return False


def _visible(table: DataTable, spec: Spec, taken: Collection[str]) -> list[str]:
    columns = (table.column(name, spec) for name in table.names if name not in taken)
    return [each.name for each in columns if each.detected != "empty" and not each.is_hidden]


def _texts(table: DataTable, spec: Spec, taken: Collection[str]) -> list[str]:
    return [
        name
        for name in _visible(table, spec, taken)
        if table.column(name, spec).detected in ("text", "code", "mixed")
        and not REMARKS.fullmatch(_words(table, spec, name))
    ]


def _words(table: DataTable, spec: Spec, name: str) -> str:
    return header_words(table, table.column(name, spec))
