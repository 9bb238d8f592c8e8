"""The words with which people label a row that sums up others. A label only raises a suspicion."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct
from xlregress.data.cells.readings import EMPTY, WORD, Readings
from xlregress.data.cells.text import level_key
from xlregress.patterns import lazy_pattern
from xlregress.variables import Floats, Indexes, Mask

# East Total, Total Care and a missing name are VAGUE; Total is PLAIN; nothing else is a SUBTOTAL.
NONE, VAGUE, STATISTIC, PLAIN, SUBTOTAL = range(5)

_TOTAL = (
    "totals?|sum|totale|totaal|totalt|totales|totaux|totali|summe|somme|gesamt|insgesamt|ergebnis"
    "|razem|celkem|toplam|yhteensä|итого?|всего|σ|合计|合計|总计|總計|総計|합계|overall"
    "|averages?|avg|mean|mittelwert|durchschnitt|moyenne|promedio|gemiddelde|平均|среднее"
)
_ALSO_NAMES = "all|ytd|combined|media|summa|suma|soma"
_SUBTOTAL = (
    r"(sub|sous|grand) ?totals?|total g[eé]n[eé]ral|zwischensumme|gesamt(summe|ergebnis)"
    "|(eind|sub)totaal|小计|小計|소계"
)
# Each label, and what it could mean.
_STATISTICS: dict[str, Callable[[Floats], list[float]]] = {
    "min|minimum|lowest|smallest": lambda v: [v.min()],
    "max|maximum|highest|largest": lambda v: [v.max()],
    "(.* )?median": lambda v: [float(np.median(v))],
    "(lower|first|1st) quartile|quartile 1|q1": lambda v: _percentiles(v, 25),
    "(upper|third|3rd) quartile|quartile 3|q3": lambda v: _percentiles(v, 75),
    "iqr|inter ?quartile range": lambda v: [*np.subtract(_percentiles(v, 75), _percentiles(v, 25))],
    "n|count": lambda v: [len(v)],
    "range": lambda v: [np.ptp(v)],
    "sd|std|(st|std|standard) ?dev(iation)?": lambda v: [v.std(), v.std(ddof=1)],
    "var|variance": lambda v: [v.var(), v.var(ddof=1)],
    "se|sem|(std|standard) err(or)?": lambda v: [v.std(ddof=1) / len(v) ** 0.5],
    "cv|rsd": lambda v: [unit * v.std(ddof=1) / v.mean() for unit in (1, 100)],
    "slope|intercept|correlation|rsq|r2|r squared?": lambda v: [],
}
_PERCENTILE = lazy_pattern(r"(\d\d?)(?:st|nd|rd|th)? percentile|percentile (\d\d?)")
_ENDS = f"{_TOTAL}|{_ALSO_NAMES}"
_KINDS = {
    SUBTOTAL: lazy_pattern(rf"(.* )?({_SUBTOTAL})( .*)?"),
    PLAIN: lazy_pattern(_TOTAL),
    STATISTIC: lazy_pattern("|".join([*_STATISTICS, _PERCENTILE.pattern])),
    VAGUE: lazy_pattern(rf"({_ENDS})( .*)?|.* ({_ENDS})"),
}
_WORD = lazy_pattern(r"[^\W_]+")
_NO_DIGITS = str.maketrans("0123456789", " " * 10)
_PARTS = "standard|st|squared?|quartile|percentile"
_ANY_WORD = lazy_pattern("|".join([_ENDS, _SUBTOTAL, *_STATISTICS, _PARTS]))


class Labels(Struct, frozen=True, eq=False):
    """An entry for each row."""

    kinds: Indexes
    columns: Indexes  # where the label stands
    texts: Indexes  # the same number for the same text in the same column; -1 for a gap
    among_levels: Mask  # its column holds categories, or is not where rows are named
    cells: Sequence[Readings]

    def text(self, row: int) -> str:
        return _bare(str(self.cells[self.columns[row]].cell(row)))

    def uses(self, rows: Mask) -> Indexes:
        """For each labelled row, how many of these rows have its label."""
        labelled, uses = np.flatnonzero(self.kinds), np.zeros(len(rows), np.intp)
        if labelled.size:
            texts = np.unique(self.texts[labelled], return_inverse=True)[1]
            uses[labelled] = np.bincount(texts, rows[labelled])[texts]
        return uses


def find_labels(columns: Sequence[Readings], is_number: Mask) -> Labels:
    """A row's label is its first such text or, failing that, a gap where the others have a name."""
    size = len(is_number)
    kinds, places, texts = np.zeros((3, size), np.intp)
    among_levels, unnamed = np.zeros((2, size), bool)
    for at, column in enumerate(columns):
        is_blank = column.sorts == EMPTY
        names_rows = at == 0 or 2 * is_number[:, at].sum() < size - is_blank.sum()
        if names_rows and 2 * is_blank.sum() <= size:
            places[is_blank & ~unnamed] = at
            unnamed |= is_blank
    kinds[unnamed], texts[unnamed] = VAGUE, -1
    for at, column in reversed(list(enumerate(columns))):
        if not (words := np.flatnonzero(column.sorts == WORD)).size:
            continue
        found = _kinds(column, column.codes[words].astype(np.intp))
        rows, others = words[found > NONE], column.codes[words[found == NONE]]
        if rows.size:
            kinds[rows], places[rows] = found[found > NONE], at
            texts[rows] = (column.codes[rows] + 1).astype(np.intp) * len(columns) + at
            repeats = 4 * count_distinct(others) <= 3 * len(others) > 0
            repeats |= 2 * count_distinct(column.codes[words]) < len(words)
            is_inside = is_number[rows, :at].any(axis=1) & (len(others) > 0)
            among_levels[rows] = (repeats | is_inside) & ~unnamed[rows]
    return Labels(kinds, places, texts, among_levels, columns)


