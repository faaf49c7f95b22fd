"""X's recent search, polled, for plans without the stream."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec
import tweepy
from msgspec.structs import replace

from tdt_tui.config import seconds
from tdt_tui.durations import DAY, MINUTE
from tdt_tui.events import Event, Gap
from tdt_tui.sources.live.x import Bookmark, X
from tdt_tui.sources.live.x_api import FIELDS, calling, routed
from tdt_tui.sources.live.x_rules import QUERY_CHARACTERS
from tdt_tui.sources.times import tweet_time
from tdt_tui.sources.twitter import with_includes
from tdt_tui.sources.values import Record, as_id

_LEAST_PAGE, _LARGEST_PAGE = 10, 100
_SEARCH_REACH = 6 * DAY  # X refuses a `since_id` or `start_time` from more than seven days ago.


class XSearch(X):
    def resume(self, saved: bytes, from_now: bool) -> None:
        super().resume(saved, from_now)
        if from_now:
            self.cursor = replace(self.cursor, bookmarks={})

    def _read_within_cap(self) -> None:
        client = routed(tweepy.Client(self._token, return_type=dict), self._url, self.silence)
        with client.session:
            while not self.stopping.is_set():
                self._poll(client)
                self.connected()
                self._check_cap()
                self.wait(seconds(self._settings.poll_every) or 0)

    def _poll(self, client: Any) -> None:
        """Results come newest first, so nothing is delivered until every page of every query is in."""
        queries = self._rules(QUERY_CHARACTERS, self._learnt)
        found: list[list[Event]] = []
        bookmarks, whole_from = {}, None
        # A backlog must not spend the whole day's allowance before the present is reached.
        share = max(self._allowance() // (len(queries) * (1 if self.is_connected else 2)), 1)
        for query in queries:
            tweets, bookmarks[query], is_whole = self._search(client, query, share)
            some = list(filter(None, (self.decode(msgspec.json.encode(tweet), self._events) for tweet in tweets)))
            if some and not is_whole:
                whole_from = max(filter(None, [whole_from, min(map(_time_of, some))]))
            found += reversed(some)
        events = [event for some in sorted(found, key=_time_of) for event in some]
        heard = self.cursor.clock.heard
        if whole_from and 0 < heard < whole_from.timestamp():
            at = sum(len(some) for some in found if _time_of(some) < whole_from)
            events.insert(at, Gap(datetime.fromtimestamp(heard, UTC), whole_from))
        self.cursor = replace(self.cursor, bookmarks=bookmarks)
        if events:
            self._deliver_posts(events)
        else:
            self._pass_time(*self.cursor.clock.alive())

    def _search(self, client: Any, query: str, most: int) -> tuple[list[Record], Bookmark, bool]:
        now, bookmark = time.time(), self.cursor.bookmarks.get(query)
        bounds: dict[str, Any] = {}
        if not bookmark:
            most = min(most, _LARGEST_PAGE)  # Unbounded, a search covers seven days, all of them billed.
        elif bookmark.newest_id and not _is_out_of_reach(bookmark.newest_id, now):
            bounds["since_id"] = bookmark.newest_id
        else:
            bounds["start_time"] = datetime.fromtimestamp(max(bookmark.polled_at - MINUTE, now - _SEARCH_REACH), UTC)
        bookmark = bookmark or Bookmark(now)
        is_in_reach = now - bookmark.polled_at < _SEARCH_REACH
        tweets: list[Record] = []
        while len(tweets) < most and self._allowance() > 0 and not self.stopping.is_set():
            size = min(max(most - len(tweets), _LEAST_PAGE), _LARGEST_PAGE)
            with calling():
                page = client.search_recent_tweets(query, max_results=size, **FIELDS, **bounds)
                if page.get("data"):
                    self._bill(len(page["data"]), page.get("includes"))
                    self.deliver(())
                    if not tweets:
                        bookmark = Bookmark(now, as_id(page["meta"]["newest_id"]))
                    tweets += with_includes(page)
                bounds["next_token"] = page.get("meta", {}).get("next_token")
            if not bounds["next_token"]:
                return tweets, replace(bookmark, polled_at=now), is_in_reach
        return tweets, bookmark, False


def _is_out_of_reach(post_id: str, now: float) -> bool:
    with suppress(ValueError):
        return now - tweet_time("", post_id).timestamp() > _SEARCH_REACH
    return False


def _time_of(events: Sequence[Any]) -> datetime:
    time: datetime = events[-1].created_at
    return time
