"""A whole run in bounded memory, for the report: when posts came, to which topics, and what was alerted."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.engine.queries.archive import TopicColumn
from tdt_tui.engine.snapshot import Alert
from tdt_tui.posts import Post

_MOST_POSTS = 1 << 20
_MOST_PARTS = 1 << 14
_MOST_ALERTS = 5000
_REVISE_EVERY = 100


class Chronicle:
    """Past a million posts it holds an even sample, of which each stands for `stride`."""

    def __init__(self) -> None:
        self.stride = 1
        self.headlines: dict[int, Post] = {}  # By the number of the alert.
        self.posts = 0
        self._revise_at = _REVISE_EVERY
        self._times: list[Floats] = [np.zeros(0)]
        self._topics, self._alerted = TopicColumn(), TopicColumn()
        self._alerts: dict[int, Alert] = {}

    def add(self, engine: Engine, posts: Sequence[Post], update: Update) -> None:
        sample = slice(-self.posts % self.stride, None, self.stride)
        self.posts += len(posts)
        times = np.array([post.created_at.timestamp() for post in posts[sample]])
        if len(times):
            latest = self._times[-1][-1:].max(initial=-np.inf)
            self._times.append(np.maximum.accumulate(np.minimum(times, engine.lookup.now).clip(latest)))
        self._topics.add(update.topics[sample], update.merges)
        self._alerted.add(np.array([alert.topic for alert in update.alerts], np.int64), update.merges)
        for alert in update.alerts:
            self._alerts[alert.number] = alert
            if alert.kind == "major" and (headline := _headline(alert, posts, engine)):
                self.headlines[alert.number] = headline
        # The engine remembers outcomes only for its latest alerts.
        if update.alerts and update.alerts[-1].number >= self._revise_at:
            self.revise(engine.snapshot(0).alerts)
        if len(self._times) > _MOST_PARTS:
            self.times()
        if self.posts > _MOST_POSTS * self.stride:
            self.stride *= 2
            self._times, self._topics = [self.times()[::2]], self._topics.cut(slice(None, None, 2))
        if len(self._alerts) > 2 * _MOST_ALERTS:
            self._alerts = dict(list(self._alerts.items())[-_MOST_ALERTS:])
            self._alerted = self._alerted.cut(slice(-_MOST_ALERTS, None))
            self.headlines = {number: post for number, post in self.headlines.items() if number in self._alerts}

    def revise(self, alerts: Iterable[Alert]) -> None:
        """Take later versions of alerts, which know how they turned out."""
        self._alerts.update((alert.number, alert) for alert in alerts if alert.number in self._alerts)
        self._revise_at = max(self._alerts, default=0) + _REVISE_EVERY

    def delete(self, post_ids: Iterable[str]) -> None:
        if deleted := set(post_ids):
            self.headlines = {number: post for number, post in self.headlines.items() if post.id not in deleted}

    def times(self) -> Floats:
        """As the clock saw them: a late post counts when it arrived."""
        if len(self._times) > 1:
            self._times = [np.concatenate(self._times)]
        return self._times[0]

    def topics(self) -> Ints:
        return self._topics.values()

    def alerts(self) -> list[Alert]:
        """Oldest first, with `topic` following later merges."""
        topics = self._alerted.values().tolist()
        return [replace(alert, topic=topic) for alert, topic in zip(self._alerts.values(), topics, strict=True)]

    def copy(self) -> Self:
        other = copy(self)
        other.headlines, other._alerts, other._times = dict(self.headlines), dict(self._alerts), list(self._times)
        other._topics, other._alerted = self._topics.cut(slice(None)), self._alerted.cut(slice(None))
        return other


def _headline(alert: Alert, posts: Sequence[Post], engine: Engine) -> Post | None:
    """The post that holds most of the alert's words. By the end of a batch, the topic's own may have moved on."""
    cited = set(alert.post_ids)
    candidates = [engine.lookup.headline(engine.lookup.survivor(alert.topic)), *(p for p in posts if p.id in cited)]
    return max(
        (post for post in candidates if post and post.text),
        key=lambda post: sum(word in post.text for word in alert.words),
        default=None,
    )
