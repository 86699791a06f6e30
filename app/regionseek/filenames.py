"""What a file or a URL is called in a collection, alike for clients and service."""

import hashlib
import re
import unicodedata
from urllib.parse import urlsplit

from regionseek.errors import Invalid

LONGEST = 1024
# PostgreSQL stores no NUL, and half of a surrogate pair has no UTF-8.
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
# Also what multipart would read as an escape, or as a Windows path.
UNSENDABLE = re.compile(rf"{UNSTORABLE.pattern}|%(?=22|0D|0A)|(?<=^.:)\\|^\\(?=\\)", re.DOTALL)
UNDECODED = re.compile("[\udc80-\udcff]+")


def storable(name: str) -> str:
    """An odd name is mended and never refused. Names that differ stay different."""
    return _escaped(name, UNSTORABLE)


def sendable(name: str) -> str:
    """The same for a name that travels in a multipart body."""
    return _escaped(name, UNSENDABLE)


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def url_name(url: str) -> str:
    """An image's name is shown to everyone who searches, so a URL's password and signature stay out of it."""
    try:
        parts = urlsplit(url)
    except ValueError:
        raise Invalid(f"{url.rpartition('@')[2][:200]!r} is not a valid URL.") from None
    query = f"?{hashlib.sha256(parts.query.encode(errors='replace')).hexdigest()[:8]}" if parts.query else ""
    return f"{parts.netloc.rpartition('@')[2]}{parts.path}{query}"


def path_of(name: str) -> str:
    """For comparing: macOS spells accents with separate marks, and Windows its folders with backslashes."""
    name = url_name(name) if is_url(name) else name
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _escaped(name: str, odd: re.Pattern[str]) -> str:
    # In an ASCII locale, as a scheduler may have, Python leaves a file name's UTF-8 undecoded.
    name = UNDECODED.sub(
        lambda found: found[0].encode(errors="surrogateescape").decode(errors="surrogateescape"), name
    )
    return odd.sub(lambda found: f"%{ord(found[0]) & 0xFF:02X}", name)[-LONGEST:]
