"""Showing pictures to people: thumbnails, previews of any format, and an image's regions."""

from collections.abc import Mapping

from regionseek.box import Box
from regionseek.profiles.profile import extractor_key
from regionseek.services import catalogue
from regionseek.services.gallery import find_image
from regionseek.services.service import Service
from regionseek.services.subject import Subject
from regionseek.storage import pictures
from regionseek.storage.images import Image
from regionseek.storage.packing import unpack_regions
from regionseek.values import Picture
from regionseek.vision.decode import preview


def thumbnail(service: Service, collection: str, image_id: str) -> tuple[Image, bytes]:
    with service.database.read() as connection:
        image = find_image(connection, catalogue.find(connection, collection), image_id)
        return image, pictures.descriptions(connection, [image.content])[image.content].thumbnail


def previewed(subject: Subject, side: int) -> tuple[Picture, bytes]:
    """The subject's box, or all of it, and the same as a JPEG."""
    with subject.service.turnstile.turn():
        picture = subject.picture(side, subject.box)
        return picture, preview(picture, side)


def regions(service: Service, collection: str, image_id: str) -> Mapping[str, list[Box]]:
    """By extractor."""
    with service.database.read() as connection:
        found = catalogue.find(connection, collection)
        image, profile = (
            find_image(connection, found, image_id),
            catalogue.answering(service, connection, found),
        )
        keys = {name: extractor_key(extractor) for name, extractor in profile.extractors.items()}
        packed = pictures.packed_regions(connection, [image.content], keys.values())[image.content]
    return {
        name: [
            Box.of(frame, image.width, image.height) for frame in unpack_regions(packed[key]).frames.tolist()
        ]
        for name, key in keys.items()
        if key in packed
    }
