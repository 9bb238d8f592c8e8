"""The table and the chart of drivers."""

import math
from dataclasses import replace

import numpy as np

from xlregress.formats import Format, rounded, significant
from xlregress.report.drivers import Driver, effect_unit
from xlregress.report.parts import Axis, Chart, Column, Series, Table
from xlregress.report.sections.stacking import stacked
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView

MOST_BARS = 15


def effect_heading(view: ModelView) -> str:
    return f"Difference in {view.target}"


def table(subject: Subject) -> list[Table]:
    lines = ([driver for each in drivers for driver in each] for drivers in subject.drivers)
    return stacked(subject, map(_table, subject.views, lines))


def _table(view: ModelView, drivers: list[Driver]) -> list[Table]:
    if not drivers:
        return []
    unit = effect_unit(view)
    formats = [significant(max(abs(d.effect), (d.upper - d.lower) / 2), 3, unit) for d in drivers]
    note = "Each line holds the other predictors the same. " if len(view.effects) > 1 else ""
    if any(driver.averaged for driver in drivers):
        note += "Where a predictor is in an interaction, its line is an average over the rows. "
    if view.predictor.has_intervals and not all(driver.is_clear for driver in drivers):
        note += '"Unclear" means that the range includes zero, not that there is no link.'
    return [
        Table(
            "drivers",
            "drivers",
            f"What goes with {view.target}",
            [
                Column("Predictor", [driver.predictor for driver in drivers]),
                Column("Change", [driver.change for driver in drivers]),
                Column(effect_heading(view), [driver.effect for driver in drivers], formats),
                Column(f"{view.level} low", [driver.lower for driver in drivers], formats),
                Column(f"{view.level} high", [driver.upper for driver in drivers], formats),
                Column("Direction", [_direction(driver) for driver in drivers]),
            ],
            note.strip(),
        )
    ]


def _direction(driver: Driver) -> str:
    if math.isnan(driver.effect):
        return "Not estimable"
    if math.isnan(driver.lower):
        return ""
    return "Unclear" if not driver.is_clear else "Higher" if driver.effect > 0 else "Lower"


def ranges_chart(view: ModelView, bars: dict[str, Driver], title: str, axis: str = "") -> Chart:
    """A point with its interval for each label."""
    effect, lower, upper = np.array([(d.effect, d.lower, d.upper) for d in bars.values()]).T
    positions = np.arange(len(bars), dtype=np.float64)
    unit = effect_unit(view)
    return Chart(
        "drivers",
        "drivers",
        title,
        f"{title}: the estimate and its {view.level} range, from "
        f"{rounded(effect.min(), 3, unit)} at the lowest to {rounded(effect.max(), 3, unit)} at "
        "the highest.",
        Axis(effect_heading(view), significant(float(np.abs(effect).max()), 3, unit)),
        Axis(axis, Format(), tuple(bars)),
        [
            Series("line", "", np.zeros(2), np.array([-0.5, len(bars) - 0.5]), role="guide"),
            Series("ranges", "", effect, positions, lower, upper, list(bars)),
        ]
        if view.predictor.has_intervals
        else [Series("points", "", effect, positions, labels=list(bars))],
    )


def chart(subject: Subject) -> list[Chart]:
    """Where there are too many, each predictor shows its largest differences."""
    if subject.by:
        return []
    view, drivers = subject.views[0], subject.drivers[0]
    known = [[d for d in each if math.isfinite(d.effect)] for each in drivers]
    total = sum(map(len, known))
    if total < 2:
        return []
    if total > MOST_BARS:
        quota = max(3, MOST_BARS // len(known))
        known = [sorted(each, key=lambda d: -d.weight)[:quota] for each in known]
    shown = [driver for each in known for driver in each][:MOST_BARS]
    title = f"Size of each link with {view.target}"
    drawn = ranges_chart(view, {driver.label: driver for driver in shown}, title)
    note = f"Lines show the {view.level} range."
    if total > len(shown):
        note = f"{len(shown)} of {total:,} are drawn, from the strongest predictors. {note}"
    return [replace(drawn, note=note)]
