"""Puts a table's rows in time order, series by series, for lags and changes."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct

from xlregress.arrays import count_distinct
from xlregress.context import codes_of, is_regular
from xlregress.data.prepare.context import as_read, clocks_of, time_of
from xlregress.data.prepare.header_words import header_words, names_units
from xlregress.data.prepare.requirements import check_readable
from xlregress.data.shifts import period_numbers
from xlregress.data.tables.table import DataTable
from xlregress.errors import AmbiguityError
from xlregress.finding import Finding
from xlregress.formula import Formula
from xlregress.remedy import Remedy
from xlregress.spec import Spec
from xlregress.variables import Floats, Indexes, Mask, Variable
from xlregress.wording import quoted

_MOST_LABELS_TRIED = 12
_MOST_LABELS_JOINED = 3
# Of all the pairs of a series and a period. Labels that part the rows by chance fill far fewer.
_LEAST_FILLED = 0.25
_LEAST_PARTED = 0.2
_FEWEST_TIMES = 3


class Timeline(Struct, frozen=True, eq=False):
    """Arrays run over the table's body."""

    clocks: Sequence[Variable]  # what the time is made from; none where the rows are in order
    labels: Sequence[Variable]  # the categories that tell the series apart
    rows: Mask  # those that a lag may reach
    series: Indexes
    periods: Floats  # NaN for a row with no place in time
    has_step: bool

    @property
    def note(self) -> Finding:
        clocks, labels = (quoted(v.name for v in each) for each in (self.clocks, self.labels))
        order = f"follow {clocks}" if clocks else "follow the order of the rows"
        within = f", within each {labels}" if labels else ""
        detail = "Its steps are uneven, so each row counts as one period."
        return Finding(
            "time_order",
            "note",
            f"Lags and changes {order}{within}.",
            detail if clocks and not self.has_step else "",
            "" if clocks else ("If a column says when, ", Remedy("name it", "date"), "."),
        )


def timeline_of(table: DataTable, spec: Spec, formula: Formula) -> Timeline:
    """Raises AmbiguityError where a time repeats and nothing tells its rows apart."""
    history, in_use = table.history(spec), table.in_use(spec)
    columns = [table.history_column(name, spec) for name in table.names]
    others = [each for each in columns if each.name != table.headers.source(formula.target.column)]
    clocks = _clocks(table, spec, [each.name for each in others], history)
    times = time_of(clocks, history).values if clocks else None
    taken = {formula.by, *(each.name for each in clocks)}
    given = [each.variable(as_category=True) for each in columns if each.name == formula.by]
    # Those that the user has named come first, then those whose headers say that they are units.
    clauses = table.selection(spec).clauses
    named = {formula.cluster, *(each.column for each in clauses if each.operator == "=")}
    ranks = {
        each: 0 if each.name in named else 1 if names_units(header_words(table, each)) else 2
        for each in others
        if each.name not in taken
        and 1 < each.spellings <= history.sum() / 2
        and (each.detected in ("text", "code") or each.is_whole)
        and each.detected != "date"
    }
    ranked = sorted(ranks, key=lambda each: (ranks[each], each.detected == "number"))
    found = [each.variable(as_category=True) for each in ranked[:_MOST_LABELS_TRIED]]
    unit = found[:1] if ranked and ranks[ranked[0]] < 2 else []
    if times is None:
        return _timeline(clocks, [*given, *unit], np.arange(len(history), dtype=float), history)
    # A row that is left out may be the very one that repeats a date.
    for rows in (history, history & ~table.excluded(spec).rows, in_use):
        dated = rows & ~np.isnan(times)
        # Such as patients, each with visits on days of their own.
        is_staggered = unit and not is_regular(times[dated], _FEWEST_TIMES)
        if is_staggered and not _repeated(times, [*given, *unit], dated):
            return _timeline(clocks, [*given, *unit], times, rows)
        for more in _sets_of(found):
            if _is_panel(times, given, more, dated):
                return _timeline(clocks, [*given, *more], times, rows)
    raise _repeats(table, clocks, times, series_of(given, len(in_use)), in_use)


