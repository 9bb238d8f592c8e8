"""The opening of a forecast: its total, its trend and seasons, and its record."""

import math
from collections.abc import Iterator

import numpy as np

from xlregress.forecast.lines import Line
from xlregress.formats import COUNT, PERCENT, points_text, significant, to_digits
from xlregress.model.numerics.ties import tied_for_largest
from xlregress.report.forecast.effects import effect_sentences
from xlregress.report.forecast.view import ForecastView
from xlregress.report.parts import Figure, Sentence
from xlregress.report.steps import difference_text

_CLEAR, _LIKELY = 2.0, 1.0  # standard errors of the slope
_SEASONAL, _LIKELY_SEASONAL = 0.98, 0.8  # of the mixtures' weight
_LEAST_SWING = 0.01  # of the level, from the lowest season to the highest
_YEARS_IN_RUN = 3
_MARKED_SWING = 0.1
_LEVEL = 0.0005  # a smaller change is told as none


def answer(view: ForecastView) -> list[Sentence]:
    whole = view.forecast.whole
    opening, *rest = answer_of(view, whole)
    news = view.changes.sentences if view.changes and not view.withheld else ()
    groups = _groups(view) if view.forecast.is_grouped else ""
    said = [Sentence(opening), Sentence(" ".join(news), is_news=True)]
    return [each for each in (*said, *map(Sentence, (groups, *rest))) if each.text]


def answer_of(view: ForecastView, line: Line) -> list[str]:
    said = [
        " ".join(filter(None, (_total(view, line), _against_last_year(view, line)))),
        *effect_sentences(view, line),
        " ".join(filter(None, (_trend(view, line), _seasons(view, line)))),
        _record(view, line),
    ]
    return list(filter(None, said))


def _total(view: ForecastView, line: Line) -> str:
    horizon, is_all = view.horizon, view.forecast.is_grouped and line.group is None
    predicted, lower, upper = map(view.text, view.over(line, horizon.length))
    when = horizon.between(0, horizon.length)
    if horizon.length > 1:
        when = f"the {view.calendar.span(horizon.length)} from {when}"
        predicted += " in total" if view.adds_up else " on average"
    if is_all and len(view.lines) > 1:
        predicted += f" across the {len(view.lines):,} groups"
    who = f' in "{line.group}"' if line.group else ""
    return (
        f"The forecast of {view.target}{who} for {when} is {predicted} "
        f"({view.level} range: {lower} to {upper})."
    )


def _against_last_year(view: ForecastView, line: Line) -> str:
    if (found := view.year_on_year(line)) is None:
        return ""
    periods, calendar = view.horizon.first_year, view.calendar
    opening, same = "That is", f"the same {calendar.noun}{'s' if periods > 1 else ''} a year before"
    if periods < view.horizon.length:
        first = view.horizon.label(0) if periods == 1 else f"The first {calendar.span(periods)}"
        verb = "comes to" if periods == 1 else "come to" if view.adds_up else "average"
        opening = f"{first} {verb} {view.text(view.over(line, periods)[0])}, which is"
    if calendar.year == 1:
        same = f"the {calendar.noun} before"
    if found.periods < periods:
        opening = (
            f"The {calendar.span(found.periods)} that had a figure a year before "
            f"{'come to' if view.adds_up else 'average'} {view.text(found.forecast)}, which is"
        )
        same = "then"
    change, gap = found.change, found.forecast - found.before
    way = _way(gap) if found.before > 0 or math.isnan(change) else f"{_way(change)} in size"
    told = gap if view.unit.percent else change
    size = view.text(abs(gap)) if math.isnan(told) else _change_text(view, told)
    how = "about the same as" if abs(change) < _LEVEL or not gap else f"{size} {way} than"
    return f"{opening} {how} {same} ({view.text(found.before)}{_one_off(view, line)})."


def _one_off(view: ForecastView, line: Line) -> str:
    start = len(line.history) - view.calendar.year
    lines = view.lines if line.group is None else [line]
    spikes = (at - start for each in lines for at in each.spikes)
    is_in = any(0 <= each < view.horizon.first_year for each in spikes)
    return ", which included a one-off" if is_in else ""


