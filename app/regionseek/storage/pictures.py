"""What was learned from pixels, once for each content: size, thumbnail and regions."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from regionseek.storage.database import upsert
from regionseek.storage.tables import images, pictures, regions


class Content(NamedTuple):
    sha256: str
    page: int = 0


@dataclass(frozen=True)
class Description:
    width: int
    height: int
    media_type: str
    pages: int
    thumbnail: bytes
    regions: Mapping[str, bytes] = field(default_factory=dict)
    """Packed, by extractor key."""


_REGIONS = select(regions).where(
    regions.c.sha256.in_(bindparam("hashes", expanding=True)),
    regions.c.page.in_(bindparam("pages", expanding=True)),
    regions.c.extractor.in_(bindparam("extractors", expanding=True)),
)


_BY_KEYS = (
    select(images.c.key, regions.c.data)
    .join_from(images, regions, (regions.c.sha256 == images.c.sha256) & (regions.c.page == images.c.page))
    .where(
        images.c.collection_id == bindparam("collection_id"), regions.c.extractor == bindparam("extractor")
    )
    .where(images.c.key.in_(bindparam("keys", expanding=True)))
)


def packed_regions_by_key(
    connection: Connection, collection_id: int, extractor: str, keys: Collection[int]
) -> dict[int, bytes]:
    wanted = {"collection_id": collection_id, "extractor": extractor, "keys": list(keys)}
    return {key: data for key, data in connection.execute(_BY_KEYS, wanted)}


def packed_regions(
    connection: Connection, contents: Collection[Content], extractors: Collection[str]
) -> dict[Content, dict[str, bytes]]:
    """For each content, the regions of those of the extractors that have described it."""
    found: dict[Content, dict[str, bytes]] = {content: {} for content in contents}
    hashes, pages = {content.sha256 for content in contents}, {content.page for content in contents}
    wanted = {"hashes": list(hashes), "pages": list(pages), "extractors": list(extractors)}
    for sha256, page, extractor, data in connection.execute(_REGIONS, wanted):
        found.get(Content(sha256, page), {})[extractor] = data
    return found


def descriptions(
    connection: Connection, contents: Collection[Content], extractors: Collection[str] = ()
) -> dict[Content, Description]:
    packed = packed_regions(connection, contents, extractors)
    rows = connection.execute(
        select(pictures).where(
            pictures.c.sha256.in_({content.sha256 for content in contents}),
            pictures.c.page.in_({content.page for content in contents}),
        )
    )
    return {
        content: Description(row.width, row.height, row.media_type, row.pages, row.thumbnail, packed[content])
        for row in rows
        if (content := Content(row.sha256, row.page)) in packed
    }


def save(connection: Connection, described: Mapping[Content, Description]) -> None:
    """What is stored already stays as it is. The blobs must be safe from the sweeper."""
    picture_rows, region_rows = [], []
    for content, description in sorted(described.items()):
        facts = {name: value for name, value in vars(description).items() if name != "regions"}
        picture_rows.append(content._asdict() | facts)
        for extractor, data in sorted(description.regions.items()):
            region_rows.append(content._asdict() | {"extractor": extractor, "data": data})
    for table, rows in ((pictures, picture_rows), (regions, region_rows)):
        if rows:
            connection.execute(upsert(connection, table).on_conflict_do_nothing(), rows)
