"""Find a Bluesky account's posts among those in memory. Takedowns come too often to look through them all."""

from array import array
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tdt_tui.posts import Post

_SLACK = 1 << 17  # Posts that may be added before those no longer held are cleared out.


class AccountIndex:
    """It is filled at the first takedown, so a stream that has none pays nothing."""

    def __init__(self, held_posts: Callable[[], Iterable[Post]]) -> None:
        self._held_posts = held_posts
        self._ids: list[str] = []
        self._accounts = array("q")  # A hash for each of `_ids`.
        self._room = 0

    def add(self, posts: Sequence[Post]) -> None:
        self._room -= len(posts)
        if self._room > 0:
            self._enter(posts)
        else:
            del self._ids[:], self._accounts[:]

    def posts_of(self, did: str) -> tuple[str, ...]:
        """The ids of the account's posts, and of reposts of them."""
        if self._room <= 0:
            self._enter(self._held_posts())
            self._room = len(self._ids) // 2 + _SLACK
        places = np.flatnonzero(np.frombuffer(self._accounts, np.int64) == hash(f"at://{did}"))
        return tuple(dict.fromkeys(self._ids[place] for place in places))

    def _enter(self, posts: Iterable[Post]) -> None:
        for post in posts:
            for uri in (post.id, post.retweet_of) if post.retweet_of else (post.id,):
                self._ids.append(post.id)
                self._accounts.append(hash(uri[: uri.find("/", len("at://"))]))
