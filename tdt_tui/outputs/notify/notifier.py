"""Deliver what waits in an outbox: a thread for each destination, so that none holds up another."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import takewhile
from typing import Protocol

import msgspec

from tdt_tui.config import Level
from tdt_tui.credentials import scrubbed
from tdt_tui.errors import TdtError
from tdt_tui.outputs.notify.destinations import Destination
from tdt_tui.outputs.notify.notices import Message, defused, with_headlines
lazy from tdt_tui.engine.snapshot import Alert

_FIRST_RETRY, _LONGEST_RETRY = 1.0, 300.0
_KEPT_ANNOUNCEMENTS = 4
_HELD_SECONDS = 15.0  # How often alerts that wait for their time are looked at.

type Texts = Callable[[Sequence[str]], Mapping[str, str]]  # The texts of posts that may still be shown, by id.


class Outbox(Protocol):
    """Notices by serial number, oldest first."""

    def waiting(self, destination: str, after: int, most: int) -> list[tuple[int, str]]: ...

    def delivered(self, destination: str, serial: int) -> None: ...


class Notifier:
    def __init__(self, destinations: Sequence[Destination], outbox: Outbox, texts: Texts) -> None:
        self._couriers = [_Courier(destination, outbox, texts) for destination in destinations]

    def keys_for(self, alert: Alert) -> list[str]:
        """The queues that an alert joins."""
        return [key for courier in self._couriers if (key := courier.queues.get(alert.level))]

    def start(self) -> None:
        for courier in self._couriers:
            courier.start()

    def wake(self) -> None:
        """There is more in the outbox."""
        for courier in self._couriers:
            courier.woken.set()

    def announce(self, news: str) -> None:
        """Tell people about the monitor itself. Unlike an alert, this does not outlast the process."""
        for courier in self._couriers:
            courier.announcements.append(Message("tdt", defused(news)))
        self.wake()

    def failures(self) -> list[str]:
        return [courier.failure for courier in self._couriers if courier.failure]

    def close(self, patience: float | None = 5) -> None:
        """Make a last attempt at whatever waits, for so many seconds at most."""
        for courier in self._couriers:
            courier.closing.set()
        self.wake()
        deadline = time.monotonic() + (patience or 0)
        for courier in filter(threading.Thread.is_alive, self._couriers):
            courier.join(patience and max(deadline - time.monotonic(), 0))


class _Courier(threading.Thread):
    """Where levels keep their own hours, each has its own queue, so that nothing held back delays a page."""

    def __init__(self, destination: Destination, outbox: Outbox, texts: Texts) -> None:
        super().__init__(name=destination.name, daemon=True)
        self.destination, self._outbox, self._texts = destination, outbox, texts
        self.queues = {
            level: f"{destination.key} {level * bool(destination.timetable)}" for level in destination.levels
        }
        self.woken, self.closing = threading.Event(), threading.Event()
        self.announcements: deque[Message] = deque(maxlen=_KEPT_ANNOUNCEMENTS)
        self.failure = ""
        self._sent = dict.fromkeys(self.queues.values(), 0)
        self._is_holding = False

    def run(self) -> None:
        retry = _FIRST_RETRY
        while True:
            self.woken.clear()
            is_last_attempt = self.closing.is_set()
            try:
                has_sent = self._send_next()
            except Exception as error:
                cause = str(error) if isinstance(error, TdtError) else type(error).__name__
                self.failure = scrubbed(f"could not notify {self.destination.name}: {cause}")
                if is_last_attempt:
                    return
                self.closing.wait(max(retry, self.destination.spacing))
                retry = min(2 * retry, _LONGEST_RETRY)
                continue
            self.failure, retry = "", _FIRST_RETRY
            if has_sent and self.destination.most == 1:
                time.sleep(self.destination.spacing)
            elif has_sent:
                self.closing.wait(self.destination.spacing)  # What is left goes as one last message.
            elif is_last_attempt:
                return
            else:
                self.woken.wait(_HELD_SECONDS if self._is_holding else None)

    def _send_next(self) -> bool:
        destination, self._is_holding = self.destination, False
        for key, level in {key: level for level, key in self.queues.items()}.items():
            waiting = self._outbox.waiting(key, self._sent[key], destination.most)
            if due := self._due(level, waiting):
                notices = [notice for _, notice in due]
                destination.send(with_headlines(notices, self._texts) if destination.quotes else notices)
                self._sent[key] = due[-1][0]
                with suppress(TdtError):  # On a full disk `_sent` stops a repeat, and the next success clears both.
                    self._outbox.delivered(key, self._sent[key])
                return True
            self._is_holding |= bool(waiting)
        if self.announcements:
            self.destination.tell(self.announcements[0])
            self.announcements.popleft()
            return True
        return False

    def _due(self, level: Level, waiting: list[tuple[int, str]]) -> list[tuple[int, str]]:
        if not (timetable := self.destination.timetable):
            return waiting

        def is_due(row: tuple[int, str]) -> bool:
            return timetable.is_due(
                level, datetime.fromisoformat(msgspec.json.decode(row[1])["time"]), datetime.now(UTC)
            )

        return list(takewhile(is_due, waiting))
