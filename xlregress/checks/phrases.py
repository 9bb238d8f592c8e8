"""Wording that the checks share."""

import re
import shlex
from collections.abc import Sequence

from xlregress.formats import SMALLEST_P, rounded
from xlregress.wording import listed


def option(flag: str, value: str) -> str:
    """An option as it can be pasted into a shell."""
    if re.fullmatch(r"\w[\w./]*", value):
        return f"{flag} {value}"
    live_in_double_quotes = re.search(r'["`!\\]|\$[^ )]|\$$', value)
    return f"{flag} {shlex.quote(value)}" if live_in_double_quotes else f'{flag} "{value}"'


def row_list(rows: Sequence[int]) -> str:
    """'row 7', 'rows 7, 9 and 12'."""
    return f"{'row' if len(rows) == 1 else 'rows'} {listed(rows)}"


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def times(ratio: float) -> str:
    return f"{rounded(ratio, 2)} times" if ratio < 100 else "over 100 times"


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    if share > 0.995:
        return "over 99%"
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def p_value(p: float) -> str:
    return f"p < {SMALLEST_P}" if p < SMALLEST_P else f"p = {rounded(p, 2)}"
