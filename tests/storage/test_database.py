from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from regionseek.errors import Conflict
from regionseek.storage import collections
from regionseek.storage.database import Database
from regionseek.storage.tables import schema


@pytest.fixture
def database(alone):
    return alone.service.database


def test_the_migrations_build_the_schema(database):
    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema) == []


def test_data_from_a_newer_release_is_refused(database, fresh):
    with database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with closing(Database(fresh.database)) as again, pytest.raises(Conflict, match="newer release"):
        again.migrate()


def test_a_read_sees_one_moment(database):
    with database.read() as reader:
        assert collections.find(reader, "a") is None
        with database.write() as writer:
            collections.create(writer, "a", "{}")
        assert collections.find(reader, "a") is None


def test_a_write_that_raises_leaves_nothing(database):
    with pytest.raises(ZeroDivisionError), database.write() as connection:
        collections.create(connection, "a", "{}")
        raise ZeroDivisionError
    with database.read() as connection:
        assert collections.find(connection, "a") is None


def test_the_collections_lock_puts_writers_in_order(database):
    with database.write() as connection:
        collections.create(connection, "a", "{}")

    def take_a_number(_):
        with database.write() as connection:
            collection = collections.get(connection, 1, lock=True)
            collections.assign(connection, collection, last_change=collection.last_change + 1)
        return collection.last_change

    with ThreadPoolExecutor(6) as threads:
        assert sorted(threads.map(take_a_number, range(60))) == list(range(60))
