"""What an operator has said about a stream. A mark cites posts by id, and never holds their text."""

from datetime import datetime
from typing import Literal

import msgspec

from tdt_tui.store.database import Database, StoreError

type MarkKind = Literal[
    "pin", "name", "note", "mute topic", "mute word", "mute author", "watch", "sensitivity", "acknowledged", "verdict"
]
RIGHT, WRONG = "right", "wrong"

_SCHEMA = """
CREATE TABLE IF NOT EXISTS marks (
    stream TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL, mark TEXT NOT NULL,
    PRIMARY KEY (stream, kind, subject)
)"""


class Mark(msgspec.Struct, frozen=True, omit_defaults=True):
    """Topic ids hold for one run only, so a topic or an alert is found again through `post_ids`."""

    kind: MarkKind
    subject: str  # A word, an author, or the key of a topic or an alert. A subject has one mark of each kind.
    value: str = ""  # A name, a note, a sensitivity, or a verdict: RIGHT or WRONG.
    time: datetime | None = None  # Stream time: the alert's, or when the mark was made.
    post_ids: tuple[str, ...] = ()


class Marks:
    """The marks of one stream, which is named by its recording's path or its live source."""

    def __init__(self, database: Database, stream: str) -> None:
        self._database, self._stream = database, stream.encode(errors="replace").decode()
        with database.transaction() as connection:
            connection.execute(_SCHEMA)

    def all(self) -> list[Mark]:
        """Oldest first."""
        return _select(self._database, "stream", self._stream)

    def put(self, *marks: Mark) -> None:
        rows = [(self._stream, mark.kind, mark.subject, msgspec.json.encode(mark).decode()) for mark in marks]
        with self._database.transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?, ?)", rows)

    def remove(self, *marks: Mark) -> None:
        keys = [(self._stream, mark.kind, mark.subject) for mark in marks]
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM marks WHERE stream = ? AND kind = ? AND subject = ?", keys)


def verdicts(database: Database) -> list[Mark]:
    """Every alert marked right or wrong, on any stream, with the alert's time and the posts that it cited."""
    with database.transaction() as connection:
        has_marks = connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'marks'").fetchall()
    return _select(database, "kind", "verdict") if has_marks else []


def _select(database: Database, column: Literal["stream", "kind"], value: str) -> list[Mark]:
    with database.transaction() as connection:
        rows = connection.execute(f"SELECT mark FROM marks WHERE {column} = ? ORDER BY rowid", [value]).fetchall()
    try:
        return [msgspec.json.decode(mark, type=Mark) for (mark,) in rows]
    except msgspec.DecodeError as error:
        raise StoreError(f"{database.path}: a mark is damaged ({error}); move the file aside") from None
