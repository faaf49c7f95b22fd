"""Deliver what waits in an outbox: a thread for each destination, so that none holds up another."""

import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

from tdt_tui.credentials import scrubbed
from tdt_tui.errors import TdtError
from tdt_tui.outputs.notify.destinations import Destination
from tdt_tui.outputs.notify.notices import Message, defused

if TYPE_CHECKING:
    from tdt_tui.engine.snapshot import Alert

_FIRST_RETRY, _LONGEST_RETRY = 1.0, 300.0
_KEPT_ANNOUNCEMENTS = 4


class Outbox(Protocol):
    """Notices by serial number, oldest first."""

    def waiting(self, destination: str, after: int, most: int) -> list[tuple[int, str]]: ...

    def delivered(self, destination: str, serial: int) -> None: ...


class Notifier:
    def __init__(self, destinations: Sequence[Destination], outbox: Outbox) -> None:
        self._couriers = [_Courier(destination, outbox) for destination in destinations]

    def keys_for(self, alert: "Alert") -> list[str]:
        """The destinations that an alert goes to."""
        return [courier.destination.key for courier in self._couriers]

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
    def __init__(self, destination: Destination, outbox: Outbox) -> None:
        super().__init__(name=destination.name, daemon=True)
        self.destination, self._outbox = destination, outbox
        self.woken, self.closing = threading.Event(), threading.Event()
        self.announcements: deque[Message] = deque(maxlen=_KEPT_ANNOUNCEMENTS)
        self.failure = ""
        self._sent = 0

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
                self.woken.wait()

    def _send_next(self) -> bool:
        if waiting := self._outbox.waiting(self.destination.key, self._sent, self.destination.most):
            self.destination.send([notice for _, notice in waiting])
            self._sent = waiting[-1][0]
            with suppress(TdtError):  # On a full disk `_sent` stops a repeat, and the next success clears both.
                self._outbox.delivered(self.destination.key, self._sent)
            return True
        if self.announcements:
            self.destination.tell(self.announcements[0])
            self.announcements.popleft()
            return True
        return False
