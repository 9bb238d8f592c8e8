"""The tables of a forecast's summary."""

import numpy as np

from xlregress.forecast.lines import Line
from xlregress.report.forecast.answer import rival_name
from xlregress.report.forecast.verdict import verdicts_of
from xlregress.report.forecast.view import ForecastView
from xlregress.report.parts import Column, Table
from xlregress.variables import Floats


def _with_range(view: ForecastView, numbers: Floats) -> list[Column]:
    """`numbers` has a row of three for each line of the table."""
    headings = ("Forecast", f"{view.level} low", f"{view.level} high")
    return [Column(*pair, view.amount) for pair in zip(headings, numbers.T, strict=True)]


def _changes(view: ForecastView, heading: str, values: Floats | list[float]) -> Column:
    return Column(view.change_heading(heading), values, view.change_format)


def ahead(view: ForecastView) -> list[Table]:
    line, horizon, year = view.forecast.whole, view.horizon, view.calendar.year
    numbers = np.array([line.sums.at(place) for place in range(horizon.length)])
    before = np.full(horizon.length, np.nan)
    if not view.hides_history:
        before[: horizon.first_year] = line.actual(-year, horizon.first_year - year)
    columns = [
        Column(view.calendar.noun.capitalize(), list(map(horizon.label, range(horizon.length)))),
        *_with_range(view, numbers),
        Column("A year before", before, view.amount),
        _changes(view, "Change", view.change(numbers[:, 0], before)),
    ]
    return [Table("forecast", "forecast", f"Each {view.calendar.noun}", columns)]


def subtotals_of(view: ForecastView, line: Line) -> tuple[list[str], Floats]:
    """Their names and, for each, its figure and range. What has already happened counts in them."""
    horizon, names, found = view.horizon, [], []
    for at, each in enumerate(horizon.subtotals, 2 * horizon.length):
        past = line.actual(min(each.start, 0), 0)
        if view.hides_history and past.size:
            past = past * np.nan
        count = 1 if view.adds_up else each.stop - each.start
        found.append((np.array(line.sums.at(at)) + past.sum()) / count)
        remarks = [
            *([f"{view.calendar.span(len(past))} actual"] if past.size else []),
            *([f"to {horizon.label(each.stop - 1)}"] if each.is_cut_short else []),
        ]
        names.append(f"{each.name} ({', '.join(remarks)})" if remarks else each.name)
    return names, np.reshape(found, (-1, 3))


def subtotals(view: ForecastView) -> list[Table]:
    names, numbers = subtotals_of(view, view.forecast.whole)
    known = np.flatnonzero(~np.isnan(numbers[:, 0]))
    columns = [Column("Period", [names[at] for at in known]), *_with_range(view, numbers[known])]
    note = "A range allows for the errors of its periods going together, so ranges do not add up."
    title = "Totals" if view.adds_up else "Averages"
    return [Table("subtotals", "forecast", title, columns, note)]


def groups(view: ForecastView) -> list[Table]:
    if not view.forecast.is_grouped:
        return []
    lines, horizon = (*view.lines, view.forecast.whole), view.horizon
    by = str(view.forecast.periods.dataset.formula.by)
    columns = [
        Column(by, [each.group or view.all_groups for each in lines]),
        *_with_range(view, np.array([view.over(each, horizon.length) for each in lines])),
        _changes(view, "Change", list(map(view.change_on_year, lines))),
        _changes(view, "Past miss", [view.past_miss(e, e.backtest.predicted) for e in lines]),
        Column("Verdict", [verdicts_of(view, each)[1].label for each in lines]),
    ]
    note = (
        f"Change sets {horizon.between(0, horizon.first_year)} against a year before. Past miss is "
        f"for one {view.calendar.noun}. The groups' ranges do not add up, as their errors partly "
        "cancel."
    )
    title = f"Each {by}, {horizon.between(0, horizon.length)}"
    return [Table("groups", "groups", title, columns, note)]


def past_forecasts(view: ForecastView) -> list[Table]:
    tests, trials, periods = (
        view.forecast.whole.backtest,
        view.forecast.trials,
        view.forecast.periods,
    )
    made = np.flatnonzero((~np.isnan(tests.actual)).any(axis=1))
    if view.hides_history:
        return []
    gather = np.nansum if view.adds_up else np.nanmean
    actual, ours, theirs = (
        gather(each[made], axis=1) for each in (tests.actual, tests.predicted, tests.repeated)
    )
    starts = [trials.origins[at] for at in made]
    columns = [
        Column("Forecast for", [periods.between(at, at + trials.horizon - 1) for at in starts]),
        Column("Actual", actual, view.amount),
        Column("Forecast", ours, view.amount),
        _changes(view, "Off by", view.change(ours, actual)),
        Column(f"Repeating {rival_name(view)}", theirs, view.amount),
        _changes(view, "That was off by", view.change(theirs, actual)),
    ]
    note = f"Each forecast used only the {view.calendar.noun}s before its own"
    note += ", and the predictors as they turned out." if view.forecast.predictors else "."
    return [
        Table("past_forecasts", "statistics", "How past forecasts would have done", columns, note)
    ]
