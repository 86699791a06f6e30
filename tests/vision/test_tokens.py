import numpy as np
import pytest
from sklearn.cluster import ward_tree
from sklearn.feature_extraction.image import grid_to_graph

from regionseek.vision.describe.tints import tints
from regionseek.vision.masks import faded, frames_of, mask_of, regridded
from regionseek.vision.segment.tokens import merge_tree, nested_masks


@pytest.mark.parametrize("seed", range(5))
def test_with_wards_rule_the_tree_is_scikit_learns(seed):
    points, graph = np.random.default_rng(seed).normal(size=(36, 5)).astype(np.float32), grid_to_graph(6, 6)
    ends = np.array([graph.row, graph.col], np.int64)[:, graph.row < graph.col]
    _, parents = merge_tree(points, np.ascontiguousarray(ends), 1.0)
    assert parents[:-1].tolist() == ward_tree(points, connectivity=graph)[3][:-1].tolist()


def test_a_small_distinct_object_is_a_region_right_after_the_whole():
    tokens = np.random.default_rng(0).normal(scale=0.05, size=(16, 16, 8)).astype(np.float32)
    tokens[2:4, 9:12] += 1
    frames = frames_of(nested_masks(tokens, 3)) * 16
    assert np.allclose(frames[0], [0, 0, 16, 16])
    assert any(np.allclose(each, [9, 2, 12, 4]) for each in frames)


def test_identical_tokens_still_give_distinct_regions():
    masks = nested_masks(np.ones((16, 16, 8), np.float32), 31)
    assert len(np.unique(masks, axis=0)) == 31
    assert masks.any(axis=(1, 2)).all()


def test_a_stray_cell_hardly_moves_a_frame():
    mask = mask_of((0.25, 0.25, 0.75, 0.75), 16)
    mask[0, 8, 15] = 1
    assert np.allclose(frames_of(mask), [0.25, 0.25, 0.75, 0.75], atol=0.025)


@pytest.mark.parametrize("frame", [(0.1, 0.2, 0.53, 0.9), (0.501, 0.501, 0.502, 0.502), (0, 0, 1, 1)])
def test_a_mask_keeps_its_area_on_any_grid(frame):
    mask, area = mask_of(frame, 16), (frame[2] - frame[0]) * (frame[3] - frame[1])
    assert np.allclose([mask.mean(), regridded(mask, 14).mean()], area, rtol=1e-3, atol=0)
    assert 0 < faded(mask).sum() <= mask.sum()


def test_tints_tell_hues_apart_in_any_light():
    pixels = np.zeros((224, 224, 3), np.uint8)
    pixels[:, :112], pixels[:, 112:] = (220, 40, 40), (40, 40, 220)
    masks = np.vstack([mask_of((0, 0, 0.5, 1), 16), mask_of((0.5, 0, 1, 1), 16)])
    (red, blue), (dim_red, _) = tints(pixels, masks), tints(pixels // 2, masks)
    assert red @ dim_red > 0.97
    assert red @ blue < 0.3
