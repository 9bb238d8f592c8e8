"""What is kept of a forecast, and how it compares with what has happened since."""

from collections.abc import Iterator

import numpy as np

from xlregress.forecast.lines import Line
from xlregress.forecast.run import Forecast
from xlregress.formats import points_text, rounded, significant, to_digits
from xlregress.rerun.changes import SAME, Change, Changes, Facts
from xlregress.rerun.runs import warnings_of
from xlregress.saved import Figures, Promise, Run
from xlregress.wording import counted, listed

_MOST_KEPT = 20_000  # periods, over all groups; past it only the total's are kept
_DIGITS = 7  # so that saving in another program changes nothing
_MOST_NAMED = 4


def run_of_forecast(forecast: Forecast) -> Run:
    is_kept = len(forecast.lines) * forecast.horizon.length <= _MOST_KEPT
    figures = [
        Figures(
            line.group,
            line.n,
            {},
            {},
            warnings_of(line.findings),
            {},
            _promise(forecast, line) if is_kept else None,
        )
        for line in forecast.lines
    ]
    return Run(figures, total=_promise(forecast, forecast.whole) if forecast.is_grouped else None)


def _promise(forecast: Forecast, line: Line) -> Promise:
    horizon = forecast.horizon
    totals = (line.sums.at(horizon.running(count + 1)) for count in range(horizon.length))
    kept = [[to_digits(number, _DIGITS) for number in each] for each in totals]
    return Promise(horizon.label(0), [(a, b, c) for a, b, c in kept])


def compare_forecasts(before: Run, forecast: Forecast) -> Changes:
    now, promises = (
        run_of_forecast(forecast),
        {each.group: each.forecast for each in before.figures},
    )
    lines = [*forecast.lines, *([forecast.whole] if forecast.is_grouped else [])]
    groups, today = set(promises), {each.group for each in forecast.lines}
    # The total of other groups is another total.
    promises |= {None: before.total if groups == today else None} if forecast.is_grouped else {}
    told = {
        line.group: _Told(forecast, line, promise)
        for line in lines
        if (promise := promises.get(line.group))
    }
    whole = told.get(forecast.whole.group)
    sentences = list(whole.sentences()) if whole else []
    if outside := [group for group, each in told.items() if each is not whole and each.is_outside]:
        sentences.append(f"Outside their ranges: {listed(outside, _MOST_NAMED)}.")
    for count, what in ((len(today - groups), "New"), (len(groups - today), "Lost")):
        sentences += [f"{what} since the last run: {counted(count, 'group')}."] if count else []
    known = {code for each in before.figures for code in each.warnings}
    gained = [words for e in now.figures for code, words in e.warnings.items() if code not in known]
    rows = [sum(each.n for each in run.figures) for run in (before, now)]
    differs = (before.figures, before.total) != (now.figures, now.total)
    facts = Facts(rows[0], rows[1], forecast.is_grouped, 0, 0, {}, (), tuple(gained), (), differs)
    figures = [change for each in told.values() for change in each.changes()]
    return Changes(figures, gained, sentences if differs else [SAME], facts)


class _Told:
    """One line's last forecast, beside what has happened and what is forecast now."""

    def __init__(self, forecast: Forecast, line: Line, promise: Promise) -> None:
        self._forecast, self._line, self._totals = forecast, line, promise.running_totals
        horizon = forecast.horizon
        ages = range(len(line.history) + 1)
        found = next((age for age in ages if horizon.label(-age) == promise.first), None)
        self._age = age = found or 0
        actual = line.actual(-age, min(len(self._totals) - age, 0))
        # A total is known only as far as its first gap.
        self._passed = int(np.cumprod(~np.isnan(actual)).sum())
        self._actual = float(actual[: self._passed].sum())
        self._left = 0 if found is None else min(len(self._totals) - age, horizon.length)

    @property
    def is_outside(self) -> bool:
        _, low, high = self._totals[self._passed - 1]
        return self._passed > 0 and not low <= self._actual <= high

    def changes(self) -> Iterator[Change]:
        return filter(None, (self._against_actual(), self._against_today()))

    def sentences(self) -> Iterator[str]:
        if change := self._against_actual():
            before, now = change.before or 0, change.now or 0
            size = f"{abs(now / before - 1):.1%}" if before > 0 else ""
            if self._forecast.periods.records.target.unit.percent:
                size = points_text(abs(now - before))
            way = "above" if now > before else "below"
            how = f"{size} {way} it and " if size and now != before else ""
            side = "outside" if self.is_outside else "within"
            yield (
                f"The last forecast for {self._past} was {self._text(before)}. "
                f"The actual figure was {self._text(now)}: {how}{side} its range."
            )
        if change := self._against_today():
            then, today = self._text(change.before or 0), self._text(change.now or 0)
            moved = f"has moved from {then} to {today}" if then != today else f"is still {today}"
            yield f"The forecast for {self._ahead} {moved}."

    @property
    def _past(self) -> str:
        return self._forecast.horizon.between(-self._age, self._passed - self._age)

    @property
    def _ahead(self) -> str:
        return self._forecast.horizon.between(0, self._left)

    def _against_actual(self) -> Change | None:
        if not self._passed:
            return None
        then, figure = self._totals[self._passed - 1][0], f"{self._past}: forecast, then actual"
        return self._change(figure, self._passed, then, self._actual)

    def _against_today(self) -> Change | None:
        if self._left <= 0:
            return None
        age, left = self._age, self._left
        then = self._totals[age + left - 1][0] - (self._totals[age - 1][0] if age else 0)
        now = self._line.sums.at(self._forecast.horizon.running(left))[0]
        return self._change(f"{self._ahead}: forecast", left, then, now)

    def _change(self, figure: str, periods: int, then: float, now: float) -> Change:
        count = 1 if self._forecast.periods.amount == "flow" else periods
        unit = self._forecast.periods.records.target.unit
        form = significant(max(abs(then), abs(now)) / count, 3, unit)
        now = to_digits(now, _DIGITS)
        return Change(self._line.group, figure, then / count, now / count, form)

    def _text(self, value: float) -> str:
        return rounded(value, 3, self._forecast.periods.records.target.unit)
