"""Seeded tables with known effects, for the tests and benchmarks/claims.py.

Each situation gives a table, the true slope of x, and for each row the mean and size of its error.
"""

from dataclasses import dataclass

import numpy as np

SLOPE = 2.0


@dataclass
class Situation:
    columns: dict
    mean: np.ndarray  # of the target, on the model's scale
    size: np.ndarray  # of each row's error
    slope: float = SLOPE
    y: str = "y"
    x: tuple = ("x",)


def months(count):
    return (np.datetime64("2001-01") + np.arange(count).astype("m8[M]")).astype("M8[D]")


def carried_over(rng, n, strength):
    """AR(1) with a variance of 1, from its first value on."""
    values = rng.normal(size=n)
    for at in range(1, n):
        values[at] = strength * values[at - 1] + (1 - strength**2) ** 0.5 * values[at]
    return values


def _made(columns, errors, size, slope=SLOPE, **more):
    mean = 50 + slope * columns["x"]
    return Situation(columns | {"y": mean + errors}, mean, size * np.ones(len(mean)), slope, **more)


def clean(rng, n):
    """A date and a unit stand in the sheet, and the errors have nothing to do with them."""
    x, z = rng.uniform(1, 10, (2, n))
    others = {"z": z, "date": months(n), "store": rng.choice(list("ABCDEFGH"), n)}
    return _made({"x": x, **others}, rng.normal(0, 3, n), 3, x=("x", "z"))


def fan(rng, n):
    x = rng.uniform(1, 10, n) if rng.random() < 0.5 else rng.lognormal(1, 0.7, n)
    return _made({"x": x}, x * rng.normal(size=n), x)


def noisy_level(rng, n):
    site = rng.permutation(np.resize(["A", "B", "C"], n))
    size = np.where(site == "C", 6.0, 2.0)
    x = rng.normal(size=n) * size
    return _made({"x": x, "site": site}, size * rng.normal(size=n), size, x=("x", "site"))


def carry_over(rng, n):
    strength = rng.choice([0.5, 0.8, 0.9])
    x = carried_over(rng, n, 0.8)
    return _made({"date": months(n), "x": x}, 2 * carried_over(rng, n, strength), 2)


def carry_over_in_a_trend(rng, n):
    year = np.arange(n, dtype=float)
    made = _made({"x": year}, 9 * carried_over(rng, n, rng.choice([0.5, 0.8])), 9)
    made.columns["year"], made.x = made.columns.pop("x") + 1700, ("year",)
    return made


def unrelated_trends(rng, n):
    """Random walks, with or without a drift, or straight trends with noise."""
    kind = rng.integers(3)
    x, y = rng.normal(size=(2, n))
    if kind == 2:
        x, y = (each + 6 * np.arange(n) / n for each in (x, y))
    else:
        x, y = (np.cumsum(each + 0.5 * kind) for each in (x, y))
    return _made({"date": months(n), "x": x}, y, np.nan, slope=0.0)


def repeated_units(rng, n):
    """Stores that differ in x and in their errors, in a table sorted by month."""
    count = {30: 6, 100: 10}.get(n, 20)
    store = np.tile(np.arange(count), n // count)
    x = rng.normal(size=count)[store] + rng.choice([0.1, 0.7]) * rng.normal(size=len(store))
    errors = 2 * rng.normal(size=count)[store] + rng.choice([1, 2]) * rng.normal(size=len(store))
    columns = {"store": np.char.add("S", store.astype(str)), "x": x}
    if rng.random() < 0.5:
        columns["date"] = np.repeat(months(n // count), count)
    return _made(columns, errors, np.nan)


def log_target(rng, n):
    x = rng.uniform(0, 2, n)
    mean = 3 + 0.4 * x
    columns = {"x": x, "y": np.exp(mean + rng.normal(0, 0.6, n))}
    return Situation(columns, mean, np.full(n, 0.6), 0.4, "log(y)")


def equal_levels(rng, n):
    branch = rng.permutation(np.resize([f"B{at}" for at in range(min(12, n // 5))], n))
    return _made({"x": rng.normal(size=n), "branch": branch}, rng.normal(size=n), 1, x=())


def idle_columns(rng, n):
    """The one real effect is five standard errors."""
    columns = {f"c{at}": rng.normal(size=n) for at in range(min(19, n // 5))}
    x = rng.normal(size=n)
    design = np.column_stack([x, np.ones(n), *columns.values()])
    error = np.linalg.inv(design.T @ design)[0, 0] ** 0.5
    return _made({"x": x, **columns}, rng.normal(size=n), 1, slope=5 * error, x=())


SITUATIONS = {
    "clean": clean,
    "errors that fan out": fan,
    "one noisy level": noisy_level,
    "errors related in time": carry_over,
    "the same, about a trend": carry_over_in_a_trend,
    "unrelated trends": unrelated_trends,
    "repeated units": repeated_units,
    "log target": log_target,
    "equal levels": equal_levels,
    "idle columns": idle_columns,
}
