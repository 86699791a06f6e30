import pytest

from regionseek.errors import Unavailable
from regionseek.services.refitting import refit_next
from regionseek.storage import collections, generations
from tests.harness import Collection, in_process, interrupted, names, ok
from tests.pictures import jpeg, jpegs


def ranking(collection):
    return [
        (hit["name"], pytest.approx(hit["score"], abs=1e-5)) for hit in collection.search(jpeg(100), limit=99)
    ]


def row(site, collection):
    with site.service.database.read() as connection:
        return collections.find(connection, collection.name)


def test_the_ranking_does_not_depend_on_the_order_or_batching_of_uploads(album, collection):
    for start in reversed(range(0, 30, 5)):
        collection.ingest(jpegs(range(start, start + 5)))
    assert ok(collection.http.post(f"{collection.url}/refit"))["state"] == "refitting"
    collection.site.settle()
    assert ranking(collection) == ranking(album)


def test_refits_keep_up_with_growth_at_a_linear_cost(site, collection):
    fitted = set()
    for start in range(0, 60, 2):
        collection.ingest(jpegs([start, start + 1]))
        fitted.add(row(site, collection).fitted_images)
        assert max(fitted) >= 0.8 * (start + 2)
    assert sum(fitted) <= 5 * 60


@pytest.mark.parametrize(("misfit", "state"), [(1.0, "ready"), (1.5, "refitting")])
def test_a_settled_collection_refits_on_drift_and_not_on_growth(alone, misfit, state):
    collection = Collection(alone)
    collection.ingest(jpegs([1]))
    with alone.service.database.write() as connection:
        history = {
            "fitted_images": 100_000,
            "fitted_misfit": 1,
            "added": 90_000,
            "added_misfit": 90_000 * misfit,
        }
        collections.assign(connection, row(alone, collection), **history)
    assert collection.summary()["state"] == state


@pytest.mark.parametrize("step", [1, 2])
def test_changes_during_a_refit_are_in_the_new_generation(alone, step):
    collection = Collection(alone)
    collection.ingest(jpegs(range(12)))
    before = row(alone, collection).generation_id

    def meddle():
        ok(collection.delete(collection.ids()["3.jpg"]))
        collection.send(jpegs([40]))
        alone.work()
        assert collection.search(jpeg(40, quality=70))[0]["name"] == "40.jpg"

    ok(alone.http.post(f"{collection.url}/refit"))
    refit_next(alone.service, interrupted(alone.crew, meddle, at=step))
    assert row(alone, collection).generation_id > before
    hits = collection.search(jpeg(40, quality=70))
    assert (hits[0]["name"], sorted(names(hits))) == ("40.jpg", sorted(collection.ids()))


def test_a_refit_that_is_held_up_says_why_and_the_collection_still_answers(alone):
    def unavailable():
        raise Unavailable("The model is not here.")

    collection = Collection(alone)
    collection.ingest(jpegs(range(3)))
    ok(alone.http.post(f"{collection.url}/refit"))
    with pytest.raises(Unavailable):
        refit_next(alone.service, interrupted(alone.crew, unavailable))
    assert collection.summary()["obstacle"] == "The model is not here."
    assert collection.search(jpeg(1, quality=70))[0]["name"] == "1.jpg"


def test_another_process_catches_up_with_every_write(alone, fresh):
    writer = Collection(alone)
    writer.ingest(jpegs(range(10)))
    with in_process(fresh) as replica:
        reader = Collection(replica, writer.name)
        for change in (
            lambda: writer.put("new", jpeg(50)),
            lambda: writer.delete(writer.ids()["2.jpg"]),
            lambda: writer.put("new", jpeg(51)),
            lambda: writer.ingest(jpegs(range(10, 20))),
        ):
            before = ranking(reader)
            change()
            assert ranking(reader) == ranking(writer) != before


def test_a_collection_moves_to_another_profile_and_answers_meanwhile(fresh, tmp_path):
    (tmp_path / "coarse.toml").write_text("""
        extractors.blobs = { kind = "segments", histograms = ["hsv"] }
        systems.colour = { extractor = "blobs", encoder = { kind = "words", descriptor = "hsv", size = 50 } }
    """)
    with in_process(fresh.model_copy(update={"profiles": tmp_path})) as site:
        collection = Collection(site)
        collection.ingest(jpegs(range(8)))
        before = ranking(collection)
        moving = ok(site.http.post(f"{collection.url}/refit", json={"profile": "coarse"}))
        assert (moving["profile"], moving["next_profile"]) == ("classic", "coarse")

        def meanwhile():
            assert ranking(collection) == before
            ok(collection.put("late", jpeg(50)))

        refit_next(site.service, interrupted(site.crew, meanwhile, at=2))
        moved = collection.summary()
        assert (moved["profile"], moved["systems"], moved["next_profile"]) == ("coarse", ["colour"], None)
        assert collection.search(jpeg(50, quality=80))[0]["id"] == "late"


def test_a_refit_that_could_not_be_saved_waits_before_it_fits(alone, fresh):
    collection = Collection(alone)
    collection.ingest(jpegs(range(3)))
    ok(collection.http.post(f"{collection.url}/refit"))
    (fresh.data / "owner").unlink()
    with pytest.raises(Unavailable):
        alone.refit()
    assert "store" in row(alone, collection).obstacle
    with alone.service.database.read() as connection:
        assert not generations.fitted(connection, max(generations.ids(connection)))
