"""What every live source does: stay connected, back off, and account for what it could not read."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import msgspec

from tdt_tui.credentials import scrubbed
from tdt_tui.durations import DAY, format_duration
from tdt_tui.errors import TdtError
from tdt_tui.events import Event
from tdt_tui.sources.live.inbox import Delivery, Inbox
from tdt_tui.sources.problems import NOT_JSON
from tdt_tui.sources.records import load_json

RECORD_BYTES = 1 << 20  # No network's post comes near this.
TOO_LARGE = f"larger than {RECORD_BYTES >> 20} MiB"
_PATIENCE = 3.0
_STEADY_SECONDS = 60  # A connection that lasts this long starts the back-off afresh.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)


class Backoff(NamedTuple):
    """Seconds to wait after one failure, which double with each further one up to `longest`."""

    first: float
    longest: float


NETWORK = Backoff(0.25, 32)  # At its longest this stays within X's 50 connections in 15 minutes.
HTTP = Backoff(5, 320)
RATE = Backoff(60, 960)


class OutageError(Exception):
    """The connection ended, and another may do better."""

    def __init__(self, cause: str, backoff: Backoff = NETWORK, needs_operator: bool = False) -> None:
        super().__init__(cause)
        self.backoff, self.needs_operator = backoff, needs_operator


class SourceError(TdtError):
    """A refusal, whose message says what would help. It stops a monitor that has never read steadily."""


class Source[Cursor: msgspec.Struct](ABC):
    """Other threads may read its attributes. Once started, only its own thread changes them."""

    name: str
    usual_keep = 7 * DAY
    keeps_bare_reposts = True  # Those that carry no text, and whose original is not in the store.

    def __init__(self, cursor: Cursor, silence: float) -> None:
        self.cursor, self.silence = cursor, silence
        self.owner = ""  # Names this monitor to the service.
        self.stopping = threading.Event()
        self.inbox = Inbox(self.stopping)
        self.is_connected = False
        self.outage: OutageError | None = None
        self.failure = ""
        self.remarks: dict[str, str] = {}
        self.skipped, self.skip_cause = 0, ""
        self._retry_at = 0.0
        self._has_read_all, self._may_finish = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._stay_connected, name=self.name, daemon=True)

    @abstractmethod
    def read(self) -> None:
        """Connect once, and deliver until stopped. Raise OutageError or SourceError when that ends early."""

    def interrupt(self) -> None:  # noqa: B027
        """End a blocked read. Called from another thread."""

    def finish(self) -> None:  # noqa: B027
        """The last thing that the thread does."""

    def stored(self, cursor: Any) -> None:  # noqa: B027
        """The store now has everything up to `cursor`. Called from another thread."""

    def follow(self, learnt: Callable[[], Sequence[str]]) -> None:  # noqa: B027
        """Offer the learnt keywords and key users. Called from the engine's thread."""

    def author_name(self, author: str) -> str:
        """How to show an author. This never waits."""
        return author

    def notices(self) -> list[str]:
        skipped = [f"{self.skipped:,} unreadable skipped (last: {self.skip_cause})"] if self.skipped else []
        return [*self.remarks.copy().values(), *skipped]

    def resume(self, saved: bytes, from_now: bool) -> None:
        self.cursor = msgspec.json.decode(saved, type=type(self.cursor))

    def start(self) -> None:
        self._thread.start()

    def stop_reading(self) -> None:
        """Return once nothing more will be delivered, unless a call to the service hangs."""
        self.stopping.set()
        self.interrupt()
        if self._thread.is_alive():
            self._has_read_all.wait(_PATIENCE)

    def close(self) -> None:
        """After `stop_reading`, and once the inbox has been stored."""
        self._may_finish.set()
        if self._has_read_all.is_set():
            self._thread.join(_PATIENCE)

    @property
    def connection(self) -> str:
        if self.failure:
            return "stopped"
        if self.is_connected:
            return "connected"
        wait = self._retry_at - time.monotonic()
        return f"retrying in {format_duration(wait)}" if wait >= 1 else "connecting"

    def connected(self) -> None:
        self.is_connected, self.outage = True, None

    def deliver(self, events: Sequence[Event], time: datetime | None = None) -> None:
        """Hand over events. `self.cursor` must already lie just past them."""
        self.inbox.put(Delivery(events, self.cursor, time))

    def decode[Meaning](self, raw: bytes, meaning_of: Callable[[Any], Meaning]) -> Meaning | None:
        """What a JSON record means. One that is broken is counted, and gives None."""
        cause = TOO_LARGE
        if len(raw) <= RECORD_BYTES:
            cause = NOT_JSON
            try:
                record = load_json(raw)
                cause = "a field is missing or wrong"
                return meaning_of(record)
            except _UNREADABLE:
                pass
        self.skip(cause)
        return None

    def skip(self, cause: str) -> None:
        self.skipped, self.skip_cause = self.skipped + 1, cause

    def wait(self, seconds: float) -> None:
        self.stopping.wait(seconds)

    def _stay_connected(self) -> None:
        failures: dict[Backoff, int] = {}
        has_worked = False
        while not self.stopping.is_set():
            started = time.monotonic()
            try:
                self.read()
            except Exception as error:
                if self.is_connected and time.monotonic() - started > _STEADY_SECONDS:
                    failures, has_worked = {}, True
                # What refuses a monitor that it has served may be restarting, and nobody may be there to notice.
                is_passing = has_worked and isinstance(error, SourceError)
                outage = OutageError(str(error), HTTP, needs_operator=True) if is_passing else error
                if not isinstance(outage, OutageError):
                    self._fail(error)
                    break
                self.is_connected, self.outage, backoff = False, outage.with_traceback(None), outage.backoff
                failures = {kind: count for kind, count in failures.items() if kind in (NETWORK, HTTP, RATE)}
                count = failures[backoff] = failures.get(backoff, -1) + 1
                wait = min(backoff.first * 2 ** min(count, 16), backoff.longest)
                self._retry_at = time.monotonic() + wait
                if not self.stopping.is_set():
                    self.wait(wait)
        self._has_read_all.set()
        self._may_finish.wait()
        self.finish()

    def _fail(self, error: Exception) -> None:
        cause = str(error) if isinstance(error, TdtError) else f"{type(error).__name__}: {error}"
        self.is_connected = False
        self.failure = "" if self.stopping.is_set() else scrubbed(f"{self.name}: {cause}")
