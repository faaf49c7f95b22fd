"""What the organisation itself has said, and in which topics."""

from collections.abc import Collection, Sequence

import numpy as np

from tdt_tui.engine.alerts.matching import is_from
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.queries.digest import is_retweet, opening
from tdt_tui.engine.triage.rules import plain_names
from tdt_tui.posts import Post


class Answers:
    """A keyword stream often lacks the organisation's own post, so the first retweet of one stands in for it."""

    def __init__(self, archive: Archive, accounts: Collection[str]) -> None:
        self._archive, self._accounts = archive, plain_names(accounts)
        self._scanned = 0
        self._positions: list[int] = []
        self._seen: dict[str, int] = {}  # Ids and openings, with the position at which each was last met.

    def count(self) -> int:
        """Changes whenever an answer might have."""
        self._scan()
        return self._positions[-1] + 1 if self._positions else 0

    def latest(self, topics: Sequence[int]) -> Post | None:
        """In these topics, or in reply to a post in them."""
        if not self.count():
            return None
        archive = self._archive
        is_inside = np.isin(archive.topics, topics)
        places = np.flatnonzero(is_inside).tolist()
        ids = {archive.posts[place].retweet_of or archive.posts[place].id for place in places} - {""}
        for position in reversed(self._positions):
            if not places or (place := position - archive.dropped) < places[0]:
                break
            post = archive.posts[place]
            if (is_inside[place] or (post.reply_to or post.quote_of) in ids) and archive.is_shown(post):
                return post
        return None

    def _scan(self) -> None:
        archive, accounts = self._archive, self._accounts
        start = max(self._scanned - archive.dropped, 0) if accounts else len(archive.posts)
        for position, post in enumerate(archive.posts[start:], start + archive.dropped):
            if not is_from(post, accounts):
                continue
            if is_retweet(post) and not is_from(Post(post.created_at, post.text), accounts):
                continue  # To pass on someone else's post is no answer.
            keys = {post.retweet_of or post.id, opening(post.text)} - {""}
            if not is_retweet(post) or not any(key in self._seen for key in keys):
                self._positions.append(position)
            self._seen |= dict.fromkeys(keys, position)
        self._scanned = archive.dropped + len(archive.posts)
        if self._positions and self._positions[0] < archive.dropped:
            self._positions = [position for position in self._positions if position >= archive.dropped]
            self._seen = {key: position for key, position in self._seen.items() if position >= archive.dropped}
