"""Give every post an id of its own, and drop repeats."""

from collections.abc import Sequence
from datetime import datetime
from itertools import count
from operator import attrgetter
lazy from hashlib import blake2b

from msgspec.structs import replace

from tdt_tui.posts import Deletion, Post
from tdt_tui.sources.problems import Problems

_REMEMBERED = 8192
_MOST_AT_ONE_TIME = 500_000
_id_of = attrgetter("id")


class Identities:
    """Remembers the latest posts. In time order a repeat is always among them, as it has the same time."""

    def __init__(self, problems: Problems) -> None:
        self._problems = problems
        self._recent: dict[str, Post] = {}
        self._older: dict[str, Post] = {}
        self._recent_since: datetime | None = None
        self._deleted: list[dict[str, datetime]] = [{}]
        self._serial = count(1)

    def distinct(self, posts: Sequence[Post], deletions: Sequence[Deletion]) -> Sequence[Post]:
        """The posts, less repeats and those that come after notice of their own deletion."""
        for notices in self._deleted:
            if notices and not notices.keys().isdisjoint(map(_id_of, posts)):
                posts = [post for post in posts if post.id not in notices]
        if deletions:
            notices = {notice.post_id: notice.time for notice in deletions if notice.post_id}
            posts = [post for post in posts if post.id not in notices or notices[post.id] >= post.created_at]
            if len(self._deleted[-1]) >= _REMEMBERED:
                self._deleted = [self._deleted[-1], {}]
            self._deleted[-1] |= notices
        if not posts:
            return posts
        self._forget(posts[0].created_at)
        by_id = dict(zip(map(_id_of, posts), posts, strict=True))
        ids = by_id.keys()
        if len(ids) == len(posts) and "" not in ids and ids.isdisjoint(self._recent) and ids.isdisjoint(self._older):
            self._recent |= by_id
            return posts
        return [post for post in map(self._identified, posts) if post is not None]

    def _forget(self, now: datetime) -> None:
        if len(self._recent) >= (_MOST_AT_ONE_TIME if now == self._recent_since else _REMEMBERED):
            self._older, self._recent = self._recent, {}
        if not self._recent:
            self._recent_since = now

    def _identified(self, post: Post) -> Post | None:
        holder = self._holder(post.id)
        if not post.id or (holder and not _same(holder, post)):
            made = made_id(post)
            # Without an id, only an author and a time finer than a second show that two like posts are one.
            if not post.id and not (post.author and post.created_at.microsecond) and self._holder(made):
                made = f"{made}-{next(self._serial)}"
            holder = self._holder(made)
            self._problems.renamed += bool(post.id) and not holder
            post = replace(post, id=made)
        if holder:
            self._problems.repeats += 1
            return None
        self._recent[post.id] = post
        return post

    def _holder(self, post_id: str) -> Post | None:
        return self._recent.get(post_id) or self._older.get(post_id)


def _same(one: Post, other: Post) -> bool:
    return (one.author, one.created_at, one.text) == (other.author, other.created_at, other.text)


def made_id(post: Post) -> str:
    """The same for the same post in any file, and never taken for a network's own."""
    content = f"{post.author}\0{post.created_at.timestamp()}\0{post.text}"
    return f"{post.id or 'post'}-{blake2b(content.encode(), digest_size=8).hexdigest()}"
