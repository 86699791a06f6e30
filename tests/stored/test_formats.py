import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from regionseek.services import gallery
from regionseek.services.care.check import check
from regionseek.settings import Settings
from regionseek.storage.filters import Filter
from tests.direct import direct
from tests.stored.write import HERE, NAME, current_format, rankings

FORMATS = sorted(path.parent.name for path in HERE.glob("*/rankings.json"))


def test_this_release_has_left_a_data_folder_for_later_ones():
    assert current_format() in FORMATS


@pytest.mark.parametrize("saved_index", [True, False])
@pytest.mark.parametrize("written", FORMATS)
def test_a_data_folder_of_any_release_ranks_as_it_did_and_takes_more(written, saved_index, tmp_path, caplog):
    data = shutil.copytree(HERE / written / "data", tmp_path / "data")
    if not saved_index:
        shutil.rmtree(data / "indexes")
    with direct(Settings(data=data, database_url=None)) as site:
        found = rankings(site.service)
        for query, scores in json.loads((HERE / written / "rankings.json").read_text()).items():
            assert list(found[query]) == list(scores), query
            assert found[query] == pytest.approx(scores, rel=0.02, abs=0.02), query
        # An earlier format's saved index is not read, but swept.
        assert ("Rebuilt" in caplog.text) == (written == current_format() and not saved_index)
        assert check(site.service).faults == []
        site.sweep()
        assert len(site.files("indexes")) == (written == current_format())
        site.settle()
        assert gallery.get(site.service, NAME, "queued").width == 160


def test_a_price_that_the_first_format_took_for_text_becomes_a_number(tmp_path):
    data = shutil.copytree(HERE / "0001" / "data", tmp_path / "data")
    with closing(sqlite3.connect(data / "regionseek.db")) as database, database:
        database.execute("""UPDATE images SET metadata = '{"shelf": "1 234,50"}' WHERE id = 'late'""")
        database.execute("UPDATE facts SET text = '1 234,50', number = NULL WHERE text = '2'")
    with direct(Settings(data=data, database_url=None)) as site:
        found = gallery.listing(site.service, NAME, "", 10, Filter({"shelf": {"gt": 1234}}), None)
        assert [image.id for image in found] == ["late"]
        assert check(site.service).faults == []
