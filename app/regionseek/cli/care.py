"""`regionseek backup`, `restore`, `migrate`, `check` and `ping`. They work on the data itself."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from regionseek.cli.exits import INCOMPLETE
from regionseek.cli.options import Json
from regionseek.cli.output import counted, dump, say, table
from regionseek.cli.service import Data, configured
from regionseek.errors import Invalid

if TYPE_CHECKING:
    from regionseek.services.care.backup import Manifest


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new or empty folder.")],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Copy everything as it is at one moment. The service may keep running."""
    settings = configured(data=data)
    from regionseek.services.care.backup import back_up
    from regionseek.services.care.folders import existing

    with existing(settings) as service:
        manifest = back_up(service, destination)
    _report("Backed up", manifest, destination, as_json)


def restore(
    source: Annotated[Path, typer.Argument(metavar="BACKUP", help="A folder that `backup` wrote.")],
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Fill an empty data folder and database from a backup."""
    settings = configured(data=data)
    from regionseek.services.care.restore import restore

    _report("Restored", restore(settings, source), settings.data, as_json)


def migrate(data: Data = None, as_json: Json = False) -> None:
    """Copy a data folder to REGIONSEEK_DATABASE_URL and REGIONSEEK_STORE_URL. Stop its service first."""
    settings = configured(data=data)
    from regionseek.services.care.migrate import migrate

    done = migrate(settings)
    if as_json:
        dump(vars(done))
    else:
        say(f"Migrated {counted(done.images, 'image')} of {counted(done.collections, 'collection')}.")
        say(f"{settings.data} is as it was. Once you trust the copy, delete its database, blobs and indexes.")
        if done.files_in_place:
            say(f"Every machine must see the {counted(done.files_in_place, 'file')} indexed in place.")
        if done.lost:
            say(f"The copy lacks {counted(len(done.lost), 'damaged original')}. Run `regionseek check`.")
    if done.lost:
        raise typer.Exit(INCOMPLETE)


def ping(data: Data = None) -> None:
    """Succeed if the database and the store answer, and belong together. It changes nothing."""
    settings = configured(data=data)
    from regionseek.services import pairing

    pairing.ping(settings)


def check(
    repair: Annotated[bool, typer.Option("--repair", help="Mend what can be. No image is lost.")] = False,
    backup: Annotated[Path | None, typer.Option(metavar="DIR", help="Take lost originals from here.")] = None,
    adopt: Annotated[bool, typer.Option("--adopt", help="Take this store in place of a lost one.")] = False,
    data: Data = None,
    as_json: Json = False,
) -> None:
    """Look for damage in rows, originals, indexes and files indexed in place."""
    if backup and not repair:
        raise Invalid("--backup is what a repair takes lost originals from. Pass --repair too.")
    settings = configured(data=data)
    from regionseek.services.care import check as checking
    from regionseek.services.care.folders import existing

    with existing(settings, adopt) as service:
        report = checking.repair(service, backup) if repair else checking.check(service)
    rows = [
        {"code": fault.code, "subject": fault.subject, "detail": fault.detail, "repaired": repaired}
        for repaired, faults in ((True, report.repaired), (False, report.faults))
        for fault in faults
    ]
    if as_json:
        dump({"sound": not report.faults, "faults": rows})
    elif rows:
        cells = [(r["code"], "yes" if r["repaired"] else "", r["subject"], r["detail"]) for r in rows]
        table(("fault", "repaired", "where", "detail"), cells)
        say(f"Found {counted(len(rows), 'fault')}, and repaired {len(report.repaired):,}.")
    else:
        say("Found no fault.")
    if report.faults:
        raise typer.Exit(INCOMPLETE)


def _report(verb: str, manifest: "Manifest", folder: Path, as_json: bool) -> None:
    if as_json:
        dump(manifest)
    else:
        held = f"{counted(manifest.images, 'image')} of {counted(manifest.collections, 'collection')}"
        say(f"{verb} {held} to {folder}, as of {manifest.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        if manifest.files_in_place:
            say(f"The backup leaves out {counted(manifest.files_in_place, 'file')} indexed in place.")
        if manifest.lost:
            say(f"It lacks {counted(len(manifest.lost), 'damaged original')}. Run `regionseek check`.")
    if manifest.lost:
        raise typer.Exit(INCOMPLETE)
