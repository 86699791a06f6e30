import json
import os
import subprocess
import sys

import numpy as np
import pytest

from regionseek.ranking.fusion import FUSIONS
from regionseek.ranking.normalise import normalised, tabulated
from regionseek.values import Ranking

SCORES = np.array([[4, 2, np.nan], [1, np.nan, np.nan], [0.5, 3, 6]])
RANX = """
import json, sys, ranx
runs = [ranx.Run(run) for run in json.loads(sys.argv[1])]
rules = ("sum", "mnz", "anz", "max", "min", "med")
fused = {f"comb{rule}": getattr(ranx.fusion, f"comb_{rule}")(runs) for rule in rules}
fused |= {"rrf": ranx.fusion.rrf(runs), "borda": ranx.fusion.weighted_bordafuse(runs, [1, 2, 0.5, 3])}
print(json.dumps({name: run.to_dict()["q"] for name, run in fused.items()}))
"""


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("combsum", [4 + 2 + 0.5, 2 + 3, 6]),
        ("combmnz", [6.5 * 3, 5 * 2, 6]),
        ("combanz", [6.5 / 3, 5 / 2, 6]),
        ("combmax", [4, 3, 6]),
        ("combmin", [0.5, 2, 6]),
        ("combmed", [2, 2.5, 6]),
        ("borda", [3 + 2 * 3 + 1, 2 + 2 * 1.5 + 2, 1 + 2 * 1.5 + 3]),
        ("rrf", [1 / 61 + 2 / 61 + 1 / 63, 1 / 62 + 1 / 62, 1 / 61]),
    ],
)
def test_weights_scale_the_scores_and_missing_ones_do_not_count(rule, expected):
    assert FUSIONS[rule](SCORES, np.array([1, 2, 1])) == pytest.approx(expected)


def test_every_rule_agrees_with_ranx():
    rng = np.random.default_rng(0)
    table = np.where(rng.random((4, 30)) < 0.6, rng.random((4, 30)), np.nan)
    table = table[:, ~np.isnan(table).all(axis=0)]
    runs = [{"q": {str(key): row[key] for key in np.flatnonzero(row > 0)}} for row in table]
    # In a process of its own ranx can run uncompiled, which saves half a minute.
    uncompiled = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    reply = subprocess.check_output([sys.executable, "-c", RANX, json.dumps(runs)], env=uncompiled)
    expected = json.loads(reply)
    for name, rule in FUSIONS.items():
        fused = rule(table, np.array([1, 2, 0.5, 3]) if name == "borda" else np.ones(4))
        assert {str(key): score for key, score in enumerate(fused)} == pytest.approx(expected[name])


@pytest.mark.parametrize("rule", FUSIONS)
def test_images_that_tie_in_every_system_stay_tied(rule):
    fused = FUSIONS[rule](np.array([[2, 5, 2, 1], [3, np.nan, 3, 4]]), np.ones(2))
    assert fused[0] == fused[2]


def test_a_system_that_singles_out_an_image_outvotes_one_with_even_steps():
    assert normalised(np.array([0.6] + [0.1] * 99))[0] > 2 * normalised(np.linspace(1, 0, 100))[0]


def test_differences_that_are_mere_noise_stay_small():
    assert normalised(np.array([0.002, 0.001, 0.001])).max() < 0.1


def test_the_last_of_a_few_matches_still_leads_the_images_left_out():
    few, all_ = Ranking.of(np.arange(2), np.array([1, 0.5])), Ranking.of(np.arange(5), np.ones(5))
    assert tabulated([few, all_])[1][0, :2] == pytest.approx([4, 2])


def test_a_lone_hit_counts_and_an_image_left_out_has_no_score():
    lone, pair = Ranking.of(np.array([7]), np.ones(1)), Ranking.of(np.array([3, 7]), np.array([0.2, 0.6]))
    keys, table = tabulated([lone, pair])
    assert keys.tolist() == [3, 7]
    assert np.isnan(table[0, 0])
    assert table[0, 1] > 0
    assert table[1] == pytest.approx([0, 2])
