"""The fields that requests share. Each takes its JSON value, or that value as a form spells it."""

import base64
import binascii
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from regionseek.api.bodies import decoded, in_memory
from regionseek.box import Box
from regionseek.documents import parse_json
from regionseek.errors import BadBox
from regionseek.manifests import Line, manifest_of, read_manifest
from regionseek.services import names
from regionseek.services.archives import File
from regionseek.storage.filters import Filter

BOX_KEYS = ("x", "y", "width", "height")
BINARY = {"type": "string", "format": "binary", "contentMediaType": "application/octet-stream"}


def _box(value: Any) -> Box:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        value = parse_json(value, "The box")
    if isinstance(value, dict):
        if value.keys() != set(BOX_KEYS):
            raise BadBox("A box as an object has the keys x, y, width and height, and no others.")
        value = [value[key] for key in BOX_KEYS]
    return Box.parse(",".join(map(str, value)) if isinstance(value, list) else str(value))


def _file(value: Any) -> File:
    if isinstance(value, File):
        return value
    try:
        return in_memory("", base64.b64decode(re.sub(r"^data:[^,]*,|\s", "", value), validate=True))
    except (binascii.Error, TypeError, ValueError):
        raise ValueError("Send one file (with curl, put @ before its path), or base64 in JSON") from None


def _files(value: Any) -> list[File]:
    files = value if isinstance(value, list) else [value]
    if not files or not all(isinstance(file, File) for file in files):
        raise ValueError("Send files as multipart/form-data (with curl, put @ before each path)")
    return files


def _json(value: Any) -> Any:
    value = decoded(value.read(), repr(value.name[:80])) if isinstance(value, File) else value
    return parse_json(value, f"The text {value[:40]!r}") if isinstance(value, str) else value


def _list(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return _json(value) if value.lstrip().startswith("[") else [part.strip() for part in value.split(",")]


def _pairs(value: Any) -> Any:
    if not isinstance(value, str) or value.lstrip().startswith("{"):
        return _json(value)
    pairs = [re.split(r"\s*[=:]\s*", part) for part in _list(value)]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("Write name=weight, with commas between several, or a JSON object")
    return dict(pairs)


def _repeated(value: Any) -> Any:
    """For texts that may hold commas: a form repeats the field."""
    return [value] if isinstance(value, str) else value


def _manifest(value: Any) -> list[Line]:
    if isinstance(value, File | str):
        return read_manifest(value.read() if isinstance(value, File) else value.encode())
    return manifest_of(value)


def _or_text(schema: dict[str, Any]) -> WithJsonSchema:
    return WithJsonSchema({"anyOf": [{"type": "string"}, schema]})


_box_object = {
    "type": "object",
    "properties": {key: {"type": "number"} for key in BOX_KEYS},
    "required": BOX_KEYS,
}

Text = Annotated[str, Field(min_length=1, max_length=8192, pattern=r"^[^\x00]*$")]
Label = Annotated[Text, Field(max_length=500)]
BoxField = Annotated[Box, PlainValidator(_box), _or_text(_box_object)]
FileField = Annotated[File, PlainValidator(_file), WithJsonSchema(BINARY)]
FilesField = Annotated[list[File], PlainValidator(_files), WithJsonSchema({"type": "array", "items": BINARY})]
JsonField = Annotated[Any, BeforeValidator(_json), _or_text({"type": "object"})]
MetadataField = Annotated[JsonField, AfterValidator(names.metadata)]
NamesField = Annotated[
    tuple[str, ...], BeforeValidator(_list), _or_text({"type": "array", "items": {"type": "string"}})
]
WeightsField = Annotated[
    dict[str, float],
    BeforeValidator(_pairs),
    _or_text({"type": "object", "additionalProperties": {"type": "number"}}),
]
TextsField = Annotated[
    list[Text], BeforeValidator(_repeated), _or_text({"type": "array", "items": {"type": "string"}})
]
FilterField = Annotated[
    Filter, PlainValidator(lambda value: Filter(_json(value))), _or_text({"type": "object"})
]
ManifestField = Annotated[
    list[Line],
    PlainValidator(_manifest),
    WithJsonSchema({"anyOf": [BINARY, {"type": "array", "items": {"type": "object"}}]}),
]
ObjectsField = Annotated[
    list[dict[str, Any]], BeforeValidator(_json), _or_text({"type": "array", "items": {"type": "object"}})
]
PageField = Annotated[int, Field(ge=1, le=100_000, description="Of a multi-page TIFF.")]
CollectionField = Annotated[
    str,
    Field(description="A collection's name.", json_schema_extra={"pattern": f"^{names.COLLECTION_NAME}$"}),
]
