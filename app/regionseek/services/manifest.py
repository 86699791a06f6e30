"""Which metadata goes with which file of an upload."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from regionseek.services import names
from regionseek.services.names import BadMetadata
from regionseek.storage.images import Metadata
from regionseek.storage.jobs import Item


@dataclass(frozen=True)
class Manifest:
    shared: Metadata = field(default_factory=dict)
    by_file: Mapping[str, Metadata] = field(default_factory=dict)

    @classmethod
    def of(cls, value: object) -> Self:
        """An object whose values are all objects is by file name. Any other object is for every file."""
        if isinstance(value, dict) and all(isinstance(each, dict) for each in value.values()):
            return cls(by_file={name: names.metadata(each) for name, each in value.items()})
        return cls(shared=names.metadata(value))

    def applied(self, items: Sequence[Item]) -> list[Item]:
        if strays := sorted(self.by_file.keys() - {item.name for item in items}):
            raise BadMetadata(
                f"The metadata names {strays[0][:200]!r}, which is not among the files. "
                "An object of objects is read as metadata by file name."
            )
        return [replace(item, metadata=self.by_file.get(item.name, self.shared)) for item in items]
