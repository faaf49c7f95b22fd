"""Merge Kafka's partitions by time. Read as they come, one partition's backlog would look like a burst."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from tdt_tui.events import Event

_SETTLE_SECONDS = 1.0  # How long a message waits for an earlier one from a partition that seems to have none.
_STUCK_SECONDS = 30.0  # Likewise, for a partition that is not answering.


class Message(NamedTuple):
    time: datetime
    offset: int
    events: Sequence[Event]
    received: float


@dataclass
class Partition:
    topic: str
    number: int
    waiting: deque[Message] = field(default_factory=deque)
    is_at_end: bool = False
    is_paused: bool = False
    active_at: float = field(default_factory=time.monotonic)

    @property
    def key(self) -> str:
        return f"{self.topic}/{self.number}"


def in_order(partitions: Sequence[Partition]) -> Iterator[tuple[Partition, Message]]:
    """Take each message that no partition can still come before."""
    now = time.monotonic()
    while ready := [partition for partition in partitions if partition.waiting]:
        first = min(ready, key=lambda partition: partition.waiting[0].time)
        if len(ready) < len(partitions):
            if now - first.waiting[0].received < _SETTLE_SECONDS:
                return
            if any(not (one.waiting or one.is_at_end or now - one.active_at > _STUCK_SECONDS) for one in partitions):
                return
        first.active_at = now
        yield first, first.waiting.popleft()
