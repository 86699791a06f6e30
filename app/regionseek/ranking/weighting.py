"""The systems' weights, learned from pairs of a relevant and an irrelevant image (Burges and others, 2005).

A *lead* is a row with a column for each system: the first image's normalised score less the second's.
"""

import numpy as np
from scipy.special import expit

PAIRS = 200
MOST_FACTOR = 30
"""No weight moves further than this, either way, so none reaches 0 and silences its system."""
CAUTION = 0.002
"""The cost of moving weights, for each squared logarithm of a factor, against the pairs' mean loss."""


def leads(table: np.ndarray, relevant: np.ndarray) -> np.ndarray:
    """(`PAIRS`, systems), or no rows, from one query's (systems, images) scores and (images,) bool."""
    table, rng = np.nan_to_num(table), np.random.default_rng(0)
    better, worse = np.flatnonzero(relevant), np.flatnonzero(~relevant)
    if not (len(better) and len(worse)):
        return np.empty((0, len(table)))
    return (table[:, rng.choice(better, PAIRS)] - table[:, rng.choice(worse, PAIRS)]).T


def learned(pairs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(systems,) weights near these, under which the sums of the (n, systems) leads are likeliest above 0."""
    from scipy.optimize import minimize  # Slow to import, and a search never needs it.

    if not (weighted := pairs * weights).any():
        return weights
    weighted /= np.abs(weighted).sum(axis=1).mean()

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        """The point is the logarithms of a factor for each system, and then of one for all."""
        logs, factors = point[:-1], np.exp(point[:-1] + point[-1])
        margins = weighted @ factors
        slopes = -(expit(-margins) @ weighted) * factors / len(margins)
        value = np.logaddexp(0, -margins).mean() + CAUTION * (logs @ logs) / len(logs)
        return value, np.append(slopes + 2 * CAUTION * logs / len(logs), slopes.sum())

    bounds = [(-np.log(MOST_FACTOR), np.log(MOST_FACTOR))] * (len(weights) + 1)
    return weights * np.exp(minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x[:-1])
