"""An evaluation's figures, as tables for a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from regionseek.cli.output import plain
from regionseek.services.evaluation.bench import CUTOFFS
from regionseek.services.evaluation.report import Figures, Report

MOST_ROWS = 12
"""Of systems, and of categories. The JSON has them all."""
HEADINGS = ("mAP", *(f"P@{k}" for k in CUTOFFS))


def show(report: Report) -> None:
    rankings = _table(
        f"{report.profile}: {report.images} images, {report.queries} queries", "Ranking", *HEADINGS
    )
    for section in (
        [("search, as by default", report.search)],
        [(f"{name} alone", figures) for name, figures in report.leaders(MOST_ROWS)],
        list(report.fusions.items()),
        [(f"best {count}, held out", selection.figures) for count, selection in report.best.items()],
    ):
        for name, figures in section:
            rankings.add_row(name, *_cells(figures))
        rankings.add_section()
    _print(rankings, *_notes(report), "", _categories(report))


def compare(reports: Sequence[Report]) -> None:
    table = _table("Profiles", "Profile", *HEADINGS, "Best accuracy")
    for report in reports:
        best = f"{max(report.classification.accuracy.values()):.3f}" if report.classification else ""
        table.add_row(report.profile, *_cells(report.search), best)
    _print(table)


def _notes(report: Report) -> Iterable[str]:
    if len(report.systems) > MOST_ROWS:
        yield f"These are the best {MOST_ROWS} of {len(report.systems)} systems."
    for count, selection in report.best.items():
        choices = dict.fromkeys(" + ".join(sorted(each)) for each in selection.choices)
        yield f"Best {count}: {', or '.join(choices)}"
    if report.located is not None:
        yield f"Located: {report.located:.3f} of the relevant hits in the top ten overlap a true box by half."
    if known := report.classification:
        scores = ", ".join(f"{name} {share:.3f}" for name, share in known.accuracy.items())
        yield f"Accuracy, {known.folds}-fold on {known.images} images: {scores}"
    if report.skipped:
        yield f"Files with a picture or a box that was skipped: {len(report.skipped)}"


def _categories(report: Report) -> Table:
    hardest = sorted(report.categories.items(), key=lambda category: category[1])[:MOST_ROWS]
    whole = len(hardest) == len(report.categories)
    table = _table("", "Category" if whole else f"Hardest of {len(report.categories)} categories", "mAP")
    for label, mean in hardest:
        table.add_row(_legible(label), f"{mean:.3f}")
    return table


def _legible(label: str) -> str:
    """Without control codes, and in what the terminal can show."""
    encoding = Console().encoding
    return plain(label).encode(encoding, "backslashreplace").decode(encoding)


def _table(title: str, first: str, *others: str) -> Table:
    columns = [Column(first, overflow="fold"), *(Column(name, justify="right") for name in others)]
    return Table(*columns, title=title, title_justify="left", box=box.HORIZONTALS)


def _cells(figures: Figures) -> list[str]:
    return [f"{figure:.3f}" for figure in (figures.map, *figures.precision_at.values())]


def _print(*parts: Table | str) -> None:
    """Labels are the user's text, never markup."""
    Console(markup=False, emoji=False, highlight=False).print(*parts, sep="\n")
