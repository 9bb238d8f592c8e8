"""What reports claim on simulated tables, under default settings, set against the truth."""

import numpy as np
from scipy.stats import norm

import xlregress
from tests.claims.simulation import SITUATIONS

SIZES = (30, 100, 300)


def rates(situation, rows, runs):
    """Each measure's mean over the runs in which it applies."""
    rng = np.random.default_rng([rows, len(situation)])
    trials = [_trial(SITUATIONS[situation](rng, rows)) for _ in range(runs)]
    keys = dict.fromkeys(key for each in trials for key in each)
    return {key: float(np.mean([each[key] for each in trials if key in each])) for key in keys}


def _trial(made):
    result = xlregress.fit(made.columns, made.y, made.x)
    model, is_log = result.model, made.y != "y"
    name = "year" if "year" in made.columns else "x"
    (effect,) = (each for each in model.effects if each.predictor == name)
    truth = np.expm1(made.slope * effect.step) if is_log else made.slope * effect.step
    idle = [each for each in model.effects if each is not effect or not made.slope]
    found = {
        "covers": effect.lower <= truth <= effect.upper,
        "sound": (model.verdict.effects, model.verdict.predictions) == ("sound", "sound"),
    }
    if idle:
        found["false driver"] = any(each.claimed for each in idle)
    if made.slope:
        found["claimed"] = effect.claimed
    if not is_log:
        (term,) = (each for each in model.terms if each.name == name)
        found["width"] = (effect.upper - effect.lower) / (term.upper - term.lower) / effect.step
    if np.isfinite(made.size).all():
        noisiest = np.argsort(made.size, kind="stable")[-len(made.size) // 5 :]
        rows = result.analyses[0].allowance.predict_rows()
        lower, upper = (np.log(each) if is_log else each for each in (rows.lower, rows.upper))
        inside = norm.cdf(upper, made.mean, made.size) - norm.cdf(lower, made.mean, made.size)
        found["noisiest fifth"] = inside[noisiest].mean()
        if is_log:
            mean = np.exp(made.mean + made.size**2 / 2)
            found["average"] = np.mean((rows.mean_lower <= mean) & (mean <= rows.mean_upper))
            found["total"] = rows.mean.sum() / mean.sum()
    return found
