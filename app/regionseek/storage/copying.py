"""Every row, from one database to another of either kind. The schema says what there is to copy."""

from collections.abc import Iterator

from sqlalchemy import Connection, Table, exists, func, insert, select

from regionseek.storage.tables import pauses, schema

ROWS_A_BATCH = 500

Rows = list[dict[str, object]]


def batches(connection: Connection) -> Iterator[tuple[Table, Rows]]:
    """Each row comes after those that it refers to."""
    for table in schema.sorted_tables:
        if table is not pauses:
            rows = connection.execute(select(table).execution_options(yield_per=ROWS_A_BATCH))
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
    return not any(connection.scalar(select(exists().select_from(table))) for table in schema.sorted_tables)
