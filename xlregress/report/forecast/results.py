"""A forecast as typed plain data: what the API returns, and the JSON."""

from datetime import date

from msgspec import Struct

from xlregress.analysis import Study
from xlregress.forecast.lines import Line
from xlregress.report import results
from xlregress.report.forecast.answer import answer_of
from xlregress.report.forecast.effects import effects_by_group
from xlregress.report.forecast.verdict import verdicts_of
from xlregress.report.forecast.view import ForecastView


class Amount(Struct, frozen=True):
    predicted: float
    lower: float
    upper: float


class PeriodAhead(Amount, frozen=True):
    date: date | None  # its first day; None where the sheet names no year
    label: str


class Subtotal(Amount, frozen=True):
    """Of the periods ahead alone."""

    label: str
    periods: int


class PastForecasts(Struct, frozen=True):
    periods: int
    mean_miss: float
    mean_miss_of_repeating: float


class Outcome(Struct, frozen=True):
    step: str
    periods: list[PeriodAhead]
    total: Amount
    average: Amount | None  # what the report gives in its place, where periods do not add up
    is_percent: bool
    subtotals: list[Subtotal]
    change_on_year: float | None  # 0.05 is 5% more
    tested: PastForecasts | None
    one_offs: list[str]


class ForecastModel(Struct, frozen=True):
    target: str
    family: str
    group: str | None
    n: int
    answer: list[str]
    verdict: results.Verdicts
    effects: list[results.EffectLine]
    forecast: Outcome
    excluded: list[results.ExcludedRow]
    findings: list[results.Remark]
    # A forecast has no one equation. These are there for programs that read every model alike.
    terms: list[results.Coefficient] = []
    predictions: list[results.Prediction] = []


def model_of(view: ForecastView, study: Study, line: Line) -> ForecastModel:
    effects = effects_by_group(view).get(line.group, [])
    findings = (*line.findings, *view.forecast.notes, *study.ledger.findings)
    return ForecastModel(
        target=view.target,
        family="forecast",
        group=line.group,
        n=line.n,
        answer=answer_of(view, line),
        verdict=results.verdicts_from(verdicts_of(view, line)),
        effects=[results.effect_line(each.predictor, each) for each in effects],
        forecast=outcome_of(view, line),
        excluded=results.excluded_rows(study.excluded_by_group.get(line.group, [])),
        findings=list(map(results.remark_of, findings)),
    )


def outcome_of(view: ForecastView, line: Line) -> Outcome:
    horizon, calendar, sums, tests = view.horizon, view.calendar, line.sums, line.backtest
    compared = view.year_on_year(line)
    return Outcome(
        step=calendar.noun,
        periods=[
            PeriodAhead(
                *sums.at(at),
                calendar.date_of(horizon.first + at) if calendar.is_dated else None,
                horizon.label(at),
            )
            for at in range(horizon.length)
        ],
        total=Amount(*sums.at(horizon.total)),
        average=None if view.adds_up else Amount(*view.over(line, horizon.length)),
        is_percent=view.unit.percent,
        subtotals=[
            Subtotal(*sums.at(at), each.name, each.stop - max(each.start, 0))
            for at, each in enumerate(horizon.subtotals, 2 * horizon.length)
        ],
        change_on_year=compared.change if compared else None,
        tested=PastForecasts(tests.tested, tests.miss(tests.predicted), tests.miss(tests.repeated))
        if tests.tested
        else None,
        one_offs=list(map(view.forecast.periods.label, line.spikes)),
    )
