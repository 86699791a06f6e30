"""From a picture's file to its regions, which a cache folder may keep."""

import hashlib
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from regionseek.box import Box
from regionseek.errors import BadImage
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.settings import Settings
from regionseek.storage.packing import pack_regions, unpack_regions
from regionseek.values import Frame, Picture, Regions
from regionseek.vision.decode import decode
from regionseek.vision.extractor import WORKING_SIDE, Extractor, Query
from regionseek.vision.models.library import Models


@dataclass(frozen=True)
class Reader:
    settings: Settings
    models: Models
    folder: Path | None = None
    """Regions are kept by the file's bytes and the extractor's settings, so none is ever stale."""

    def frame(self, path: Path, box: Box) -> Frame:
        picture = self._decode(_read(path), WORKING_SIDE)
        return box.frame(picture.width, picture.height)

    def regions(self, profile: Profile, path: Path, frame: Frame | None = None) -> Mapping[str, Regions]:
        """By extractor: of the whole picture, or those that stand for a frame."""
        data = _read(path)
        at_side, digest = cache(partial(self._decode, data)), hashlib.sha256(data).hexdigest()

        def whole(extractor: Extractor) -> Regions:
            return self._kept(
                extractor, digest, lambda: extractor.extract(at_side(extractor.side), self.models)
            )

        def crop(side: int, part: Frame) -> Picture:
            return self._decode(data, side, Box.of(part, at_side(side).width, at_side(side).height))

        def asked(extractor: Extractor) -> Regions:
            query = Query(frame, partial(whole, extractor), partial(crop, extractor.side))
            return self._kept(extractor, f"{digest}-{frame}", partial(extractor.ask, query, self.models))

        return {name: (asked if frame else whole)(each) for name, each in profile.extractors.items()}

    def _decode(self, data: bytes, side: int, box: Box | None = None) -> Picture:
        return decode(data, side, max_pixels=self.settings.max_pixels, box=box)

    def _kept(self, extractor: Extractor, name: str, describe: Callable[[], Regions]) -> Regions:
        if self.folder is None:
            return describe()
        file = self.folder / extractor_key(extractor) / name
        if not file.exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = file.with_name(secrets.token_hex(8))
            draft.write_bytes(pack_regions(describe()))
            draft.replace(file)
        return unpack_regions(file.read_bytes())


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadImage(f"{error.strerror}.") from None
