"""Random models, sound or with one planted fault, for the tests and benchmarks/report_card.py."""

import numpy as np

from tests.support.models import card_of, fit_of

SHAPES = {
    "uniform": lambda rng, n: rng.uniform(1, 10, n),
    "normal": lambda rng, n: rng.normal(50, 10, n),
    "skewed": lambda rng, n: rng.lognormal(3, 0.6, n),
    "very skewed": lambda rng, n: rng.lognormal(0, 1, n),
    "exponential": lambda rng, n: rng.exponential(5, n),
    "whole": lambda rng, n: rng.integers(1, 8, n).astype(float),
}
FAULTS = ("curvature", "unequal_variance", "outlier", "autocorrelation", "collinearity", "leakage")
ALLOWED_FOR = ("unequal_variance", "autocorrelation")


def _standard(values):
    return (values - values.mean()) / values.std()


def _noise(rng, n, fault, x):
    noise = rng.normal(size=n)
    if fault == "curvature":
        z = _standard(x)
        bend = z**2 - np.polyval(np.polyfit(z, z**2, 1), z)
        noise += rng.choice([-1, 1]) * _standard(bend)
    elif fault == "unequal_variance":
        noise *= 1 + 4 * (x - x.min()) / np.ptp(x)
        noise /= noise.std()
    elif fault == "outlier":
        noise[rng.integers(n)] = rng.choice([-6, 6])
    elif fault == "autocorrelation":
        noise = np.convolve(noise, 0.5 ** np.arange(40))[:n] * 0.75**0.5
    return noise


def simulate(rng, n, fault=None, shape=None):
    """1 to 8 predictors of mixed shapes, some related, with a true R² from 0.1 to 0.99."""
    count = rng.integers(2 if fault == "collinearity" else 1, 9)
    columns = {
        f"x{index}": SHAPES[shape or rng.choice(list(SHAPES))](rng, n) for index in range(count)
    }
    faulty, *others = rng.permutation(list(columns))
    x = columns[faulty]
    if fault == "collinearity":
        columns[others[0]] = 0.98 * _standard(x) + (1 - 0.98**2) ** 0.5 * rng.normal(size=n)
    elif others and rng.random() < 0.5:
        columns[others[0]] = _standard(columns[others[0]]) + 0.7 * _standard(x)
    signal = sum(rng.normal() * _standard(values) for values in columns.values())
    if rng.random() < 0.4:
        codes = rng.integers(rng.integers(2, 5), size=n)
        columns["group"] = np.array(list("ABCD"))[codes]
        signal = signal + rng.normal(size=4)[codes]
    if fault == "autocorrelation" or rng.random() < 0.25:
        columns["date"] = np.datetime64("2020-01-01") + np.arange(n).astype("m8[D]")
        signal = signal + rng.normal() * _standard(np.arange(n))
    r_squared = rng.choice([0.1, 0.3, 0.6, 0.9, 0.99])
    y = _standard(signal) * (r_squared / (1 - r_squared)) ** 0.5 + _noise(rng, n, fault, x)
    columns["y"] = y = 100 * (y + rng.choice([0, 40]))
    if fault == "leakage":
        columns["copy"] = np.round(y * rng.choice([0.07, 0.3, 1.2, 12]), rng.integers(3))
    # People sort their sheets, by anything.
    order = np.argsort(rng.choice([rng.random(n), x, y]))
    return {name: values[order] for name, values in columns.items()}


def severities(n, runs, fault=None, shape=None):
    """For each run, the severity of each finding by its code."""
    rng = np.random.default_rng([n, len(fault or "")])
    cards = (card_of(fit_of(simulate(rng, n, fault, shape))) for _ in range(runs))
    return [{each.code: each.severity for each in card.findings} for card in cards]


def share_warned(n, runs, shape=None):
    """Of sound models."""
    return np.mean(["warning" in found.values() for found in severities(n, runs, None, shape)])


def share_named(n, runs, fault, shape=None):
    """A fault that the ranges allow for is named in a note, and any other in a warning."""
    due = "note" if fault in ALLOWED_FOR else "warning"
    return np.mean([found.get(fault) == due for found in severities(n, runs, fault, shape)])
