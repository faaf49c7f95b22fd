"""Time for a source that dates only its posts."""

import time
from datetime import UTC, datetime

import msgspec

from tdt_tui.events import Event, Gap, Tick
from tdt_tui.posts import Post

_STRAGGLE = 10.0  # Ticks stay this many seconds behind, so that a post delivered a little late is still on time.


class SourceClock(msgspec.Struct, frozen=True):
    """Runs on from the latest timely post, so that a wrong local clock does not matter."""

    ahead: float | None = None  # Of the local clock. None before the first post.
    heard: float = 0.0  # When the connection was last known to be alive, by the source's time.

    def now(self) -> datetime | None:
        return None if self.ahead is None else _moment(time.time() + self.ahead)

    def after(self, post: Post) -> SourceClock:
        local = time.time()
        ahead = post.created_at.timestamp() - local
        if self.ahead is not None and ahead < self.ahead - _STRAGGLE:
            ahead = self.ahead
        return SourceClock(ahead, local + ahead)

    def alive(self) -> tuple[SourceClock, list[Event]]:
        """Note a sign of life, and give its tick."""
        if self.ahead is None:
            return self, []
        now = time.time() + self.ahead
        return SourceClock(self.ahead, now), [Tick(_moment(now - _STRAGGLE))]

    def missed(self) -> tuple[SourceClock, list[Event]]:
        """Note a return after an absence, and give its gap."""
        if self.ahead is None:
            return self, []
        now = time.time() + self.ahead
        return SourceClock(self.ahead, now), [Gap(_moment(min(self.heard, now)), _moment(now))]


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
