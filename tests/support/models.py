"""Fits and report cards straight from arrays."""

import numpy as np

from xlregress.checks.card import NewCases, review
from xlregress.checks.evidence import Evidence
from xlregress.context import Context
from xlregress.model import inference
from xlregress.model.family import LINEAR
from xlregress.model.fit import fit_model
from xlregress.model.problem import Problem
from xlregress.model.ranges.allowance import allow_for
from xlregress.terms import Headers, distinct
from xlregress.variables import Variable

FIRST_ROW = 2


def variables_of(columns):
    return {name: _variable(name, np.asarray(values)) for name, values in columns.items()}


def _variable(name, values):
    if values.dtype.kind == "M":
        return Variable(name, "date", values.astype("datetime64[D]").astype(float))
    if values.dtype.kind in "UO":
        levels, codes = np.unique(values, return_inverse=True)
        return Variable(name, "category", codes.astype(float), tuple(map(str, levels)))
    return Variable(name, "number", values.astype(float))


def fit_of(columns, x=None, y="y", **options):
    headers = Headers(columns, "the table")
    ((target,),) = headers.terms(y)
    texts = x or [name for name in columns if name != target.column]
    terms = distinct(term for text in texts for term in headers.terms(text))
    variables = variables_of(columns)
    units = tuple(each for each in variables.values() if each.kind == "category")
    options = {
        "link": LINEAR.link(target),
        "context": Context(variables.get("date"), units),
    } | options
    return fit_model(Problem(target, terms, variables, **options))


def coefficients(fit):
    return inference.coefficients(fit.predictor)


def card_of(fit, cases=None):
    """Cases stand in the rows below the fitted ones."""
    cases = variables_of(cases) if cases else fit.problem.take(np.arange(0)).variables
    size = len(next(iter(cases.values())).values)
    rows = np.arange(fit.n + size) + FIRST_ROW
    new = NewCases(cases, rows[fit.n :].tolist(), fit.predictor.predict(cases, size))
    return review(Evidence(LINEAR, allow_for(fit), rows[: fit.n]), new)
