"""The charts of a forecast: its history and band, its seasons, and its groups."""

import numpy as np
from msgspec.structs import replace

from xlregress.formats import DATE, PERCENT, ROW
from xlregress.report.forecast.answer import has_seasons, is_told_in_percent
from xlregress.report.forecast.view import ForecastView
from xlregress.report.parts import Axis, Chart, Series
from xlregress.variables import Floats, Indexes

_YEARS_SHOWN, _LEAST_SHOWN, _MOST_SHOWN = 5, 30, 400
_MOST_GROUPS = 15
_MOST_SEASONS_NAMED = 13


def main_chart(view: ForecastView) -> list[Chart]:
    line, horizon, calendar = view.forecast.whole, view.horizon, view.calendar
    length, ahead = len(line.history), slice(horizon.length)
    shown = min(max(_YEARS_SHOWN * calendar.year, _LEAST_SHOWN), _MOST_SHOWN)
    shown = max(min(shown, 12 * horizon.length + 24), 2 * horizon.length)
    places = np.arange(max(length - shown, 0), length + horizon.length)
    when, x = _time_axis(view, places - length)
    past, future = x[: -horizon.length], x[-horizon.length :]
    history, sums = line.history[places[: -horizon.length]], line.sums
    low, high = sums.lower[ahead], sums.upper[ahead]
    band = Series(
        "band", f"{view.level} range", future, sums.predicted[ahead], low, high, role="fit"
    )
    forecast = Series("line", "Forecast", future, sums.predicted[ahead], role="fit")
    series = [band, forecast]
    if horizon.length == 1:
        series = [replace(band, kind="ranges", name="Forecast and range")]
    if not view.hides_history:
        seen = ~np.isnan(history)
        series.insert(len(series) - 1, Series("line", "Actual", past[seen], history[seen]))
        spikes = np.isin(places[: len(past)], line.spikes)
        if spikes.any():
            labels = [
                view.forecast.periods.label(at) for at in places[: len(past)][spikes].tolist()
            ]
            one_offs = Series("points", "One-off", past[spikes], history[spikes], labels=labels)
            series.append(replace(one_offs, role="flagged"))
    return [
        Chart(
            "main",
            "main",
            f"{view.target} for each {calendar.noun}",
            f"{view.target} over time, then its forecast for {horizon.between(0, horizon.length)} "
            f"inside a {view.level} range.",
            when,
            Axis(view.target, view.amount),
            series,
        )
    ]


def seasons(view: ForecastView) -> list[Chart]:
    line, calendar = view.forecast.whole, view.calendar
    if not has_seasons(view, line) or view.hides_history:
        return []
    pattern, count = line.pattern, len(line.pattern.seasons)
    in_percent = is_told_in_percent(view, line)
    swings = pattern.seasons / (pattern.level if in_percent else 1)
    against = view.change_heading(f"Against an average {calendar.noun}")
    swing = Axis(against, PERCENT if in_percent else view.amount)
    names = tuple(calendar.season_name(view.horizon.first + at) for at in range(count))
    places = np.arange(count, dtype=float)
    x, y = swing, Axis("", ROW, names)
    series = [
        Series("line", "", np.zeros(2), places[[0, -1]], role="guide"),
        Series("points", "", swings, places, labels=names, role="fit"),
    ]
    if count > _MOST_SEASONS_NAMED:
        when, times = _time_axis(view, np.arange(count))
        x, y, series = when, swing, [Series("line", "", times, swings, role="fit")]
    title = "The week" if calendar.step == "day" else "The seasons"
    description = f"How far each {calendar.noun} usually lies above or below an average one."
    return [Chart("seasons", "statistics", title, description, x, y, series)]


def _time_axis(view: ForecastView, places: Indexes) -> tuple[Axis, Floats]:
    """Places count from the first period ahead."""
    calendar, numbers = view.calendar, view.horizon.first + places
    if calendar.is_dated:
        return Axis("", DATE), calendar.start(numbers)
    counts = numbers if calendar.naming == "counted" else numbers - view.forecast.periods.first + 1
    return Axis(calendar.noun.capitalize(), ROW), counts.astype(np.float64)


def groups(view: ForecastView) -> list[Chart]:
    if not view.forecast.is_grouped or len(view.lines) < 2:
        return []
    found = sorted(
        ((view.over(each, view.horizon.length), str(each.group)) for each in view.lines),
        reverse=True,
    )[:_MOST_GROUPS]
    predicted, low, high = np.array([numbers for numbers, _ in found]).T
    places, when = np.arange(len(found), dtype=float), view.horizon.between(0, view.horizon.length)
    return [
        Chart(
            "groups",
            "groups",
            f"{view.target} by {view.forecast.periods.dataset.formula.by}, {when}",
            f"Each group's forecast for {when}, with its {view.level} range.",
            Axis(view.target, view.amount),
            Axis("", ROW, tuple(name for _, name in found)),
            [Series("ranges", "", predicted, places, low, high, role="fit")],
            f"The largest {len(found)} of {len(view.lines):,}." if view.lines[len(found) :] else "",
        )
    ]
