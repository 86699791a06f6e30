"""The picture that a request is about, read no further than is needed."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection

from regionseek.box import Box
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services.gallery import find_image
from regionseek.services.originals import MissingOriginal, UnmountedFolder, original
from regionseek.services.service import Service
from regionseek.storage import images, pictures
from regionseek.storage.collections import Collection
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack_regions
from regionseek.storage.pictures import Content
from regionseek.values import Frame, Picture, Regions
from regionseek.vision.decode import NO_PIXELS
from regionseek.vision.extractor import WORKING_SIDE, Extractor, Query

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Pictured:
    """What a request says of its picture: an upload or an image's id, and perhaps a box."""

    image: bytes | None = None
    page: int = 0
    image_id: str | None = None
    box: Box | None = None


class Pending(Mapping[str, Regions]):
    """Regions by extractor, each of which is waited for when it is looked up."""

    def __init__(self, futures: Mapping[str, Future[Regions]]) -> None:
        self._futures = futures

    def __getitem__(self, name: str) -> Regions:
        return self._futures[name].result()

    def __iter__(self) -> Iterator[str]:
        return iter(self._futures)

    def __len__(self) -> int:
        return len(self._futures)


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

    @property
    def size(self) -> tuple[int, int]:
        """A bad upload is refused here. With a box only its header is read, and its crops later, at once."""
        sized = self.image or self.picture(NO_PIXELS if self.box else WORKING_SIDE, None)
        return sized.width, sized.height

    @property
    def frame(self) -> Frame | None:
        return self.box.frame(*self.size) if self.box else None

    def ask(self, profile: Profile, names: Iterable[str]) -> Mapping[str, Regions]:
        """The query's regions by extractor. Extractors that must look at pixels do so side by side."""
        extractors = {name: profile.extractors[name] for name in names}
        if self.image and not self.box:
            return {name: self.whole(extractor) for name, extractor in extractors.items()}
        self.service.models.fetch({name for extractor in extractors.values() for name in extractor.needs})
        threads = self.service.threads
        return Pending({name: threads.submit(self.part, extractor) for name, extractor in extractors.items()})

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
        except (MissingOriginal, UnmountedFolder):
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


def subject_of(
    service: Service, connection: Connection, collection: Collection, profile: Profile, request: Pictured
) -> tuple[Subject, list[int]]:
    """The request's picture, checked, and the keys of the images with the very same bytes."""
    if request.image is not None:
        content = Content(hashlib.sha256(request.image).hexdigest(), request.page)
    else:
        content = find_image(connection, collection, request.image_id or "").content
    twins = images.showing(connection, collection.id, content)
    keys = [extractor_key(extractor) for extractor in profile.extractors.values()]
    stored = pictures.packed_regions(connection, [content], keys)[content] if twins else {}
    image = max(twins, key=lambda twin: twin.id == request.image_id, default=None)
    subject = Subject(service, request.image, image, request.box, request.page, stored)
    (request.box or Box(0, 0, 1, 1)).frame(*subject.size)
    return subject, [twin.key for twin in twins]
