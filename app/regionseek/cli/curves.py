"""An evaluation's precision-recall curves, as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from regionseek.services.evaluation.report import Report

MOST_CURVES = 8


def draw(report: Report, path: Path) -> None:
    figure = Figure(figsize=(12, 5), layout="constrained")
    figure.suptitle(f"{report.profile}: {report.images} images, {report.queries} queries")
    panels = {"Systems alone": report.leaders(MOST_CURVES), "Fusion rules": list(report.fusions.items())}
    for axes, (title, curves) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        axes.plot(
            report.recalls, report.search.curve, "k", linewidth=2.5, label=f"search ({report.search.map:.3f})"
        )
        for name, figures in curves:
            axes.plot(report.recalls, figures.curve, linewidth=1.2, label=f"{name} ({figures.map:.3f})")
        axes.set(title=title, xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
        axes.grid(alpha=0.3)
        axes.legend(title="mAP", fontsize="small")
    figure.savefig(path, dpi=120)
