from dataclasses import replace

import numpy as np
import pytest

from regionseek.box import Box
from regionseek.errors import Invalid
from regionseek.profiles.profile import load_profile
from regionseek.services.evaluation import reader
from regionseek.services.evaluation.bench import Bench, Marks
from regionseek.services.evaluation.corpus import Gatherer
from regionseek.services.evaluation.examples import Example
from regionseek.services.evaluation.report import mean_precision, report_on
from regionseek.services.ranker import Strategy
from regionseek.settings import Settings
from regionseek.vision.models.library import Models
from tests.pictures import saved, scene

CLASSIC = load_profile("classic")


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Three crops of each of four scenes."""
    folder, examples = tmp_path_factory.mktemp("views"), []
    for seed in range(4):
        for left in (0, 15, 30):
            (path := folder / f"{seed}-{left}.jpg").write_bytes(
                saved(scene(seed).crop((left, 0, left + 130, 120)))
            )
            examples.append(Example(path, f"scene{seed}", box=Box(40 - left, 20, 80, 80)))
    return examples


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def gathered(examples, cache, **options):
    return Gatherer(CLASSIC, reader.Reader(Settings(), Models(cache, 1), cache)).corpus(examples, **options)


@pytest.fixture(scope="module")
def bench(examples, cache):
    return Bench.of(CLASSIC, gathered(examples, cache))


def test_views_of_one_scene_find_and_locate_each_other(bench):
    report = report_on(bench)
    assert (report.images, report.queries, report.search.map) == (12, 12, 1)
    assert report.search.precision_at[5] == pytest.approx(2 / 5)
    assert report.located > 0.8
    assert report.categories == {f"scene{seed}": 1 for seed in range(4)}
    assert (report.classification.folds, report.classification.accuracy["svm"]) == (3, 1)


def test_a_query_is_not_its_own_hit_so_wrong_labels_score_low(examples, cache):
    mixed = [replace(each, label=each.path.stem.split("-")[1]) for each in examples]
    searched = Bench.of(CLASSIC, gathered(mixed, cache, boxes=False)).search()
    assert {marks.precisions[0] for marks in searched} == {0}


def test_a_system_alone_scores_as_a_search_that_names_it(bench):
    assert mean_precision(bench.singles()["lbp"]) == mean_precision(bench.fused(Strategy(systems=("lbp",))))


def test_systems_are_chosen_on_other_queries_than_those_they_answer(bench):
    first_half = sorted(range(12), key=lambda row: bench.corpus.trials[row].label)[::2]
    singles = {
        name: [Marks(float((row in first_half) == shines), (), np.empty(0)) for row in range(12)]
        for name, shines in (("hsv", True), ("lbp", False))
    }
    marks, choices = bench.held_out(singles, lambda names: names[:1])
    real = bench.singles()
    assert choices == [["lbp"], ["hsv"]]
    for row, each in enumerate(marks):
        assert np.array_equal(each.curve, real["lbp" if row in first_half else "hsv"][row].curve)


def test_roles_distractors_and_lone_labels_decide_what_is_indexed_and_asked(examples, cache):
    rows = [replace(examples[0], role="query"), replace(examples[1], role="index"), examples[3]]
    corpus = gathered([*rows, replace(examples[6], label="")], cache)
    assert len(corpus.regions) == 3
    assert [(trial.label, trial.own, len(trial.relevant)) for trial in corpus.trials] == [("scene0", None, 1)]
    assert report_on(Bench.of(CLASSIC, corpus)).classification is None


def test_the_order_of_the_rows_changes_nothing(examples, cache):
    forth, back = (gathered(rows, cache, queries=5) for rows in (examples, examples[::-1]))
    assert len(forth.trials) == 5
    assert [(each.own, each.relevant) for each in forth.trials] == [
        (each.own, each.relevant) for each in back.trials
    ]


def test_a_bad_file_or_box_is_skipped_and_named(examples, cache, tmp_path):
    (broken := tmp_path / "broken.jpg").write_bytes(b"not a picture")
    outside = replace(examples[0], box=Box(500, 500, 10, 10))
    corpus = gathered([Example(broken, "scene0"), outside, *examples[1:]], cache)
    assert set(corpus.skipped) == {broken, outside.path}
    assert len(corpus.trials) == 11
    with pytest.raises(Invalid, match=r"two readable pictures.*broken\.jpg"):
        gathered([Example(broken, "scene0"), examples[0]], cache)


def test_cached_regions_spare_the_pixels(examples, cache, bench, monkeypatch):
    monkeypatch.setattr(reader, "decode", None)
    assert len(gathered([replace(each, box=None) for each in examples], cache).regions) == 12
