"""The experiments of Ouni (2020). Each yields tables by name: see papers.py."""

import time
from dataclasses import replace
from statistics import fmean

import numpy as np

from benchmarks.paper_regions import Gather, Rows, Tables
from regionseek.profiles.profile import load_profile
from regionseek.ranking.classifiers import CLASSIFIERS
from regionseek.services.evaluation.bench import Bench
from regionseek.services.evaluation.report import classification, mean_precision
from regionseek.services.ranker import Strategy
from regionseek.values import Signature
from regionseek.vocabulary.neighbours import NEIGHBOURS

SYSTEMS = {
    "Plain words": "words",
    "NNP, in the image": "nnp-image",
    "ClusterNN, in the image": "clusternn-image",
    "Ball tree, in the image": "ball-tree-image",
    "NNP, in the collection": "nnp-collection",
    "ClusterNN, in the collection": "clusternn-collection",
}
# Tables I to III: CMI, SURF and both, by SVM, LDA and kNN.
PAPER = {
    "wang": {
        "NNP": (".81, .79, .93", ".74, .70, .83", ".75, .73, .85"),
        "ClusterNN": (".83, .77, .92", ".73, .69, .83", ".79, .71, .86"),
        "ball tree": (".79, .78, .92", ".70, .68, .83", ".75, .73, .85"),
    },
    "ukb": {
        "NNP": (".84, .76, .91", ".88, .83, .94", ".70, .78, .82"),
        "ClusterNN": (".83, .66, .92", ".86, .82, .92", ".71, .61, .71"),
        "ball tree": (".79, .50, .81", ".85, .79, .90", ".66, .55, .80"),
    },
}
TIMED_IMAGES = 20


def accuracies(name: str, gather: Gather) -> Tables:
    profile = load_profile("paper-phrases")
    bench = Bench.of(profile, gather(profile, name))
    rows: Rows = [["Accuracy: CMI, SURF, both", "SVM", "LDA", "kNN", "mAP of both"]]
    rows += [[f"Paper: {search}", *figures, ""] for search, figures in PAPER[name].items()]
    for title, ending in SYSTEMS.items():
        pair = f"cmi-{ending}", f"surf-{ending}"
        scores = [
            classification(bench, dict.fromkeys(names, 1)).accuracy for names in (pair[:1], pair[1:], pair)
        ]
        cells = [", ".join(f"{each[kind]:.3f}".removeprefix("0") for each in scores) for kind in CLASSIFIERS]
        rows.append([title, *cells, mean_precision(bench.fused(Strategy(systems=pair)))])
    yield f"phrases-{name}", rows


def neighbours(gather: Gather) -> Tables:
    """The time from a picture's keypoints to both its signatures, and how like NNP's those are."""
    profile = load_profile("paper-phrases")
    bags = [regions["surf"] for regions in gather(profile, "wang").regions.values()]
    rows: Rows = [["Search", "Neighbours among", "ms an image", "Cosine to NNP's signature"]]
    for among in ("image", "collection"):
        encoders = [profile.systems[f"{descriptor}-nnp-{among}"].encoder for descriptor in ("cmi", "surf")]
        fitted, exact = {encoder: encoder.fit(bags[: profile.sample]) for encoder in encoders}, None
        for search in NEIGHBOURS:
            variants = [(replace(encoder, neighbours=search), arrays) for encoder, arrays in fitted.items()]
            started = time.process_time()
            signatures = [
                each for encoder, arrays in variants for each in encoder.encode(arrays, bags[-TIMED_IMAGES:])
            ]
            ms, exact = 1000 * (time.process_time() - started) / TIMED_IMAGES, exact or signatures
            rows.append([f"`{search}`", f"the {among}", round(ms), fmean(map(_cosine, signatures, exact))])
    yield "neighbours", rows


def _cosine(ours: Signature, theirs: Signature) -> float:
    _, left, right = np.intersect1d(ours.arrays["words"], theirs.arrays["words"], return_indices=True)
    return float(ours.arrays["weights"][left].astype(float) @ theirs.arrays["weights"][right])
