"""Which of a source's images have lost their files, and which only seem to have."""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from regionseek.cli.ingesting.survey import Origin
from regionseek.cli.ingesting.sync import loosely, paired
from regionseek.client import Image
from regionseek.folders import is_excluded

# A folder of fewer, such as one product's, is more likely to have been emptied on purpose.
LEAST_OF_A_SHARE = 10


def gone(origin: Origin, held: Sequence[Image], exclude: Sequence[str]) -> list[Image]:
    """The images of files that the walk would have met, and did not. In order of name."""
    met = {image.id for _, pages in paired(origin.entries, held) for image in pages}
    shut = {loosely(entry.name) for entry in origin.of_kind("clutter", "excluded", "unreadable")}

    def is_spared(name: str) -> bool:
        above = PurePosixPath(loosely(name)).parents
        return any(str(folder) in shut for folder in above) or is_excluded(name, exclude)

    missing = (image for image in held if not (image.id in met or is_spared(image.name)))
    return sorted(missing, key=lambda image: (image.name, image.page))


def unmounted(root: Path, missing: Sequence[Image]) -> dict[Path, list[Image]]:
    """By folder: the images under one that held many and is now quite empty, as a bare mount point is."""
    is_empty, found = cache(_is_empty), defaultdict(list)
    for image in missing:
        for folder in filter(is_empty, (root / each for each in PurePosixPath(image.name).parents)):
            found[folder].append(image)
    return {folder: images for folder, images in found.items() if len(images) >= LEAST_OF_A_SHARE}


def _is_empty(folder: Path) -> bool:
    try:
        with os.scandir(folder) as entries:
            return not any(entries)
    except OSError:
        return False
