"""A stretch of rows that repeats an earlier one, as when a block is pasted in twice."""

import numpy as np

from xlregress.arrays import count_distinct, distinct_values
from xlregress.checks.evidence import Evidence
from xlregress.checks.least_squares.sensitivity import without_rows
from xlregress.checks.repeats import row_keys
from xlregress.context import codes_of
from xlregress.finding import Finding
from xlregress.model.family import LINEAR
from xlregress.remedy import Remedy
from xlregress.wording import counted

# The stretch must hold this many different values of the target, or it could be chance.
LEAST_DISTINCT = 8
WARNING_SHARE = 0.1


def check_pasted(evidence: Evidence) -> Finding | None:
    fit = evidence.fit
    target, context, most = fit.problem.actual, fit.problem.context, fit.n - LEAST_DISTINCT
    if fit.is_exact or count_distinct(target.values) > most:
        return None
    others = (*fit.problem.predictors, *context.unused, *filter(None, [context.time]))
    keys = row_keys([target, *others])
    if count_distinct(keys) > most:
        return None
    cases = codes_of(target.values)
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(first[codes] < np.arange(fit.n))
    stretches = np.cumsum(np.diff(repeats, prepend=-2) > 1)
    in_step = np.bincount(stretches[1:], np.diff(first[codes[repeats]]) == 1, stretches.size + 1)
    distinct = np.bincount(
        distinct_values(stretches * fit.n + cases[repeats]) // fit.n, None, len(in_step)
    )
    lengths = np.bincount(stretches, minlength=len(in_step))
    copies = repeats[((distinct >= LEAST_DISTINCT) & (2 * in_step > lengths))[stretches]]
    if not copies.size:
        return None
    rows = evidence.row_numbers(copies)
    spans = [
        f"{each[0]}:{each[-1]}" for each in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
    ]
    after = f" {without_rows(evidence, copies).text}" if evidence.family is LINEAR else ""
    return Finding(
        "pasted_rows",
        "warning" if len(rows) >= WARNING_SHARE * fit.n else "note",
        "Some rows repeat earlier ones, in the same order.",
        f"There are {counted(len(rows), 'such row')}, from row {rows[0]} to row {rows[-1]}. A "
        "copy counts as new evidence, so the ranges are too narrow and the miss looks too small."
        + after,
        ("If they were pasted twice, ", Remedy("refit without these rows", "exclude", spans), "."),
        rows,
    )