def _way(change: float) -> str:
    return "more" if change > 0 else "less"


def _change_text(view: ForecastView, change: float) -> str:
    if view.unit.percent:
        return points_text(abs(change))
    return f"{abs(change):,.0%}" if abs(change) >= 0.095 else f"{abs(change):.1%}"


def _groups(view: ForecastView) -> str:
    if len(view.lines) < 2:
        return ""
    length = view.horizon.length
    largest = max(view.lines, key=lambda each: view.over(each, length)[0])
    said = (
        f'"{largest.group}" has the highest forecast, {view.text(view.over(largest, length)[0])}.'
    )
    found = ((view.change_on_year(each), str(each.group)) for each in view.lines)
    changes = sorted(each for each in found if math.isfinite(each[0]))
    if len(changes) < 2:
        return said
    low, high = (
        f'"{name}" is {"up" if change >= 0 else "down"} {_change_text(view, change)}'
        for change, name in (changes[0], changes[-1])
    )
    rest = "; the others lie between" if changes[2:] else ""
    return f"{said} Against a year before, {high} and {low}{rest}."


def _trend(view: ForecastView, line: Line) -> str:
    pattern, calendar = line.pattern, view.calendar
    aside = [
        *(["the seasons"] if has_seasons(view, line) and calendar.step != "day" else []),
        *(["the predictors"] if view.forecast.predictors else []),
    ]
    opening = f"Apart from {' and '.join(aside)}, the" if aside else "The"
    size = abs(pattern.level) or 1.0
    if abs(pattern.slope) <= max(_LIKELY * pattern.slope_error, 1e-6 * size):
        level = "history shows no clear trend, so the forecast stays near the latest level."
        return _run_of_years(view, line) or f"{opening} {level}"
    periods, span = (calendar.year, "year") if not calendar.counts else (1, calendar.noun)
    if calendar.step == "day":
        periods, span = round(calendar.season), "week"
    rise = pattern.slope * periods
    pace = f"{_change_text(view, rise / size)} a {span}"
    if not is_told_in_percent(view, line) or abs(rise) > size:
        pace = difference_text(abs(pattern.slope), view.unit)
        pace += f" {_way(rise * (1 if pattern.level >= 0 else -1))} with each {calendar.noun}"
    way = "upward" if rise > 0 else "downward"
    if _is_negative(line):
        way = "upward in size" if rise < 0 else "downward in size"
    if abs(pattern.slope) <= _CLEAR * pattern.slope_error:
        return f"{opening} trend seems {way}, at about {pace}, though that is not certain."
    return f"{opening} trend is {way}, at about {pace}."


def _run_of_years(view: ForecastView, line: Line) -> str:
    """A plain fact, where the model cannot tell a trend from a run of chance."""
    year = view.calendar.year
    years = [
        line.actual(-year * back, -year * (back - 1)) for back in range(_YEARS_IN_RUN + 1, 0, -1)
    ]
    if any(np.isnan(each).mean() > 0.1 for each in years) or view.calendar.counts:
        return ""
    steps = np.sign(np.diff([abs(np.nanmean(each)) for each in years]))
    if abs(steps.sum()) < _YEARS_IN_RUN:
        return ""
    return (
        f"Each of the last {_YEARS_IN_RUN} years was {'higher' if steps[0] > 0 else 'lower'} than "
        "the one before, though the history does not settle that this will go on."
    )


def _is_negative(line: Line) -> bool:
    """As costs are often kept."""
    return line.pattern.level < 0 and not (line.history > 0).any()


def is_told_in_percent(view: ForecastView, line: Line) -> bool:
    is_positive = line.pattern.level > 0 and not (line.history < 0).any()
    is_steady = bool(np.abs(line.pattern.seasons.min()) < abs(line.pattern.level))
    return (_is_negative(line) or is_positive) and is_steady and not view.unit.percent


