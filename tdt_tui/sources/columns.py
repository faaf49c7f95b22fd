"""Posts from columns of cells: the rows of a table, or flat JSON records."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import repeat
from typing import Any, NamedTuple

import msgspec

from tdt_tui.config import InputSettings
from tdt_tui.posts import Post
from tdt_tui.sources.column_names import find_columns, how_to_name, missing_role
from tdt_tui.sources.identity import made_id
from tdt_tui.sources.ordering import Spool
from tdt_tui.sources.problems import FileLog
from tdt_tui.sources.times import YEARS, DateOrder, find_zone, tweet_time
from tdt_tui.sources.twitter import Entities
from tdt_tui.sources.values import (
    MISSING,
    SHORT_LINK,
    Record,
    as_count,
    as_id,
    as_text,
    expand_links,
    retweet_text,
    unescape,
)

_DEEPEST_FIELD = 3
_LINK = re.compile(r"""https?://[^\s"'\\\]]+""")
# A whole object in one cell, as JSON or as Python prints it.
_NESTED_NAME = re.compile(r"""["'](?:screen_name|username)["']: ?["'](\w+)""")
# Checking a whole column at once is far quicker than cleaning each cell.
_ALREADY_CLEAN = {"id": re.compile("[0-9]*"), "author": re.compile("[0-9A-Za-z_]*")}


class Cells(NamedTuple):
    """Some rows, as a column of text for each role."""

    numbers: list[int]
    roles: dict[str, list[str]]
    no_time: str = ""  # What to say of a row with no time, if there is no column for it.


def gather(
    numbers: list[int], header: Sequence[str], column: Callable[[int], list[str]], settings: InputSettings
) -> Cells:
    """Take each role's cells from its best column, filling gaps from the others."""
    columns = find_columns(header, settings)
    roles = {}
    for role, (best, *others) in columns.items():
        cells = column(best)
        for other in others:
            if not MISSING.isdisjoint(cells):
                cells = [b if a in MISSING and b else a for a, b in zip(cells, column(other), strict=True)]
        roles[role] = cells
    return Cells(numbers, roles, "" if "time" in roles else how_to_name("time", header, settings))


def record_cells(records: Sequence[tuple[int, Record]], settings: InputSettings, log: FileLog) -> Cells:
    """Flat records as a table. One without the fields it needs is skipped."""
    faults: dict[tuple[str, ...], str] = {}
    numbers, rows = [], []
    for number, record in records:
        row = _flattened(record)
        shape = tuple(row)
        if shape not in faults:
            role = missing_role(find_columns(shape, settings), settings)
            # Only some records need have a label or author, even when the field is named.
            faults[shape] = how_to_name(role, shape, settings, "field") if role in ("text", "time") else ""
        if cause := faults[shape]:
            log.skip(number, cause)
        else:
            numbers.append(number)
            rows.append(row)
    header = list({name: None for shape in faults for name in shape})
    return gather(numbers, header, lambda at: as_cells([row.get(header[at]) for row in rows]), settings)


def as_cells(values: Sequence[Any]) -> list[str]:
    return [value if type(value) is str else _as_cell(value) for value in values]


def _as_cell(value: Any) -> str:
    return json.dumps(value, default=str) if isinstance(value, list | dict) else as_text(value)


def _flattened(record: Record, prefix: str = "", depth: int = 0) -> dict[str, Any]:
    row = {}
    for key, value in record.items():
        if type(value) is dict and depth < _DEEPEST_FIELD:
            row.update(_flattened(value, f"{prefix}{key}.", depth + 1))
        elif value is not None:
            # MongoDB exports wrap ids and times, as in {"$date": ...}.
            row[prefix[:-1] if prefix and key.startswith("$") else prefix + key] = value
    return row


