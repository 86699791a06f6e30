"""The picture that a search asks with, read no further than its extractors need."""

import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from regionseek.box import Box
from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services.describing import original
from regionseek.services.service import Service
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack_regions
from regionseek.values import Picture, Regions
from regionseek.vision.extractor import WORKING_SIDE, Extractor, Query

T = TypeVar("T")


class Subject:
    """An upload (`data`), an indexed image (`image`, with its `stored` regions), or an upload that is both."""

    def __init__(
        self,
        service: Service,
        data: bytes | None,
        image: Image | None,
        stored: Mapping[str, bytes],
        box: Box | None,
    ) -> None:
        self._service, self._data, self._image, self._stored, self._box = service, data, image, stored, box
        self._results: dict[Hashable, Future] = {}
        self._lock = threading.Lock()
        sized = image or self._picture(WORKING_SIDE, box)
        self.frame = box.frame(sized.width, sized.height) if box else None

    def ask(self, profile: Profile, names: Iterable[str]) -> dict[str, Regions]:
        """The query's regions by extractor. Extractors that must look at pixels do so side by side."""
        extractors = {name: profile.extractors[name] for name in names}
        if self._image and not self._box:
            return {name: self.whole(extractor) for name, extractor in extractors.items()}
        self._service.models.fetch({name for extractor in extractors.values() for name in extractor.needs})
        first, *others = extractors.values()
        pending = self._service.threads.map(self._ask, others)
        return dict(zip(extractors, [self._ask(first), *pending], strict=True))

    def whole(self, extractor: Extractor) -> Regions:
        def regions() -> Regions:
            if packed := self._stored.get(extractor_key(extractor)):
                return unpack_regions(packed)
            return extractor.extract(self._picture(extractor.side, None), self._service.models)

        return self._once(extractor_key(extractor), regions)

    def _ask(self, extractor: Extractor) -> Regions:
        query = Query(
            self.frame, partial(self.whole, extractor), partial(self._picture, extractor.side, self._box)
        )
        return self._once(
            ("ask", extractor_key(extractor)), partial(extractor.ask, query, self._service.models)
        )

    def _picture(self, side: int, box: Box | None) -> Picture:
        page = self._image.page if self._image else 0
        return self._once((side, box), lambda: self._service.decode(self._bytes(), side, box=box, page=page))

    def _bytes(self) -> bytes:
        if self._data is None:
            assert self._image
            self._data = original(self._service, self._image.sha256)
        return self._data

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
