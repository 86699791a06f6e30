"""JSON from a request, an option or a manifest."""

import json
from collections import Counter
from typing import Any, NoReturn

from pydantic_core import from_json

from regionseek.errors import Invalid


def parse_json(text: str, what: str, problem: type[Invalid] = Invalid) -> Any:
    """A key that stands twice is refused: to keep only its last value could widen a search or a delete."""
    try:
        # Only pydantic refuses deep nesting and half a surrogate pair, and only json shows repeated keys.
        from_json(text.encode())
        return json.loads(text, object_pairs_hook=_object, parse_constant=_refuse)
    except ValueError as error:
        raise problem(f"{what} is not valid JSON: {error}.") from None


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"JSON has no {constant}. Write null")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object has the key {key[:80]!r} twice")
    return found
