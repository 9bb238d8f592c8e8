"""Finds the columns that identify people, by their headers and by what their values look like."""

import re
from collections.abc import Collection

import numpy as np

from xlregress.data.columns.typed import TypedColumn
from xlregress.data.tables.table import DataTable
from xlregress.spec import Spec
from xlregress.variables import Indexes

# A header that means a person whatever its column holds...
_PERSON = (
    "employee|emp|staff|staff member|worker|colleague|person|individual|people|salesperson|"
    "sales ?(?:man|woman|rep|person)|rep|patient|student|pupil|participant|respondent|candidate|"
    "applicant|payee|mitarbeiter(?:in)?|salari[ée]e?|employ[ée]e?|emplead[oa]|funcion[áa]ri[oa]|"
    "dipendente|medewerker|pracownik|сотрудник|社員|従業員|员工"
)
# ...and one that may also head kinds of people, like "New" and "Returning", or a school subject.
_ROLE = (
    "subject|member|user|customer|client|agent|driver|manager|supervisor|owner|teacher|doctor|"
    "nurse|consultant|advis[eo]r|engineer|technician|operator|player|author|tenant|donor|payroll|"
    "personnel|badge|assignee|contact|seller|buyer|analyst|lawyer|contractor|volunteer"
)
_NUMBERED = "id|no|nr|num|number|code|ref|#"
_NAME = (
    "(?:(?:full|first|last|given|family|sur|fore|user|nach|vor) ?)?name|nom|nombre|nome|naam|"
    "e ?mail(?: address)?|login|initials|ssn|ni number|фио|имя|氏名|名前|姓名"
)
_CERTAIN = re.compile(
    rf"(?:{_PERSON})(?: (?:{_NUMBERED}|{_NAME}))?|(?:(?:{_ROLE}) )?(?:{_NAME})|"
    rf"(?:{_ROLE}) (?:{_NUMBERED})|name of (?:the )?(?:{_PERSON}|{_ROLE})"
)
_POSSIBLE = re.compile(rf"(?:\w+ )?(?:{_PERSON}|{_ROLE})|who|\w+ed by|assigned to")
_HEAD_COUNT = re.compile("staff|people|payroll|personnel|rep")

# Values that name a person under any header.
_PERSONAL = re.compile(
    rf"(?i:(?:{_PERSON}|{_ROLE})[ _#-]*(?:\d+|[a-z])|(?:mr|mrs|ms|miss|mx|dr|prof)\.? .+)"
    r"|[^@\s]+@[^@\s]+\.\w+|[A-Z]\. ?(?:[A-Z]\. ?)?[A-Z][a-z].*"
)
_COMMON_NAMES = """
aaron adam ahmed aisha alan alex ali alice amanda amy ana andrea andrew angela ann anna anne
anthony barbara ben beth bill bob brian carl carlos carol catherine charles chen chloe chris
claire dan daniel dave david deborah diana donna ed edward elena elizabeth ella emily emma eric
eva eve fatima frank fred gary george grace hannah hans harry heather helen henry ian ivan jack
jacob james jan jane jason jean jeff jennifer jessica jim joe john jon jose joseph joshua juan
julia julie karen kate kevin kim laura lee li linda lisa lucy luis maria marie mark martin mary
matt matthew melissa michael michelle mike mohammed muhammad nancy nick nicole olga oliver olivia
omar patricia patrick paul peter pierre priya rachel rahul raj rebecca richard robert ruth ryan
sam sandra sara sarah scott sharon simon sofia sophie stephen steve steven sue susan thomas tim
tom tony wei william yuki zoe
"""
_GIVEN_NAMES = frozenset(_COMMON_NAMES.split())
_YES_OR_NO = frozenset(("yes", "no", "y", "n", "true", "false", "0", "1"))
# More values than this under a role's name are people, and not kinds of them.
_MOST_KINDS = 7
_SAMPLE = 60


def header_words(table: DataTable, column: TypedColumn) -> str:
    """In lower case: CustomerID and customer_id are both "customer id"."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", table.headings[column.name].text)
    return " ".join(re.findall(r"[^\W_]+|[#№]", text.lower()))


def identifies_people(table: DataTable, column: TypedColumn) -> bool:
    if column.detected in ("empty", "date"):
        return False
    words = header_words(table, column)
    certain = bool(_CERTAIN.fullmatch(words))
    if column.detected == "number":
        values = column.numbers[column.has_value]
        is_count = _HEAD_COUNT.fullmatch(words) or np.isin(values, (0, 1)).all()
        return (certain or words == "subject") and not is_count and not (values % 1).any()
    names = _sample(column)
    if not names or {name.casefold() for name in names} <= _YES_OR_NO:
        return False
    if certain or _share(names, _PERSONAL) > 0.5:
        return True
    given = np.mean([_has_given_name(name) for name in names])
    if _POSSIBLE.fullmatch(words):
        is_numbered = _share(names, re.compile(r".*\d\d.*")) > 0.5
        return bool(given or is_numbered or (column.spellings > _MOST_KINDS and words != "subject"))
    return bool(given >= 0.4)


def people_of(table: DataTable, spec: Spec, shown: Collection[str | None]) -> Indexes | None:
    """Each row's person, by the column that tells most people apart; None where each row is one.

    A column among `shown`, the predictors and groups, was asked for, so its people are not hidden.
    """
    columns = (table.column(name, spec) for name in table.headings)
    found = [column for column in columns if identifies_people(table, column)]
    finest = max(found, key=lambda column: column.spellings, default=None)
    if finest is None or finest.name in shown:
        return None
    values = finest.numbers if finest.detected == "number" else finest.levels.values
    # Rows with no name may all be one person's.
    return np.unique_inverse(np.nan_to_num(values, nan=-np.inf)).inverse_indices


def _sample(column: TypedColumn) -> list[str]:
    cells = map(column.readings.cell, np.flatnonzero(column.named)[: 10 * _SAMPLE].tolist())
    return list(dict.fromkeys(str(cell).strip() for cell in cells))[:_SAMPLE]


def _share(names: list[str], pattern: re.Pattern[str]) -> float:
    return sum(bool(pattern.fullmatch(name)) for name in names) / len(names)


def _has_given_name(name: str) -> bool:
    """As in "Ann Lee" or "Lee, Ann"."""
    words = re.findall(r"\w+", name.rpartition(",")[2].casefold())
    return 0 < len(words) <= 3 and words[0] in _GIVEN_NAMES
