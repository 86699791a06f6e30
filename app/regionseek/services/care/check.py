"""Comparing rows and files with each other, and repairing what can be made again. The service may run."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from regionseek.errors import NotFound
from regionseek.services import describing
from regionseek.services.batches import Crew
from regionseek.services.care import file_checks, row_checks
from regionseek.services.care.faults import Fault, Scene
from regionseek.services.care.restore import manifest_in
from regionseek.services.refitting import refit_next
from regionseek.services.service import Service
from regionseek.services.upkeep import unswept
from regionseek.storage import inventory
from regionseek.storage.files import Folder
from regionseek.storage.store import Store

POLL_SECONDS = 0.25

CHECKS: tuple[Callable[[Scene], Iterator[Fault]], ...] = (
    row_checks.counters,
    file_checks.originals,
    file_checks.unused_originals,
    file_checks.leftovers,
    file_checks.files_in_place,
    row_checks.contents,
    file_checks.indexes,
)
"""In the order of their repairs."""


@dataclass(frozen=True)
class Report:
    faults: list[Fault]
    """Those that are still there."""
    repaired: list[Fault]


def check(service: Service) -> Report:
    return Report(_faults(service, []), [])


def repair(service: Service, backup: Path | None = None) -> Report:
    """What counts as repaired is what a second check no longer finds."""
    spares = [service.store.strays]
    if backup:
        manifest_in(backup)
        spares.append(Store(Folder(backup)))
    found = _faults(service, spares)
    if not any(fault.mend for fault in found):
        return Report(found, [])
    for fault in found:
        # An index is built from signatures, which an earlier repair may have asked for.
        if fault.code == "bad_index":
            _finish_refits(service)
        # Its collection may have been deleted since.
        with suppress(NotFound):
            if fault.mend:
                fault.mend()
    _finish_refits(service)
    left = _faults(service, [])
    unrepaired = set(left)
    return Report(left, [fault for fault in found if fault not in unrepaired])


def _faults(service: Service, spares: list[Store]) -> list[Fault]:
    with unswept(service):
        files = service.store.listed("blobs"), service.store.listed("indexes")
        with service.database.read() as connection:
            scene = Scene(service, connection, *files, spares)
            # Nothing that a damaged database says is a ground for a repair.
            return list(row_checks.database(scene)) or [fault for each in CHECKS for fault in each(scene)]


def _finish_refits(service: Service) -> None:
    """Does those that were asked for, or waits for the worker that has taken one."""
    crew = Crew(partial(describing.describe, service.decode, service.models), service.threads.map)
    while True:
        with service.database.read() as connection:
            if not any(each.refits_asked and each.images for each in inventory.every_collection(connection)):
                return
        if not refit_next(service, crew):
            time.sleep(POLL_SECONDS)
