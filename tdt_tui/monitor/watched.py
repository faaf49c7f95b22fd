"""A monitor as the dashboard's feed."""

from collections.abc import Callable
from contextlib import closing

from tdt_tui.driver.worker import Worker
lazy from tdt_tui.driver.workspace import Workspace
lazy from tdt_tui.engine.warming import load_kernels
lazy from tdt_tui.monitor.monitor import Monitor
lazy from tdt_tui.monitor.workspace import WorkspaceSubject

_CLOSING_SECONDS = 30


class LiveFeed(Worker):
    def __init__(self, source: str, make_monitor: Callable[[], Monitor]) -> None:
        super().__init__(source)
        self._make_monitor = make_monitor
        self._monitor: Monitor | None = None

    def open(self) -> Workspace:
        load_kernels()
        monitor = self._monitor = self._make_monitor()
        self.patience = _CLOSING_SECONDS  # From here on there is something to store.
        monitor.open(WorkspaceSubject)
        assert isinstance(monitor.subject, WorkspaceSubject)
        return monitor.subject.workspace

    def advance(self) -> float:
        assert self._monitor
        monitor, health = self._monitor, self._monitor.health
        try:
            return monitor.step()
        finally:
            has_posts = self.workspace.engine.lookup.posts > 0
            self.report(
                phase="live" if has_posts else "waiting",
                revision=monitor.revision + 1 if has_posts else 0,
                connection=monitor.source.connection,
                is_healthy=not health.warnings(),
                rate=round(health.rate, 1),
                lag=health.lag,
                gaps=health.gaps,
                notices=tuple(line for line in health.notices() if line != monitor.source.failure),
            )

    def stop(self) -> bool:
        if self._monitor:
            self._monitor.source.stopping.set()
        return super().stop()

    def close(self) -> None:
        if self._monitor:
            with closing(self._monitor.log.database):  # The dashboard may leave without unwinding.
                self._monitor.close()

    def author_name(self, author: str) -> str:
        return self._monitor.source.author_name(author) if self._monitor else author
