"""How a monitor is doing, for its screen and for the people who rely on its silence."""

import time
from collections import deque
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from tdt_tui.credentials import scrubbed
from tdt_tui.durations import MINUTE, format_duration
from tdt_tui.events import Gap
from tdt_tui.outputs.notify.notifier import Notifier
from tdt_tui.posts import Post
from tdt_tui.sources.live.source import Source

_RATE_SECONDS = 10
_LONG_OUTAGE = 5 * MINUTE


class Health:
    def __init__(self, source: Source[Any], notifier: Notifier, retention: str, gaps: int) -> None:
        self.posts, self.gaps = 0, gaps
        self.lag: float | None = None
        self.store_trouble = ""
        self.remarks = {"retention": retention}
        self._source, self._notifier = source, notifier
        self._counts = deque([(time.monotonic(), 0)], maxlen=_RATE_SECONDS)
        self._well_at = time.monotonic()
        self._is_announced = False

    @property
    def rate(self) -> float:
        """Posts a second, lately."""
        since, posts = self._counts[0]
        return (self.posts - posts) / max(time.monotonic() - since, 1)

    @property
    def trouble(self) -> str:
        """Why posts are not coming in, or nothing."""
        if self.store_trouble:
            return f"reading is paused until the store can be written: {self.store_trouble}"
        outage = self._source.outage
        return self._source.failure or (scrubbed(str(outage)) if outage else "")

    def warnings(self) -> list[str]:
        return list(filter(None, [self.trouble, *self._notifier.failures()]))

    def notices(self) -> list[str]:
        """The most pressing first."""
        return [*self.warnings(), *map(scrubbed, self._source.notices()), *self.remarks.values()]

    def count(self, entries: Sequence[object], source_time: datetime | None) -> None:
        kinds = list(map(type, entries))
        self.posts += kinds.count(Post)
        if source_time:
            self.lag = max(time.time() - source_time.timestamp(), 0)
        for gap in entries if Gap in kinds else ():
            if isinstance(gap, Gap):
                self.gaps += 1
                length = format_duration((gap.end - gap.start).total_seconds())
                self.remarks["gap"] = f"last gap: {length} from {gap.start:%d %b %H:%M} UTC"

    def review(self) -> None:
        """A monitor that has stopped looks just like a quiet day, so people are told."""
        now, outage = time.monotonic(), self._source.outage
        if outage:
            self.lag = None  # The last figure would read as if all were well.
        if now - self._counts[-1][0] >= 1:
            self._counts.append((now, self.posts))
        if not (trouble := self.trouble):
            if self._is_announced:
                self._notifier.announce(f"{self._source.name} is being read again")
            self._well_at, self._is_announced = now, False
            return
        is_grave = self.store_trouble or self._source.failure or (outage and outage.needs_operator)
        if not self._is_announced and (is_grave or now - self._well_at > _LONG_OUTAGE):
            self._notifier.announce(f"{self._source.name} is not being read: {trouble}")
            self._is_announced = True
