"""The engine's log, with the cursor that follows it and the checkpoint that stands for its start.

Rows cross as JSON arrays, one statement for a batch. Python lets go of the interpreter at every step of a
statement, and a step for each row would wait on the screen's thread each time.
"""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from tdt_tui.engine.commands import Command
from tdt_tui.events import Gap, Removal, Takedown, Tick
from tdt_tui.posts import Post
from tdt_tui.store.database import Database, StoreError

type Entry = Post | Tick | Gap | Removal | Takedown | Command

# Ids end in a time on every network, so an index of their ends grows at its edge, and a batch touches few pages.
# The whole id follows, for a Kafka topic whose ids all end alike.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS monitor (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS checkpoints (serial INTEGER NOT NULL, engine BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS log (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    received INTEGER NOT NULL,
    id TEXT,
    original TEXT,
    topic INTEGER,
    deleted INTEGER NOT NULL DEFAULT 0,
    entry TEXT
);
CREATE INDEX IF NOT EXISTS log_ids ON log (substr(id, -13), id) WHERE id IS NOT NULL;
CREATE INDEX IF NOT EXISTS log_originals ON log (substr(original, -13), original) WHERE original IS NOT NULL;
CREATE INDEX IF NOT EXISTS log_unerased ON log (serial) WHERE deleted AND entry IS NOT NULL;
CREATE TABLE IF NOT EXISTS takedowns (did TEXT PRIMARY KEY, serial INTEGER NOT NULL);
"""
_WITH = (
    "json_each(?) AS given CROSS JOIN log ON substr(log.{0}, -13) = substr(given.value, -13) AND log.{0} = given.value"
)
_WITH_ID, _WITH_ORIGINAL = _WITH.format("id"), _WITH.format("original")
_DID = "substr(log.{0}, 6, instr(substr(log.{0}, 6), '/') - 1)"
_BY = f"log.serial <= (SELECT t.serial FROM takedowns AS t WHERE did = {_DID})"
_TAKEN_DOWN = f"coalesce({_BY.format('id')} OR {_BY.format('original')}, 0)"
_SHOWN = f"NOT deleted AND NOT {_TAKEN_DOWN}"
# Going through the indexes is far quicker than going through the posts.
_NAMING = f"SELECT serial FROM log INDEXED BY log_{{0}}s WHERE {{0}} NOTNULL AND {_DID} IN (SELECT did FROM takedowns)"
DELETE_TAKEN_DOWN = f"""UPDATE log SET deleted = 1
    WHERE serial IN ({_NAMING.format("id")} UNION ALL {_NAMING.format("original")}) AND {_TAKEN_DOWN}"""
_PAGE = """SELECT '[' || coalesce(group_concat('[' || serial || ',' || topic || ',' || entry || ']'), '') || ']'
    FROM log WHERE serial > ? AND serial <= ?"""
_PAGE_ROWS = 4096

_POSTS = msgspec.json.Decoder(list[tuple[int, int, Post]])
_OTHERS: msgspec.json.Decoder[Any] = msgspec.json.Decoder(
    list[tuple[int, int, Tick | Gap | Removal | Takedown | Command]]
)


class Row(NamedTuple):
    serial: int
    topic: int  # A post's, on arrival.
    entry: Entry


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Log:
    def __init__(self, database: Database) -> None:
        self.database = database

    def create(self, stream: str) -> None:
        """Make the tables if need be, and refuse a store that belongs to another stream."""
        with self.database.transaction() as connection:
            connection.executescript(f"BEGIN; {_SCHEMA} COMMIT")
            connection.execute("INSERT OR IGNORE INTO monitor VALUES ('stream', ?)", [stream.encode()])
        if (owner := self.recall("stream").decode()) != stream:
            raise StoreError(f"{self.database.path}: it holds {owner}, not {stream}; give another --store")

    def exists(self) -> bool:
        return bool(self.value("SELECT count(*) FROM sqlite_master WHERE name = 'log'"))

    def value(self, query: str, *parameters: object) -> Any:
        """The first value of the first row, or None."""
        with self.database.transaction() as connection:
            return next(iter(connection.execute(query, parameters).fetchall()), [None])[0]

    def recall(self, name: str) -> bytes:
        return bytes(self.value("SELECT value FROM monitor WHERE name = ?", name) or b"")

    @staticmethod
    def remember(connection: sqlite3.Connection, name: str, value: object) -> None:
        connection.execute("INSERT OR REPLACE INTO monitor VALUES (?, ?)", [name, msgspec.json.encode(value)])

    @staticmethod
    def append(connection: sqlite3.Connection, rows: Sequence[tuple[int, Entry]]) -> int:
        """Add entries, each after its topic or 0, within the caller's transaction. Return their size."""
        text = as_json(rows)
        added = connection.execute(
            """INSERT INTO log (received, id, original, topic, entry)
            SELECT ?, json_extract(value, '$[1].id'), json_extract(value, '$[1].retweet_of'),
                json_extract(value, '$[0]'), json_extract(value, '$[1]')
            FROM json_each(?) ORDER BY key""",
            [int(time.time()), text],
        )
        if removed := [post_id for _, entry in rows if type(entry) is Removal for post_id in entry.post_ids]:
            query = f"UPDATE log SET deleted = 1 WHERE serial IN (SELECT serial FROM {_WITH_ID})"
            connection.execute(query, [as_json(removed)])
        first = (added.lastrowid or 0) - len(rows) + 1
        takedowns = [(entry.did, serial) for serial, (_, entry) in enumerate(rows, first) if type(entry) is Takedown]
        connection.executemany("INSERT OR REPLACE INTO takedowns VALUES (?, ?)", takedowns)
        return len(text)

    def last_serial(self) -> int:
        return int(self.value("SELECT seq FROM sqlite_sequence WHERE name = 'log'") or 0)

    def start_of_latest(self, posts: int, until: int) -> int:
        """The serial number after which so many posts lie, up to `until`."""
        query = "SELECT serial FROM log WHERE serial <= ? AND id IS NOT NULL ORDER BY serial DESC LIMIT 1 OFFSET ?"
        return int(self.value(query, until, posts) or 0)

    def known(self, ids: Sequence[str]) -> dict[str, bool]:
        """Those of the posts that are in the log, each with whether it has been deleted."""
        found = self._gather(f"json_array(given.key, deleted)) FROM {_WITH_ID}", ids)
        return {ids[place]: bool(deleted) for place, deleted in found}

    def texts(self, ids: Sequence[str]) -> dict[str, str]:
        found = self._gather(f"json_array(given.key, json(entry))) FROM {_WITH_ID} WHERE {_SHOWN}", ids)
        return {ids[place]: post["text"] for place, post in found}

    def reposts(self, ids: Sequence[str]) -> dict[str, list[str]]:
        reposts: dict[str, list[str]] = {}
        for place, repost in self._gather(
            f"json_array(given.key, log.id)) FROM {_WITH_ORIGINAL} WHERE NOT deleted", ids
        ):
            reposts.setdefault(ids[place], []).append(repost)
        return reposts

    def pages(self, after: int, until: int, as_fed: bool = False) -> Iterator[list[Row]]:
        """The rows in order. With `as_fed` they include deleted posts that have yet to be erased."""
        wanted = "entry IS NOT NULL" if as_fed else _SHOWN
        for bounds in self._page_bounds(after, until):
            posts = self.value(f"{_PAGE} AND id IS NOT NULL AND {wanted}", *bounds)
            others = self.value(f"{_PAGE} AND id IS NULL", *bounds)
            try:
                yield sorted(map(Row._make, _POSTS.decode(posts) + _OTHERS.decode(others)))
            except msgspec.DecodeError as error:
                raise StoreError(f"{self.database.path}: its log is damaged ({error}); move it aside") from None

    def post_ids(self, until: int) -> Iterator[str]:
        query = "SELECT json_group_array(id) FROM log WHERE serial > ? AND serial <= ? AND id IS NOT NULL"
        for bounds in self._page_bounds(0, until):
            yield from msgspec.json.decode(self.value(query, *bounds))

    def checkpoint(self) -> tuple[int, bytes]:
        """The saved engine, after the serial number of the last entry that it had seen; or 0 and nothing."""
        with self.database.transaction() as connection:
            saved: list[tuple[int, bytes]] = connection.execute("SELECT serial, engine FROM checkpoints").fetchall()
        return saved[0] if saved else (0, b"")

    def save_checkpoint(self, engine: memoryview) -> None:
        """The engine has seen every entry."""
        serial = self.last_serial()
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM checkpoints")
            row = connection.execute("INSERT INTO checkpoints VALUES (?, zeroblob(?))", [serial, len(engine)])
            with connection.blobopen("checkpoints", "engine", row.lastrowid or 0) as blob:
                blob.write(engine)

    def _page_bounds(self, after: int, until: int) -> Iterator[tuple[int, int]]:
        while first := self.value("SELECT min(serial) FROM log WHERE serial > ? AND serial <= ?", after, until):
            after = min(first + _PAGE_ROWS, until)
            yield first - 1, after

    def _gather(self, query: str, ids: Sequence[str]) -> Any:
        return msgspec.json.decode(self.value(f"SELECT json_group_array({query}", as_json(ids))) if ids else []
