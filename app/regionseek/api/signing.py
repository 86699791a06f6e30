"""Thumbnail URLs that work without a key, as `<img>` needs, but only for a while."""

import hmac
import time
from dataclasses import dataclass

from regionseek.storage.images import Image

PERIOD_SECONDS = 3600


@dataclass(frozen=True)
class Signer:
    secret: str

    def query(self, image: Image) -> str:
        """Good for one to two periods. It stays the same within one, so that browsers can cache."""
        expires = (int(time.time()) // PERIOD_SECONDS + 2) * PERIOD_SECONDS
        return f"expires={expires}&signature={self._signature(image, expires)}"

    def vouches_for(self, image: Image, expires: int, signature: str) -> bool:
        return expires > time.time() and hmac.compare_digest(
            signature.encode(), self._signature(image, expires).encode()
        )

    def _signature(self, image: Image, expires: int) -> str:
        """Of the picture and not of its id, which may come to mean another."""
        message = f"{image.collection_id}:{image.sha256}:{image.page}:{expires}"
        return hmac.digest(self.secret.encode(), message.encode(), "sha256")[:16].hex()
