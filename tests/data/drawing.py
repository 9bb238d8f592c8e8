"""Seeded tables as people keep them, and the clutter that they put around the cases."""

import random

NAMES = [
    *("Total Care", "Colgate Total", "Max", "Max Fitness", "Min Li", "All Stars", "Average Joe"),
    *("Mean Machine", "Sum Ting", "Target", "Count", "Plan B", "Media", "Overall Health", "Range"),
]
LEVELS = [
    ["Partial"] * 7 + ["Total"],
    ["Good", "Average", "Poor"],
    ["Min", "Max", "Normal"],
    ["Basic", "Total Care", "All"],
    ["East", "West", "North", None],
]


def ordinary(rng: random.Random):
    """A header and cases, of which the last two columns are x and y."""
    size = rng.choice([5, 6, 8, 12, 20, 30, 60])
    shape = rng.choice(["small", "small", "amounts", "skewed", "standards", "claims"])
    if shape == "claims":
        losses = rng.choices(LEVELS[0], k=max(size, 12))
        claim = {"Partial": (300, 4000), "Total": (15_000, 30_000)}
        cases = [[loss, rng.randint(1, 15), rng.randint(*claim[loss])] for loss in losses]
        return [["Loss", "x", "y"], *cases]
    numbers = [list(pair) for pair in _numbers(rng, shape, size)]
    naming = rng.choice(["none", "names", "levels"])
    if naming == "none":
        return [["x", "y"], *numbers]
    if naming == "levels":
        labels = rng.choices(rng.choice(LEVELS), k=size)
    else:
        labels = [f"Firm {chr(65 + at // 26)}{chr(97 + at % 26)}" for at in range(size)]
        for at, name in zip(rng.sample(range(size), 2), rng.sample(NAMES, 2), strict=True):
            labels[at] = name
    return [["name", "x", "y"], *([a, *b] for a, b in zip(labels, numbers, strict=True))]


def _numbers(rng, shape, size):
    top, step = rng.choice([3, 5, 9, 20]), rng.choice([1, 5, 10])
    for at in range(size):
        if shape == "small":
            yield rng.randint(1, top), rng.randint(1, top)
        elif shape == "amounts":
            yield (x := rng.randint(10, 99)), round(3 * x + rng.gauss(0, 9), 1)
        elif shape == "skewed":
            yield (x := round(rng.lognormvariate(4, 1)) + 1), round(x * rng.uniform(5, 9))
        else:
            yield step * at, round(1.2 * step * at + rng.gauss(0, 0.3), 1)


def cluttered(rng: random.Random, table):
    """The table with clutter, and the sheet's numbers of the rows that are cases."""
    header, *cases = table
    kind = rng.choice(["sum", "stale", "on top", "average", "subtotals", "statistics", "budget"])

    def row(label, rows, figure=sum):
        figures = [round(figure([each[at] for each in rows]), 2) for at in (-2, -1)]
        return [label, *figures] if len(header) > 2 else [*figures]

    label = rng.choice(["Total", "Grand total", "All branches", "Company total", None])
    below = {
        "sum": [row(label, cases)],
        "stale": [row(label or "Total", cases, lambda each: sum(each) * 1.15)],
        "average": [row("Average", cases, lambda each: sum(each) / len(each))],
        "statistics": [row("Total", cases), row("Min", cases, min), row("Max", cases, max)],
        "budget": [row("Total", cases), row("Budget", cases, lambda each: sum(each) + 7)],
    }
    if len(header) == 2 and kind not in ("on top", "subtotals"):
        kind = "sum"  # with no labels, nothing else can be known for what it is
    if kind == "on top":
        rows = [row(label, cases), *cases]
    elif kind == "subtotals":
        half = len(cases) // 2
        groups = {"East Total": cases[:half], "West Total": cases[half:]}
        rows = [each for name, group in groups.items() for each in (*group, row(name, group))]
    else:
        rows = [*cases, *below[kind]]
    own = set(map(id, cases))
    return [header, *rows], {at for at, each in enumerate(rows, 2) if id(each) in own}
