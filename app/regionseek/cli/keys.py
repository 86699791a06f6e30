"""`regionseek keys`. It works on the database, not through the service, so a lost key locks nobody out."""

import json
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from regionseek.cli.service import Data, configured
from regionseek.errors import NotFound

if TYPE_CHECKING:
    from regionseek.storage.database import Database

app = typer.Typer(help="Make, list and revoke API keys.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what it is for.")],
    role: Literal["search", "write", "admin"] = "search",
    collection: Annotated[
        list[str] | None, typer.Option(help="Limit it to this one; may be repeated.")
    ] = None,
    rate: Annotated[
        int | None, typer.Option(min=1, max=10**9, help="Requests a minute; by default 200 a second.")
    ] = None,
    data: Data = None,
) -> None:
    """Print a new key. From then on, every request needs one."""
    from regionseek.services import keys

    with _database(data) as database:
        key, token = keys.create(database, name, role, collection, rate or keys.DEFAULT_RATE)
    print(f"The key {key.id} is shown only this once:", file=sys.stderr)
    print(token)


@app.command("list")
def list_keys(data: Data = None, as_json: Annotated[bool, typer.Option("--json")] = False) -> None:
    """List the keys, without their secrets."""
    from regionseek.services import keys

    with _database(data) as database:
        found = keys.every(database)
    if as_json:
        print(
            json.dumps(
                [{name: value for name, value in vars(key).items() if name != "sha256"} for key in found]
            )
        )
        return
    for key in found:
        scope, role = ",".join(key.collections or ["*"]), "revoked" if key.revoked else key.role
        print(f"{key.id}  {role:7}  {key.rate:>6}/min  {scope}  {key.name!r}")


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID")], data: Data = None) -> None:
    """End a key's use, on every replica, before returning."""
    from regionseek.services import keys

    with _database(data) as database:
        keys.revoke(database, key_id)


def _database(data: Path | None) -> AbstractContextManager["Database"]:
    from regionseek.storage.database import open_database

    settings = configured(data=data)
    # A key made in the wrong folder would leave the real service open, and look as if it did not.
    if not (settings.database_url or settings.data.is_dir()):
        raise NotFound(f"There is no data folder at {settings.data}. Name the service's with --data.")
    return open_database(settings.database)
