"""Filters and groups, against brute force."""

import json
import operator
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from regionseek.storage import selecting
from regionseek.storage.facts import as_number
from tests.harness import Collection, in_process, names, ok, problem
from tests.pictures import jpeg, jpegs

COLOURS = ["red", "blue", "O'Hara\"; --", "%_", "<b>😀"]
COMPARISONS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}

tests = st.one_of(
    st.fixed_dictionaries({"colour": st.sampled_from([*COLOURS, None])}),
    st.fixed_dictionaries(
        {"tags": st.fixed_dictionaries({"in": st.lists(st.sampled_from("abcd"), min_size=1)})}
    ),
    st.fixed_dictionaries(
        {"size.width": st.dictionaries(st.sampled_from(sorted(COMPARISONS)), st.integers(0, 12), min_size=1)}
    ),
)
filters = st.recursive(
    tests,
    lambda inner: (
        st.fixed_dictionaries({"not": inner})
        | st.dictionaries(st.sampled_from(["and", "or"]), st.lists(inner, min_size=1, max_size=3), min_size=1)
    ),
    max_leaves=5,
)


def passes(metadata, clause):
    def term(name, value):
        if name == "not":
            return not passes(metadata, value)
        if name in ("and", "or"):
            return (all if name == "and" else any)(passes(metadata, each) for each in value)
        if name == "tags":
            return bool(set(metadata.get("tags", [])) & set(value["in"]))
        if name == "size.width":
            return "size" in metadata and all(
                COMPARISONS[t](metadata["size"]["width"], n) for t, n in value.items()
            )
        return metadata.get(name) == value

    return all(term(name, value) for name, value in clause.items())


@pytest.fixture(scope="module")
def shop(site):
    rng, shop, files = random.Random(0), Collection(site), jpegs(range(24))
    whole = lambda: {  # noqa: E731
        "colour": rng.choice(COLOURS),
        "tags": rng.sample("abcd", rng.randrange(3)),
        "size": {"width": rng.randrange(12)},
    }
    metadata = {name: {k: v for k, v in whole().items() if rng.random() < 0.8} for name in files}
    shop.ingest(files, metadata=json.dumps(metadata))
    return shop


def selected(collection, clause):
    return sorted(names(collection.images(filter=json.dumps(clause))))


@given(filters)
def test_search_listing_and_delete_select_what_brute_force_does(shop, clause):
    expected = {image["id"] for image in shop.images() if passes(image["metadata"], clause)}
    hits = shop.search(image_id=shop.ids()["3.jpg"], filter=json.dumps(clause), limit=99)
    assert sorted(hit["id"] for hit in hits) == sorted(expected)
    assert {image["id"] for image in shop.images(filter=json.dumps(clause))} == expected
    dry = ok(shop.http.post(f"{shop.url}/delete", json={"filter": clause, "dry_run": True}))
    assert dry == {"matched": len(expected), "deleted": 0, "ids": sorted(expected)}


def test_a_tables_text_compares_as_numbers_unless_it_is_a_code(collection):
    prices = ["9.5", "12,50", "100", "1,234.50", "007", "2024-03-01"]
    manifest = "file;price\n" + "".join(f"{n}.jpg;{price}\n" for n, price in enumerate(prices))
    collection.ingest(jpegs(range(6)), manifest=manifest)
    assert selected(collection, {"price": {"gt": 10}}) == ["1.jpg", "2.jpg", "3.jpg"]
    assert selected(collection, {"price": {"lt": "20"}}) == ["0.jpg", "1.jpg"]
    assert selected(collection, {"price": 12.5}) == ["1.jpg"]
    assert (selected(collection, {"price": 7}), selected(collection, {"price": "007"})) == ([], ["4.jpg"])
    assert selected(collection, {"price": {"gte": "2024-01-01", "lt": "2024-12-31"}}) == ["5.jpg"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(
            (text, 1234.5)
            for text in ["1 234,50", "1\u00a0234,5", "1\u202f234.5", "1'234.50", "1.234,5", "1,234.5"]
        ),
        *[("-1 234", -1234), ("1,234,567", 1234567), ("1.234.567,8", 1234567.8), ("1.234", 1.234)],
        *((text, None) for text in ["1,234", "1.234.567", "012 345", "12 34", "1 234,5,6"]),
    ],
)
def test_a_number_is_read_however_its_thousands_are_set_apart_unless_that_is_ambiguous(text, number):
    assert as_number(text) == number


