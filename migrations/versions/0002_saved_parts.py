"""Saved indexes become rows of parts, patches are logged, and more spellings of a number count as one."""

import sqlalchemy as sa
from alembic import op

from regionseek.storage.facts import as_number

revision = "0002"
down_revision = "0001"

Serial = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "parts",
        sa.Column("token", Name, primary_key=True),
        sa.Column("generation_id", Serial, sa.ForeignKey("generations.id", ondelete="SET NULL")),
        sa.Column("after", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("until", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("change", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("images", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("leased_until", sa.Double()),
    )
    op.create_index("ix_parts_generation_id", "parts", ["generation_id"])
    op.create_table(
        "patches",
        sa.Column("collection_id", sa.BigInteger(), primary_key=True),
        sa.Column("key", sa.BigInteger(), primary_key=True),
        sa.Column("change", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["collection_id", "key"], ["images.collection_id", "images.key"], ondelete="CASCADE"
        ),
    )
    op.create_index("patches_by_change", "patches", ["collection_id", "change"])
    # Each earlier file becomes a part of no generation, which the sweeper removes. The worker saves anew.
    op.execute("INSERT INTO parts (token) SELECT token FROM generations")
    op.execute("UPDATE generations SET saved_change = 0")
    op.drop_column("generations", "token")
    _read_numbers()


def _read_numbers() -> None:
    facts = sa.table("facts", *map(sa.column, ("collection_id", "field", "text", "number")))
    unread = facts.c.number.is_(None), sa.func.length(facts.c.text).between(5, 60)
    connection = op.get_bind()
    texts = sa.select(facts.c.collection_id, facts.c.field, facts.c.text).where(*unread).distinct()
    for collection_id, field, text in connection.execute(texts).all():
        if (number := as_number(text)) is not None:
            its = facts.c.collection_id == collection_id, facts.c.field == field, facts.c.text == text
            connection.execute(sa.update(facts).where(*its).values(number=number))