def series_of(labels: Sequence[Variable], size: int) -> Indexes:
    """A row with a blank label is a series of its own."""
    series = np.zeros(size, np.intp)
    for each in labels:
        series = codes_of((series * size + codes_of(each.values)).astype(float))
    return series


def _clocks(table: DataTable, spec: Spec, names: Sequence[str], rows: Mask) -> list[Variable]:
    if spec.date:
        check_readable(table, table.history_column(table.headers.column(spec.date), spec))
    columns = [table.history_column(name, spec) for name in names]
    read = {each: variable for each in columns if (variable := as_read(each, int(rows.sum())))}
    clocks = clocks_of(table, spec, read, rows)
    if not clocks:
        # Row order is no stand-in for dates that can be read in two ways.
        for each in (each for each in columns if each.detected == "date"):
            check_readable(table, each)
    return clocks


def _sets_of(labels: Sequence[Variable]) -> Iterator[tuple[Variable, ...]]:
    for size in range(_MOST_LABELS_JOINED + 1):
        yield from combinations(labels, size)


def _repeated(times: Floats, labels: Sequence[Variable], rows: Mask) -> int:
    """How many rows have the time and the labels of an earlier one."""
    series = series_of(labels, len(rows))[rows]
    return len(series) - count_distinct(series * len(rows) + codes_of(times[rows]))


def _is_panel(
    times: Floats, given: Sequence[Variable], more: Sequence[Variable], rows: Mask
) -> bool:
    """Whether the labels give each row a place of its own, and `more` do so by design."""
    count = int(rows.sum())
    if _repeated(times, [*given, *more], rows):
        return False
    if not (more and count):
        return True
    # A column that parts a row or two from their twins does so by chance.
    for fewer in combinations(more, len(more) - 1):
        if _repeated(times, [*given, *fewer], rows) < _LEAST_PARTED * count:
            return False
    # Units that start at different times fill little of the whole, so each has its own span.
    moments = codes_of(times[rows])
    series = codes_of(series_of([*given, *more], len(rows))[rows].astype(float))
    first, last = np.full(series.max() + 1, count), np.zeros(series.max() + 1, np.intp)
    np.minimum.at(first, series, moments)
    np.maximum.at(last, series, moments)
    return bool(2 * len(first) <= count and count >= _LEAST_FILLED * (last - first + 1).sum())


def _timeline(
    clocks: Sequence[Variable], labels: Sequence[Variable], times: Floats, rows: Mask
) -> Timeline:
    series = series_of(labels, len(rows))
    periods, has_step = periods_in(clocks, np.where(rows, times, np.nan), series)
    return Timeline(clocks, labels, rows, series, periods, has_step)


def periods_in(clocks: Sequence[Variable], times: Floats, series: Indexes) -> tuple[Floats, bool]:
    if not clocks:  # other series' rows may lie between those of one, and are no gaps
        order = np.lexsort((times, series))
        places = np.empty(len(times))
        places[order] = np.arange(len(times))
        times = np.where(np.isnan(times), np.nan, places)
    return period_numbers(times, series, [each.kind for each in clocks] == ["date"])


def _repeats(
    table: DataTable, clocks: Sequence[Variable], times: Floats, series: Indexes, rows: Mask
) -> AmbiguityError:
    dated = np.flatnonzero(rows & ~np.isnan(times))
    order = dated[np.lexsort((times[dated], series[dated]))]
    at = int(np.argmax((np.diff(times[order]) == 0) & (np.diff(series[order]) == 0)))
    first, second = order[at : at + 2].tolist()
    name = clocks[-1].name
    return AmbiguityError(
        f"A lag or a change needs one row for each period, but {table.place(first, name)} and "
        f"{table.cell(second, name)} have the same {quoted(each.name for each in clocks)}, and no "
        "column tells such rows apart. ",
        Remedy("Add up the rows of each period", "per"),
        ", ",
        Remedy("name the groups", "by"),
        ", ",
        Remedy("name the column that says when", "date"),
        " or ",
        Remedy(f"leave {table.row_name(second)} out", "exclude", table.row(second)),
        ".",
    )
