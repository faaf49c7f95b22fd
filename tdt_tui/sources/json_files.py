"""JSON as lines, arrays or indented documents."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import chain
from typing import Any

import msgspec
from msgspec.structs import force_setattr

from tdt_tui.config import InputSettings
from tdt_tui.posts import EPOCH, Batch, Deletion, Post
from tdt_tui.sources.blocks import Blocks, TextDecoder, whole_lines
from tdt_tui.sources.columns import PostMaker, record_cells
from tdt_tui.sources.json_documents import split_documents
from tdt_tui.sources.problems import NOT_JSON, TOO_DEEP, FileLog
from tdt_tui.sources.records import items_in, load_json
from tdt_tui.sources.times import YEARS
from tdt_tui.sources.twitter import V1Record
from tdt_tui.sources.values import Record, unescape

# The second half allows for a few lines of something else, such as the end of a record that was cut.
LOOKS_LIKE_JSON = re.compile(
    rb'\s*(?:\{\s*["}]|\[\s*[\[{\]]|window\.|event: |:\)|:thump)|(?:[^\n]*\n){1,5}?(?:\{|\[\s*\{\s*)"\w'
)
_ONE_RECORD_A_LINE = re.compile(rb"(?!\s*(?:\[|window\.))(?:[^\n]*\n){0,5}?(?:\{[^\n]*\}[ ,]*[\r\n]|event: |:)")
_NO_RECORD = (b"```", b"//", b":")
_PLAIN = msgspec.json.Decoder(Post)
_V1 = msgspec.json.Decoder(V1Record, strict=False)
_UNREADABLE = (ValueError, RecursionError)


def _plain_lines(lines: bytes, now: datetime) -> Batch:
    posts = _PLAIN.decode_lines(lines)
    for post in posts:
        if "&" in post.text:
            force_setattr(post, "text", unescape(post.text))
        if post.created_at.year not in YEARS:
            raise ValueError("not a time")
        if post.created_at.tzinfo is not UTC:
            force_setattr(post, "created_at", post.created_at.astimezone(UTC))
    return Batch(posts)


def _v1_lines(lines: bytes, now: datetime) -> Batch:
    posts, deletions = [], []
    for record in _V1.decode_lines(lines):
        if not (record.delete or (record.id_str and record.user)):
            raise ValueError("not API v1.1")
        item = record.item(now)
        if isinstance(item, Post):
            now = item.created_at
            posts.append(item)
        else:
            deletions.append(item)
    return Batch(posts, deletions)


class JsonReader:
    """Reads one file's records, in file order."""

    def __init__(self, settings: InputSettings, log: FileLog) -> None:
        self._settings = settings
        self._log = log
        self._decode_text = TextDecoder(log)
        self._maker = PostMaker(settings, log)
        columns_named = any(getattr(settings, key) for key in settings.__struct_fields__ if "column" in key)
        self._quick_decoders = [] if columns_named else [_plain_lines, _v1_lines]
        self._now = EPOCH
        self._event = ""

    def read(self, head: bytes, blocks: Blocks) -> Iterator[Batch]:
        if _ONE_RECORD_A_LINE.match(head):
            for number, lines in whole_lines(blocks, self._log):
                if batch := self._quick(lines):
                    self._log.posts += len(batch.posts)
                    self._log.notices += len(batch.deletions)
                    yield batch
                else:
                    yield from self._batches(enumerate(lines.splitlines(), number))
        else:
            for records in split_documents(blocks, self._decode_text, self._log):
                yield from self._batches(records)
        self._maker.finish()

    def _quick(self, lines: bytes) -> Batch | None:
        """Decode many lines in one call, if all are sound and of one of the two formats that come in bulk."""
        for decode in self._quick_decoders:
            try:
                batch = decode(lines, self._now)
            except _UNREADABLE:
                continue
            self._now = batch.posts[-1].created_at if batch.posts else self._now
            return batch
        return None

    def _batches(self, records: Iterable[tuple[int, bytes]]) -> Iterator[Batch]:
        posts: list[Post] = []
        deletions: list[Deletion] = []
        flat: list[tuple[int, Record]] = []
        for number, text in records:
            items = self._items(text)
            self._log.notices += not items and bool(text.strip())
            for item in items:
                if isinstance(item, ValueError):
                    self._log.skip(number, str(item))
                elif isinstance(item, Deletion):
                    self._log.notices += 1
                    deletions.append(item)
                elif isinstance(item, Post):
                    if flat:
                        posts += chain.from_iterable(self._flat_posts(flat))
                    self._log.posts += 1
                    self._now = item.created_at
                    posts.append(item)
                else:
                    flat.append((number, item))
        yield Batch(posts, deletions)
        yield from map(Batch, self._flat_posts(flat))

    def _flat_posts(self, flat: list[tuple[int, Record]]) -> Iterator[list[Post]]:
        """Empty the list of waiting flat records, which are read together as a table."""
        cells = record_cells(flat, self._settings, self._log)
        flat.clear()
        return self._maker.posts(cells)

    def _items(self, text: bytes) -> list[Any]:
        text = text.strip(b" \t\r\n,\0").removeprefix(b"\xef\xbb\xbf")
        if not text or text.startswith(_NO_RECORD) or text.isdigit():  # A stream may give each record's length.
            return []
        if batch := self._quick(text):
            return [*batch.posts, *batch.deletions]
        try:
            record = self._record(text)
        except RecursionError:
            return [ValueError(TOO_DEEP)]
        except ValueError:
            return [ValueError(NOT_JSON)]
        return list(items_in(record, self._now))

    def _record(self, text: bytes) -> Any:
        line = self._decode_text(text)
        # Server-sent events, as curl saves a Mastodon stream.
        if line.startswith("event:"):
            self._event = line.removeprefix("event:").strip()
            return {}
        if line.startswith("data:"):
            return {"event": self._event, "payload": line.removeprefix("data:")}
        return load_json(line)
