"""The outline, title, answer and verdict of a report on one effect."""

import math
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from xlregress.data.dataset import Ledger
from xlregress.formats import COUNT, significant, to_digits
from xlregress.report.drivers import Driver
from xlregress.report.outline import SUPPORT
from xlregress.report.parts import Figure, Level, Part, Sentence, Verdict
from xlregress.report.questions.focus import charts, cost, words
from xlregress.report.questions.focus.audit import audit_of, rough_cost
from xlregress.report.questions.focus.comparison import Comparison, compared
from xlregress.report.questions.focus.details import details
from xlregress.report.questions.focus.tables import effect_format, tables_of
from xlregress.report.questions.question import Question
from xlregress.report.sections import since_last_run, verdict
from xlregress.report.sections.stacking import stacked
from xlregress.report.subject import FullSubject, Section, Subject, about_run
from xlregress.report.view import FullView, ModelView
from xlregress.wording import marked_as_points

# Controls that blur each other do the focus no harm, and its own range shows any blur of its own.
_ABOUT_CONTROLS = ("collinearity", "aliased")
_FEWEST_IN_GROUP = 10


def _title(subject: Subject) -> str:
    target, column = subject.formula.target.column, subject.formula.focus
    if subject.views and subject.views[0].event:
        target = f"the {subject.views[0].quantity}"
    if any(view.focus and view.focus.groups for view in subject.views):
        return f"The gap in {target} by {column}"
    return f"How {target} goes with {column}"


def _full(subject: FullSubject) -> Iterator[Part]:
    every = list(map(compared, subject.views, subject.drivers))
    audits = list(filter(None, map(audit_of, subject.views, every)))
    total = sum(group.to_close for audit in audits for group in audit.groups)
    yield from _parts(subject, every, words.cost_sentences(every, audits), total)
    if audits:
        yield cost.shortfall_list(audits, every[0].focus.column)
        yield cost.cost_sheet(audits, subject.by)


def _shared(subject: Subject) -> Iterator[Part]:
    """Nobody is listed or counted as falling short."""
    every = list(map(compared, subject.views, subject.drivers))
    costs = [rough_cost(each) for each in every if each.known and each.is_audit]
    total = to_digits(sum(costs), 2) if costs else math.nan
    return _parts(
        subject, every, [] if math.isnan(total) else [words.closing_cost(every, total)], total
    )


def _parts(
    subject: Subject, every: Sequence[Comparison], cost: Sequence[str], total: float
) -> Iterator[Part]:
    first = every[0]
    if subject.by:
        yield from map(Sentence, words.groups_answer(every, subject.by, cost))
        yield Figure("Groups", len(every), COUNT)
    else:
        yield from map(Sentence, words.one_answer(first, cost))
        yield from _figures(first)
    if cost and total > 0:
        show = significant(total, 3, first.view.unit)
        yield Figure("Cost to close", total, show, "Raising each row by its group's adjusted gap")
    yield Figure("Rows fitted", sum(view.n for view in subject.views), COUNT)
    if not subject.by:
        yield from charts.along_number(first)
    yield from charts.raw_and_adjusted(every, subject.by)
    if not subject.by and first.leading:
        yield from charts.portions(first, first.leading)
    yield from stacked(subject, map(tables_of, every))


def _figures(found: Comparison) -> Iterator[Figure]:
    gap, view = found.leading, found.view
    if gap is None:
        return
    show = effect_format(view, gap.raw, gap.adjusted)
    change = gap.raw.change if gap.raw.step is None else f"{found.focus.column} {gap.raw.change}"
    if elasticity := found.elasticity(gap.adjusted):
        yield Figure(
            "Elasticity",
            elasticity.estimate,
            significant(elasticity.estimate, 3),
            f"% change in {view.target} for 1% more {found.focus.column}",
        )
    noun = marked_as_points(found.noun, view.link.in_points(view.unit))
    yield Figure(f"Raw {noun}", gap.raw.size, show, change)
    if found.controls:
        lower, upper = show(gap.adjusted.lower), show(gap.adjusted.upper)
        hint = f"{view.level} range: {lower} to {upper}" if lower else change
        yield Figure(f"Adjusted {noun}", gap.adjusted.size, show, hint)


def _answer(view: ModelView, drivers: Sequence[Driver]) -> list[str]:
    found = compared(view, drivers)
    audit = audit_of(view, found) if isinstance(view, FullView) else None
    return words.one_answer(found, words.cost_sentences([found], [audit] if audit else []))


def _judge(view: ModelView, drivers: Sequence[Driver], ledger: Ledger) -> tuple[Verdict, Verdict]:
    found = compared(view, drivers)
    findings = tuple(each for each in view.card.findings if each.code not in _ABOUT_CONTROLS)
    effect, _ = verdict.verdicts_of(
        replace(view, card=replace(view.card, findings=findings)), drivers, ledger
    )
    if found.leading is None:
        # A group that has nobody to compare takes nothing from the other groups.
        level: Level = "weak" if view.group is None else "caution"
        effect = Verdict("effects", level, "These rows cannot measure it.")
    elif effect.level == "sound":
        effect = _by_size(found)
    return replace(effect, name=f"The {found.noun}"), verdict.verdicts_of(view, drivers, ledger)[1]


def _by_size(found: Comparison) -> Verdict:
    assert found.leading is not None
    told = found.leading.adjusted
    sizes = [each.rows for each in found.focus.groups if each.level in (told.level, told.against)]
    if min(sizes, default=_FEWEST_IN_GROUP) < _FEWEST_IN_GROUP:
        reason = (
            f"One of the groups has fewer than {_FEWEST_IN_GROUP} rows, so a few cases decide it."
        )
        return Verdict("effects", "caution", reason)
    return Verdict("effects", "sound", "The checks found nothing that would change this answer.")


def _verdicts(subject: Subject) -> list[Verdict]:
    """Predictions are judged only where some were asked for."""
    both = verdict.verdicts(subject, _judge)
    return both if any(view.new.rows for view in subject.views) else both[:1]


FOCUS = Question(
    outline=(
        about_run(verdict.alerts),
        Section(_full, _shared),
        about_run(since_last_run.news),
        about_run(_verdicts),
        *SUPPORT,
    ),
    title=_title,
    answer=_answer,
    verdicts=_judge,
    details=details,
)
