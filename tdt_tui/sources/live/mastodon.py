"""Mastodon's hashtag and public streams, with gaps filled from its timelines."""

import re
import threading
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

import msgspec
import requests
from msgspec.structs import replace
from websockets.exceptions import ConnectionClosed

from tdt_tui.durations import format_duration
from tdt_tui.errors import ConfigError
from tdt_tui.events import Event
from tdt_tui.network import TIMEOUT, explain, new_session
from tdt_tui.posts import Deletion, Post
from tdt_tui.sources.live.sockets import Socket, StatusError, as_websocket, opened
from tdt_tui.sources.live.source import HTTP, OutageError, Source, SourceError
from tdt_tui.sources.live.source_clock import SourceClock
from tdt_tui.sources.live.track import Track
from tdt_tui.sources.mastodon import status_post
from tdt_tui.sources.records import load_json
from tdt_tui.sources.values import Record, as_id, as_text

TOKEN_VARIABLE = "MASTODON_TOKEN"
TOKEN_ADVICE = "a user's access token with the scope read:statuses (Preferences, Development on the server)"
_STREAMING_PATH = "/api/v1/streaming"
_PAGE = 40
_MOST_PAGES = 200  # For one gap. A server allows 300 calls in five minutes.
_PING_SECONDS = 5
_DELETES_OF_A_DEAD_FEED = 20
_CLOCK_ERROR = timedelta(minutes=1)


class _Feed(NamedTuple):
    subscription: dict[str, str]
    timeline: str


class Progress(msgspec.Struct, frozen=True):
    newest_id: str = ""
    clock: SourceClock = SourceClock()


