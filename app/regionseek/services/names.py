"""What callers may name things, and what they may attach to them."""

import hashlib
import json
import re

from regionseek.errors import Invalid, TooLarge
from regionseek.filenames import UNSTORABLE
from regionseek.storage.images import PAGE_ID_STEM, Metadata

DEFAULT_COLLECTION = "default"
COLLECTION_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"
# An id is one segment of a URL's path, and clients would resolve "." and ".." before sending them.
IMAGE_ID = r"(?!\.\.?$)[^/\x00-\x1f\x7f\ud800-\udfff]{1,200}"
MAX_METADATA_BYTES = 64 * 1024
MAX_METADATA_DEPTH = 16


class BadMetadata(Invalid):
    code = "bad_metadata"


def is_collection_name(name: str) -> bool:
    return bool(re.fullmatch(COLLECTION_NAME, name))


def collection_name(name: str) -> str:
    if not is_collection_name(name):
        raise Invalid(
            "A collection's name has 1 to 64 letters, digits, dots, dashes and underscores, and starts with "
            f"a letter or a digit, unlike {name[:80]!r}."
        )
    return name


def is_image_id(text: str) -> bool:
    return bool(re.fullmatch(IMAGE_ID, text))


def image_id(text: str) -> str:
    if not is_image_id(text):
        raise Invalid(
            f"An image's id has 1 to 200 characters, and no slash or control code, unlike {text[:80]!r}."
        )
    return text


def default_image_id(name: str, sha256: str) -> str:
    """The same file sent twice is one image. Files that share only a name, or only their bytes, are two."""
    return hashlib.sha256(f"{sha256}:{name}".encode()).hexdigest()[:24]


def page_id(first: str, page: int) -> str:
    return f"{first[:PAGE_ID_STEM]}~{page + 1}"


def metadata(value: object) -> Metadata:
    if not isinstance(value, dict):
        raise BadMetadata('Metadata is a JSON object, such as {"colour": "red"}.')
    _check(value, MAX_METADATA_DEPTH)
    try:
        size = len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except ValueError:
        raise BadMetadata("Metadata cannot hold NaN or infinity, which JSON lacks. Send null.") from None
    if size > MAX_METADATA_BYTES:
        raise TooLarge(f"An image's metadata takes {size:,} bytes, and the limit is {MAX_METADATA_BYTES:,}.")
    return value


def _check(value: object, depth: int) -> None:
    if isinstance(value, str) and UNSTORABLE.search(value):
        raise BadMetadata(f"Metadata cannot hold NUL or an unpaired surrogate, as {value[:80]!r} does.")
    if isinstance(value, dict | list):
        if depth == 0:
            raise BadMetadata(f"Metadata may nest {MAX_METADATA_DEPTH} deep at most.")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth - 1)
