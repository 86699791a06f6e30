"""The picture that a request is about, read no further than is needed."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from regionseek.box import Box
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services.originals import MissingOriginal, original
from regionseek.services.service import Service
from regionseek.storage import pictures
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack_regions
from regionseek.values import Frame, Picture, Regions
from regionseek.vision.extractor import WORKING_SIDE, Extractor, Query

T = TypeVar("T")


@dataclass
class Subject:
    """An upload (`data`), an indexed image (`image`, with its `stored` regions), or both."""

    service: Service
    data: bytes | None = None
    image: Image | None = None
    box: Box | None = None
    page: int = 0
    stored: Mapping[str, bytes] = field(default_factory=dict)
    _results: dict[Hashable, Future] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @cached_property
    def size(self) -> tuple[int, int]:
        """An upload is decoded for this, so a bad one is refused here."""
        sized = self.image or self.picture(WORKING_SIDE, self.box)
        return sized.width, sized.height

    @property
    def frame(self) -> Frame | None:
        return self.box.frame(*self.size) if self.box else None

    def ask(self, profile: Profile, names: Iterable[str]) -> dict[str, Regions]:
        """The query's regions by extractor. Extractors that must look at pixels do so side by side."""
        extractors = {name: profile.extractors[name] for name in names}
        if self.image and not self.box:
            return {name: self.whole(extractor) for name, extractor in extractors.items()}
        self.service.models.fetch({name for extractor in extractors.values() for name in extractor.needs})
        first, *others = extractors.values()
        pending = self.service.threads.map(self.part, others)
        return dict(zip(extractors, [self.part(first), *pending], strict=True))

    def whole(self, extractor: Extractor) -> Regions:
        if packed := self.stored.get(extractor_key(extractor)):
            return unpack_regions(packed)
        return extractor.extract(self.picture(extractor.side, None), self.service.models)

    def part(self, extractor: Extractor) -> Regions:
        def crop(frame: Frame) -> Picture:
            return self.picture(
                extractor.side, self.box if frame == self.frame else Box.of(frame, *self.size)
            )

        return extractor.ask(Query(self.frame, partial(self.whole, extractor), crop), self.service.models)

    def picture(self, side: int, box: Box | None) -> Picture:
        return self._once((side, box), partial(self._decoded, side, box))

    def _decoded(self, side: int, box: Box | None) -> Picture:
        if self.data is not None or self.image is None:
            return self.service.decode(self.data, side, box=box, page=self.page)
        try:
            data = self._once(
                "original", partial(original, self.service, self.image.sha256, self.image.location)
            )
        except MissingOriginal:
            return self._from_thumbnail(self.image, side, box)
        return self.service.decode(data, side, box=box, page=self.image.page)

    def _from_thumbnail(self, image: Image, side: int, box: Box | None) -> Picture:
        """A file in place may change or vanish, and searches must still answer."""
        with self.service.database.read() as connection:
            if not (described := pictures.descriptions(connection, [image.content]).get(image.content)):
                raise MissingOriginal("The image has just been deleted.")
        small = self.service.decode(described.thumbnail, side)
        if box:
            part = Box.of(box.frame(*self.size), small.width, small.height)
            small = self.service.decode(described.thumbnail, side, box=part)
        return replace(small, width=image.width, height=image.height)

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The first thread to want a result computes it, and the others wait for it."""
        mine: Future[Any] = Future()
        with self._lock:
            result = self._results.setdefault(key, mine)
        if result is mine:
            try:
                mine.set_result(compute())
            except Exception as error:
                mine.set_exception(error)
        return result.result()
