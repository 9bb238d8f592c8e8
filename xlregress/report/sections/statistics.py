"""The tables of how well a model fits: its measures, its tests, and its rivals."""

import math
from collections.abc import Sequence

from xlregress.formats import COUNT, P_VALUE, PERCENT, Format, fixed, significant, to_digits
from xlregress.model import inference
from xlregress.model.comparison import ComparedModel
from xlregress.model.family import Measure
from xlregress.model.importance import MOST_TERMS_FOR_ALL_ORDERS
from xlregress.report.parts import Column, Table
from xlregress.report.sections.stacking import stacked
from xlregress.report.subject import Subject
from xlregress.report.view import FullView, ModelView
from xlregress.terms import term_name
from xlregress.wording import marked_as_points


def _sized(values: Sequence[float], digits: int) -> list[Format]:
    return [significant(to_digits(value, digits), digits) for value in values]


def fit(subject: Subject) -> list[Table]:
    """A measure to a line or, where there are groups, a group to a line."""
    if not subject.by:
        view = subject.views[0]
        labels, values, formats = zip(*_measures(view), strict=True)
        columns = [Column("Measure", labels), Column("Value", values, formats)]
        return [Table("fit", "statistics", "Fit", columns, _fit_note(view))]
    lines = (
        [Column(label, [value], form) for label, value, form in _measures(view, grouped=True)]
        for view in subject.views
    )
    return stacked(subject, ([Table("fit", "statistics", "Fit", line)] for line in lines))


def _measures(view: ModelView, grouped: bool = False) -> list[tuple[str, float, Format]]:
    family, tested, lines = view.family, view.tested, []
    for measure in family.measures:
        if (value := view.measures.get(measure.key)) is not None:
            form = significant(value, 3) if view.is_rounded else measure.format(value)
            lines.append((family.qualified(measure, view.problem).label, value, form))
    if not grouped:
        df = view.n - len(view.predictor.coefficients) + len(view.predictor.aliased)
        lines += [("Rows", view.n, COUNT), ("Residual degrees of freedom", df, COUNT)]
    if view.event:
        from xlregress.report.outcomes.words import unseen_measures

        lines += [
            (label, value, fixed(2 if view.is_rounded else 4))
            for label, value in unseen_measures(tested).items()
            if grouped or not math.isnan(value)
        ]
    elif tested or grouped:
        miss, naive = (tested.rmse, tested.naive_rmse) if tested else (math.nan, math.nan)
        size = view.amount if grouped or view.is_rounded else significant(miss, 5, view.unit)
        lines += [
            ("Out-of-sample RMSE", miss, size),
            ("Naive RMSE" if grouped else "Out-of-sample RMSE of a naive guess", naive, size),
        ]
    return lines


def _fit_note(view: ModelView) -> str:
    notes = ["Sums of squares are weighted."] if view.problem.weights is not None else []
    notes = notes if view.is_linear else []
    if tested := view.tested:
        how = "each row predicted from all the others"
        if not view.is_linear:
            how = "each part of the rows predicted from the other parts"
        if tested.unit:
            how = f"each {tested.unit} predicted from others"
        elif tested.split is not None:
            how = "the latest rows predicted from the earlier ones"
        notes.append(
            f"Out of sample means {how} ({tested.tested:,} tested); the naive guess is "
            f"{tested.naive}."
        )
    return " ".join(notes)


def anova(view: FullView) -> list[Table]:
    found, nan = view.analysis.statistics, math.nan
    if not isinstance(found, inference.FitStatistics):
        return [_deviances(view)]
    squares = [found.ss_model, found.ss_residual, found.ss_total]
    means = [found.ss_model / (found.df_model or nan), found.residual_mean_square, nan]
    size = significant(found.residual_mean_square or found.ss_total, 4)
    df = [found.df_model, found.df_residual, found.df_model + found.df_residual]
    columns = [
        Column("Source", ["Regression", "Residual", "Total"]),
        Column("df", df, COUNT),
        Column("Sum of squares", squares, size),
        Column("Mean square (SS/df)", means, size),
        Column("F", [found.f, nan, nan], fixed(2)),
        Column("p", [found.f_p, nan, nan], P_VALUE),
    ]
    method = view.errors
    note = f"F is a Wald test with errors that are {method}." if method else ""
    return [Table("anova", "statistics", "Analysis of variance", columns, note)]


