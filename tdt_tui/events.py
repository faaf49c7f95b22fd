"""What a live stream holds besides posts and deletions."""

from datetime import datetime

import msgspec

from tdt_tui.posts import Deletion, Post


class Tick(msgspec.Struct, frozen=True, gc=False, tag="tick"):
    """The source was heard from at `time`, and no post was missed."""

    time: datetime


class Gap(msgspec.Struct, frozen=True, gc=False, tag="gap"):
    """Posts from this stretch were missed."""

    start: datetime
    end: datetime


class Takedown(msgspec.Struct, frozen=True, gc=False, tag="takedown"):
    """A Bluesky account is gone, and nothing that it has posted so far may be shown, even as a repost."""

    did: str


class Removal(msgspec.Struct, frozen=True, tag="removal"):
    """The posts that a deletion or a takedown came to."""

    post_ids: tuple[str, ...]


type Event = Post | Deletion | Tick | Gap | Takedown
