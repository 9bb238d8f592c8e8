"""Values that stand for a missing one: those that the user names, and those that look it."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

import numpy as np

from xlregress.arrays import count_distinct, distinct_values, is_among
from xlregress.data.cells.days import day_label, days
from xlregress.data.cells.readings import DATE, EMPTY, MARK, NUMBER, QUANTITY, read_cells
from xlregress.data.cells.text import label, level_key
from xlregress.data.cells.units import multiplier_of
from xlregress.data.columns.draft import Draft
from xlregress.data.doubt import Doubt
from xlregress.remedy import Remedy
from xlregress.variables import Floats, Mask

_NINES = [10**digits - 1 for digits in range(2, 10)]
_POSITIVE = [
    *_NINES,
    *(round(nines + tail, 2) for nines in _NINES[:4] for tail in (0.9, 0.99)),
    *(888, 8888, 997, 998, 9997, 9998, 99998),
]
_CODES = np.array(
    sorted([*_POSITIVE, *np.negative(_POSITIVE), 9, -1, -9, -9.9, -9.99, -77, -88, -98, -32768])
)
_DATE_CODES = [
    days(date(*day)) for day in ((1899, 12, 30), (1899, 12, 31), (1900, 1, 1), (9999, 12, 31))
]
_YEARS_APART = 30
_FEWEST_OTHERS = 4


def mark_missing(draft: Draft, values: Sequence[str | float]) -> Mask:
    """-999 is also -999.0 and -999 kg. A text matches in any case and spacing."""
    readings, found = draft.readings, np.zeros(len(draft.in_use), bool)
    if not values:
        return found
    named = read_cells(values)
    wanted = np.where(np.isnan(named.first), named.second, named.first)
    wanted[named.styled([bool(multiplier_of(style.unit)) for style in named.styles])] = np.nan
    for sorts in ((NUMBER, QUANTITY), (DATE,)):
        is_named = np.isin(readings.likeliest(), wanted[is_among(named.sorts, *sorts)])
        found |= draft.cells(*sorts) & is_named
    found &= ~draft.styled(lambda style: multiplier_of(style.unit))  # 99K is not 99
    keys = {level_key(label(value)) for value in values}
    is_other = draft.in_use & ~draft.cells(EMPTY, NUMBER) | draft.styled(lambda style: style.code)
    spelled = readings.codes_in(is_other).tolist()
    codes = [code for code in spelled if level_key(label(readings.distinct[code])) in keys]
    found |= is_other & np.isin(readings.codes, codes)
    draft.readings = readings.with_values(found, readings.first, readings.second, MARK)
    return found


def doubtful_codes(
    name: str, values: Floats, is_date: bool, held_elsewhere: Callable[[float], bool]
) -> Iterator[Doubt]:
    """`values` are NaN where a cell has none."""
    codes = np.array(_DATE_CODES) if is_date else _CODES
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    within = codes[(codes >= low) & (codes <= high)]
    if not (within.size and (is_code := is_among(values, *within)).any()):
        return
    others = values[~is_code & ~np.isnan(values)]
    if len(others) < _FEWEST_OTHERS or others.min() == others.max():
        return
    for code in distinct_values(values[is_code]).tolist():
        if _is_far_date(code, others) if is_date else _stands_out(code, others, values):
            shown = day_label(code) if is_date else label(code)
            # 99 may be a code here, and an honest age in the next column.
            is_own = not is_date and code > -99 and held_elsewhere(code)
            yield Doubt(
                "a number that may stand for a missing value",
                f"holds {shown}, which is unlike the rest of its column and may stand for a "
                "missing value.",
                Remedy("keep it as a real value", "include"),
                Remedy(
                    f"treat {shown} as missing", "missing", f"{name}={shown}" if is_own else shown
                ),
                np.flatnonzero(values == code).tolist(),
            )


def _is_far_date(code: float, others: Floats) -> bool:
    return bool(np.abs(others - code).min() > _YEARS_APART * 365)


def _stands_out(code: float, others: Floats, values: Floats) -> bool:
    """The shorter a code, the likelier it is by chance, and the more has to speak for it."""
    low, high = float(others.min()), float(others.max())
    gap, spread = max(low - code, code - high), high - low
    count = int((values == code).sum())
    is_long, repeats = abs(code) > 100, count > 1
    if code == 9:  # beside answers on a scale such as 1 to 5
        if not repeats or gap < spread:
            return False
        return not (others % 1).any() and count_distinct(others) == spread + 1 > 3
    if code == -1:
        return repeats and low > max(2, spread / 10)
    if code < 0 <= low and (code < -10 or repeats):
        return True
    is_beyond = code > 1.2 * high or code < low - abs(low) / 5
    is_far = is_beyond and gap > spread * (0.5 if is_long or repeats else 2)
    if not is_far and not (count >= 3 and (is_long or is_beyond) and count > 2 * _most(others)):
        return False
    may_be_price = 0 < code < max(1000, 10 * high)
    return not (may_be_price and _are_prices(values[(values > 0) & (values != code)]))


def _most(others: Floats) -> int:
    """How often the commonest real value occurs."""
    return int(np.unique(others[others != 0], return_counts=True)[1].max())


def _are_prices(others: Floats) -> bool:
    """Such as 199, 24.99 and 250, among which 999 is at home."""
    cents = np.round(distinct_values(others) * 100)
    endings = np.where(cents % 100 == 0, cents // 100, cents) % 100
    just_under = (endings % 10 == 9) | (endings == 95)
    are_round = just_under.any() and np.mean(just_under | (cents % 500 == 0)) >= 0.8
    return bool(are_round or 5 * just_under.sum() >= 2 * len(cents) > 0)
