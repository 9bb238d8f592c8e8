"""How sure the data must be of a fault before the ranges allow for it."""


def alpha_for(rows: int, laxity: float) -> float:
    """Lax for few rows, where a fault is easy to miss and a needless allowance costs little."""
    return min(max(laxity / rows, 0.005), laxity / 30)
