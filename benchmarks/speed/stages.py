"""Where the time goes, in milliseconds."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.speed.caller import Caller, seconds
from benchmarks.speed.photos import Photos
from regionseek.profiles.profile import Profile
from regionseek.services.describing import THUMBNAIL_SIDE
from regionseek.services.generation import Generation
from regionseek.settings import Settings, cores
from regionseek.storage.packing import pack_regions
from regionseek.vision.decode import decode, preview
from regionseek.vision.extractor import WORKING_SIDE
from regionseek.vision.models.graph import SIDE
from regionseek.vision.models.library import Models
from regionseek.vision.models.model import GRAPHS
from regionseek.vision.models.runtime import Network

PHOTOS = 20


def of_a_search(ours: Caller, photos: Photos) -> dict[str, float]:
    """Means, by the service's own metrics. `http` is all else, the caller's own work included."""
    before = _totals(ours)
    took = [seconds(partial(ours.upload, query)) for query in photos.queries]
    stages = {stage: total - before.get(stage, 0) for stage, total in _totals(ours).items()}
    stages |= {"http": sum(took) - sum(stages.values()), "all": sum(took)}
    ids = [hit["id"] for query in photos.queries[:2] for hit in ours.upload(query)]
    by_id = median(seconds(partial(ours.search, image_id=image_id)) for image_id in ids)
    return {stage: 1000 * total / len(took) for stage, total in stages.items()} | {"by_id": 1000 * by_id}


def _totals(ours: Caller) -> dict[str, float]:
    families = text_string_to_metric_families(ours.call("GET", "/metrics").text)
    samples = (each for family in families for each in family.samples)
    return {each.labels["stage"]: each.value for each in samples if each.name.endswith("stage_seconds_sum")}


def of_an_ingest(profile: Profile, photos: Sequence[Path]) -> dict[str, float]:
    """One core's time for one picture, in this process."""
    models, stages = Models(Settings().models, threads=1), {}

    def timed(stage: str, work: Callable, cases: Sequence) -> list[Any]:
        work(cases[0])
        started, results = time.process_time(), list(map(work, cases))
        stages[stage] = 1000 * (time.process_time() - started) / len(cases)
        return results

    side = max(WORKING_SIDE, *(extractor.side for extractor in profile.extractors.values()))
    pictures = timed("decode", partial(decode, side=side), [path.read_bytes() for path in photos[:PHOTOS]])
    timed("thumbnail", partial(preview, side=THUMBNAIL_SIDE), pictures)
    found = {
        name: timed(name, partial(extractor.extract, models=models), pictures)
        for name, extractor in profile.extractors.items()
    }
    bags = [dict(zip(found, regions, strict=True)) for regions in zip(*found.values(), strict=True)]
    timed("pack", lambda bag: list(map(pack_regions, bag.values())), bags)
    generation = Generation.fit(profile, found.__getitem__)
    timed("encode", lambda bag: generation.encode([bag]), bags)
    return stages


def of_forward_passes(profile: Profile) -> dict[str, float]:
    """Each network alone, on one core and on all."""
    square, stages = np.zeros((SIDE, SIDE, 3), np.uint8), {}
    for name in dict.fromkeys(name for extractor in profile.extractors.values() for name in extractor.needs):
        for threads in sorted({1, cores()}):
            see = partial(Network(Settings().models / name / GRAPHS / "vision.xml", threads), square)
            stages[f"{name} on {threads}"] = 1000 * median(seconds(see) for _ in range(PHOTOS))
    return stages
