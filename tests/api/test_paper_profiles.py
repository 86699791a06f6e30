import pytest

from tests.harness import ok
from tests.pictures import jpeg, jpegs


@pytest.mark.parametrize(
    ("profile", "systems"),
    [
        ("paper-regions", "hsv-turbo50-500-area,surf-500"),
        ("paper-phrases", "cmi-nnp-image,surf-nnp-collection"),
    ],
)
def test_a_papers_profile_is_searched_and_fused_from_its_first_image(collection, profile, systems):
    ok(collection.http.post("/collections", json={"name": collection.name, "profile": profile}))
    collection.ingest(jpegs([0]))
    assert collection.search(jpeg(0, quality=70))[0]["score"] is not None
    collection.ingest(jpegs([1, 2]))
    assert collection.search(jpeg(2, quality=70), box="20,10,120,100")[0]["name"] == "2.jpg"
    best = collection.search(jpeg(1, quality=70), systems=systems, fusion="borda", explain=True)[0]
    assert (best["name"], set(best["explain"])) == ("1.jpg", set(systems.split(",")))
