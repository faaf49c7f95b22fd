"""The bounded queue between a source's thread and the engine's."""

import threading
from collections import deque
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from tdt_tui.events import Event

_MOST_EVENTS = 50_000
_FULL_WAIT = 0.02


class Delivery(NamedTuple):
    events: Sequence[Event]
    cursor: msgspec.Struct  # Where to resume once these events are stored.
    time: datetime | None  # The source's time at that point, if it gave one.


class Inbox:
    """For one writer and one reader. When it is full the writer waits, so nothing is dropped here."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._deliveries: deque[Delivery] = deque()
        self._put = self._taken = self._peeked_size = 0
        self._peeked: Delivery | None = None

    def __len__(self) -> int:
        return self._put - self._taken

    def put(self, delivery: Delivery) -> None:
        self._put += len(delivery.events) or 1
        self._deliveries.append(delivery)
        while self._put - self._taken >= _MOST_EVENTS and not self._stopping.wait(_FULL_WAIT):
            pass

    def peek(self, most: int) -> Delivery | None:
        """The oldest events, about `most` at most, as one delivery. It is given again until it has been dropped."""
        if not self._peeked and self._deliveries:
            events: list[Event] = []
            time = None
            while self._deliveries and self._peeked_size < most:
                last = self._deliveries.popleft()
                events += last.events
                time = last.time or time
                self._peeked_size += len(last.events) or 1
            self._peeked = Delivery(events, last.cursor, time)
        return self._peeked

    def drop_peeked(self) -> None:
        self._taken += self._peeked_size
        self._peeked, self._peeked_size = None, 0
