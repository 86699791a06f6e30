"""`regionseek evaluate`. It imports the engine only when called, so that `--help` is quick."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli.output import counted, note
from regionseek.cli.service import configured


def evaluate(
    source: Annotated[Path, typer.Argument(help="A folder with a subfolder for each label, or a CSV file.")],
    profile: Annotated[
        list[str] | None, typer.Option(help="Repeat it to compare profiles. [default: the service's]")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder for PROFILE.json and PROFILE.png.")] = Path(
        "evaluation"
    ),
    queries: Annotated[int, typer.Option(min=0, help="Ask a fixed sample of this many; 0 for all.")] = 500,
    boxes: Annotated[
        bool, typer.Option("--boxes/--whole", help="Ask with the boxes, or ignore them.")
    ] = True,
    label: Annotated[str, typer.Option(help="The CSV's column of labels.")] = "label",
    cache: Annotated[Path | None, typer.Option(help="A folder that keeps regions for the next run.")] = None,
) -> None:
    """Measure profiles on your own labelled pictures. Needs no server."""
    settings = configured()
    from regionseek.cli import curves, scoreboard
    from regionseek.profiles.profile import load_profile
    from regionseek.services.evaluation.bench import Bench
    from regionseek.services.evaluation.corpus import Gatherer
    from regionseek.services.evaluation.examples import read_examples
    from regionseek.services.evaluation.reader import Reader
    from regionseek.services.evaluation.report import report_on
    from regionseek.settings import cores
    from regionseek.vision.models.library import Models

    profiles = [
        load_profile(name, settings.profiles) for name in dict.fromkeys(profile or [settings.profile])
    ]
    examples, reports = read_examples(source, label), []
    for folder in filter(None, (out, cache)):
        folder.mkdir(parents=True, exist_ok=True)
    reader = Reader(settings, Models(settings.models, cores()), cache)
    for each in profiles:
        note(f"{each.name}: describing {counted(len({example.path for example in examples}), 'picture')}")
        corpus = Gatherer(each, reader).corpus(examples, queries, boxes)
        for path, fault in corpus.skipped.items():
            note(f"Skipped {path}: {fault}")
        note(f"{each.name}: indexing, and asking {len(corpus.trials)} queries")
        report = report_on(Bench.of(each, corpus))
        (out / f"{each.name}.json").write_text(json.dumps(asdict(report), indent=2))
        curves.draw(report, out / f"{each.name}.png")
        scoreboard.show(report)
        reports.append(report)
    if len(reports) > 1:
        scoreboard.compare(reports)
    note(f"All figures, and the curves, are in {out}")
