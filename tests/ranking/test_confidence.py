import numpy as np
import pytest

from regionseek.ranking.confidence import Calibration, calibration_error


def test_evidence_adds_up_in_log_odds():
    calibration = Calibration(-2, {"shape": 4, "verified": np.log(9), "silent": 5})
    evidence = {"shape": np.array([0.5, 0.5]), "verified": np.array([False, True]), "unweighed": np.ones(2)}
    assert calibration(evidence) == pytest.approx([0.5, 0.9])


def test_the_error_is_each_bins_gap_times_its_share_of_the_hits():
    confidences, relevant = np.array([0.25, 0.25, 0.25, 0.25, 1, 0.9]), np.array([1, 0, 0, 0, 1, 0])
    assert calibration_error(confidences, relevant) == pytest.approx(4 / 6 * 0 + 2 / 6 * (0.95 - 0.5))
