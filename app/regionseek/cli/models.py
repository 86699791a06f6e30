"""`regionseek models`"""

from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli import options, output
from regionseek.cli.service import configured

app = typer.Typer(help="Fetch pretrained models.", no_args_is_help=True)


@app.command()
def pull(
    names: Annotated[list[str] | None, typer.Argument(metavar="[MODEL]...")] = None,
    profile: Annotated[
        list[str] | None, typer.Option(help="Those that this profile needs. May repeat.")
    ] = None,
    folder: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: REGIONSEEK_MODELS]")] = None,
    as_json: options.Json = False,
) -> None:
    """Download and convert models, by default those of the default profile. Needs no server."""
    settings = configured(models=folder)
    from regionseek.profiles.profile import load_profile
    from regionseek.settings import cores
    from regionseek.vision.models.library import Models

    profiles = [
        load_profile(name, settings.profiles) for name in profile or ([] if names else [settings.profile])
    ]
    needs = (name for each in profiles for extractor in each.extractors.values() for name in extractor.needs)
    wanted = sorted({*(names or ()), *needs})
    Models(settings.models, cores()).fetch(wanted)
    text = f"Ready in {settings.models}: {', '.join(wanted)}." if wanted else "No model is needed."
    output.result({"folder": str(settings.models), "models": wanted}, text, as_json)
