"""Dates that leave something unsaid: 24-01-08, Mar-01, Jan-30, or a day and month half swapped."""

import numpy as np
from msgspec.structs import replace

from xlregress.arrays import count_distinct, distinct_values
from xlregress.data.cells.dates import calendar_days, date_parts, date_shape
from xlregress.data.cells.days import day_label
from xlregress.data.cells.readings import DATE, QUANTITY, WORD, Notation
from xlregress.data.cells.shapes import by_shape
from xlregress.data.columns.draft import NO_YEAR, Draft
from xlregress.data.columns.yearless import placed_among
from xlregress.remedy import Remedy
from xlregress.variables import Floats, Mask

_CONVERSIONS = {"ymd": "dates read year first", "md": "dates with no year, placed in or near 2001"}
_YEAR_OF_YEARLESS = 2001
_MOST_WANDERING = 1.5  # of dates in order: how many places each lies from the one before
_FEW, _ENOUGH = 6, 12  # dates, for a pattern among them to be no accident
# Read the other way, days spread over this many times less time raise a doubt.
_SHORTER = {"ymd": 1.5, "md": 20}
_PIVOT = 1930  # the first year that Excel gives to two digits


def read_short_dates(draft: Draft, option: str | None) -> None:
    for order in _CONVERSIONS:
        if draft.has_style(lambda style: style.other_order == order):  # noqa: B023
            _choose_order(draft, order, option)
    if draft.cells(DATE).any():
        _mend_century(draft)
        _half_swapped(draft, option)


def read_other_order(draft: Draft, order: str) -> tuple[Mask, Floats]:
    """The cells that have this other reading, and their days: NaN where there is no such day."""
    readings, cells = draft.readings, draft.styled(lambda style: style.other_order == order)
    cells &= draft.cells(DATE, WORD, QUANTITY)
    codes, places = np.unique(readings.codes[cells], return_inverse=True)
    texts = np.array([readings.distinct[code] for code in codes.tolist()], object)
    distinct, found = np.full(len(codes), np.nan), np.full(len(cells), np.nan)
    for alike in by_shape(texts) if codes.size else ():
        if shape := date_shape(alike.shape):
            distinct[alike.positions] = shape.read_other(alike.characters())
    found[cells] = distinct[places]
    return cells, found


def take_other_order(draft: Draft, order: str, cells: Mask, days: Floats) -> None:
    real = cells & ~np.isnan(days)
    draft.readings = draft.readings.with_values(cells, days, days, WORD)
    draft.convert(real, days, _CONVERSIONS[order], DATE)
    draft.restyle(real, lambda _: Notation(is_text=True, short_year=order == "ymd"))
    draft.convention = replace(draft.convention, date_order=order)


def moved(days: Floats, years: Floats) -> Floats:
    """The same days and times, this many years later. NaN where there is no such day."""
    year, month, day = date_parts(days)
    return calendar_days(year + years, month, day) + days % 1


def _choose_order(draft: Draft, order: str, option: str | None) -> None:
    cells, other = read_other_order(draft, order)
    if np.isnan(other[cells]).all():
        return
    full = _full_dates(draft, cells, option) if order == "md" else None
    placed = None if full is None else placed_among(other, full, _in_order(full))
    other[cells] = _in_sequence(other[cells]) if order == "md" else _in_one_era(other[cells])
    # Each text is judged once, in the order in which it first appears.
    firsts = np.flatnonzero(cells)[
        np.sort(np.unique(draft.readings.codes[cells], return_index=True)[1])
    ]
    ways = {"dmy": draft.readings.first, "mdy": draft.readings.second}
    usual_order = min(
        ways, key=lambda way: (np.isnan(ways[way][firsts]).sum(), _wandering(ways[way][firsts]))
    )
    usual = ways[usual_order]
    is_other = _is_other(_in_one_era(usual[firsts]), other[firsts], order)
    has_usual = not np.isnan(usual[cells]).all()
    if full is not None and placed is not None and has_usual:
        is_other = _lack_years(usual[firsts], other[firsts], placed[firsts], full, is_other)
    if option == order or (has_usual and option in ("dmy", "mdy") and order == "ymd"):
        is_other = option == order
    elif is_other is None and option:
        is_other = False
    elif is_other is None:
        both = cells & ~np.isnan(usual) & ~np.isnan(other)
        at = int(both.argmax())
        one, two = day_label(float(usual[at])), day_label(float(other[at]))
        if order == "md":
            one, two = f"a month of {one[:4]}", f"day {int(two[8:10])} of the month"
        draft.doubt(
            both,
            "dates that can be read in two ways",
            f"which could be {one} or {two}",
            Remedy(f"read it as {two}", "date_order", order),
            Remedy(f"read it as {one}", "date_order", "my" if order == "md" else usual_order),
        )
    if is_other is not False and placed is not None:
        _take_years(draft, cells, placed, is_real=~np.isnan(other))
    elif is_other is not False:
        take_other_order(draft, order, cells, other)


