"""From a file's bytes to its size, its thumbnail and its regions."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial

from regionseek.profiles.profile import Profile, extractor_key
from regionseek.services.service import Service
from regionseek.settings import Settings
from regionseek.storage import pictures
from regionseek.storage.packing import pack_regions, unpack_regions
from regionseek.storage.pictures import Content, Description
from regionseek.values import Picture, Regions
from regionseek.vision.decode import decode, preview
from regionseek.vision.extractor import WORKING_SIDE, Extractor
from regionseek.vision.models.library import Models

THUMBNAIL_SIDE = 256

Decode = Callable[..., Picture]
"""`vision.decode.decode`, with the pixel limit set."""
Describe = Callable[[bytes, int, Sequence[Extractor]], Description]
"""`describe`, from its third argument on."""


def describe(
    decode: Decode, models: Models, data: bytes, page: int, extractors: Sequence[Extractor]
) -> Description:
    at_side = cache(partial(decode, data, page=page))
    regions = {
        extractor_key(extractor): pack_regions(extractor.extract(at_side(extractor.side), models))
        for extractor in extractors
    }
    picture = at_side(min((extractor.side for extractor in extractors), default=WORKING_SIDE))
    return Description(
        picture.width,
        picture.height,
        picture.media_type,
        picture.pages,
        preview(picture, THUMBNAIL_SIDE),
        regions,
    )


def describer(settings: Settings) -> Describe:
    """For a child process that has one core to itself."""
    return partial(
        describe, partial(decode, max_pixels=settings.max_pixels), Models(settings.models, threads=1)
    )


def stored(service: Service, profile: Profile, contents: Collection[Content]) -> dict[Content, Description]:
    """Pixels are described once: this is what earlier work left, which may lack some extractors."""
    with service.database.read() as connection:
        return pictures.descriptions(
            connection, contents, list(map(extractor_key, profile.extractors.values()))
        )


def lacking(profile: Profile, description: Description | None) -> list[Extractor]:
    done = description.regions if description else {}
    return [extractor for extractor in profile.extractors.values() if extractor_key(extractor) not in done]


def completed(
    service: Service,
    describe: Describe,
    profile: Profile,
    content: Content,
    known: Description | None,
    read: Callable[[], bytes],
) -> Description:
    """`known`, with the regions of all the profile's extractors."""
    extractors = lacking(profile, known)
    if known and not extractors:
        return known
    service.models.fetch({name for extractor in extractors for name in extractor.needs})
    new = describe(read(), content.page, extractors)
    service.settings.enforce("max_pages", new.pages, "The number of pages")
    return replace(new, regions={**known.regions, **new.regions}) if known else new


def regions_of(profile: Profile, description: Description) -> dict[str, Regions]:
    return {
        name: unpack_regions(description.regions[extractor_key(extractor)])
        for name, extractor in profile.extractors.items()
    }
