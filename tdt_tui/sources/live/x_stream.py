"""X's filtered stream."""

import time
from collections.abc import Sequence
from contextlib import suppress

import tweepy

from tdt_tui.durations import MINUTE
from tdt_tui.events import Event
from tdt_tui.sources.live.source import OutageError, SourceError
from tdt_tui.sources.live.x import X
from tdt_tui.sources.live.x_api import Stream, describe, routed
from tdt_tui.sources.live.x_rules import RULE_CHARACTERS, sync
from tdt_tui.sources.twitter import with_includes
from tdt_tui.sources.values import Record

_RULE_CHANGE_SECONDS = 10 * MINUTE


class XStream(X):
    _stream: Stream | None = None
    _wanted_ids: frozenset[str] = frozenset()
    _synced_terms: Sequence[str] | None = None
    _synced_at = 0.0

    def interrupt(self) -> None:
        if stream := self._stream:
            stream.interrupt()

    def finish(self) -> None:
        """X keeps rules, and would bill their matches to whatever connects next."""
        if self._synced_terms is not None:
            with suppress(OutageError, SourceError):
                self._sync([])

    def _read_within_cap(self) -> None:
        self._sync_wanted()
        self._stream = routed(Stream(self._token, self._on_open, self._on_line), self._url, self.silence)
        self._stream.run()

    def _sync_wanted(self) -> None:
        self._synced_terms, self._synced_at = self._learnt, time.monotonic()
        self._sync(self._rules(RULE_CHARACTERS, self._synced_terms))

    def _sync(self, rules: Sequence[str]) -> None:
        client = routed(tweepy.StreamingClient(self._token, return_type=dict), self._url, self.silence)
        with client.session:
            self._wanted_ids, others = sync(client, self.owner, rules)
        self.remarks.pop("rules", None)
        if others:
            self.remarks["rules"] = f"the app has {others:,} other rule{'s' * (others > 1)}, whose matches are billed"

    def _on_open(self) -> None:
        self.connected()
        self._pass_time(*self.cursor.clock.missed())
        if self.stopping.is_set():
            self.interrupt()

    def _on_line(self, line: bytes) -> None:
        if not line.strip():
            self._pass_time(*self.cursor.clock.alive())
        else:
            meter = self.cursor.meter
            events = self.decode(line, self._message)
            if events is None and meter is self.cursor.meter:
                self._bill(1)  # It may have been a post.
            self._deliver_posts(events or ())
            self._check_cap()
        if self._learnt != self._synced_terms and time.monotonic() - self._synced_at > _RULE_CHANGE_SECONDS:
            self._sync_wanted()

    def _message(self, message: Record) -> list[Event]:
        if "data" not in message:
            if message.get("errors"):
                raise OutageError(f"X ended the stream: {describe(message)}")
            return []
        self._bill(1, message.get("includes"))
        matched = message.get("matching_rules")
        if matched and not any(
            rule.get("tag") == self.owner or str(rule["id"]) in self._wanted_ids for rule in matched
        ):
            return []
        return [event for tweet in with_includes(message) for event in self._events(tweet)]
