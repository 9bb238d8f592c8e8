"""How much each predictor matters, and how far it overlaps with the others."""

import math
import random

import numpy as np

from xlregress.model.fit import Fit
from xlregress.model.solvers.least_squares import triangle_of
from xlregress.terms import Term
from xlregress.variables import Floats, Indexes

MOST_TERMS_FOR_ALL_ORDERS = 14


def standardized_coefficients(fit: Fit) -> Floats:
    """For each design column, standard deviations of the target per one of the column."""
    triangle, weights = fit.solution.triangle, fit.root_weights
    if fit.problem.intercept:
        spreads = np.linalg.norm(triangle[1:], axis=0)
        spreads[0] = np.nan
    else:
        along_constant = weights @ fit.solution.basis @ triangle / np.linalg.norm(weights)
        spreads = np.sqrt(np.maximum(np.square(triangle).sum(axis=0) - along_constant**2, 0))
    y_spread = np.linalg.norm(weights * (fit.y - np.average(fit.y, weights=weights**2)))
    return fit.per_column(fit.solution.coefficients * spreads / y_spread)


def variance_inflation(fit: Fit) -> dict[Term, float]:
    """Fox and Monette's generalized VIF, which for a single column is the ordinary one."""
    centred = fit.solution.triangle[int(fit.problem.intercept) :]
    with np.errstate(over="ignore"):
        return {
            term: float(np.exp(_log_volume(centred[:, at]) + _log_volume(fit.solution.root[at].T)))
            if at.size
            else math.nan
            for term, at in fit.positions.items()
        }


def _log_volume(columns: Floats) -> float:
    """log det(columns.T @ columns)"""
    return 2 * float(np.log(np.abs(np.diag(triangle_of(columns)))).sum())


def r_squared_shares(fit: Fit) -> dict[Term, float]:
    """What each term adds to R², averaged over orders of entry (LMG); the shares sum to R².

    Interactions enter after all simpler terms.
    """
    coordinates = np.column_stack([fit.solution.triangle, fit.effects])
    total = float(np.square(fit.variation).sum())
    shares = dict.fromkeys(fit.positions, math.nan)
    entered = np.arange(int(fit.problem.intercept))
    for degree in sorted({len(term) for term, at in fit.positions.items() if at.size}):
        tier = [term for term, at in fit.positions.items() if at.size and len(term) == degree]
        tier.sort(key=lambda term: -len(fit.positions[term]))
        blocks = [fit.positions[term] for term in tier]
        order = np.concatenate([entered, *blocks, [-1]])
        left = triangle_of(coordinates[:, order])[len(entered) :, len(entered) :]
        average = _all_orders if len(tier) <= MOST_TERMS_FOR_ALL_ORDERS else _sampled_orders
        gains = average(left, [len(block) for block in blocks])
        shares.update(zip(tier, (gains / total).tolist(), strict=True))
        entered = order[:-1]
    return shares


def _all_orders(triangle: Floats, widths: list[int]) -> Floats:
    """The last column is the target. Each step doubles a stack of models: without, then with."""
    stack = triangle[None]
    for width in widths:
        without = np.linalg.qr(stack[:, :, width:], mode="r")
        stack = np.concatenate([without, stack[:, width:, width:]])
    unexplained, count = stack[:, 0, 0] ** 2, len(widths)
    subsets = np.arange(len(unexplained))
    chance = np.array([1 / (count * math.comb(count - 1, size)) for size in range(count)])
    gains = np.empty(count)
    for term in range(count):
        before = subsets[subsets >> term & 1 == 0]
        gain = unexplained[before] - unexplained[before | 1 << term]
        gains[term] = chance[np.bitwise_count(before)] @ gain
    return gains


def _sampled_orders(triangle: Floats, widths: list[int]) -> Floats:
    """Seeded orders, each with its reverse; fewer for wide models, where each costs more."""
    owner: Indexes = np.repeat(np.arange(len(widths)), widths)
    pairs = int(np.clip(4e8 / len(triangle) ** 3, 2, 100))
    shuffler, gains = random.Random(0), np.zeros(len(widths))
    for _ in range(pairs):
        turns = np.array(shuffler.sample(range(len(widths)), len(widths)))
        forward = np.argsort(turns[owner], kind="stable")
        for order in (forward, forward[::-1]):
            steps = triangle_of(triangle[:, np.append(order, -1)])[:-1, -1]
            gains += np.bincount(owner[order], weights=steps**2)
    return gains / (2 * pairs)
