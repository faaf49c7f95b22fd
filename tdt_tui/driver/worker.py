"""The engine's thread: it takes in posts, and answers questions between batches."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any

from tdt_tui.driver.feed import Status, Transport
from tdt_tui.errors import TdtError
lazy from tdt_tui.driver.workspace import Workspace
lazy from tdt_tui.engine.warming import when_compiling

IDLE = 3600.0
_GIVE_WAY = 0.012


def explain(error: BaseException) -> str:
    return str(error) if isinstance(error, TdtError) else f"the engine failed: {type(error).__name__}: {error}"


class Worker(ABC):
    """A `Feed`. After a failure it takes no more posts, but still answers about those it has."""

    patience = 0.2  # Seconds that `stop` waits for the batch in hand.
    workspace: Workspace

    def __init__(self, source: str) -> None:
        self.status = Status(source)
        self.transport: Transport | None = None
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="engine", daemon=True)
        self._is_stopping = False
        self._quiet_until = 0.0

    @abstractmethod
    def open(self) -> Workspace:
        """Load the engine."""

    @abstractmethod
    def advance(self) -> float:
        """Do a few milliseconds of work. Return the seconds until there is more, which `wake` cuts short."""

    def close(self) -> None:  # noqa: B027
        """The last thing that the thread does."""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> bool:
        self._is_stopping = True
        self.wake()
        if self._thread.is_alive():
            self._thread.join(self.patience)
        return not self._thread.is_alive()

    def ask[Answer](self, question: Callable[[Workspace], Answer]) -> Future[Answer]:
        future: Future[Answer] = Future()

        def answer() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(question(self.workspace))
                except Exception as error:
                    future.set_exception(error)

        self._jobs.put(answer)
        return future

    def later(self, job: Callable[[], object]) -> None:
        """Run a job on the engine's thread. An exception fails the feed."""
        self._jobs.put(job)

    def wake(self) -> None:
        self._jobs.put(lambda: None)

    def give_way(self) -> None:
        self._quiet_until = time.monotonic() + _GIVE_WAY

    def author_name(self, author: str) -> str:
        return author

    def report(self, **changes: Any) -> None:
        """Change fields of the status. Only the engine's thread calls this."""
        if not self.status.failure:
            self.status = replace(self.status, **changes)

    def telling_of_compilation(self) -> AbstractContextManager[object]:
        return when_compiling(lambda: self.report(phase="compiling"))

    def _run(self) -> None:
        self._guarded(self._open)
        while not self._is_stopping:
            wait = None if self.status.failure else self._guarded(self.advance)
            self._answer(IDLE if wait is None else wait)
        self._guarded(self.close)

    def _open(self) -> None:
        with self.telling_of_compilation():
            self.workspace = self.open()

    def _answer(self, wait: float) -> None:
        with suppress(Empty):
            while not self._is_stopping:
                self._guarded(self._jobs.get(timeout=max(wait, self._quiet_until - time.monotonic(), 0)))
                wait = 0

    def _guarded[Answer](self, work: Callable[[], Answer]) -> Answer | None:
        try:
            return work()
        except Exception as error:
            self.report(phase="failed", failure=explain(error))
            return None
