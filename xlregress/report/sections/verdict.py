"""How far to trust the answer: the alerts, the verdict and the report card."""

from collections.abc import Sequence
from dataclasses import replace

from xlregress.data.dataset import Ledger
from xlregress.finding import Finding
from xlregress.report.parts import Alert, Part, Passed, Verdict
from xlregress.report.subject import Subject
from xlregress.report.view import ModelView
from xlregress.wording import counted, listed

_EXPLAINS_LITTLE = 0.25
_FATAL = ("leakage", "not_converged", "no_degrees_of_freedom")
_AT_TOP = ("rows_lost", "hidden_rows", "group_not_fitted", "not_converged", "diverged")


def findings_of(views: Sequence[ModelView], grouped: bool, ledger: Ledger) -> list[Finding]:
    """Warnings first. What several groups have in common is one finding, which names them."""
    alike: dict[tuple[str, str], list[tuple[str, Finding]]] = {}
    for view in views:
        for finding in view.card.findings:
            key = finding.headline, finding.severity
            alike.setdefault(key, []).append((str(view.group), finding))
    found = [_merged(each) if grouped else each[0][1] for each in alike.values()]
    return sorted([*found, *ledger.findings], key=lambda each: each.severity != "warning")


def _merged(alike: list[tuple[str, Finding]]) -> Finding:
    names, first = listed(dict.fromkeys(name for name, _ in alike), 4), alike[0][1]
    detail = first.detail
    if any(finding.detail != detail for _, finding in alike):
        detail = " ".join(f"{name}: {finding.detail}" for name, finding in alike[:3])
    rows = tuple(sorted(row for _, finding in alike for row in finding.rows))
    return replace(first, headline=f"{names}: {first.headline}", detail=detail, rows=rows)


def alerts(subject: Subject) -> list[Alert]:
    headlines = (finding.headline for finding in subject.findings if finding.code in _AT_TOP)
    return list(map(Alert, (*headlines, *subject.withheld)))


def card(subject: Subject) -> list[Part]:
    cards = [view.card for view in subject.views]
    passed = (name for name in cards[0].passed if all(name in each.passed for each in cards))
    return [*subject.findings, *map(Passed, passed)]


def verdict(subject: Subject) -> list[Verdict]:
    if not subject.views:
        return [
            Verdict("caution", "This summary has no figures to judge. Ask for the full report.")
        ]
    return [_verdict(subject.views, subject.findings)]


def _verdict(views: Sequence[ModelView], findings: Sequence[Finding]) -> Verdict:
    warnings = [finding for finding in findings if finding.severity == "warning"]
    fatal = next(
        (finding for finding in findings if finding.code in _FATAL and finding in warnings), None
    )
    if fatal and all(any(f.code == fatal.code for f in v.card.findings) for v in views):
        return Verdict("weak", fatal.headline)
    tests = [view.tested for view in views]
    if all(test and test.rmse >= test.naive_rmse for test in tests):
        return Verdict(
            "weak",
            "The model predicts unseen rows no better than a simple guess.",
        )
    warned = sum(any(f.severity == "warning" for f in v.card.findings) for v in views)
    if len(views) > 1 and warned:
        return Verdict(
            "caution", f"The checks raised warnings for {warned:,} of the {len(views):,} groups."
        )
    if len(warnings) == 1:
        return Verdict("caution", warnings[0].headline)
    if warnings:
        count = counted(len(warnings), "warning")
        return Verdict("caution", f"{warnings[0].headline} The report card has {count} in all.")
    if all(_share_explained(view) < _EXPLAINS_LITTLE for view in views):
        return Verdict(
            "caution",
            "The checks found nothing wrong, but the model explains little. Use it for averages, "
            "not for single cases.",
        )
    return Verdict("sound", "The checks found nothing that would change these conclusions.")


def _share_explained(view: ModelView) -> float:
    """A share of the uncentred variation is near 1 for any target that lies far from 0."""
    tested = view.tested
    if view.problem.intercept or tested is None or not tested.naive_rmse:
        return view.explained
    return 1 - (tested.rmse / tested.naive_rmse) ** 2