def _full_dates(draft: Draft, yearless: Mask, option: str | None) -> Floats | None:
    """The dates that surely have a year, with NaN for the other cells. None if there are none."""
    readings, cells = draft.readings, draft.cells(DATE) & ~yearless
    if not cells.any():
        return None
    ways = [np.where(cells, way, np.nan) for way in (readings.first, readings.second)]
    if option == "mdy":
        ways.reverse()
    return min(ways, key=lambda way: (np.isnan(way).sum(), 0 if option else _wandering(way)))


def _lack_years(
    months: Floats, days: Floats, placed: Floats, full: Floats, alone: bool | None
) -> bool | None:
    """Whether Mar-12 is a day, beside `full` dates. `alone` is what such cells show alone."""
    if np.isnan(days).any() or np.isnan(months).any():
        return alone
    full = full[~np.isnan(full)]
    reach = 366 + 31 * len(months)  # as far as the months could run on
    if np.mean((months > full.min() - reach) & (months < full.max() + reach)) > 0.5:
        are_months = _start_months(full) or _start_months(full + 1)
        return False if are_months else alone if len(months) >= _FEW else None
    if alone is False and len(months) >= _FEW and _in_order(months):
        return False
    return True if alone or not np.isnan(placed).any() else None


def _take_years(draft: Draft, cells: Mask, placed: Floats, is_real: Mask) -> None:
    settled = cells & ~np.isnan(placed)
    if cells.sum() > (draft.cells(DATE) & ~cells).sum():
        draft.convention = replace(draft.convention, date_order="md")
    draft.readings = draft.readings.with_values(cells, placed, placed, WORD)
    draft.set_aside(cells & is_real & ~settled, NO_YEAR)
    draft.convert(settled, placed, "dates given the year of their neighbours", DATE)
    draft.restyle(settled, lambda _: Notation(is_text=True))


def _is_other(usual: Floats, other: Floats, order: str) -> bool | None:
    """The right reading gives real days, which run in order or lie evenly. None if both do."""
    unreal = np.isnan(usual).mean() - np.isnan(other).mean()
    if abs(unreal) > 0.1:
        return bool(unreal > 0)
    real = ~np.isnan(usual) & ~np.isnan(other)
    usual, other = usual[real], other[real]
    if count_distinct(usual) < 2:
        return False
    is_shorter = np.ptp(usual) > _SHORTER[order] * np.ptp(other)
    tests = [_in_order, _start_months, _lie_evenly] if order == "ymd" else [_in_order, _lie_evenly]
    count = count_distinct(other)
    if count >= _FEW and _wandering(usual) == 1 < _wandering(other):
        return False
    for test in tests:
        if test(usual) and not test(other) and (count >= _ENOUGH or not is_shorter):
            return False
        if test(other) and not test(usual):
            if count >= (_FEW if is_shorter else _ENOUGH) and (is_shorter or order == "ymd"):
                return True
            if count >= _FEW and order == "ymd" and _wandering(other) == 1:
                return None
    return None if is_shorter else False


def _wandering(days: Floats) -> float:
    """1 for days in order, either way. Only the first of each counts, as a panel repeats them."""
    days = days[~np.isnan(days)]
    ranks = np.argsort(np.unique(days, return_index=True)[1])
    return float(np.abs(np.diff(ranks)).mean()) if len(ranks) > 1 else 1


def _in_order(days: Floats) -> bool:
    return _wandering(days) < _MOST_WANDERING


def _start_months(days: Floats) -> bool:
    return bool((date_parts(days)[2] == 1).all())


def _lie_evenly(days: Floats) -> bool:
    """Months differ in length by a tenth."""
    steps = np.diff(distinct_values(days))
    return bool(steps.size and steps.max() < 1.15 * steps.min())


