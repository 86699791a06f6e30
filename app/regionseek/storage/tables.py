"""The schema. A change here needs a migration, and a test compares the two."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB

# SQLite counts up by itself only in a column whose type is spelled INTEGER.
Serial = BigInteger().with_variant(Integer(), "sqlite")
# Byte order, so that both databases sort as Python does.
Name = Text().with_variant(Text(collation="C"), "postgresql")
Document = JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")

schema = MetaData()


def _counter(name: str) -> Column:
    return Column(name, BigInteger, nullable=False, server_default="0")


def _owner(name: str, target: str, *, primary_key: bool = False) -> Column:
    return Column(name, ForeignKey(target, ondelete="CASCADE"), nullable=False, primary_key=primary_key)


collections = Table(
    "collections",
    schema,
    Column("id", Serial, primary_key=True),
    Column("name", Name, nullable=False, unique=True),
    # The profile that is wanted. The current generation has the one that answers.
    Column("profile", Text, nullable=False),
    Column("generation_id", BigInteger),
    _counter("images"),
    _counter("last_change"),
    _counter("refits_asked"),
    Column("obstacle", Text),
    # What the current generation was fitted on, and what has happened since.
    _counter("fitted_images"),
    Column("fitted_misfit", Double, nullable=False, server_default="0"),
    _counter("added"),
    _counter("removed"),
    Column("added_misfit", Double, nullable=False, server_default="0"),
    # By system, in place of the profile's, if tuning found better ones.
    Column("tuned_weights", Document),
    sqlite_autoincrement=True,
)

blobs = Table(
    "blobs",
    schema,
    Column("sha256", Name, primary_key=True),
    _counter("holds"),
    Column("sweep_at", Double, index=True),
)

# While one of these lasts, no blob is swept: a backup or a check is reading those of an earlier moment.
pauses = Table(
    "pauses",
    schema,
    Column("token", Name, primary_key=True),
    Column("leased_until", Double, nullable=False),
)

pictures = Table(
    "pictures",
    schema,
    _owner("sha256", "blobs.sha256", primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("media_type", Text, nullable=False),
    # How many pages the file has; known on its first page.
    Column("pages", Integer, nullable=False),
    Column("thumbnail", LargeBinary, nullable=False),
)

regions = Table(
    "regions",
    schema,
    Column("sha256", Name, primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("extractor", Name, primary_key=True),
    Column("data", LargeBinary, nullable=False),
    ForeignKeyConstraint(["sha256", "page"], ["pictures.sha256", "pictures.page"], ondelete="CASCADE"),
)

images = Table(
    "images",
    schema,
    _owner("collection_id", "collections.id", primary_key=True),
    # The number of the change that added it.
    Column("key", BigInteger, primary_key=True),
    Column("id", Name, nullable=False),
    Column("name", Name, nullable=False),
    Column("sha256", ForeignKey("blobs.sha256"), nullable=False),
    Column("page", Integer, nullable=False),
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    Column("media_type", Text, nullable=False),
    Column("metadata", Document, nullable=False),
    Column("source", Name),
    # For a file indexed in place: its URI, and its size and time when it was read.
    Column("location", Text),
    Column("stamp", Text),
    Index("images_by_id", "collection_id", "id", unique=True),
    Index("images_by_content", "sha256", "collection_id"),
    Index("images_by_name", "collection_id", "source", "name"),
)

facts = Table(
    "facts",
    schema,
    Column("collection_id", BigInteger, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("field", Name, primary_key=True),
    Column("text", Name, primary_key=True),
    Column("number", Double),
    ForeignKeyConstraint(
        ["collection_id", "key"], ["images.collection_id", "images.key"], ondelete="CASCADE"
    ),
    Index("facts_by_text", "collection_id", "field", "text", "key"),
    Index("facts_by_number", "collection_id", "field", "number", "key"),
)

# The latest change to an image's metadata, so that what a filter lets through can be brought up to date.
patches = Table(
    "patches",
    schema,
    Column("collection_id", BigInteger, primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("change", BigInteger, nullable=False),
    ForeignKeyConstraint(
        ["collection_id", "key"], ["images.collection_id", "images.key"], ondelete="CASCADE"
    ),
    Index("patches_by_change", "collection_id", "change"),
)

# Half of the change log. The other half is the signatures, whose keys are the numbers of the additions.
removals = Table(
    "removals",
    schema,
    _owner("collection_id", "collections.id", primary_key=True),
    Column("change", BigInteger, primary_key=True),
    Column("key", BigInteger, nullable=False),
)

generations = Table(
    "generations",
    schema,
    Column("id", Serial, primary_key=True),
    # Null once it is of no more use, until the sweeper has removed it.
    Column("collection_id", ForeignKey("collections.id", ondelete="SET NULL"), index=True),
    Column("profile", Text, nullable=False),
    Column("leased_until", Double),
    # The change at which its saved parts were last found up to date.
    _counter("saved_change"),
    sqlite_autoincrement=True,
)

parts = Table(
    "parts",
    schema,
    # Random. It names the file.
    Column("token", Name, primary_key=True),
    # Null once it is of no more use, until the sweeper has removed it.
    Column("generation_id", ForeignKey("generations.id", ondelete="SET NULL"), index=True),
    _counter("after"),
    _counter("until"),
    _counter("change"),
    _counter("images"),
    # While it is being built; or, once it is replaced, for as long as its file must stay.
    Column("leased_until", Double),
)

encoders = Table(
    "encoders",
    schema,
    _owner("generation_id", "generations.id", primary_key=True),
    Column("system", Name, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

signatures = Table(
    "signatures",
    schema,
    _owner("generation_id", "generations.id", primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

jobs = Table(
    "jobs",
    schema,
    Column("id", Name, primary_key=True),
    _owner("collection_id", "collections.id"),
    Column("kind", Text, nullable=False),
    _counter("total"),
    _counter("indexed"),
    _counter("failed"),
    _counter("skipped"),
    _counter("cancelled"),
    Column("obstacle", Text),
    Column("created_at", Double, nullable=False, index=True),
    Index("jobs_by_collection", "collection_id"),
)

_pending = text("state = 'pending'")

items = Table(
    "items",
    schema,
    Column("key", Serial, primary_key=True),
    _owner("job_id", "jobs.id"),
    Column("collection_id", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("name", Name, nullable=False),
    Column("image_id", Name),
    Column("id_given", Boolean, nullable=False),
    # Where its bytes are: in a blob, or at a URL or a file's URI. Kept for as long as it may be retried.
    Column("sha256", ForeignKey("blobs.sha256"), index=True),
    Column("location", Text),
    Column("stamp", Text),
    Column("page", Integer, nullable=False),
    Column("metadata", Document),
    Column("source", Name),
    Column("replace", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("code", Text),
    Column("detail", Text),
    Column("token", Text),
    Column("leased_until", Double, nullable=False, server_default="0"),
    Index("items_by_job", "job_id", "key"),
    Index("pending_items", "key", sqlite_where=_pending, postgresql_where=_pending),
    Index("pending_by_job", "job_id", "key", sqlite_where=_pending, postgresql_where=_pending),
    Index("pending_by_image", "collection_id", "image_id", sqlite_where=_pending, postgresql_where=_pending),
    sqlite_autoincrement=True,
)

# What a job of the kind "duplicates" found: pairs of images that are the same picture.
copies = Table(
    "copies",
    schema,
    _owner("job_id", "jobs.id", primary_key=True),
    Column("key", BigInteger, primary_key=True),
    Column("other_key", BigInteger, primary_key=True),
    # Whether the other is only a small part of it.
    Column("holds", Boolean, primary_key=True),
)

keys = Table(
    "keys",
    schema,
    Column("id", Name, primary_key=True),
    Column("name", Name, nullable=False),
    Column("sha256", Name, nullable=False),
    Column("role", Text, nullable=False),
    Column("collections", Document),
    Column("rate", BigInteger, nullable=False),
    Column("revoked", Boolean, nullable=False),
)

secrets = Table(
    "secrets",
    schema,
    Column("name", Name, primary_key=True),
    Column("value", Text, nullable=False),
)