def has_seasons(view: ForecastView, line: Line) -> bool:
    pattern = line.pattern
    return (
        line.n >= 2 * round(view.calendar.season)
        and pattern.seasonal_weight > _SEASONAL
        and float(np.ptp(pattern.seasons)) > _LEAST_SWING * abs(pattern.level)
    )


def _seasons(view: ForecastView, line: Line) -> str:
    calendar, pattern = view.calendar, line.pattern
    if calendar.season == 1 or line.n < 2 * round(calendar.season):
        return ""
    if not has_seasons(view, line):
        over = "week" if calendar.step == "day" else "year"
        if (
            np.ptp(pattern.seasons) > _MARKED_SWING * abs(pattern.level)
            and pattern.seasonal_weight > _LIKELY_SEASONAL
        ):
            return f"The forecast follows a pattern over the {over}, which is not certain."
        return f"There is no clear pattern over the {over}."

    most, least = ("largest", "smallest") if _is_negative(line) else ("highest", "lowest")
    sizes = -pattern.seasons if _is_negative(line) else pattern.seasons

    def told(place: int) -> tuple[str, str]:
        swing = abs(pattern.seasons[place])
        size = _change_text(view, swing) if view.unit.percent else view.text(swing)
        if is_told_in_percent(view, line):
            size = _change_text(view, swing / abs(pattern.level))
        return calendar.season_name(view.horizon.first + place), size

    (best, above), (worst, below) = (told(int(tied_for_largest(s)[0])) for s in (sizes, -sizes))
    return (
        f"{best[0].upper()}{best[1:]} is the {most}, about {above} above an average "
        f"{calendar.noun}, and {worst} the {least}, about {below} below."
    )


def rival_name(view: ForecastView) -> str:
    lag, calendar = view.forecast.trials.lag, view.calendar
    if lag == 1:
        return f"the last {calendar.noun}"
    return "last year" if lag == calendar.year else "last week"


def _record(view: ForecastView, line: Line) -> str:
    tests, noun = line.backtest, view.calendar.noun
    if not tests.tested:
        return "The history is too short to test the forecast on."
    ours, theirs = (
        view.text(tests.miss(each))
        if math.isnan(miss := view.past_miss(line, each))
        else _change_text(view, miss)
        for each in (tests.predicted, tests.repeated)
    )
    dates = int((~np.isnan(tests.actual)).any(axis=1).sum())
    made = "Made at an earlier date" if dates == 1 else f"Made at {dates} earlier dates"
    return (
        f"{made}, this forecast would have missed a {noun}'s figure by {ours} on average, against "
        f"{theirs} for simply repeating {rival_name(view)}."
    )


def figures(view: ForecastView) -> Iterator[Figure]:
    line, horizon = view.forecast.whole, view.horizon
    predicted, lower, upper = view.over(line, horizon.length)
    name = "Forecast" if horizon.length == 1 else "Total" if view.adds_up else "Average"
    short = to_digits(predicted, 3)
    label = f"{name}, {horizon.between(0, horizon.length)}"
    hint = f"{view.level} range: {view.text(lower)} to {view.text(upper)}"
    yield Figure(label, short, significant(short, 3, view.unit), hint)
    if (found := view.year_on_year(line)) and math.isfinite(found.change) and not view.unit.percent:
        hint = f"{view.text(found.forecast)} against {view.text(found.before)}"
        if found.periods < horizon.length:
            hint += f", over {view.calendar.span(found.periods)}"
        way = "Up" if found.change >= 0 else "Down"
        yield Figure(f"{way} on a year before", abs(found.change), PERCENT, hint)
    if math.isfinite(miss := view.past_miss(line, line.backtest.predicted)):
        show = view.change_format
        theirs = show(view.past_miss(line, line.backtest.repeated))
        hint = f"Repeating {rival_name(view)}: {theirs}"
        label = view.change_heading(f"Past miss for a {view.calendar.noun}")
        yield Figure(label, miss, show, hint)
    yield Figure(f"{view.calendar.noun.capitalize()}s of history", line.n, COUNT)