class Mastodon(Source[Progress]):
    name = "mastodon"

    def __init__(self, url: str, token: str, feed: str, track: Track, silence: float, may_roam: bool) -> None:
        """`feed` is hashtag, public, local or remote. `may_roam` allows a streaming host other than the URL's."""
        super().__init__(Progress(), silence)
        self._url = re.sub("^ws", "http", url).rstrip("/").removesuffix(_STREAMING_PATH)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._kind, self._may_roam = feed, may_roam
        self._feeds = _hashtag_feeds(track.terms) if feed == "hashtag" else [_public_feed(feed)]
        self._track = Track((), track.languages) if feed == "hashtag" else track
        self._updates = self._deletes = 0

    def resume(self, saved: bytes, from_now: bool) -> None:
        super().resume(saved, from_now)
        if from_now:
            self.cursor = replace(self.cursor, newest_id="")

    def notices(self) -> list[str]:
        is_dead = not self._updates and self._deletes >= _DELETES_OF_A_DEAD_FEED
        return ["only deletions arrive: the server seems to have turned this feed off"] * is_dead + super().notices()

    def read(self) -> None:
        try:
            with new_session(self._url) as session, opened(self._discover(session), self._headers) as connection:
                for feed in self._feeds:
                    connection.send(msgspec.json.encode({"type": "subscribe", **feed.subscription}), text=True)
                self.connected()
                self._fill_gap(session)  # After subscribing, so that nothing falls between the two.
                self._listen(connection)
        except StatusError as error:
            if error.status in (401, 403):
                raise SourceError(f"the token was refused; set {TOKEN_VARIABLE} to {TOKEN_ADVICE}") from None
            if error.status < 500 and error.status not in (408, 429):
                raise SourceError(f"{error}; check that it is a Mastodon server, named as it names itself") from None
            raise

    def _get(self, session: requests.Session, path: str, **params: Any) -> requests.Response:
        try:
            return session.get(self._url + path, params=params, headers=self._headers, timeout=TIMEOUT)
        except requests.RequestException as error:
            raise OutageError(f"{urlsplit(self._url).hostname}: {explain(error)}") from None

    def _discover(self, session: requests.Session) -> str:
        """Check that the feed is on, and return the URL of its stream."""
        response = self._get(session, "/api/v2/instance")
        if response.status_code == 404:  # Before version 4, a redirect named the streaming host.
            base = self._get(session, _STREAMING_PATH).headers.get("Location")
        elif response.status_code != 200:
            raise StatusError(self._url, response.status_code)
        else:
            try:
                settings = response.json().get("configuration", {})
                base = settings.get("urls", {}).get("streaming")
                self._check_access(settings.get("timelines_access", {}))
            except ValueError, AttributeError:
                raise OutageError("the server's description of itself could not be read", HTTP) from None
        url = as_websocket(as_text(base) or self._url).rstrip("/").removesuffix(_STREAMING_PATH) + _STREAMING_PATH
        if not self._may_roam and (host := urlsplit(url).hostname) != urlsplit(self._url).hostname:
            raise SourceError(f"this server streams from {host}, and --url allows no other host; use --server instead")
        if self._url.startswith("https") and not url.startswith("wss"):
            raise SourceError("this server streams without encryption, which would expose the token")
        return url

    def _check_access(self, access: Record) -> None:
        levels = access.get("hashtag_feeds" if self._kind == "hashtag" else "live_feeds", {})
        sides = [self._kind] if self._kind in ("local", "remote") else ["local", "remote"]
        off = [side for side in sides if levels.get(side) == "disabled"]
        if off == sides:
            other = "another server" if self._kind == "hashtag" else "hashtags with --track, or another server"
            raise SourceError(f"this server has turned its {self._kind} feed off; try {other}")
        if off:
            self.remarks["feed"] = f"this server has turned off {off[0]} posts in this feed"

    def _fill_gap(self, session: requests.Session) -> None:
        statuses: list[Record] = []
        is_whole = bool(self.cursor.newest_id)
        for feed in self._feeds if is_whole else ():
            is_whole &= self._page_through(session, feed, statuses)
        found = filter(None, (self.decode(msgspec.json.encode(status), status_post) for status in statuses))
        before, events = self.cursor, list[Event]()
        for post in sorted(found, key=lambda post: (post.created_at, _id_order(post.id))):
            events += self._take(post)
        if not is_whole:
            # The clock that the posts have just set would put the gap's start at the present.
            reached = max(
                [before.clock.heard, *(post.created_at.timestamp() for post in events if isinstance(post, Post))]
            )
            clock, gap = replace(self.cursor.clock, heard=reached).missed()
            self.cursor, events = replace(self.cursor, clock=clock), events + gap
        self.deliver(events, self.cursor.clock.now())

    def _page_through(self, session: requests.Session, feed: _Feed, statuses: list[Record]) -> bool:
        """Add the feed's statuses since the cursor, and return whether that was all of them."""
        since = self.cursor.newest_id
        for _ in range(max(_MOST_PAGES // len(self._feeds), 1)):
            response = self._get(session, feed.timeline, min_id=since, limit=_PAGE)
            if response.status_code != 200 or self.stopping.is_set():
                return False
            try:
                if not (page := response.json()):
                    return True
                since = max((as_id(status["id"]) for status in page), key=_id_order)
            except ValueError, LookupError, TypeError:
                return False
            statuses += page
        return False

    def _listen(self, connection: Socket) -> None:
        pong, pinged_at, heard_at = _ping(connection), time.monotonic(), time.monotonic()
        while not self.stopping.is_set():
            if messages := connection.take():
                for raw in messages:
                    self.deliver(self.decode(raw, self._message) or (), self.cursor.clock.now())
                heard_at = time.monotonic()
            elif not pong.is_set():
                if time.monotonic() - max(pinged_at, heard_at) > self.silence:
                    raise OutageError(f"nothing came for {format_duration(self.silence)}")
            elif time.monotonic() - pinged_at > min(_PING_SECONDS, self.silence):
                clock, tick = self.cursor.clock.alive()
                self.cursor = replace(self.cursor, clock=clock)
                self.deliver(tick, clock.now())
                pong, pinged_at = _ping(connection), time.monotonic()

    def _message(self, message: Record) -> Sequence[Event]:
        if "error" in message:
            said = as_text(message["error"])[:200]
            if message.get("status") in (400, 401, 403, 404):
                raise SourceError(f"the server refused the feed ({said}); {TOKEN_VARIABLE} must be {TOKEN_ADVICE}")
            raise OutageError(f"the server reported an error: {said}", HTTP)
        if message.get("event") == "delete":
            self._deletes += 1
            return [Deletion(datetime.now(UTC), as_id(message["payload"]))]
        if message.get("event") != "update":
            return ()
        self._updates += 1
        return self._take(status_post(load_json(message["payload"])))

    def _take(self, post: Post) -> list[Event]:
        """Its date is whatever the server that it came from says, so one in the future is not believed."""
        now, newest = datetime.now(UTC), self.cursor.newest_id
        if post.created_at <= now + _CLOCK_ERROR:
            newest = max(newest, post.id, key=_id_order)
        if post.created_at > now:
            post = replace(post, created_at=now)
        self.cursor = Progress(newest, self.cursor.clock.after(post))
        return [post] if self._track.takes(post) else []


def _ping(connection: Socket) -> threading.Event:
    try:
        return connection.ping()
    except ConnectionClosed:  # What has already arrived is still to be read.
        return threading.Event()


def _id_order(status_id: str) -> tuple[int, str]:
    return len(status_id), status_id


def _hashtag_feeds(terms: Sequence[str]) -> list[_Feed]:
    tags = list(dict.fromkeys(re.sub(r"[\s#'’.-]", "", term).lower() for term in terms))
    if not tags or not all(tags) or any("@" in tag for tag in tags):
        raise ConfigError("name hashtags with --track, or use --feed public to look for other words")
    return [_Feed({"stream": "hashtag", "tag": tag}, f"/api/v1/timelines/tag/{quote(tag, '')}") for tag in tags]


def _public_feed(kind: str) -> _Feed:
    if kind == "public":
        return _Feed({"stream": "public"}, "/api/v1/timelines/public")
    return _Feed({"stream": f"public:{kind}"}, f"/api/v1/timelines/public?{kind}=true")
