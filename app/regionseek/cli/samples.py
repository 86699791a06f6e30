"""`regionseek samples`"""

from pathlib import Path
from typing import Annotated

import typer

from regionseek.cli.output import say
from regionseek.errors import Conflict

# The two motorcycles are two views of one workshop, so a box on one has a match in the other.
PICTURES = (
    "astronaut.png",
    "brick.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "grass.png",
    "hubble_deep_field.jpg",
    "motorcycle_left.png",
    "motorcycle_right.png",
    "retina.jpg",
    "rocket.jpg",
)


def samples(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a dozen of scikit-image's sample pictures to a folder."""
    from importlib.metadata import distribution

    shipped = Path(str(distribution("scikit-image").locate_file("skimage/data")))
    pictures = {folder / name: (shipped / name).read_bytes() for name in PICTURES}
    for path, data in pictures.items():
        if path.exists() and path.read_bytes() != data:
            raise Conflict(f"{path} is some other file. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in pictures.items():
        path.write_bytes(data)
    say(f"Wrote {len(pictures)} pictures to {folder}.")
