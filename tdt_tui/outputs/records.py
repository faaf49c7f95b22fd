"""Assignments and alerts as JSON lines."""

import tempfile
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.engine import Update
from tdt_tui.engine.merges import Merges
from tdt_tui.engine.snapshot import Alert
from tdt_tui.outputs.files import reporting
from tdt_tui.posts import Post

_JSON = msgspec.json.Encoder()
_SPOOLED = msgspec.msgpack.Decoder(tuple[list[str], bytes, bytes])


class Assignment(msgspec.Struct, gc=False):
    id: str
    topic: int | None
    topic_at_arrival: int | None
    theme: int | None


def alert_lines(alerts: Sequence[Alert]) -> bytes:
    return _JSON.encode_lines(alerts)


class Assignments:
    """A post's final topic is known only at the end, so until then the rows wait on disk."""

    def __init__(self) -> None:
        with reporting("temporary file"):
            self._spool = tempfile.TemporaryFile()  # noqa: SIM115
        self._lengths: list[int] = []

    def add(self, posts: Sequence[Post], update: Update) -> None:
        rows = msgspec.msgpack.encode(([post.id for post in posts], update.topics.data, update.themes.data))
        with reporting("temporary file"):
            self._lengths.append(self._spool.write(rows))

    def lines(self, merges: Merges) -> Iterator[bytes]:
        with self._spool:
            self._spool.seek(0)
            for length in self._lengths:
                ids, *columns = _SPOOLED.decode(self._spool.read(length))
                at_arrival, themes = (np.frombuffer(column, np.int64) for column in columns)
                values = map(_with_nulls, (merges.survivors(at_arrival), at_arrival, themes))
                yield _JSON.encode_lines(map(Assignment, ids, *values, strict=False))


def _with_nulls(ids: Ints) -> list[int | None]:
    return [id_ or None for id_ in ids.tolist()]
