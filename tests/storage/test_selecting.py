import pytest
from sqlalchemy import event

from regionseek.storage import selecting
from regionseek.storage.database import open_database
from regionseek.storage.filters import Filter

FILTERS = [{"a": 1}, {"a": {"lt": 9}}, {"a": {"gte": "m"}}, {"a": {"in": [1, "b"]}}, {"not": {"a": None}}]


@pytest.mark.parametrize("only", [Filter(each) for each in FILTERS], ids=str)
def test_sqlite_looks_a_few_images_facts_up_by_their_keys(tmp_path, only):
    with open_database(f"sqlite:///{tmp_path}/rows.db") as database, database.read() as connection:
        asked = []
        event.listen(connection, "before_cursor_execute", lambda *call: asked.append(call[2:4]))
        selecting.changed_since(connection, 1, only, 5)
        selecting.by_id(connection, 1, only, 20)
        plans = [
            connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values).all() for sql, values in asked[:]
        ]
    steps = [step.detail for plan in plans for step in plan]
    lookups = [step for step in steps if " facts " in step]
    assert lookups
    assert all("(collection_id=? AND key=? AND field=?" in step for step in lookups), lookups
    assert not any(step.startswith(("SCAN images", "SCAN patches")) for step in steps), steps
