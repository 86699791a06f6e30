"""The chance that a hit is relevant, by logistic regression on cosines and verdicts, never on ranks."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

VERIFIED = "verified"
"""Evidence beside the systems' scores: 1 for a hit that geometry promoted, else 0."""
NEIGHBOURHOOD = "neighbourhood"
"""And the cosine between the hit's neighbourhood and the query's, as diffusion finds them."""


@dataclass(frozen=True)
class Calibration:
    """Log-odds: the `bias`, plus each piece of evidence times its slope."""

    bias: float
    slopes: Mapping[str, float]

    def __call__(self, evidence: Mapping[str, np.ndarray]) -> np.ndarray:
        """`evidence` is (n,) by name. A system that is missing there counts as having found nothing."""
        return expit(self.bias + sum(self.slopes.get(name, 0) * values for name, values in evidence.items()))


def uncalibrated(evidence: Mapping[str, np.ndarray]) -> np.ndarray:
    """For a profile that has no calibration: the systems' mean score, or 1 if the hit is verified."""
    scores = [values for name, values in evidence.items() if name not in (VERIFIED, NEIGHBOURHOOD)]
    return np.maximum(np.mean(scores, axis=0), evidence[VERIFIED]).clip(0, 1)


def calibration_error(confidences: np.ndarray, relevant: np.ndarray, bins: int = 10) -> float:
    """The mean gap, over hits, between their bin's mean confidence and its share of relevant hits."""
    places = np.minimum(confidences * bins, bins - 1).astype(int)
    return float(np.abs(np.bincount(places, confidences - relevant)).sum() / len(confidences))
