"""Checks of files: originals, saved indexes, leftovers, and files in place, which are only ever read."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from regionseek.errors import Problem
from regionseek.services.care.faults import Fault, Scene
from regionseek.services.holding import Holding
from regionseek.services.originals import read_in_place
from regionseek.services.service import Service
from regionseek.storage import blobs, inventory, parts
from regionseek.storage.store import STRAYS

# No writer at work leaves its file untouched for this long.
DRAFT_SECONDS = 600
NAMED_USERS = 5


def originals(scene: Scene) -> Iterator[Fault]:
    store = scene.service.store
    for sha256, data in store.sound_blobs(inventory.stored_originals(scene.connection)):
        if data is None:
            state = "missing" if store.blob(sha256) is None else "altered"
            users = ", ".join(inventory.users(scene.connection, sha256)[:NAMED_USERS])
            advice = f"The original of {users} is {state}. Repair from a backup, or upload it again."
            yield Fault(f"{state}_original", sha256, advice, partial(_recover, scene, sha256))


def unused_originals(scene: Scene) -> Iterator[Fault]:
    for sha256 in sorted(set(scene.blobs) - inventory.known_blobs(scene.connection)):
        if scene.service.store.blob(sha256) is not None:
            detail = f"No row knows this file. A repair moves it to {STRAYS}."
            yield Fault("stray_original", sha256, detail, partial(_set_aside, scene.service, sha256))
    for sha256 in inventory.forgotten_blobs(scene.connection):
        detail = "No image uses it, and it is not due to be removed."
        yield Fault("unused_original", sha256, detail, partial(_suspect, scene.service, sha256))


def indexes(scene: Scene) -> Iterator[Fault]:
    """The sweeper takes indexes meanwhile, so what seems wrong is looked at again."""
    service = scene.service
    for collection in inventory.every_collection(scene.connection):
        saved = parts.of(scene.connection, collection.generation_id) if collection.generation_id else []
        for part in saved:
            if service.store.index(part.token) is None and _is_in_use(service, part):
                detail = "A part of its saved index is missing or damaged."
                yield Fault("bad_index", collection.name, detail, partial(_rebuild, service, part))
    strays = set(scene.indexes) - inventory.index_tokens(scene.connection)
    for token in sorted(strays & service.store.listed("indexes")):
        yield Fault(
            "stray_index", token, "No collection uses it.", partial(service.store.delete_index, token)
        )


def leftovers(scene: Scene) -> Iterator[Fault]:
    for path in sorted(scene.service.store.drafts()):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - DRAFT_SECONDS:
                yield Fault(
                    "leftover", path.name, "A write never finished.", partial(path.unlink, missing_ok=True)
                )


def files_in_place(scene: Scene) -> Iterator[Fault]:
    for location, sha256 in inventory.files_in_place(scene.connection):
        try:
            data, _ = read_in_place(scene.service.settings, location)
        except Problem as problem:
            yield Fault("unreadable_file", location, str(problem))
        else:
            if hashlib.sha256(data).hexdigest() != sha256:
                yield Fault(
                    "changed_file", location, "It has changed. Ingest its folder again, with replace."
                )


def _is_in_use(service: Service, part: parts.Part) -> bool:
    with service.database.read() as connection:
        return parts.is_in_use(connection, part.token)


def _rebuild(service: Service, part: parts.Part) -> None:
    with service.database.read() as connection:
        if parts.is_in_use(connection, part.token):
            service.shelf.mend(connection, part)


def _recover(scene: Scene, sha256: str) -> None:
    for spare in scene.spares:
        if (data := spare.sound_blob(sha256)) is not None:
            with Holding(scene.service) as holding:
                holding.put(data)
                holding.flush()
            return


def _set_aside(service: Service, sha256: str) -> None:
    """Never deleted: beside an older database, or the wrong one, it may be a picture's only copy."""
    with service.database.write() as connection:
        if blobs.adopt(connection, sha256) and (data := service.store.blob(sha256)) is not None:
            service.store.strays.put_blobs({sha256: data})
            service.store.delete_blobs([sha256])


def _suspect(service: Service, sha256: str) -> None:
    with service.database.write() as connection:
        blobs.suspect(connection, [sha256])
