"""Every row, from one database to another of either kind. The schema says what there is to copy."""

from collections.abc import Iterator

from sqlalchemy import Connection, Select, Table, func, insert, select

from regionseek.storage import tables
from regionseek.storage.secrets import OWN

ROWS_A_BATCH = 500

Rows = list[dict[str, object]]


def batches(connection: Connection) -> Iterator[tuple[Table, Rows]]:
    """Each row comes after those that it refers to."""
    for table, content in _contents().items():
        rows = connection.execute(content.execution_options(yield_per=ROWS_A_BATCH))
        for batch in rows.mappings().partitions():
            yield table, [dict(row) for row in batch]


def add(connection: Connection, table: Table, rows: Rows) -> None:
    connection.execute(insert(table), rows)
    serial = table.autoincrement_column
    # SQLite moves its counter past a given key by itself.
    if serial is not None and connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, serial.name)
        connection.execute(select(func.setval(sequence, func.max(serial))))


def is_empty(connection: Connection) -> bool:
    return not any(connection.scalar(select(content.exists())) for content in _contents().values())


def are_alike(one: Connection, other: Connection) -> bool:
    """By these small tables, a row of which changes with every write that a caller can make."""
    small = (tables.collections, tables.jobs, tables.keys, tables.secrets)
    queries = [_contents()[table].order_by(*table.primary_key) for table in small]
    return all(one.execute(query).all() == other.execute(query).all() for query in queries)


def analyse(connection: Connection) -> None:
    """Without statistics, PostgreSQL would plan its first queries for empty tables."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"ANALYZE {', '.join(tables.schema.tables)}")


def _contents() -> dict[Table, Select]:
    """What a copy has. The rest is about the database itself, and those who are using it."""
    every: dict[Table, Select] = {t: select(t) for t in tables.schema.sorted_tables if t is not tables.pauses}
    return every | {tables.secrets: select(tables.secrets).where(tables.secrets.c.name.not_in(OWN))}
