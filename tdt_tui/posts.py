"""What every source produces and the engine consumes."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from operator import attrgetter
from typing import Annotated, NamedTuple

import msgspec

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MOST_FOLLOWERS = 2**31 - 1


class Post(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """A tweet, or its like on another network. As JSON this is the plain post format."""

    created_at: Annotated[datetime, msgspec.Meta(tz=True)]
    text: str
    id: str = ""
    author: str = ""
    followers: Annotated[int, msgspec.Meta(ge=0, le=MOST_FOLLOWERS)] = 0
    lang: str = ""
    retweet_of: str = ""
    reply_to: str = ""
    quote_of: str = ""
    label: str | None = None  # Ground truth. The engine never reads it.


class Deletion(msgspec.Struct, frozen=True, gc=False, order=True, array_like=True):
    """Notice that a post must not be shown from `time` onward."""

    time: datetime
    post_id: str


type Placed = Iterable[tuple[int, str]]  # Ids of deleted posts, each after the count of posts before its notice.


def placed(deletions: Iterable[Deletion], posts: Sequence[Post]) -> Iterator[tuple[int, str]]:
    """Those of the notices, oldest first, that come before the last of the posts."""
    for notice in deletions:
        if (place := bisect(posts, notice.time, key=attrgetter("created_at"))) == len(posts):
            return
        yield place, notice.post_id


class Batch(NamedTuple):
    """The next stretch of a stream."""

    posts: Sequence[Post]
    deletions: Sequence[Deletion] = ()  # Those that fall within the stretch, oldest first.
    progress: float | None = None  # Share of the stream done after this batch; None when its length is unknown.