def meanings(label: str, values: Floats) -> list[float]:
    """Each figure that a statistic with this label could show for the values."""
    if match := _PERCENTILE.fullmatch(label):
        return _percentiles(values, int(match[1] or match[2]))
    return next(each for words, each in _STATISTICS.items() if re.fullmatch(words, label))(values)


def _percentiles(values: Floats, percent: int) -> list[float]:
    """As PERCENTILE.INC and PERCENTILE.EXC give it."""
    return [np.percentile(values, percent), np.percentile(values, percent, method="weibull")]


def _bare(text: str) -> str:
    """What follows a comma or stands in brackets, as in Total (all sites), only explains."""
    opening = re.split(r"(?<=.)(?:[(,:]| - )", level_key(text))[0]
    return " ".join(_WORD.findall(opening))


def _kinds(column: Readings, codes: Indexes) -> Indexes:
    used = np.flatnonzero(np.bincount(codes)).tolist()
    texts = list(map(str, map(column.distinct.__getitem__, used)))
    words = _telling_words(" ".join(texts).casefold())
    kinds = np.zeros(len(column.distinct), np.intp)
    for code, text in zip(used, texts, strict=True) if words else ():
        if not words.isdisjoint(_WORD.findall(text.casefold())):
            kinds[code] = _kind(_bare(text)) or min(_kind(_bare(text.replace(",", " "))), VAGUE)
    return kinds[codes]


def _telling_words(text: str) -> set[str]:
    """Those that a label could have. Most columns have none, which one search shows."""
    # Without their digits, a column of IDs comes down to a word or two.
    stems = set(_WORD.findall(" ".join(set(text.translate(_NO_DIGITS).split()))))
    words = set(filter(_ANY_WORD.fullmatch, stems))
    if "r" in stems and re.search(r"r2\b", text):
        words.add("r2")
    if "median" in words and not re.search(r"\bq2\b", text):
        words |= {"q1", "q3"}  # otherwise they are quarters of a year
    return words


def _kind(text: str) -> int:
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(text)), NONE)
