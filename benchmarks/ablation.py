"""What each part adds to a profile: a Markdown table of mAP (and `located`), with each part off in turn."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from benchmarks.offline import Run, by_text
from regionseek.profiles.profile import Diffusion, Profile
from regionseek.services.evaluation.bench import Bench
from regionseek.vocabulary.vectors import Vectors


def variants(profile: Profile) -> Iterator[tuple[str, Profile]]:
    def with_system(name: str, **changes: object) -> Profile:
        systems = {**profile.systems, name: profile.systems[name].model_copy(update=changes)}
        return profile.model_copy(update={"systems": systems})

    yield "nothing", profile
    # It takes most of the time, and would hide what the other parts do for copies.
    profile = profile.model_copy(update={"verification": None})
    yield "verification", profile
    for name, system in profile.systems.items():
        yield f"and `{name}`", with_system(name, weight=0)
        if system.expansion:
            yield f"and expansion of `{name}`", with_system(name, expansion=0)
        if system.quieting:
            yield f"and quieting of `{name}`", with_system(name, quieting=0)
        if isinstance(encoder := system.encoder, Vectors):
            yield f"and whitening of `{name}`", with_system(name, encoder=replace(encoder, whitening=0))
            for part in encoder.joined:
                rest = tuple(each for each in encoder.joined if each is not part)
                yield (
                    f"and `{part.descriptor}` in `{name}`",
                    with_system(name, encoder=replace(encoder, joined=rest)),
                )
    yield "and diffusion", profile.model_copy(update={"diffusion": Diffusion(shortlist=0)})


def switched(bench: Bench, variant: Profile) -> Bench:
    """Fits and indexes anew only if an encoder differs."""
    generation = bench.snapshot.generation
    if any(
        each.encoder != variant.systems[name].encoder for name, each in generation.profile.systems.items()
    ):
        return Bench.of(variant, bench.corpus)
    return replace(bench, snapshot=replace(bench.snapshot, generation=replace(generation, profile=variant)))


def figures(bench: Bench) -> str:
    marks = bench.search()
    mean, located = (
        fmean(each.average_precision for each in marks),
        [hit for each in marks for hit in each.located],
    )
    return (f"{mean:.3f} ({fmean(located):.2f})" if located else f"{mean:.3f}").replace("0.", ".")


def main() -> None:
    run = Run.from_command_line(__doc__)
    rows, heading = {part: [part] for part, _ in variants(run.profile)}, ["Without"]
    for name, corpus, texts in run.corpora():
        heading += [name, f"{name}, text"] if texts else [name]
        whole = Bench.of(run.profile, corpus)
        for part, variant in variants(run.profile):
            bench = switched(whole, variant)
            rows[part] += map(figures, [bench, by_text(bench, texts)] if texts else [bench])
    for cells in (heading, ["---"] * len(heading), *rows.values()):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
