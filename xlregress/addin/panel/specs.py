"""From the panel's choices to the Spec that every door hands to the pipeline."""

from collections.abc import Sequence

from msgspec import structs

from xlregress.addin.panel.choices import Choices
from xlregress.data.tables.table import DataTable
from xlregress.errors import DataError, UsageError
from xlregress.formula import Weighting, columns_of, parse_formula
from xlregress.remedy import Remedy
from xlregress.spec import Case, Spec
from xlregress.terms import Factor, Headers, Term, distinct, term_name


def reading_spec(choices: Choices, table: DataTable) -> Spec:
    """How the cells are read, with no model yet."""
    return Spec(
        y="",
        sheet=choices.sheet,
        range=choices.range,
        header=choices.header,
        visible_only=bool(table.hidden_count) and not choices.with_hidden,
        decimal=choices.decimal,
        date_order=choices.date_order,
    )


def model_spec(choices: Choices, table: DataTable) -> Spec:
    _check(choices)
    headers, terms = table.headers, terms_of(choices, table.headers)
    compare = tuple(filter(str.strip, choices.compare))
    in_model = columns_of(terms)
    in_any = {*in_model, *columns_of(term for text in compare for term in headers.terms(text))}
    picks = [pick for pick in choices.picks if pick.name in in_any]
    target = Factor(choices.target, "log" if choices.log_target else None)
    descends = choices.solver == "gradient-descent"
    return structs.replace(
        reading_spec(choices, table),
        y=written([(target,)], headers),
        x=tuple(written([term], headers) for term in terms),
        categorical=tuple(
            p.name for p in picks if "category" in p.forms and p.detected not in ("text", "code")
        ),
        reference={p.name: p.reference for p in picks if p.reference and p.has_levels},
        intercept=choices.intercept,
        confidence=round((choices.confidence or 0) / 100, 14),
        predict=_cases(choices, in_model),
        weights=_weights(choices, headers),
        robust=None if choices.errors == "cluster" else choices.errors,
        cluster=choices.cluster if choices.errors == "cluster" else None,
        by=choices.by,
        compare=compare,
        inverse=tuple(value for value in choices.inverse if value is not None),
        toolpak=choices.toolpak,
        solver=choices.solver,
        learning_rate=choices.learning_rate if descends else None,
        iterations=_whole(choices.iterations) if descends else None,
        scaling=choices.scaling or not descends,
    )


def terms_of(choices: Choices, headers: Headers) -> tuple[Term, ...]:
    """An interaction joins the first form of each column: a date's trend, not its seasons."""
    picks = choices.predictors
    terms: list[Term] = [(factor,) for pick in picks.values() for factor in pick.factors]
    terms += [
        (picks[one].factors[0], picks[other].factors[0])
        for one, other in choices.interactions
        if one != other and one in picks and other in picks
    ]
    terms += [term for text in choices.terms if text.strip() for term in headers.terms(text)]
    if not terms:
        raise UsageError("Tick at least one predictor.")
    return distinct(terms)


def written(terms: Sequence[Term], headers: Headers) -> str:
    """Text that reads back as these terms, even beside a column whose header is "a:b"."""
    plain = " + ".join(map(term_name, terms))
    # poly(a, 1) is another way to write the column a.
    guarded = " + ".join(
        ":".join(str(each) if each.function else f"poly({each}, 1)" for each in term)
        for term in terms
    )
    for text in (plain, guarded):
        if headers.terms(text) == tuple(terms):
            return text
    raise _clash(plain)


def _weights(choices: Choices, headers: Headers) -> str | None:
    if choices.weights is None:
        return None
    wanted = Weighting(choices.weights, choices.weights_power)
    if parse_formula(Spec(y=choices.target, weights=str(wanted)), headers).weights != wanted:
        raise _clash(str(wanted))
    return str(wanted)


def _clash(text: str) -> DataError:
    return DataError(
        f'A header makes "{text}" readable in two ways. Rename that column in the sheet.'
    )


def _cases(choices: Choices, names: Sequence[str]) -> tuple[Case, ...]:
    values = {pick.name: pick.cases for pick in choices.picks if pick.name in names}
    return tuple(
        {name: cases[at] if at < len(cases) else None for name, cases in values.items()}
        for at in range(choices.cases)
    )


def _whole(count: float | None) -> int | None:
    """A fraction becomes a count that Spec refuses."""
    return None if count is None else int(count) if count % 1 == 0 else 0


def _check(choices: Choices) -> None:
    if not choices.target:
        raise UsageError("No column of this range holds numbers, so there is nothing to predict.")
    if not 0 < (choices.confidence or 0) < 100:
        raise UsageError(
            Remedy("The confidence level", "confidence"), " must lie between 0 and 100, such as 95."
        )
    if choices.errors == "cluster" and not choices.cluster:
        raise UsageError(Remedy("Choose the column that groups the rows", "cluster"), ".")
