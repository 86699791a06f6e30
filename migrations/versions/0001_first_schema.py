"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0001"
down_revision = None

Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
Document = sa.JSON().with_variant(JSONB(), "postgresql")


def upgrade() -> None:
    op.create_table(
        "blobs",
        sa.Column("sha256", Name, nullable=False),
        sa.Column("holds", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("sweep_at", sa.Double()),
        sa.PrimaryKeyConstraint("sha256"),
    )
    op.create_index("ix_blobs_sweep_at", "blobs", ["sweep_at"])
    op.create_table(
        "collections",
        sa.Column("id", Serial, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("generation_id", sa.BigInteger()),
        sa.Column("images", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("last_change", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("refits_asked", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("obstacle", sa.Text()),
        sa.Column("fitted_images", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("fitted_misfit", sa.Double(), server_default="0", nullable=False),
        sa.Column("added", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("removed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("added_misfit", sa.Double(), server_default="0", nullable=False),
        sa.Column("tuned_weights", Document),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "keys",
        sa.Column("id", Name, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("sha256", Name, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("collections", Document),
        sa.Column("rate", sa.BigInteger(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "pauses",
        sa.Column("token", Name, nullable=False),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("token"),
    )
    op.create_table(
        "secrets",
        sa.Column("name", Name, nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "generations",
        sa.Column("id", Serial, nullable=False),
        sa.Column("collection_id", Serial),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("leased_until", sa.Double()),
        sa.Column("saved_change", sa.BigInteger(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_generations_collection_id", "generations", ["collection_id"])
    op.create_table(
        "images",
        sa.Column("collection_id", Serial, nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("id", Name, nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("sha256", Name, nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("metadata", Document, nullable=False),
        sa.Column("source", Name),
        sa.Column("location", sa.Text()),
        sa.Column("stamp", sa.Text()),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["sha256"], ["blobs.sha256"]),
        sa.PrimaryKeyConstraint("collection_id", "key"),
    )
    op.create_index("images_by_content", "images", ["sha256", "collection_id"])
    op.create_index("images_by_id", "images", ["collection_id", "id"], unique=True)
    op.create_index("images_by_name", "images", ["collection_id", "source", "name"])
    op.create_table(
        "jobs",
        sa.Column("id", Name, nullable=False),
        sa.Column("collection_id", Serial, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("total", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("indexed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("failed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("skipped", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("cancelled", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("obstacle", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_jobs_created_at", "jobs", ["created_at"])
    op.create_index("jobs_by_collection", "jobs", ["collection_id"])
    op.create_table(
        "pictures",
        sa.Column("sha256", Name, nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("thumbnail", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["sha256"], ["blobs.sha256"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sha256", "page"),
    )
    op.create_table(
        "removals",
        sa.Column("collection_id", Serial, nullable=False),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "change"),
    )
    op.create_table(
        "copies",
        sa.Column("job_id", Name, nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("other_key", sa.BigInteger(), nullable=False),
        sa.Column("holds", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", "key", "other_key", "holds"),
    )
    op.create_table(
        "encoders",
        sa.Column("generation_id", Serial, nullable=False),
        sa.Column("system", Name, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["generation_id"], ["generations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("generation_id", "system"),
    )
    op.create_table(
        "facts",
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("field", Name, nullable=False),
        sa.Column("text", Name, nullable=False),
        sa.Column("number", sa.Double()),
        sa.ForeignKeyConstraint(
            ["collection_id", "key"], ["images.collection_id", "images.key"], ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("collection_id", "key", "field", "text"),
    )
    op.create_index("facts_by_number", "facts", ["collection_id", "field", "number", "key"])
    op.create_index("facts_by_text", "facts", ["collection_id", "field", "text", "key"])
    op.create_table(
        "items",
        sa.Column("key", Serial, nullable=False),
        sa.Column("job_id", Name, nullable=False),
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", Name, nullable=False),
        sa.Column("image_id", Name),
        sa.Column("id_given", sa.Boolean(), nullable=False),
        sa.Column("sha256", Name),
        sa.Column("location", sa.Text()),
        sa.Column("stamp", sa.Text()),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("metadata", Document),
        sa.Column("source", Name),
        sa.Column("replace", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("code", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("token", sa.Text()),
        sa.Column("leased_until", sa.Double(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["sha256"], ["blobs.sha256"]),
        sa.PrimaryKeyConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("items_by_job", "items", ["job_id", "key"])
    op.create_index("ix_items_sha256", "items", ["sha256"])
    op.create_index(
        "pending_by_image",
        "items",
        ["collection_id", "image_id"],
        sqlite_where=sa.text("state = 'pending'"),
        postgresql_where=sa.text("state = 'pending'"),
    )
    op.create_index(
        "pending_by_job",
        "items",
        ["job_id", "key"],
        sqlite_where=sa.text("state = 'pending'"),
        postgresql_where=sa.text("state = 'pending'"),
    )
    op.create_index(
        "pending_items",
        "items",
        ["key"],
        sqlite_where=sa.text("state = 'pending'"),
        postgresql_where=sa.text("state = 'pending'"),
    )
    op.create_table(
        "regions",
        sa.Column("sha256", Name, nullable=False),
        sa.Column("page", sa.Integer(), nullable=False),
        sa.Column("extractor", Name, nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["sha256", "page"], ["pictures.sha256", "pictures.page"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("sha256", "page", "extractor"),
    )
    op.create_table(
        "signatures",
        sa.Column("generation_id", Serial, nullable=False),
        sa.Column("key", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["generation_id"], ["generations.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("generation_id", "key"),
    )
