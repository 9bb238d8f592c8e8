"""What Excel's number formats, such as [$£-809]#,##0 and h:mm, say about a cell."""

import re
from collections.abc import Iterable
from functools import lru_cache

_TIME = re.compile(r"(\[\$[^]]*\])?\[?(h+|m+)\]?:[ms:.0]+( ?AM/PM)?(;@)?", re.IGNORECASE)
_LOCALE = re.compile(r"\[\$([^-\]]*)[^\]]*\]")
CURRENCY = (
    r"(?:[A-Z]{0,2}\$|[¢-¥֏฿₠-₿]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|INR|CNY|SEK|NOK|DKK|PLN|ZAR|BRL"
    r"|MXN|Rs\.?|kr\.?|zł|Kč)"
)
_CURRENCY = re.compile(rf"(?<![A-Za-z]){CURRENCY}(?![A-Za-z])")
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹", "Rs": "₹"}


def is_time(code: str) -> bool:
    return _TIME.fullmatch(code.replace("\\", "")) is not None


@lru_cache(maxsize=1_024)
def currency_in(text: str) -> str:
    """The currency in a format or beside a number, the same for € and EUR; else empty."""
    shown = re.sub(r'[_*].|["\\]', "", _LOCALE.sub(r" \1 ", text))
    sign = found[0].rstrip(".") if (found := _CURRENCY.search(shown)) else ""
    return _SIGNS.get(sign, sign)


def several_currencies(codes: Iterable[str]) -> bool:
    return len(set(map(currency_in, codes)) - {""}) > 1
