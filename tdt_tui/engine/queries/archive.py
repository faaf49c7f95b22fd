"""The latest posts in full, each with its topic. The engine itself keeps only a few of each topic."""

from collections.abc import Iterable, Sequence
from copy import copy
from datetime import datetime
from typing import Self

import numpy as np

from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.merges import Merges
from tdt_tui.posts import Post

_SLACK = 1 << 14  # Posts, batches or deletions that may pile up between tidyings.


class TopicColumn:
    """A topic for each of a run of posts, following merges. Arrays are replaced, never changed, so copies are cheap."""

    def __init__(self) -> None:
        self._parts: list[Ints] = [np.zeros(0, np.int64)]
        self._merges: Merges | None = None

    def add(self, topics: Ints, merges: Ints) -> None:
        self._parts.append(topics)
        if len(merges):
            self._merges = self._merges or Merges()
            self._merges.add(merges)
        if len(self._parts) > _SLACK:
            self.values()

    def values(self) -> Ints:
        if len(self._parts) > 1:
            whole = np.concatenate(self._parts)
            self._parts, self._merges = [self._merges.survivors(whole) if self._merges else whole], None
        return self._parts[0]

    def cut(self, kept: slice) -> Self:
        other = copy(self)
        other._parts, other._merges = [self.values()[kept]], None
        return other


class Archive:
    """A post's place is its index in `posts`. Its position, which lasts, is that plus `dropped`."""

    def __init__(self, most: int, posts: Sequence[Post] = (), topics: TopicColumn | None = None) -> None:
        self.posts = list(posts)
        self.column = topics or TopicColumn()
        self.dropped = 0
        self.erasures = 0  # Times that posts were erased, after which `is_shown` no longer knows of them.
        self._most = most
        self._deleted: set[str] = set()

    @property
    def topics(self) -> Ints:
        return self.column.values()

    def add(self, posts: Sequence[Post], topics: Ints, merges: Ints) -> None:
        self.posts += posts
        self.column.add(topics, merges)
        if len(self.posts) > self._most + _SLACK:
            self._drop(len(self.posts) - self._most)

    def delete(self, post_ids: Iterable[str]) -> None:
        self._deleted.update(filter(None, post_ids))
        if len(self._deleted) > _SLACK:
            self.posts = [Post(p.created_at, "", p.id) if p.id in self._deleted else p for p in self.posts]
            self._deleted = set()
            self.erasures += 1

    def forget_before(self, time: datetime) -> None:
        if count := next((at for at, post in enumerate(self.posts) if post.created_at >= time), len(self.posts)):
            self._drop(count)
            self.erasures += 1

    def places(self, topic: int) -> list[int]:
        return list(np.flatnonzero(self.topics == topic).tolist())

    def is_shown(self, post: Post) -> bool:
        return bool(post.text or post.retweet_of) and post.id not in self._deleted

    def shown(self, places: Iterable[int]) -> list[Post]:
        return list(filter(self.is_shown, map(self.posts.__getitem__, places)))

    def _drop(self, count: int) -> None:
        del self.posts[:count]
        self.column = self.column.cut(slice(count, None))
        self.dropped += count
