"""Every post in these tests is invented."""

import random
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from tdt_tui import Engine, Post
from tdt_tui.engine.merges import Merges

START = datetime(2026, 3, 2, 7, tzinfo=UTC)


class Stream:
    """Writes posts a minute apart, and feeds them to an engine."""

    def __init__(self):
        self.engine, self.merges, self.now = Engine(), Merges(), START
        self._ids, self._random = count(1), random.Random(0)

    def post(self, text, wait=60, **fields):
        self.now += timedelta(seconds=wait)
        number = next(self._ids)
        return Post(**{"created_at": self.now, "text": text, "id": str(number), "author": f"user{number}", **fields})

    def noise(self, words=6):
        """Words that no other post has."""
        return " ".join("".join(self._random.choices("bcdfghklmnprstvz", k=7)) for _ in range(words))

    def chatter(self, posts=200, wait=60, suffix=""):
        return self.feed([self.post(f"{self.noise()} {suffix}", wait) for _ in range(posts)])

    def feed(self, posts):
        self.update = self.engine.feed(posts)
        self.merges.add(self.update.merges)
        return self.update.topics.tolist()

    def say(self, text, **fields):
        """The topic of one more post."""
        return self.feed([self.post(text, **fields)])[0]


@pytest.fixture
def stream():
    return Stream()


@pytest.fixture
def busy(stream):
    """A stream whose pace has settled."""
    stream.chatter()
    return stream
