"""Every conclusion that flips is named, however many there are."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import xlregress
from tests.support.needs import SHARED, needs_shared

NAMES = [f"c{at}" for at in range(6)]


def message_of(result, code):
    (found,) = (each.message for each in result.model.findings if each.code == code)
    return found


def flips_in(message):
    """The names that are no longer significant, and those that now are."""
    clauses = message.partition("As a result, ")[2].partition("significant.")[0].split(";")
    return [
        {name for each in clauses if change in each for name in re.findall(r'"([^"]*)"', each)}
        for change in (" no longer ", " now ")
    ]


def flips_between(before, after):
    was, now = (set(each.index[1:][each.iloc[1:] < 0.05]) for each in (before, after))
    return [was - now, now - was]


def with_scores(x, errors, t):
    """A target whose classical t statistics are exactly these."""
    fitted = sm.OLS(errors, sm.add_constant(x)).fit()
    return fitted.resid + x @ (t * fitted.bse.iloc[1:])


def test_when_errors_are_unequal():
    rng = np.random.default_rng(5)
    noisy = np.arange(600) % 3 == 0
    # The first four vary most where the errors are large, and the others where they are small.
    sizes = np.where(noisy[:, None], [4] * 4 + [0.2] * 2, 1)
    x = pd.DataFrame(rng.normal(size=(600, 6)) * sizes, columns=NAMES).assign(noisy=1.0 * noisy)
    errors = rng.normal(size=600) * np.where(noisy, 6, 1)
    y = with_scores(x, errors, np.array([2.2] * 4 + [1.7] * 2 + [9]))
    model = sm.OLS(y, sm.add_constant(x))
    expected = flips_between(model.fit().pvalues, model.fit(cov_type="HC3", use_t=True).pvalues)
    assert expected == [set(NAMES[:4]), set(NAMES[4:])]
    result = xlregress.fit(x.assign(y=y), "y")
    assert flips_in(message_of(result, "unequal_variance")) == expected


@needs_shared
def test_in_professors_salaries():
    path = SHARED / "tables/Salaries.csv"
    terms = "rank + discipline + Q('yrs.since.phd') + Q('yrs.service') + sex"
    model = smf.ols(f"np.log(salary) ~ {terms}", pd.read_csv(path))
    expected = flips_between(model.fit().pvalues, model.fit(cov_type="HC3", use_t=True).pvalues)
    assert expected == [{"Q('yrs.service')"}, {"sex[T.Male]"}]
    message = message_of(xlregress.fit(path, "log(salary)"), "unequal_variance")
    assert flips_in(message) == [{"yrs.service"}, {"sex"}]


def test_when_one_wild_row_hides_them():
    rng = np.random.default_rng(6)
    x = pd.DataFrame(rng.normal(size=(80, 6)), columns=NAMES)
    y = with_scores(x, rng.normal(size=80), np.array([4] * 5 + [0]))
    x.iloc[9], y[9] = 0.0, 60
    before, after = (
        sm.OLS(y.drop(rows), sm.add_constant(x.drop(rows))).fit().pvalues for rows in ([], [9])
    )
    assert flips_between(before, after) == [set(), set(NAMES[:5])]
    message = message_of(xlregress.fit(x.assign(y=y), "y"), "outlier")
    named = re.findall(r'"(\w+)" goes from [^;]* becomes significant', message)
    assert sorted(named) == NAMES[:5]


def test_when_an_unused_column_reverses_them():
    rng = np.random.default_rng(7)
    size, a, b, c, noise = rng.normal(size=(5, 300))
    x = pd.DataFrame({"a": size + a / 2, "b": size + b / 2, "c": c, "size": size})
    y = 8 * size - x.a - x.b + c + noise
    before, after = (sm.OLS(y, sm.add_constant(each)).fit().params for each in (x.iloc[:, :3], x))
    message = message_of(xlregress.fit(x.assign(y=y), "y", ["a", "b", "c"]), "confounder")
    moves = re.findall(r'"(\w+)" goes from (\S+) to (\S+\d)', message.replace("−", "-"))
    assert {name: (float(old), float(new)) for name, old, new in moves} == {
        name: pytest.approx((before[name], after[name]), rel=0.005) for name in "ab"
    }