def test_dates_that_end_with_their_year_never_compare_as_text(collection):
    dates = ["2023-05-01T10:00", "15/03/2031", "31.12.2001", "1999", "2031-01-01"]
    collection.ingest(
        jpegs(range(5)), metadata=json.dumps({f"{n}.jpg": {"on": d} for n, d in enumerate(dates)})
    )
    assert selected(collection, {"on": {"lt": "2024-01-01"}}) == ["0.jpg", "3.jpg"]
    assert selected(collection, {"on": {"gt": "2024-01"}}) == ["4.jpg"]
    for bound in "31/12/2024", "1.2.2024", "1,234":
        reply = collection.ask(jpeg(1), filter=json.dumps({"on": {"lt": bound}}))
        assert "2024-12-31" in problem(reply, 422, "bad_filter")


def test_long_values_and_large_numbers_are_told_apart(collection):
    values = {
        "0.jpg": "x" * 5000 + "a",
        "1.jpg": "x" * 5000 + "b",
        "2.jpg": 2**63,
        "3.jpg": 2**63 + 1,
        "4.jpg": True,
    }
    collection.ingest(jpegs(range(5)), metadata=json.dumps({name: {"v": v} for name, v in values.items()}))
    for name, value in values.items():
        assert selected(collection, {"v": value}) == [name]


def test_a_filter_follows_a_patch(collection):
    collection.ingest(jpegs([1, 2]), metadata='{"sold": false}')
    assert len(collection.search(jpeg(1), filter='{"sold": false}')) == 2
    ok(
        collection.http.patch(
            f"{collection.url}/images/{collection.ids()['1.jpg']}", json={"metadata": {"sold": True}}
        )
    )
    assert names(collection.search(jpeg(1), filter='{"sold": false}')) == ["2.jpg"]


@pytest.mark.parametrize(
    "clause",
    [
        {},
        [],
        {"and": []},
        {"not": {}},
        {"a": {}},
        {"a": [1]},
        {"a": {"in": []}},
        {"a": {"like": "x"}},
        {"a": "\0"},
    ],
)
def test_an_empty_or_malformed_filter_is_refused(shop, clause):
    problem(shop.ask(jpeg(1), filter=json.dumps(clause)), 422, "bad_filter")
    problem(shop.http.post(f"{shop.url}/delete", json={"filter": clause}), 422, "bad_filter")
    assert shop.summary()["images"] == 24


@pytest.mark.parametrize("body", [{}, {"filter": None}, {"ids": []}, {"filter": {"not": {"colur": "red"}}}])
def test_a_delete_that_selects_nothing_in_particular_is_refused(shop, body):
    problem(shop.http.post(f"{shop.url}/delete", json=body), 422)
    assert shop.summary()["images"] == 24


def test_delete_by_filter_and_by_ids(collection):
    collection.ingest(jpegs(range(5)), metadata=json.dumps({f"{n}.jpg": {"n": n} for n in range(5)}))
    assert (
        ok(collection.http.post(f"{collection.url}/delete", json={"filter": {"n": {"lt": 2}}}))["deleted"]
        == 2
    )
    ids = [collection.ids()["4.jpg"], "nobody"]
    assert ok(collection.http.post(f"{collection.url}/delete", json={"ids": ids}))["ids"] == ids[:1]
    assert sorted(names(collection.search(jpeg(0)))) == ["2.jpg", "3.jpg"]


