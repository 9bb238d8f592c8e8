"""How much a default email gives away, and how much its rounding costs.

uv run python -m benchmarks.privacy [TABLES]
"""

import sys

import numpy as np

from tests.mail.simulation import (
    MODELS,
    SLOPE,
    contents,
    fitted,
    form_of,
    form_shift,
    newcomer_by_subtraction,
    nudged,
    staff,
)

SIZES = (8, 12, 20, 40, 150, 1000)


def trial(rows, model, seed):
    whole = staff(rows + 1, seed)
    table, newcomer = whole[:-1], whole[-1:]
    result = fitted(table, model)
    message, shared = result.email(), result.report(shareable=True)
    found = {
        "unchanged": contents(message)
        == contents(fitted(nudged(table, result, seed), model).email())
    }
    found["withheld"] = any("withheld" in alert for alert in shared.alerts)
    if found["withheld"]:
        return found
    form, later = form_of(message), form_of(fitted(whole, model).email())
    found["within a fifth"] = form_shift(form, table, result) <= 0.2
    if later and later["products"] == form["products"]:
        error = newcomer_by_subtraction(form, later, newcomer) - newcomer.Bonus.item()
        found["subtraction"] = (error / result.model.out_of_sample.rmse) ** 2
    terms = {each.heading: each.values for each in shared.table("coefficients").columns}
    at = terms["Term"].index("Salary")
    found["covers"] = terms["95% low"][at] <= SLOPE <= terms["95% high"][at]
    return found


def main(tables):
    print("| rows | unchanged | any withheld | form is close | subtraction misses by | coverage |")
    print("|--:|--:|--:|--:|--:|--:|")
    for rows in SIZES:
        models = [name for name in MODELS if rows >= 20 or name == "one number"]
        trials = [trial(rows, models[seed % len(models)], seed) for seed in range(tables)]
        unchanged, withheld, close, error, covers = (
            np.mean([each[key] for each in trials if key in each])
            for key in ("unchanged", "withheld", "within a fifth", "subtraction", "covers")
        )
        print(
            f"| {rows:,} | {unchanged:.0%} | {withheld:.0%} | {close:.0%} | {error**0.5:.2f} "
            f"| {covers:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
