"""Alembic's entry point. `Database.migrate` supplies the connection, and owns its transaction."""

from alembic import context

from regionseek.storage.tables import schema

context.configure(connection=context.config.attributes["connection"], target_metadata=schema)
context.run_migrations()
