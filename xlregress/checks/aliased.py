"""Columns that the data cannot estimate, and categories that make no column at all."""

from collections.abc import Iterator

from xlregress.finding import Finding
from xlregress.model.design import DesignColumn
from xlregress.model.fit import Fit
from xlregress.remedy import Message, Remedy
from xlregress.terms import Term, term_name
from xlregress.variables import worked_out
from xlregress.wording import quoted

MOST_DESCRIBED = 4


def check_aliases(fit: Fit) -> Finding | None:
    columns, predictor = fit.design.columns, fit.predictor
    sources = {
        columns[index]: [columns[at] for at in predictor.duplicated(index)]
        for index in predictor.aliased
    }
    if not sources:
        return None
    terms = list(dict.fromkeys(column.term for column in sources))
    whole = [term for term in terms if not fit.positions[term].size]
    described = [_describe(*each) for each in list(sources.items())[:MOST_DESCRIBED]]
    if len(sources) > MOST_DESCRIBED:
        described.append(f"The coefficient table marks {len(sources) - MOST_DESCRIBED:,} more.")
    tied = [c.term for column, others in sources.items() for c in (*others, column) if c.term]
    tied = list(dict.fromkeys(tied))
    if not whole:
        headline = f"These rows cannot give every coefficient of {_names(terms)}."
        advice: Message = "Merge levels, or add rows with the missing combinations."
        return Finding("aliased", "note", headline, " ".join(described), advice)
    needless = _needless(fit, whole)
    advice = (
        Remedy(f"Leave {_names(needless)} out of the predictors", "x"),
        "; the fit stays the same.",
    )
    if tied == terms:
        subject = "it adds" if len(whole) == 1 else "they add"
        headline = (
            f"{_names(whole)} cannot be estimated: {subject} nothing to the rest of the model."
        )
        return Finding("aliased", "note", headline, " ".join(described), advice)
    return Finding(
        "aliased",
        "warning",
        f"{_names(tied)} are tied together exactly, so the data cannot tell their effects apart.",
        " ".join(described),
        advice,
        bears_on=("effects",),
    )


def _needless(fit: Fit, whole: list[Term]) -> list[Term]:
    """The terms that were not estimated, but a total rather than one of its parts."""
    columns, predictor, found = fit.design.columns, fit.predictor, []
    for index, relation in zip(predictor.aliased, predictor.null_space, strict=True):
        if columns[index].term in whole:
            slopes = relation * [bool(column.term) for column in columns]
            total = columns[worked_out(slopes)]
            is_number = all(piece.level is None for piece in total.pieces)
            found.append(total.term if is_number else columns[index].term)
    return list(dict.fromkeys(found))


def _names(terms: list[Term]) -> str:
    return quoted(map(term_name, terms))


def _describe(column: DesignColumn, sources: list[DesignColumn]) -> str:
    others = [source.name for source in sources if source.term]
    if len(others) > 1:
        return f'"{column.name}" is an exact combination of {quoted(others)}.'
    if others:
        return f'"{column.name}" duplicates "{others[0]}".'
    if not sources and any(piece.level is not None for piece in column.pieces):
        return f'No row has "{column.name}".'
    return f'"{column.name}" is the same in every row.'


def check_single_levels(fit: Fit) -> Iterator[Finding]:
    for factor, (only, *others) in fit.design.levels.items():
        if not others:
            yield Finding(
                "one_level",
                "note",
                f'"{factor}" is the same in every fitted row, so it has no effect to estimate.',
                f'It is always "{only.level}".',
                (Remedy("Leave it out of the predictors", "x"), "."),
            )
