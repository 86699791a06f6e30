"""The experiments of Vieux, Benois-Pineau and Domenger (2012). Each yields tables by name: see papers.py."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from regionseek.profiles.profile import Profile, load_profile
from regionseek.ranking.fusion import FUSIONS
from regionseek.services.evaluation.bench import Bench, Marks
from regionseek.services.evaluation.corpus import Corpus
from regionseek.services.evaluation.report import mean_precision
from regionseek.services.generation import Generation
from regionseek.services.ranker import Strategy

Gather = Callable[..., Corpus]
Rows = list[list[object]]
Tables = Iterator[tuple[str, Rows]]
Singles = Mapping[str, Sequence[Marks]]

DESCRIPTORS = ("surf", "hsv", "lbp")
SEGMENTATIONS = ("felz400", "felz200", "felz100", "felz50", "felz20", "turbo50", "turbo100")
SIZES = (500, 1000, 2000, 5000, 10000)
PAPER_RULES = ("combmin", "combmax", "combmed", "combsum")
# Table 2: the best of each of DESCRIPTORS; those three fused by each of PAPER_RULES; the top five likewise.
PAPER = {
    "WANG": ((0.443, 0.548, 0.533), (0.539, 0.551, 0.522, 0.639), (0.553, 0.551, 0.556, 0.563)),
    "SIVAL, whole": ((0.157, 0.120, 0.097), (0.131, 0.120, 0.122, 0.132), (0.135, 0.157, 0.148, 0.149)),
    "SIVAL, box": ((0.505, 0.443, 0.260), (0.461, 0.437, 0.508, 0.555), (0.541, 0.475, 0.579, 0.603)),
    "Caltech101": ((0.177, 0.142, 0.162), (0.173, 0.178, 0.178, 0.197), (0.172, 0.178, 0.186, 0.223)),
}


def wang(gather: Gather) -> Tables:
    bench = _bench(gather, "wang")
    singles = bench.singles()
    yield "wang", _beside_paper(bench, singles, "WANG")
    yield "sizes", _sizes(singles)
    yield "scales-wang", _scales(bench, singles)


def caltech(gather: Gather) -> Tables:
    bench = _bench(gather, "caltech")
    yield "caltech", _beside_paper(bench, bench.singles(), "Caltech101")


def clutter(gather: Gather) -> Tables:
    boxed = _bench(gather, "clutter")
    whole = boxed.asking(gather(boxed.snapshot.generation.profile, "clutter", boxes=False).trials)
    singles = boxed.singles()
    halves = (
        _beside_paper(whole, whole.singles(), "SIVAL, whole"),
        _beside_paper(boxed, singles, "SIVAL, box"),
    )
    rows = [[*left[:3], *right[1:]] for left, right in zip(*halves, strict=True)]
    yield (
        "clutter",
        [["mAP", "SIVAL, whole", "Ours, whole", "SIVAL, box", "Ours, box", "Chosen, box"], *rows[1:]],
    )
    yield "scales-clutter", _scales(boxed, singles)


def clustering(gather: Gather) -> Tables:
    """On the vocabularies of up to 2,000 words."""
    profile = load_profile("paper-regions")
    corpus, means = gather(profile, "wang"), {}
    rows: Rows = [["Clustering", "SURF", "HSV", "LBP", "Mean of all", "Best of all", "Seconds to cluster"]]
    for method in ("one-pass", "kmeans"):
        variant = _clustered_by(profile, method)
        started = time.process_time()
        Generation.fit(variant, lambda name: [regions[name] for regions in corpus.regions.values()])
        seconds = time.process_time() - started
        scores = {name: mean_precision(marks) for name, marks in Bench.of(variant, corpus).singles().items()}
        by_descriptor = [
            fmean(scores[name] for name in scores if name.startswith(each)) for each in DESCRIPTORS
        ]
        means[method] = [*by_descriptor, fmean(scores.values()), max(scores.values())]
        rows.append([f"`{method}`, {len(scores)} systems", *means[method], f"{seconds:.1f}"])
    yield "clustering", rows


def _clustered_by(profile: Profile, method: str) -> Profile:
    systems = {
        name: system.model_copy(update={"encoder": replace(system.encoder, clustering=method)})
        for name, system in profile.systems.items()
        if system.encoder.size <= 2000
    }
    return profile.model_copy(update={"systems": systems})


def _bench(gather: Gather, name: str) -> Bench:
    profile = load_profile("paper-regions")
    return Bench.of(profile, gather(profile, name))


def _best_of(*descriptors: str) -> Callable[[Sequence[str]], list[str]]:
    return lambda names: [next(name for name in names if name.startswith(each)) for each in descriptors]


def _beside_paper(bench: Bench, singles: Singles, task: str) -> Rows:
    alone, *fused = PAPER[task]
    rows: Rows = [["mAP", f"Paper: {task}", "Ours", "Chosen"]]
    for descriptor, theirs in zip(DESCRIPTORS, alone, strict=True):
        marks, choices = bench.held_out(singles, _best_of(descriptor))
        rows.append([f"Best {descriptor.upper()}", theirs, mean_precision(marks), _named(choices)])
    selections = {"Those three": _best_of(*DESCRIPTORS), "Top five": lambda names: names[:5]}
    for (title, choose), figures in zip(selections.items(), fused, strict=True):
        published = dict(zip(PAPER_RULES, figures, strict=True))
        for rule in FUSIONS if title == "Those three" else PAPER_RULES:
            marks, choices = bench.held_out(singles, choose, rule)
            kinds = _kinds(choices) if (title, rule) == ("Top five", "combsum") else ""
            rows.append([f"{title}, `{rule}`", published.get(rule, ""), mean_precision(marks), kinds])
    return rows


def _named(choices: Sequence[Sequence[str]]) -> str:
    return " or ".join(dict.fromkeys(f"`{names[0]}`" for names in choices))


def _kinds(choices: Sequence[Sequence[str]]) -> str:
    counts = (
        {each: sum(name.startswith(each) for name in names) for each in DESCRIPTORS} for names in choices
    )
    spelled = (
        " + ".join(f"{count} {each.upper()}" for each, count in kinds.items() if count) for kinds in counts
    )
    return " or ".join(dict.fromkeys(spelled))


def _sizes(singles: Singles) -> Rows:
    def mean(descriptor: str, size: int, weighting: str) -> float:
        return fmean(
            mean_precision(singles[f"{descriptor}-{each}-{size}-{weighting}"]) for each in SEGMENTATIONS
        )

    rows: Rows = [["Words", *(f"{size:,}" for size in SIZES)]]
    for descriptor in ("hsv", "lbp"):
        for weighting in ("area", "count"):
            rows.append(
                [f"{descriptor.upper()} by {weighting}", *(mean(descriptor, n, weighting) for n in SIZES)]
            )
    return [*rows, ["SURF", *(mean_precision(singles[f"surf-{size}"]) for size in SIZES)]]


def _scales(bench: Bench, singles: Singles) -> Rows:
    rows: Rows = [["Segmentation", "Regions an image", "HSV", "LBP", "Both", "With all above", "Adds"]]
    so_far, before = tuple[str, ...](), None
    for segmentation in SEGMENTATIONS:
        pair = tuple(f"{descriptor}-{segmentation}-1000-count" for descriptor in ("hsv", "lbp"))
        so_far += pair
        both, together = (mean_precision(bench.fused(Strategy(systems=names))) for names in (pair, so_far))
        count = round(fmean(len(regions[segmentation]) for regions in bench.corpus.regions.values()))
        gain = "" if before is None else f"{together - before:+.3f}".replace("0.", ".")
        rows.append(
            [
                f"`{segmentation}`",
                count,
                *(mean_precision(singles[name]) for name in pair),
                both,
                together,
                gain,
            ]
        )
        before = together
    return rows
