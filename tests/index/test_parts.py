from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from regionseek.index.parts import MOST_IMAGES, merged


@given(st.lists(st.integers(0, MOST_IMAGES) | st.integers(0, 100), max_size=20))
def test_merging_keeps_every_part_in_order_and_within_bounds_and_then_rests(sizes):
    runs = merged(sizes)
    assert [place for run in runs for place in range(run.start, run.stop)] == list(range(len(sizes)))
    after = [sum(sizes[run]) for run in runs]
    assert all(size <= MOST_IMAGES for size in after)
    assert all(one >= 2 * other or one + other > MOST_IMAGES for one, other in pairwise(after))
    assert len(merged(after)) == len(after)


def test_an_image_is_copied_a_logarithmic_number_of_times():
    sizes, copied = [], 0
    for _ in range(2000):
        runs, grown = merged([*sizes, 500]), [*sizes, 500]
        sizes = [sum(grown[run]) for run in runs]
        copied += sum(sum(grown[run]) for run in runs if run.stop - run.start > 1)
    assert copied <= 7 * sum(sizes)
    assert len(sizes) <= 2 * sum(sizes) / MOST_IMAGES + 7
