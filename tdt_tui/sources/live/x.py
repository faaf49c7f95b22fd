"""What X's stream and search share: rules, the meter and the daily cap."""

from abc import abstractmethod
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from tdt_tui.config import XSettings
from tdt_tui.durations import DAY, MINUTE
from tdt_tui.events import Event
from tdt_tui.posts import Deletion, Post
from tdt_tui.sources.live.source import Backoff, OutageError, Source
from tdt_tui.sources.live.source_clock import SourceClock
from tdt_tui.sources.live.track import Track
from tdt_tui.sources.live.x_api import API_URL
from tdt_tui.sources.live.x_meter import Meter
from tdt_tui.sources.live.x_rules import QUERY_CHARACTERS, rules_for
from tdt_tui.sources.twitter import v2_post
from tdt_tui.sources.values import Record, as_id


class Bookmark(msgspec.Struct, frozen=True):
    """How far one query has been read. Times are the local clock's."""

    polled_at: float
    newest_id: str = ""


class Progress(msgspec.Struct, frozen=True):
    meter: Meter = Meter()
    clock: SourceClock = SourceClock()
    bookmarks: dict[str, Bookmark] = {}


class X(Source[Progress]):
    name = "x"
    usual_keep = DAY  # The stream reports no deletions, and X's terms ask that they be followed within a day.

    def __init__(
        self, url: str | None, token: str, track: Track, rules: Sequence[str], settings: XSettings, silence: float
    ) -> None:
        super().__init__(Progress(), silence)
        self._url, self._token, self._settings = url or API_URL, token, settings
        self._track, self._given_rules = track, rules
        self._learnt: Sequence[str] = ()
        self._rules(QUERY_CHARACTERS)

    def follow(self, learnt: Callable[[], Sequence[str]]) -> None:
        if self._settings.follow_learnt:
            self._learnt = tuple(sorted(learnt()))

    def notices(self) -> list[str]:
        return [self.cursor.meter.today().reading(self._settings.daily_posts), *super().notices()]

    def read(self) -> None:
        self._check_cap()
        self._read_within_cap()

    @abstractmethod
    def _read_within_cap(self) -> None: ...

    def _rules(self, longest: int, learnt: Sequence[str] = ()) -> list[str]:
        made = (rules_for(terms, self._track.languages, longest) for terms in (self._track.terms, learnt))
        return list(dict.fromkeys([*self._given_rules, *(rule for rules in made for rule in rules)]))

    def _allowance(self) -> int:
        return self._settings.daily_posts - self.cursor.meter.today().posts

    def _check_cap(self) -> None:
        if self._allowance() <= 0:
            # Short enough that a machine which has slept through midnight soon notices.
            wait = min(self.cursor.meter.seconds_left() + 1, 10 * MINUTE)
            advice = "reading resumes at 00:00 UTC, or raise x.daily_posts"
            cause = f"the daily cap of {self._settings.daily_posts:,} posts is reached; {advice}"
            raise OutageError(cause, Backoff(wait, wait), needs_operator=True)

    def _bill(self, posts: int, includes: Record | None = None) -> None:
        self.cursor = replace(self.cursor, meter=self.cursor.meter.plus(posts, includes))

    def _pass_time(self, clock: SourceClock, events: Sequence[Event]) -> None:
        self.cursor = replace(self.cursor, clock=clock)
        self.deliver(events, clock.now())

    def _events(self, tweet: Record) -> list[Event]:
        """An edit comes as a new post, and withdraws its earlier versions."""
        post = v2_post(tweet)
        versions = map(as_id, tweet.get("edit_history_tweet_ids") or tweet.get("edit_history_post_ids") or ())
        earlier = [version for version in versions if (len(version), version) < (len(post.id), post.id)]
        return [*(Deletion(post.created_at, version) for version in earlier), post]

    def _deliver_posts(self, events: Sequence[Event]) -> None:
        clock = self.cursor.clock
        for event in events:
            clock = clock.after(event) if isinstance(event, Post) else clock
        self._pass_time(clock, events)
