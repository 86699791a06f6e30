"""How an extractor or an encoder is written in a profile: a table of its `kind` and its settings."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields
from functools import cache, partial
from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator, TypeAdapter

from regionseek.errors import UnknownChoice
from regionseek.vision.extractor import Extractor
from regionseek.vision.registry import EXTRACTORS
from regionseek.vocabulary.encoder import Encoder
from regionseek.vocabulary.registry import ENCODERS

_adapter = cache(TypeAdapter)


def _read(kinds: Mapping[str, type], table: Any) -> Any:
    if type(table) in kinds.values():
        return table
    if not isinstance(table, Mapping) or "kind" not in table:
        raise ValueError(f"This must be a table with a kind. Choose from: {', '.join(kinds)}.")
    settings = dict(table)
    if (kind := str(settings.pop("kind"))) not in kinds:
        raise ValueError(UnknownChoice.among("kind", kind, kinds))
    known = [field.name for field in fields(kinds[kind])]
    for name in settings:
        if name not in known:
            raise ValueError(UnknownChoice.among("setting", name, known))
    inner = {name: _read(kinds, settings[name]) for name in _nested(kinds[kind]) if name in settings}
    return _adapter(kinds[kind]).validate_python(settings | inner)


def _nested(kind: type) -> list[str]:
    """The settings that are extractors themselves."""
    return [field.name for field in fields(kind) if field.type is Extractor]


def _written(kinds: Mapping[str, type], part: Any) -> dict[str, Any]:
    kind = next(name for name, cls in kinds.items() if cls is type(part))
    adapter, inner = _adapter(kinds[kind]), {name: getattr(part, name) for name in _nested(type(part))}
    # Defaults skip validation, so a default of 1 and a stored 1.0 agree only after a second reading.
    settings = adapter.validate_python(adapter.dump_python(part, mode="json") | inner)
    tables = {name: _written(kinds, each) for name, each in inner.items()}
    return {"kind": kind, **adapter.dump_python(settings, mode="json"), **tables}


ExtractorTable = Annotated[
    Extractor, PlainValidator(partial(_read, EXTRACTORS)), PlainSerializer(partial(_written, EXTRACTORS))
]
EncoderTable = Annotated[
    Encoder, PlainValidator(partial(_read, ENCODERS)), PlainSerializer(partial(_written, ENCODERS))
]


@cache
def extractor_key(extractor: Extractor) -> str:
    """At most 64 characters, equal for two extractors only if they give the same regions."""
    table = _written(EXTRACTORS, extractor)
    table |= {name: extractor_key(getattr(extractor, name)) for name in _nested(type(extractor))}
    digest = hashlib.sha256(json.dumps(table, sort_keys=True).encode()).hexdigest()
    return f"{table['kind'][:32]}-{extractor.version}-{digest[:16]}"