def test_group_by_keeps_each_groups_best_and_limit_counts_groups(shop):
    leaders = {}
    for hit in shop.search(jpeg(100), limit=99):
        leaders.setdefault(hit["metadata"].get("colour", hit["id"]), hit)
    assert shop.search(jpeg(100), group_by="colour", limit=99) == list(leaders.values())
    assert shop.search(jpeg(100), group_by="colour", limit=3, offset=2) == list(leaders.values())[2:5]


def test_neither_a_filter_nor_a_grouping_uses_up_the_shortlist(fresh, tmp_path):
    (tmp_path / "shallow.toml").write_text("""
        depth = 3
        extractors.segments = { kind = "segments" }
        systems.hsv = { extractor = "segments", encoder = { kind = "words", descriptor = "hsv", size = 16 } }
    """)
    with in_process(fresh.model_copy(update={"profiles": tmp_path, "profile": "shallow"})) as site:
        collection = Collection(site)
        views = {
            f"{seed}-{quality}.jpg": jpeg(seed, quality) for seed in range(6) for quality in range(80, 85)
        }
        collection.ingest(views, metadata=json.dumps({name: {"product": name[0]} for name in views}))
        hits = collection.search(jpeg(2), group_by="product")
        scores = [hit["score"] for hit in hits]
        assert sorted(hit["metadata"]["product"] for hit in hits) == list("012345")
        assert scores == sorted(scores, reverse=True)
        assert [
            collection.search(jpeg(2), group_by="product", limit=1, offset=n)[0] for n in range(6)
        ] == hits
        filtered = collection.search(jpeg(2), filter='{"product": "5"}')
        assert [hit["score"] is not None for hit in filtered] == [True] * 3 + [False] * 2


def test_a_condition_that_stands_twice_does_not_widen_a_delete_or_a_listing(collection):
    collection.ingest(jpegs([1]), metadata='{"price": 1}')
    twice = '{"price": {"gt": 5}, "price": {"lt": 9}}'
    for body in ({"data": {"filter": twice}}, {"content": f'{{"filter": {twice}}}'}):
        kind = {"content-type": "application/json"} if "content" in body else {}
        assert "twice" in problem(collection.http.post(f"{collection.url}/delete", **body, headers=kind), 422)
    both = {"filter": ['{"price": 7}', '{"price": 1}']}
    assert "once" in problem(collection.http.get(f"{collection.url}/images", params=both), 422)
    assert len(collection.images()) == 1


def test_a_remembered_filter_follows_patches_additions_and_deletes(collection):
    rng, shelves = random.Random(0), {}
    only = {"not": {"shelf": {"gte": 2}}}
    for step in range(24):
        image_id, shelf = str(rng.randrange(6)), rng.randrange(4)
        if image_id not in shelves:
            ok(collection.put(image_id, jpeg(int(image_id))))
        if step % 5 == 4:
            ok(collection.delete(image_id))
            shelves.pop(image_id, None)
        else:
            ok(
                collection.http.patch(
                    f"{collection.url}/images/{image_id}", json={"metadata": {"shelf": shelf}}
                )
            )
            shelves[image_id] = shelf
        found = {hit["id"] for hit in collection.search(jpeg(1), filter=json.dumps(only))}
        assert found == {each for each, its in shelves.items() if its < 2}


@pytest.mark.parametrize(("tried", "below"), [(1, 0), (1, 3), (2, 7), (50, 3)])
def test_a_listing_is_the_same_whether_many_images_pass_or_few(collection, monkeypatch, tried, below):
    monkeypatch.setattr(selecting, "TRIED_FOR_EACH", tried)
    collection.ingest(jpegs(range(12)), metadata=json.dumps({f"{n}.jpg": {"n": n} for n in range(12)}))
    expected = [image["id"] for image in collection.images() if image["metadata"]["n"] < below]
    listed = []
    while page := collection.images(
        filter=json.dumps({"n": {"lt": below}}), limit=2, after=max(listed, default="")
    ):
        listed += [image["id"] for image in page]
    assert listed == expected
