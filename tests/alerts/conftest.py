"""Every post in these tests is invented."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tdt_tui import Config, Engine, Post
from tdt_tui.config import override

START = datetime(2026, 3, 2, 7, tzinfo=UTC)


class Desk:
    """Writes posts and feeds them to an engine, for which major is 50 posts in a day."""

    def __init__(self, **sections):
        settings = {"major": {"posts": 50, "span": "24h"}, "stream": {"window": "1h"}, **sections}
        self.engine, self.now, self.alerts = Engine(override(Config(), settings, "test")), START, []
        self._ids, self._random = count(1), random.Random(0)

    def post(self, text, wait=10, **fields):
        self.now += timedelta(seconds=wait)
        number = next(self._ids)
        return Post(**{"created_at": self.now, "text": text, "id": str(number), "author": f"user{number}", **fields})

    def noise(self, words=6):
        """Words that no other post has."""
        return " ".join("".join(self._random.choices("bcdfghklmnprstvz", k=7)) for _ in range(words))

    def feed(self, posts):
        update = self.engine.feed(posts)
        self.alerts += update.alerts
        return int(update.topics[-1])

    def chatter(self, hours, per_hour=30):
        self.feed([self.post(self.noise(), 3600 / per_hour) for _ in range(round(hours * per_hour))])
        return self

    def story(self, words, posts, wait=10, **fields):
        """Returns its topic."""
        topic = self.feed([self.post(f"{words} {self.noise(3)}", wait, **fields) for _ in range(posts)])
        return self.engine.inspect(topic).topic.id

    def kinds(self):
        return [alert.kind for alert in self.alerts]


@pytest.fixture
def new_desk():
    return Desk


@pytest.fixture
def desk():
    """On a stream whose pace has settled. The next post opens a window."""
    return Desk().chatter(12)
