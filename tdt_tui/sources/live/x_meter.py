"""Count what X bills for."""

import time

import msgspec

from tdt_tui.durations import DAY
from tdt_tui.sources.values import Record

_POST_DOLLARS, _USER_DOLLARS = 0.005, 0.010  # Pay-per-use, as of August 2026.


class Meter(msgspec.Struct, frozen=True):
    """Reads on one UTC day."""

    day: int = 0
    posts: int = 0
    included_posts: int = 0
    included_users: int = 0

    def today(self) -> Meter:
        day = int(time.time() // DAY)
        return self if day <= self.day else Meter(day)

    def plus(self, posts: int, includes: Record | None = None) -> Meter:
        meter, includes = self.today(), includes or {}
        return Meter(
            meter.day,
            meter.posts + posts,
            meter.included_posts + len(includes.get("tweets") or includes.get("posts") or ()),
            meter.included_users + len(includes.get("users") or ()),
        )

    def seconds_left(self) -> float:
        return max((self.day + 1) * DAY - time.time(), 0)

    def reading(self, cap: int) -> str:
        """The cost is a range, since X does not say whether it bills the authors and originals sent along."""
        least = self.posts * _POST_DOLLARS
        most = least + self.included_posts * _POST_DOLLARS + self.included_users * _USER_DOLLARS
        return f"{self.posts:,}/{cap:,} posts today, ${least:,.2f}–{most:,.2f}"
