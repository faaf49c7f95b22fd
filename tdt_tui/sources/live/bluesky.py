"""Bluesky, through Jetstream."""

import time
from collections.abc import Sequence
from datetime import datetime, timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

import msgspec

from tdt_tui.durations import format_duration
from tdt_tui.events import Event, Gap, Takedown, Tick
from tdt_tui.posts import EPOCH, Post
from tdt_tui.sources.bluesky import event_time, jetstream_items
from tdt_tui.sources.live.handles import Handles
from tdt_tui.sources.live.sockets import OversizedError, StatusError, as_websocket, opened
from tdt_tui.sources.live.source import RECORD_BYTES, OutageError, Source, SourceError
from tdt_tui.sources.live.track import Track
from tdt_tui.sources.values import Record, as_text

_V1_PATH = "/subscribe"
_V2_PATH = "/xrpc/network.bsky.jetstream.subscribeEvents"
PUBLIC_URLS = (
    f"wss://jetstream.us-east.bsky.network{_V2_PATH}",
    f"wss://jetstream2.us-east.bsky.network{_V1_PATH}",
    f"wss://jetstream.us-west.bsky.network{_V2_PATH}",
    f"wss://jetstream2.us-west.bsky.network{_V1_PATH}",
)
_COLLECTIONS = ("app.bsky.feed.post", "app.bsky.feed.repost")
_OVERLAP = timedelta(seconds=5)  # Servers see an event at slightly different times. The store drops the repeats.
_FRAMES_AT_ONCE = 256
_STILL_THERE = ("desynchronized", "throttled")  # Reasons for being inactive that withdraw nothing.


class Position(msgspec.Struct, frozen=True, gc=False):
    """By time, since a sequence number holds for one server only."""

    time: datetime | None = None


class Bluesky(Source[Position]):
    name = "bluesky"

    def __init__(self, url: str | None, track: Track, silence: float, handles: Handles | None = None) -> None:
        super().__init__(Position(), silence)
        self.keeps_bare_reposts = not track
        self._urls = _endpoints(as_websocket(url)) if url else list(PUBLIC_URLS)
        self._track, self._handles = track, handles
        self._declined: set[str] = set()
        self._from_now = self._is_first = False
        self._leap = timedelta()  # How far to resume past the cursor, to get by a frame that cannot be read.

    def resume(self, saved: bytes, from_now: bool) -> None:
        super().resume(saved, from_now)
        self._from_now = from_now

    def author_name(self, author: str) -> str:
        return self._handles.name_of(author) if self._handles else author

    def finish(self) -> None:
        if self._handles:
            self._handles.stop()

    def read(self) -> None:
        url = self._urls[0]
        try:
            self._read_from(url)
        except OversizedError as error:
            self.skip(str(error))
            self._leap = 2 * self._leap or timedelta(milliseconds=1)
            raise
        except OutageError as outage:
            if not self.is_connected:
                self._urls.append(self._urls.pop(0))
            if not isinstance(outage, StatusError) or outage.status >= 500 or outage.status in (408, 429):
                raise
            self._declined.add(url)
            if self._declined.issuperset(self._urls):
                raise SourceError(f"{outage}; check that the URL is a Jetstream server's") from None
            raise OutageError(str(outage)) from None

    def _read_from(self, url: str) -> None:
        with opened(self._with_query(url)) as connection:
            self.connected()
            self._declined.clear()
            heard_at, self._is_first = time.monotonic(), True
            while not self.stopping.is_set():
                if messages := connection.take():
                    self._deliver_frames(messages)
                    heard_at = time.monotonic()
                elif time.monotonic() - heard_at > self.silence:
                    raise OutageError(f"nothing came for {format_duration(self.silence)}")

    def _with_query(self, url: str) -> str:
        parts = urlsplit(url)
        name = "collections" if parts.path.endswith(_V2_PATH) else "wantedCollections"
        query = [(key, value) for key, value in parse_qsl(parts.query) if key != "cursor" or not self.cursor.time]
        query += [(name, collection) for collection in _COLLECTIONS] + [("maxMessageSizeBytes", str(RECORD_BYTES))]
        if self.cursor.time and not self._from_now:
            since = self.cursor.time + (self._leap or -_OVERLAP)
            query.append(("cursor", str((since - EPOCH) // timedelta(microseconds=1))))
        return parts._replace(query=urlencode(query)).geturl()

    def _contents(self, frame: Record) -> tuple[datetime, Sequence[Event]] | None:
        if frame.get("$type") == "error":
            raise OutageError(f"the server ended the stream: {as_text(frame.get('error'))[:80]}")
        if items := jetstream_items(frame):
            item = items[0]
            if not isinstance(item, Post):
                return item.time, items
            # A repost has no words of its own: it is kept if the store has its original.
            return item.created_at, items if item.retweet_of or self._track.takes(item) else ()
        event = frame.get("payload", frame)
        if not (event.get("time_us") or event.get("time")):
            return None
        account = event.get("account") or {}
        is_gone = account.get("active") is False and account.get("status") not in _STILL_THERE
        return event_time(event), [Takedown(as_text(event["did"]))] if is_gone else ()

    def _deliver_frames(self, messages: Sequence[bytes]) -> None:
        for start in range(0, len(messages), _FRAMES_AT_ONCE):
            last, events = self.cursor.time, list[Event]()
            try:
                for raw in messages[start : start + _FRAMES_AT_ONCE]:
                    if frame := self.decode(raw, self._contents):
                        events += self._timed(last, *frame)
                        last = frame[0]
            finally:  # What came before an error frame is sound.
                self.cursor = Position(last)
                self.deliver(events, last)

    def _timed(self, last: datetime | None, now: datetime, events: Sequence[Event]) -> Sequence[Event]:
        """Ticks and gaps depend on the frames alone, so a broken run logs what an unbroken one would."""
        if self._is_first:
            has_leapt = bool(self._leap)
            self._is_first, self._from_now, self._leap = False, False, timedelta()
            if last and (has_leapt or now > last + _OVERLAP):
                return [Gap(last, now), *events]
        if not last or (now.second == last.second and now.minute == last.minute):
            return events
        is_original = events and isinstance(events[0], Post) and not events[0].retweet_of
        return events if is_original else [Tick(now), *events]


def _endpoints(url: str) -> list[str]:
    """A URL with no path may be a server of either version."""
    parts = urlsplit(url)
    return [url] if parts.path.strip("/") else [parts._replace(path=path).geturl() for path in (_V2_PATH, _V1_PATH)]
