"""What a column's values say of people. Each function takes a sample of the different values."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from xlregress.data.prepare.people.common_names import FAMILY_NAMES, GIVEN_NAMES
from xlregress.data.prepare.people.headers import PEOPLE, phrases
from xlregress.patterns import lazy_pattern

_PERSONAL = lazy_pattern(
    r"(?i:(?:mr|mrs|ms|miss|mx|dr|prof)\.? .+)"
    r"|[^@\s]+@[^@\s]+\.\w+|[A-Z]\. ?(?:[A-Z]\. ?)?[A-Z][a-z].*"
)
_LABELLED = lazy_pattern(r"(\D{1,20}?)[ _#-]*(?:\d+|[a-z])")
_KINDS = PEOPLE | phrases(
    "yes|no|true|false|full|part|fulltime|parttime|ft|pt|perm|permanent|temp|temporary|contract|"
    "fixed|casual|seasonal|agency|freelance|freelancer|intern|trainee|apprentice|hourly|salaried|"
    "exempt|union|internal|external|remote|onsite|hybrid|office|field|junior|senior|mid|management|"
    "admin|support|clerical|manual|skilled|unskilled|qualified|trained|untrained|new|existing|"
    "returning|current|former|active|inactive|retired|male|female|men|women|adult|child|inpatient|"
    "outpatient|graduate|undergraduate|postgraduate|domestic|international|day|night|low|medium|"
    "high|grade|band|level|tier|other|sales|finance|operations|ops|marketing|hr|legal|north|south"
)
_PLACE_OR_FIRM = phrases(
    "street|st|road|rd|avenue|square|town|city|airport|station|centre|center|mall|san|"
    "santa|saint|port|fort|ltd|limited|plc|inc|llc|llp|corp|co|gmbh|ag|group|holdings|sons|&"
)
_FAMILY_ENDING = lazy_pattern(r"\w{3,}(?:qvist|strom|sson|sk[iy]|ska|wicz|enko|escu|ov|ova|poulos)")
_MOST_WORDS = 4


def are_personal(values: Sequence[str]) -> bool:
    """Titles, initials and email addresses, which name a person under any header."""
    return _share(values, _is_personal) > 0.5


def are_kinds(values: Sequence[str]) -> bool:
    """As Full-time and Part-time are."""
    if {value.casefold() for value in values} <= {"y", "n", "0", "1"}:
        return True
    return _share(values, _is_kind) >= 0.5 and not name_share(values)


def are_places_or_firms(values: Sequence[str]) -> bool:
    return _share(values, _is_place_or_firm) > 1 / 3


def are_names(values: Sequence[str]) -> bool:
    """No list has every name, so fewer need be known where all are written as in a register."""
    return name_share(values) >= (0.1 if _share(values, _is_surname_first) > 0.8 else 0.4)


def are_numbered(values: Sequence[str]) -> bool:
    return _share(values, re.compile(r"\d\d").search) > 0.5


def have_digits(values: Sequence[str]) -> bool:
    return _share(values, re.compile(r"\d").search) > 0.5


def are_serials(values: Sequence[str]) -> bool:
    """As in E1001 or QQ123456C."""
    return _share(values, re.compile(r"[A-Za-z]{0,4}[-/ ]?\d{3,}[A-Za-z]?").fullmatch) > 0.9


def name_share(values: Sequence[str]) -> float:
    return _share(values, _is_name)


def _is_personal(value: str) -> bool:
    labelled = _LABELLED.fullmatch(value.lower())  # as Patient 12 and Employee B are
    return bool(_PERSONAL.fullmatch(value) or (labelled and labelled[1] in PEOPLE))


def _is_name(value: str) -> bool:
    words = _words(value)
    if len(words) > _MOST_WORDS or _is_place_or_firm(value) or re.search(r"\d", value):
        return False
    return any(w in GIVEN_NAMES or w in FAMILY_NAMES or _FAMILY_ENDING.fullmatch(w) for w in words)


def _is_surname_first(value: str) -> bool:
    """As in "Smith, Hugo" or "SMITH Hugo", but not "Jackson, MS"."""
    first, comma, rest = value.partition(",")
    if not comma:
        first, _, rest = value.rpartition(" ")
    return rest.strip().istitle() and (bool(comma) or first.isupper())


def _is_kind(value: str) -> bool:
    return any(word in _KINDS or word.removesuffix("s") in _KINDS for word in _words(value))


def _is_place_or_firm(value: str) -> bool:
    words = _words(value)
    return len(words) > 1 and not _PLACE_OR_FIRM.isdisjoint(words)


def _words(value: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", value.casefold())
    return re.findall(r"[^\W_]+|&", "".join(c for c in letters if not unicodedata.combining(c)))


def _share(values: Sequence[str], test: Callable[[str], object]) -> float:
    return sum(bool(test(value)) for value in values) / len(values)
