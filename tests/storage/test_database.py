import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import insert
from sqlalchemy.exc import IntegrityError

from regionseek.errors import Conflict, Invalid, Unavailable
from regionseek.settings import Settings
from regionseek.storage import collections
from regionseek.storage.database import Database, open_database
from regionseek.storage.tables import schema, secrets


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


@pytest.mark.parametrize("name", ["what?", "100%25", "a b#c"])
def test_the_embedded_database_is_in_the_data_folder_whatever_that_is_called(tmp_path, name):
    settings = Settings(data=tmp_path / name, database_url=None)
    settings.data.mkdir()
    with open_database(settings.database):
        assert settings.embedded_database.is_file()


@pytest.mark.parametrize("url", ["hush", "mysql://me:hush@127.0.0.1/a", "postgresql://me@127.0.0.1:hush/a"])
def test_a_malformed_url_is_named_and_not_quoted(url):
    with pytest.raises(Invalid, match="DATABASE_URL") as raised:
        Database(url)
    assert "hush" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_postgresql_soon_gives_up_the_locks_of_a_machine_that_has_gone_silent(database):
    with database.write() as connection:
        idle, interval, count = (
            int(connection.exec_driver_sql(f"SHOW tcp_keepalives_{name}").scalar())
            for name in ("idle", "interval", "count")
        )
    assert 0 < idle + interval * count <= 30


@pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)
def test_a_write_on_a_standby_is_to_be_tried_again(database):
    with pytest.raises(Unavailable), database.write() as connection:
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        collections.create(connection, "a", "{}")


def test_an_error_does_not_quote_the_values_of_its_statement(database):
    with pytest.raises(IntegrityError) as raised, database.write() as connection:
        connection.execute(insert(secrets).values(name="urls", value="hush"))
    assert "hush" not in str(raised.value)
