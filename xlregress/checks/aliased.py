"""Columns that the data cannot estimate, and categories that make no column at all."""

from collections.abc import Iterator

from xlregress.finding import Finding
from xlregress.model.design import DesignColumn
from xlregress.model.fit import Fit
from xlregress.remedy import Remedy
from xlregress.terms import Term, term_name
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
    # A coefficient that is kept also carries the effect of the column that duplicates it.
    shared = any(source.term for each in sources.values() for source in each)
    if shared:
        described.append("A column that was kept also carries the effect of its duplicate.")
    return Finding(
        "aliased",
        "warning" if whole and shared else "note",
        f"{_names(terms)} cannot be estimated: "
        f"{'it adds' if len(terms) == 1 else 'they add'} nothing to the rest of the model."
        if whole == terms
        else f"These rows cannot give every coefficient of {_names(terms)}.",
        " ".join(described),
        (Remedy(f"Leave {_names(whole)} out of the predictors", "x"), "; the fit stays the same.")
        if whole
        else "Merge levels, or add rows with the missing combinations.",
    )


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
