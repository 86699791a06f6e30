"""Labelling a picture, or a box on it, from the labels in a metadata field of a collection's images."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection

from regionseek.errors import Invalid, TooFewExamples, UnknownChoice
from regionseek.ranking.classifiers import CLASSIFIERS, FOLDS, Rows, Scorer, folds_of
from regionseek.services import catalogue, names
from regionseek.services.features import feature_rows, feature_weights
from regionseek.services.generation import Generation
from regionseek.services.service import Service
from regionseek.services.subject import Pictured, Subject, subject_of
from regionseek.storage import generations, labels
from regionseek.storage.collections import Collection
from regionseek.storage.labels import Example
from regionseek.storage.packing import unpack_signatures
from regionseek.values import Signature

LEAST_LABELS = LEAST_EXAMPLES = 2
MOST_LABELS = 1000
MOST_EXAMPLES = 4000
MOST_OF_A_LABEL = 200


@dataclass(frozen=True)
class Classify(Pictured):
    field: str
    collection: str = names.DEFAULT_COLLECTION
    classifier: str = "svm"
    limit: int = 5


@dataclass(frozen=True)
class Guess:
    label: str
    score: float


@dataclass(frozen=True)
class Classified:
    labels: list[Guess]
    examples: int


@dataclass(frozen=True)
class Trained:
    labels: np.ndarray
    """In the order of the scorer's columns."""
    scorer: Scorer
    examples: int

    def classified(self, row: Rows, limit: int) -> Classified:
        [scores] = self.scorer(row)
        best = np.argsort(-scores, kind="stable")[:limit]
        return Classified([Guess(self.labels[each], float(scores[each])) for each in best], self.examples)


def classify(service: Service, request: Classify) -> Classified:
    if request.classifier not in CLASSIFIERS:
        raise UnknownChoice.among("classifier", request.classifier, CLASSIFIERS)
    with service.turnstile.turn(), service.database.read() as connection:
        collection = catalogue.find_or_imagine(service, connection, request.collection)
        profile = catalogue.answering(service, connection, collection)
        subject, twins = subject_of(service, connection, collection, profile, request)
        examples = held_out(_examples(service, connection, collection, request.field), twins)
        _check(examples, request.field)
        generation_id = collection.generation_id or 0
        generation = service.shelf.generation(connection, generation_id)
        asked = _signatures(generation, subject)
        if not (weights := feature_weights(profile, asked)):
            raise Invalid("No system of this collection finds anything to describe in the picture.")

        def trained() -> Trained:
            packed = generations.signatures_by_key(connection, generation_id, [each.key for each in examples])
            _check(known := [each for each in examples if each.key in packed], request.field)
            rows = feature_rows(profile, [unpack_signatures(packed[each.key]) for each in known], weights)
            values = _labels(known)
            return Trained(np.unique(values), CLASSIFIERS[request.classifier](rows, values), len(known))

        # A key's signatures never change within a generation, so this is all that a model depends on.
        model = service.lessons.get((generation_id, request.classifier, tuple(weights), examples), trained)
    return model.classified(feature_rows(profile, [asked], weights), request.limit)


def held_out(examples: tuple[Example, ...], twins: Sequence[int]) -> tuple[Example, ...]:
    """Without the picture's own images.

    Their whole fold goes with them, so that a few models serve all indexed images. Rare labels are spared.
    """
    own = np.isin([each.key for each in examples], twins)
    if not own.any():
        return examples
    _, _, values, counts = np.unique_all(_labels(examples))
    folds, common = folds_of(values), counts[values] >= 2 * FOLDS
    out = own | (common & np.isin(folds, folds[own & common][:1]))
    return tuple(examples[row] for row in np.flatnonzero(~out))


def _examples(
    service: Service, connection: Connection, collection: Collection, field: str
) -> tuple[Example, ...]:
    def sampled() -> tuple[Example, ...]:
        return tuple(
            labels.sample(connection, collection.id, field, most=MOST_EXAMPLES, each=MOST_OF_A_LABEL)
        )

    return service.lessons.get((collection.id, collection.last_change, field), sampled)


def _check(examples: Sequence[Example], field: str) -> None:
    counts = np.unique_counts(_labels(examples)).counts
    if len(counts) > MOST_LABELS:
        raise Invalid(
            f"The field {field!r} has more than {MOST_LABELS} values, which is too many to learn. "
            "Search with group_by instead."
        )
    if (enough := np.count_nonzero(counts >= LEAST_EXAMPLES)) < LEAST_LABELS:
        raise TooFewExamples(
            f"Classifying needs {LEAST_LABELS} labels with {LEAST_EXAMPLES} images each, besides the picture "
            f"itself. The metadata field {field!r} has {enough} such, and {len(examples)} examples in all."
        )


def _labels(examples: Sequence[Example]) -> np.ndarray:
    return np.array([each.label for each in examples], object)


def _signatures(generation: Generation, subject: Subject) -> Mapping[str, Signature]:
    return generation.encode([subject.ask(generation.profile, generation.profile.extractors)])[0]
