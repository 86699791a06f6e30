from regionseek.services.classifying import held_out
from regionseek.storage import collections, labels
from regionseek.storage.labels import Example
from tests.labelled import fill

EXAMPLES = tuple(Example(key, "rare" if key < 3 else f"common{key % 2}") for key in range(63))


def test_a_few_models_serve_all_images_of_common_labels_and_spare_the_rare():
    kept = {each: held_out(EXAMPLES, [each.key]) for each in EXAMPLES[3:]}
    assert not any(each in others for each, others in kept.items())
    assert len(set(kept.values())) == 5
    assert {(len(others), others[:3]) for others in kept.values()} == {(51, EXAMPLES[:3])}


def test_an_image_of_a_rare_label_takes_no_other_with_it():
    assert held_out(EXAMPLES, [0]) == EXAMPLES[1:]
    assert held_out(EXAMPLES, [99]) == EXAMPLES


def test_a_sample_is_bounded_and_favours_no_label(collection):
    fill(fill(collection, 5, ["red", "green"]), 1, ["blue"])
    with collection.site.service.database.read() as connection:
        collection_id = collections.find(connection, collection.name).id

        def sampled(**bounds):
            return sorted(
                each.label[0] for each in labels.sample(connection, collection_id, "colour", **bounds)
            )

        assert sampled(most=99, each=2) == list("bggrr")
        assert sampled(most=7, each=99) == list("bgggrrr")
        assert sampled(most=4, each=99, least=2) == list("ggrr")
