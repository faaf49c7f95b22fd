import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tdt_tui.store.database import Database, StoreError
from tdt_tui.store.marks import WRONG, Mark, Marks, verdicts


def test_marks_survive_a_restart_and_belong_to_their_stream(tmp_path):
    path = tmp_path / "new folder" / "store.sqlite"
    verdict = Mark("verdict", "emerging 7", WRONG, datetime(2026, 3, 2, tzinfo=UTC), ("6", "7"))
    name = Mark("name", "1", "'); DROP TABLE marks; --", post_ids=("1",))
    with closing(Database(path)) as database:
        marks = Marks(database, "a")
        for mark in (Mark("name", "1", "first try"), name, verdict, Mark("watch", "tram")):
            marks.put(mark)
        marks.remove(Mark("watch", "tram"))
    with closing(Database(path)) as database:
        assert Marks(database, "a").all() == [name, verdict]
        assert Marks(database, "b").all() == []
        assert verdicts(database) == [verdict]
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("statement", "message"), [("PRAGMA user_version = 99", "newer tdt"), ("PRAGMA application_id = 5", "another")]
)
def test_a_newer_or_foreign_database_is_refused(tmp_path, statement, message):
    Database(tmp_path / "store").close()
    with closing(sqlite3.connect(tmp_path / "store")) as connection:
        connection.execute(statement)
    with pytest.raises(StoreError, match=message):
        Database(tmp_path / "store")


def test_a_damaged_file_is_refused_and_left_alone(tmp_path):
    (tmp_path / "store").write_text("notes " * 100)
    with pytest.raises(StoreError, match="damaged"):
        Database(tmp_path / "store")
    assert (tmp_path / "store").read_text() == "notes " * 100
