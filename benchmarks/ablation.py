"""What each part adds to a profile: a Markdown table of mAP (and `located`), with each part off in turn."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from benchmarks.labelled import LabelledSet
from benchmarks.offline import Engine, command_line, figures
from regionseek.profiles.profile import Diffusion, Profile, load_profile
from regionseek.settings import Settings
from regionseek.vocabulary.vectors import Vectors


def variants(profile: Profile) -> Iterator[tuple[str, Profile]]:
    def with_system(name: str, **changes: object) -> Profile:
        systems = {**profile.systems, name: profile.systems[name].model_copy(update=changes)}
        return profile.model_copy(update={"systems": systems})

    yield "nothing", profile
    for name, system in profile.systems.items():
        yield f"`{name}`", with_system(name, weight=0)
        if system.expansion:
            yield f"expansion of `{name}`", with_system(name, expansion=0)
        if isinstance(encoder := system.encoder, Vectors):
            yield f"whitening of `{name}`", with_system(name, encoder=replace(encoder, whitening=0))
            for part in encoder.joined:
                rest = tuple(each for each in encoder.joined if each is not part)
                yield (
                    f"`{part.descriptor}` in `{name}`",
                    with_system(name, encoder=replace(encoder, joined=rest)),
                )
    yield "diffusion", profile.model_copy(update={"diffusion": Diffusion(shortlist=0)})
    yield "verification", profile.model_copy(update={"verification": None})


def switched(engine: Engine, variant: Profile) -> Engine:
    """Fits and indexes anew only if an encoder differs."""
    generation = engine.snapshot.generation
    if any(
        system.encoder != generation.profile.systems[name].encoder for name, system in variant.systems.items()
    ):
        return Engine(variant, engine.labelled, engine.describer)
    engine = copy(engine)
    engine.snapshot = replace(engine.snapshot, generation=replace(generation, profile=variant))
    return engine


def main() -> None:
    arguments, describer = command_line(__doc__)
    profile = load_profile(arguments.profile, Settings().profiles)
    rows, heading = {name: [name] for name, _ in variants(profile)}, ["Without"]
    for labelled in map(LabelledSet, arguments.sets):
        columns = {labelled.name: labelled.tasks}
        if labelled.name in arguments.text:
            columns[f"{labelled.name}, text"] = labelled.texts
        heading += columns
        whole = Engine(profile, labelled, describer)
        for name, variant in variants(profile):
            engine = switched(whole, variant)
            rows[name] += [figures([engine.result(task) for task in tasks]) for tasks in columns.values()]
    for cells in (heading, ["---"] * len(heading), *rows.values()):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