def _in_sequence(days: Floats) -> Floats:
    """Gives years to days that have none, so that 1 January follows 31 December."""
    real = np.flatnonzero(~np.isnan(days))
    steps, years = np.diff(days[real]), np.zeros(len(days))
    years[real[1:]] = np.cumsum(np.round(-steps / 366))
    # Days in no order, or a panel that starts again, go round and round.
    if np.abs((steps + 183) % 366 - 183).max(initial=0) > 100:
        years[:] = 0
    year, month, day = date_parts(days)
    plain = moved(days, years + _YEAR_OF_YEARLESS - year)
    # A February has 29 days if its 29th is there, or if that evens out the steps.
    februaries = distinct_values(years[real][(month[real] == 2) & (day[real] == 29)])
    if februaries.size:
        return moved(days, years - februaries[0])
    leaps = (moved(days, years - each) for each in (0, 1))
    return next((each for each in (plain, *leaps) if _are_equal_steps(each[real])), plain)


def _are_equal_steps(days: Floats) -> bool:
    return count_distinct(np.diff(distinct_values(days))) == 1


def _in_one_era(days: Floats, least_gap: int = 10) -> Floats:
    """Excel puts 29 in 2029 and 30 in 1930. Years that run across that line belong together."""
    if not _reach_both_ends(days):
        return days
    years = date_parts(days)[0]
    seen = distinct_values(years[~np.isnan(years)])
    gaps, across = np.diff(seen), seen[0] + 100 - seen[-1]
    if gaps.max() <= max(least_gap, 2 * across):
        return days
    early = years <= seen[gaps.argmax()]
    # Either the early years go forward or the late ones go back, whichever stays nearer to 2000.
    middle = (seen[gaps.argmax()] + 100 + seen[gaps.argmax() + 1]) / 2
    return moved(days, 100.0 * early - 100 * (middle > 2050))


def _reach_both_ends(days: Floats) -> bool:
    """Of the hundred years that Excel gives to two digits, to within five years."""
    first, last = date_parts(np.array([np.fmin.reduce(days), np.fmax.reduce(days)]))[0]
    return bool(first >= _PIVOT and first + 95 <= last < _PIVOT + 100)


def _mend_century(draft: Draft) -> None:
    readings, dates = draft.readings, draft.cells(DATE)
    either = np.fmax(readings.first, readings.second)[dates]
    in_full = dates & draft.styled(lambda style: style.is_text and not style.short_year)
    if in_full.any() or not _reach_both_ends(either):
        return
    is_typed = draft.has_style(lambda style: style.short_year)
    first, second = readings.first.copy(), readings.second.copy()
    # A date that is stored may have been typed in full, so it takes more to move it.
    years = date_parts(_in_one_era(either, 10 if is_typed else 50))[0] - date_parts(either)[0]
    if np.nan_to_num(years).any():
        first[dates], second[dates] = moved(first[dates], years), moved(second[dates], years)
        changed = dates & (np.fmax(first, second) != np.fmax(readings.first, readings.second))
        draft.readings = readings.with_values(changed, first, second)
        draft.conversions["years put in the same century as their neighbours"] = changed


def _half_swapped(draft: Draft, option: str | None) -> None:
    """A spreadsheet that expects the other order misreads 03/01, and leaves 15/01 as text."""
    readings, dates = draft.readings, draft.cells(DATE)
    typed = dates & draft.styled(lambda style: style.is_text)
    stored = dates & ~typed
    if not (typed.any() and stored.any()):
        return
    month_first = bool(np.isnan(readings.first[typed]).all())
    if not (month_first or np.isnan(readings.second[typed]).all()):
        return
    as_stored = np.fmax(readings.first, readings.second)
    year, month, day = date_parts(as_stored)
    swapped = np.where(stored, calendar_days(year, day, month) + as_stored % 1, as_stored)
    changed = stored & (swapped != as_stored)
    if np.isnan(swapped[stored]).any() or not changed.any():
        return
    wandering = _wandering(as_stored[dates])
    is_neater = wandering < _wandering(swapped[dates]) or (
        wandering == 1 and (day[stored] == 1).all()
    )
    if wandering < _MOST_WANDERING and is_neater:
        return
    written, opposite = ("mdy", "dmy") if month_first else ("dmy", "mdy")
    if option == written:
        draft.convert(changed, swapped, "dates whose day and month were swapped back")
    elif option != opposite:
        meant = day_label(float(swapped[changed][0]))
        draft.doubt(
            changed,
            "dates whose day and month a spreadsheet may have swapped",
            "and only the dates after the 12th of a month are text, as happens when a spreadsheet "
            "swaps the day and month of the others",
            Remedy("keep the dates as they are", "date_order", opposite),
            Remedy(f"swap them back, making this one {meant}", "date_order", written),
        )