def _deviances(view: FullView) -> Table:
    found, nan = view.analysis.statistics, math.nan
    left, total = view.measures["deviance"], view.measures["null_deviance"]
    test = inference.FTest(found.df_model, found.f, found.f_p)
    columns = [
        Column("Source", ["Regression", "Residual", "Total"]),
        Column(
            "df", [found.df_model, found.df_residual, found.df_model + found.df_residual], COUNT
        ),
        Column("Deviance", [total - left, left, total], fixed(2)),
        _test_column(view, [test, None, None]),
        Column("p", [found.f_p, nan, nan], P_VALUE),
    ]
    note = f"The test is Wald's, with errors that are {view.errors}." if view.errors else ""
    return Table("anova", "statistics", "Analysis of deviance", columns, note)


def _test_column(view: ModelView, tests: Sequence[inference.FTest | None]) -> Column:
    """A yes/no target has no variance to estimate, so its tests are chi-squares."""
    values = [each.f * (each.df if view.event else 1) if each else math.nan for each in tests]
    return Column("Chi-square" if view.event else "F", values, fixed(2))


def terms(view: FullView) -> list[Table]:
    analysis, terms, share = view.analysis, view.problem.terms, view.family.explained.label
    share = share if view.is_linear else share.lower()
    tests = [analysis.term_tests[term] for term in terms]
    inflation = [analysis.inflation[term] for term in terms]
    columns = [
        Column("Term", [term_name(term) for term in terms]),
        Column("df", [test.df for test in tests], COUNT),
        _test_column(view, tests),
        Column("p", [test.p for test in tests], P_VALUE),
        Column(f"Share of {share}", [analysis.shares[term] for term in terms], PERCENT),
        Column("GVIF", inflation, _sized(inflation, 3)),
    ]
    kind = "Type II" if view.is_linear else "Type II, by Wald's test"
    sampled = len(view.problem.terms) > MOST_TERMS_FOR_ALL_ORDERS
    note = (
        f"Each term is tested after the others ({kind}). The shares add up to {share}"
        f"{', and are estimated from a sample of orderings' if sampled else ''}. "
        "GVIF is 1 where a term has nothing in common with the others."
    )
    return [Table("terms", "statistics", "Each term as a whole", columns, note)]


def comparison(view: FullView) -> list[Table]:
    candidates, nan = view.analysis.candidates, math.nan
    if not candidates:
        return []
    misses = [each.out_of_sample.rmse if each.out_of_sample else nan for each in candidates]
    unseen, best = [Column("Out-of-sample RMSE", misses, _sized(misses, 4))], "RMSE"
    if view.event:
        from xlregress.report.outcomes.words import unseen_columns

        unseen, best = unseen_columns([each.out_of_sample for each in candidates]), "Brier score"
    columns = [
        Column("Model", [each.name for each in candidates]),
        Column("Coefficients", [each.coefficients for each in candidates], COUNT),
        *(_compared(measure, candidates) for measure in view.family.compared),
        *unseen,
        _test_column(view, [each.nested for each in candidates]),
        Column("p", [each.nested.p if each.nested else nan for each in candidates], P_VALUE),
    ]
    note = f"All are fitted and tested on the same rows. The lowest out-of-sample {best} is best."
    if any(each.nested for each in candidates):
        test = "classical F test" if view.is_linear else "test of deviance"
        note += (
            f" The {test} sets a model against the first, where one of the two contains the other."
        )
    return [Table("comparison", "comparison", "Models compared", columns, note)]


def _compared(measure: Measure, models: Sequence[ComparedModel]) -> Column:
    values = [measure.of(each.statistics) for each in models]
    return Column(measure.label, values, measure.format(max(values)))


def misses_compared(view: ModelView) -> list[Table]:
    names, misses = [name for name, _ in view.rivals], [miss for _, miss in view.rivals]
    heading = marked_as_points("Typical miss", view.unit.percent)
    columns = [Column("Model", names), Column(heading, misses, view.amount)]
    if view.event:
        columns[1] = Column("Rank", list(range(1, len(names) + 1)), COUNT)
    note = "All are fitted to the same rows, and tested on rows unseen. The best comes first."
    return [Table("comparison", "comparison", "Models compared", columns, note)]
