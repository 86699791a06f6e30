"""How a command ends: the one place where an error becomes a line of text and an exit code."""

from typing import Any

import typer
from typer.core import TyperGroup

from regionseek.cli.output import note
from regionseek.errors import Problem

INCOMPLETE = 1
"""The command ran, and some files failed, or the answer is no."""
# By the code of the error's class, or of one that it derives from.
CODES = {"invalid_request": 2, "too_large": 2, "not_found": 3, "conflict": 4, "unavailable": 5, "denied": 6}
FAULT = 70


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            note(f"Error: {problem}")
            kinds = (vars(kind).get("code") for kind in type(problem).__mro__)
            raise typer.Exit(next((CODES[kind] for kind in kinds if kind in CODES), FAULT)) from None
        except OSError as error:
            if error.filename is None:
                raise
            note(f"Error: {error.filename}: {error.strerror}.")
            raise typer.Exit(CODES["invalid_request"]) from None
