"""The words with which people label a row that sums up others."""

import re
from collections.abc import Sequence
from typing import Literal

from xlregress.data.cells.text import level_key

# "total" is the whole label; "partly" is one word of it, as in East Total or Total Care.
TotalLabel = Literal["subtotal", "total", "partly", "statistic"]

_TOTAL = set(
    re.findall(
        r"\w+",
        "total totals sum totale totaal totalt totales totaux totali summe summa suma somme soma "
        "gesamt insgesamt ergebnis razem celkem toplam yhteensä итог итого всего σ "
        "合计 合計 总计 總計 総計 합계",
    )
)
_SUBTOTAL = set(
    re.findall(
        r"\w+",
        "subtotal subtotals grandtotal zwischensumme gesamtsumme gesamtergebnis eindtotaal "
        "subtotaal 小计 小計 소계",
    )
)
_STATISTIC = set(
    re.findall(
        r"\w+",
        "average averages avg mean median min max minimum maximum count stdev stddev std sd "
        "deviation variance mittelwert durchschnitt moyenne promedio media gemiddelde 平均 среднее "
        "all overall ytd combined slope intercept correlation rsq",
    )
)
_OF_A_SUBTOTAL = {"sub", "grand", "overall", "sous", "général", "general"}
_ANY = _TOTAL | _SUBTOTAL | _STATISTIC
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 10


def total_labels(texts: Sequence[str]) -> dict[int, TotalLabel]:
    """By index, for the texts that could label a total."""
    if _ANY.isdisjoint(_WORD.findall(" ".join(texts).casefold())):
        return {}
    likely = (at for at, text in enumerate(texts) if _ANY.intersection(_WORD.findall(text.lower())))
    return {at: label for at in likely if (label := _label(texts[at]))}


def _label(text: str) -> TotalLabel | None:
    # What stands in brackets, as in Total (all sites), only explains the label.
    words = _WORD.findall(re.sub(r"(?<=.)\(.*\)", "", level_key(text)))
    if not 0 < len(words) <= _MOST_WORDS:
        return None
    ends, others = {words[0], words[-1]}, set(words) - _TOTAL
    if _SUBTOTAL.intersection(words) or (ends & _TOTAL and others and others <= _OF_A_SUBTOTAL):
        return "subtotal"
    if ends & _TOTAL:
        return "partly" if others or re.search(r"\d", text.partition("(")[0]) else "total"
    return "statistic" if ends & _STATISTIC else None