class PostMaker:
    """Makes one file's posts. Rows wait, on disk, until the order of day and month is settled."""

    def __init__(self, settings: InputSettings, log: FileLog) -> None:
        self._log = log
        self._zone = find_zone(settings.time_zone)
        self._dates = DateOrder(settings.date_order, log.name)
        self._waiting = Spool(Cells)
        self._pages: list[tuple[int, int]] = []

    def posts(self, cells: Cells) -> Iterator[list[Post]]:
        if not cells.numbers:
            return
        if clocks := cells.roles.pop("clock", None):
            days = cells.roles.get("time", clocks)
            cells.roles["time"] = [_joined(day, clock) for day, clock in zip(days, clocks, strict=True)]
        times = self._iso_times(cells)
        if times is None:
            self._dates.learn(cells.roles.get("time", ()))
        if self._log.endless:
            self._dates.check()
        if self._dates.doubt:
            self._pages.append(self._waiting.put(cells))
            return
        for page in self._pages:
            yield self._posts(self._waiting.get(page), None)
        self._pages.clear()
        yield self._posts(cells, times)

    def finish(self) -> None:
        self._dates.check()

    def _iso_times(self, cells: Cells) -> list[datetime] | None:
        """The usual case at once: every time is ISO 8601, in UTC or with an offset."""
        with suppress(msgspec.ValidationError, TypeError):
            times = msgspec.convert(cells.roles.get("time"), list[datetime])
            if not times[0].tzinfo and self._zone is UTC:
                times = msgspec.convert([f"{time}Z" for time in cells.roles["time"]], list[datetime])
            if times[0].tzinfo and min(times).year in YEARS and max(times).year in YEARS:
                return [time if time.tzinfo is UTC else time.astimezone(UTC) for time in times]
        return None

    def _times(self, cells: Cells, ids: Sequence[str]) -> Iterator[datetime | None]:
        written = cells.roles.get("time") or repeat("")
        for number, time, post_id, text in zip(cells.numbers, written, ids, cells.roles["text"], strict=False):
            try:
                yield tweet_time(time, post_id, self._zone, self._dates.order)
            except ValueError as error:
                if (time + post_id + text).strip():
                    self._log.skip(number, cells.no_time or str(error))
                yield None

    def _posts(self, cells: Cells, times: Sequence[Any] | None) -> list[Post]:
        def each(role: str, clean: Callable[[str], Any], default: Any = "") -> Any:
            column = cells.roles.get(role)
            if column is None:
                return [default] * len(cells.numbers)
            if role in _ALREADY_CLEAN and _ALREADY_CLEAN[role].fullmatch("".join(column)):
                return column
            cleaned = {cell: clean(cell) for cell in set(column)}
            return list(map(cleaned.__getitem__, column))

        ids = each("id", as_id)
        posts = map(
            Post,
            times or list(self._times(cells, ids)),
            _texts(cells.roles),
            ids,
            each("author", _as_author),
            each("followers", as_count, 0),
            each("lang", lambda cell: "" if cell in MISSING else cell.strip()),
            each("retweet_of", _as_reference),
            each("reply_to", _as_reference),
            each("quote_of", _as_reference),
            each("label", lambda cell: None if cell in ("", "NA") else cell.strip(), None),
            strict=False,
        )
        sound = list(posts)
        if "" in ids and "id" in cells.roles:
            # A rounded id no longer tells posts apart, but with the rest of its row it still marks a repeat.
            for at, (post, written) in enumerate(zip(sound, cells.roles["id"], strict=True)):
                if not post.id and post.created_at and written.strip() not in MISSING:
                    sound[at] = msgspec.structs.replace(post, id=made_id(post))
                    self._log.note("ids were rounded, as by a spreadsheet, so new ones were made")
        if not times:
            sound = [post for post in sound if post.created_at]
        if sound and cells.no_time:
            self._log.note("no time column was found, so times were taken from the tweet ids")
        self._log.posts += len(sound)
        return sound


def _joined(day: str, clock: str) -> str:
    """One time from a date column and a time column, either of which may hold it all."""
    if ":" in day or ":" not in clock or day.replace(".", "", 1).isdigit():
        return day
    return f"{day} {clock}" if clock.strip().index(":") <= 2 else clock


def _as_author(cell: str) -> str:
    if cell.startswith("{"):
        return name[1] if (name := _NESTED_NAME.search(cell)) else ""
    return cell.strip().removeprefix("@")


def _as_reference(cell: str) -> str:
    return "" if cell.startswith("[") else as_id(cell)  # twint's `reply_to` lists people.


def _texts(roles: dict[str, list[str]]) -> list[str]:
    texts = roles["text"]
    if "twarc" in roles:  # twarc-csv writes a line break as a backslash and n.
        texts = [text.replace("\\n", "\n") for text in texts]
    if "original_text" in roles or "original_author" in roles:
        names, originals = (
            ["" if cell in MISSING else cell for cell in roles.get(role) or repeat("", len(texts))]
            for role in ("original_author", "original_text")
        )
        texts = list(map(retweet_text, texts, names, originals, strict=False))
    texts = [unescape(text) if "&" in text else text for text in texts]
    if "links" in roles:
        texts = list(map(_with_links, texts, roles["links"], roles.get("short_links") or repeat(""), strict=False))
    return texts


def _with_links(text: str, links: str, short_links: str) -> str:
    """Expand t.co links from a cell of link objects, or from a list of addresses in the text's order."""
    if links in MISSING or "://t.co/" not in text:
        return text
    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError):
        if links.startswith("{"):
            return msgspec.json.decode(links, type=Entities).expand(text)
        if links.startswith("[{"):  # snscrape calls the two `tcourl` and `url`.
            entities = msgspec.json.decode(links)
            pairs = ((e["tcourl"], e["url"]) if "tcourl" in e else (e["url"], e["expanded_url"]) for e in entities)
            return expand_links(text, dict(pairs))
        short, long = SHORT_LINK.findall(short_links or text), _LINK.findall(links)
        if len(long) > len(short):  # Several pictures share one link.
            long = list(dict.fromkeys(long))
        if len(long) <= len(short):  # Pictures come last, and are not always listed.
            return expand_links(text, dict(zip(short, long, strict=False)))
    return text
