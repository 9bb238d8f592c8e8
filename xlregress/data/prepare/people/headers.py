"""What a header says of people. Each test is of a whole header, as `words_of` gives it.

The long lists are sets, since compiling them into patterns would slow every run.
"""

from collections.abc import Callable, Iterator

from xlregress.data.prepare.header_words import words_of
from xlregress.patterns import lazy_pattern

Test = Callable[[str], bool]


def phrases(text: str) -> frozenset[str]:
    return frozenset(text.split("|"))


# A header that means a person whatever its column holds...
_PERSON = phrases(
    "employee|emp|staff|staff member|worker|colleague|person|individual|people|salesperson|"
    "sales person|salesman|sales man|saleswoman|sales woman|salesrep|sales rep|rep|patient|student|"
    "pupil|participant|respondent|candidate|applicant|payee|mitarbeiter|mitarbeiterin|salarie|"
    "salarié|salariee|salariée|employe|employé|employée|empleado|empleada|funcionario|funcionário|"
    "funcionaria|funcionária|dipendente|medewerker|pracownik|сотрудник|社員|従業員|员工"
)
# ...and one that may also head kinds of people, like "New" and "Returning", or a school subject.
_ROLE = phrases(
    "subject|member|user|customer|client|agent|driver|manager|supervisor|owner|teacher|doctor|"
    "nurse|consultant|adviser|advisor|engineer|technician|operator|player|author|tenant|donor|"
    "payroll|personnel|badge|assignee|contact|seller|buyer|analyst|lawyer|contractor|volunteer|"
    "associate|earner"
)
PEOPLE = _PERSON | _ROLE
_NUMBERED = phrases("id|no|nr|num|number|code|ref|#")
_PART = "first|last|given|family|sur|fore|nach|vor"
_NAME = phrases(
    "name|nom|nombre|nome|naam|email|e mail|email address|e mail address|login|initials|ssn|"
    "ni number|фио|имя|氏名|名前|姓名"
) | {f"{part}{gap}name" for part in phrases(f"full|user|{_PART}") for gap in ("", " ")}
_THING = phrases(
    "store|shop|outlet|branch|site|plant|factory|warehouse|depot|office|location|building|property|"
    "house|room|floor|plot|field|farm|hotel|restaurant|school|hospital|clinic|ward|station|town|"
    "city|neighbourhood|neighborhood|county|state|country|region|district|area|zone|territory|"
    "market|street|zip|post|postal|"
    "product|item|article|part|sku|material|model|brand|make|range|variety|machine|device|sensor|"
    "meter|vehicle|truck|route|flight|line|asset|equipment|tool|batch|lot|sample|run|trial|test|"
    "company|firm|business|supplier|vendor|manufacturer|retailer|carrier|bank|fund|stock|project|"
    "campaign|channel|promo|promotion|order|invoice|receipt|transaction|ticket|shipment|contract|"
    "po|policy|claim|loan|dept|department|function|division|team|unit|centre|center|course|class"
)
_KIND = phrases(
    "job|title|position|role|grade|band|level|shift|group|category|type|status|segment|plan|tax"
)
_PERIOD = phrases("date|day|week|wk|month|quarter|year|period")
_PERIOD_OR_END = _PERIOD | {f"{period} {end}" for period in _PERIOD for end in ("end", "ending")}
_LABELS = (*_NUMBERED, "name", "nummer")

_NAME_OF = lazy_pattern("name of (?:the )?(.*)")
_WHO = lazy_pattern(r"who|\w+ed by|assigned to")
_NAME_PART = lazy_pattern(rf"(?:\w+ )?(?:{_PART})(?: ?name)?")
# These do not say of what. A "Pay code" or "Colour code" is a kind, so a code must stand alone.
_IDENTIFIER = lazy_pattern(r"(?:.* )?(?:id|emplid|pernr|matr[ií]cul[ae]|matricola)|code|ref")
_NUMBERING = lazy_pattern(r"(?:.* )?(?:no|num|number|ref|#|№|\w*nr|\w*nummer)")
MAY_COUNT = phrases("staff|people|payroll|personnel|rep")
_HEAD_COUNT = lazy_pattern(
    r"(?:.* )?(?:head ?count|heads|hc|ftes?|employees|staff|people|workers|employee count)"
    r"(?: count| number| numbers| total)?"
)
_PAY = lazy_pattern(
    r".*\b(?:pay|payroll|salary|salaries|wages?|bonus(?:es)?|commissions?|comp|compensation|"
    r"remuneration|overtime|(?:staff|labou?r|people|personnel|employment) costs?|absences?|"
    r"sick(?:ness)?|gehalt|lohn|salaire)\b.*"
)


def is_pay(header: str) -> bool:
    return bool(_PAY.fullmatch(words_of(header)))


def is_certain(words: str) -> bool:
    """As Employee, Surname, Customer ID and Name of the patient are."""
    if words in _PERSON or words in _NAME or _whose_name(words) in PEOPLE:
        return True
    return any(who in PEOPLE and (rest in _NUMBERED or rest in _NAME) for who, rest in _cuts(words))


def is_of_person(words: str) -> bool:
    """It begins with one, as Employee unit does."""
    words = _whose_name(words) or words
    return words in _PERSON or any(who in _PERSON for who, _ in _cuts(words))


def is_possible(words: str) -> bool:
    """As Customer, Account manager and Approved by are."""
    first, _, rest = words.partition(" ")
    return words in PEOPLE or (first.isalnum() and rest in PEOPLE) or bool(_WHO.fullmatch(words))


def is_name_part(words: str) -> bool:
    return bool(_NAME_PART.fullmatch(words))


def is_identifier(words: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(words))


def is_numbering(words: str) -> bool:
    return bool(_NUMBERING.fullmatch(words))


def is_head_count(words: str) -> bool:
    return bool(_HEAD_COUNT.fullmatch(words))


def is_thing(words: str) -> bool:
    return _ends_in(_THING, words)


def is_kind(words: str) -> bool:
    return _ends_in(_KIND, words)


def is_period(words: str) -> bool:
    return _ends_in(_PERIOD_OR_END, words)


def _ends_in(nouns: frozenset[str], words: str) -> bool:
    """Or in the name or number of one, as Parent store ID does."""
    stems = [words.removesuffix(label).rstrip() for label in _LABELS if words.endswith(label)]
    return any(
        stem in nouns or any(rest in nouns for _, rest in _cuts(stem)) for stem in (words, *stems)
    )


def _whose_name(words: str) -> str:
    found = _NAME_OF.fullmatch(words)
    return found[1] if found else ""


def _cuts(words: str) -> Iterator[tuple[str, str]]:
    """What lies before and after each space."""
    at = -1
    while (at := words.find(" ", at + 1)) >= 0:
        yield words[:at], words[at + 1 :]
