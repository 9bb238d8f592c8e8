"""What a header says of its column: that it numbers the rows, names units or counts periods.

What it says of people is in `people/headers`.
"""

import re
from functools import lru_cache

from xlregress.data.columns.typed import TypedColumn
from xlregress.data.tables.table import DataTable
from xlregress.patterns import lazy_pattern

ID = lazy_pattern(
    r"(.* )?(id|ids|uid|uuid|guid|pid|sku|isbn|zip|zip ?code|post(al)? ?code|phone|row ?names?)"
    r"|id .*|unnamed \d+"
)
NUMBERING = lazy_pattern(r"(.* )?(no|nr|num|number|#|№|code|key|ref|reference|serial)")
_COUNTED = (
    r"row|line|order|index|idx|obs|observation|case|record|entry|item|sample|seq|sequence|s n|sn"
    r"|sr|employee|customer|client|student|patient|subject|participant|respondent|person|store"
    r"|shop|invoice|account|ticket|transaction|house|product|policy|claim|contract|loan|member"
    r"|receipt|booking|application"
)
COUNTER = lazy_pattern(rf"|column [a-z]+|{_COUNTED}")
# What gets a number that measures nothing. Octane number and Reynolds number are measures.
NUMBERED = lazy_pattern(
    r"(.* )?(reference|ref|serial|part|model|batch|lot|job|po|id"
    r"|tracking|membership|staff|badge|payroll|registration|licen[cs]e|passport"
    r"|security|insurance|tax|vat|card|che(que|ck)|document|file|telephone"
    r"|mobile|fax|roll|room|flight|branch|site|plot|supplier|vendor|project|asset|voucher"
    rf"|{_COUNTED}) \w+"
)
# These can run 1, 2, 3 all the same.
MEASURES = lazy_pattern(r"(.* )?(atomic|mass|carbon|octane|cetane|copy|cycle|passage|quantum) \w+")
MENTIONS_PERIOD = lazy_pattern(r"\b(day|week|month|quarter|year|period)\b")
REMARKS = lazy_pattern(r"(.* )?(comments?|notes?|remarks?)")
FREE_TEXT = lazy_pattern(rf"{REMARKS.pattern}|(.* )?description")
# Fewer nouns than those above: a bare Room or Loan heads an amount as often as a name.
_UNIT = lazy_pattern(
    r"(?:.* )?(?:id|code|store|shop|branch|site|school|class|firm|company|plant|plot|batch|machine|"
    r"subject|patient|participant|person|employee|customer|household|unit|group)"
    r"(?: no| nr| number)?"
)
QUANTITY = lazy_pattern(r"\b(age|dose|level|size|count|score|rank|grade|price|qty|quantity|of)\b")
BIRTH = lazy_pattern(r"\b(birth|born|dob)")
_CLOCK = lazy_pattern(
    r"(?:(?:fiscal|financial|fin|calendar|iso) )?"
    r"(?:(?P<year>year|yr|fy|jahr|année|año)|(?P<quarter>quarter|qtr|q)|(?P<week>week|wk|kw)"
    r"|(?P<month>month|mo|mth|monat|mois|mes)|(?P<day>day)|(?P<period>period|time|t))"
    r"(?: (?:no|num|number|index))?"
)
# Where nobody has asked about time, these are a quantity and kilowatts.
_OTHER_MEANINGS = ("q", "kw")


@lru_cache(maxsize=1024)
def words_of(header: str) -> str:
    """In lower case: CustomerID and customer_id are both "customer id"."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header)
    return " ".join(re.findall(r"[^\W_]+|[#№]", text.lower()))


def header_words(table: DataTable, column: TypedColumn) -> str:
    return words_of(table.headings[column.name].text)


def names_units(words: str) -> bool:
    return bool(_UNIT.fullmatch(words)) and not QUANTITY.search(words)


def period_in(words: str, is_expected: bool = False) -> str | None:
    """What a header counts: year, quarter, month, week, day or just "period"."""
    found = _CLOCK.fullmatch(words) if is_expected or words not in _OTHER_MEANINGS else None
    return found and found.lastgroup
