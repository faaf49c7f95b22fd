"""What the dashboard needs of whatever feeds it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

lazy from tdt_tui.driver.workspace import Workspace

type Phase = Literal[
    "starting", "compiling", "waiting", "playing", "live", "paused", "seeking", "rewinding", "ended", "failed"
]


@dataclass(frozen=True, slots=True)
class Status:
    """The health of the feed. The header leaves out whatever is empty or None."""

    source: str
    phase: Phase = "starting"
    revision: int = 0  # Changes whenever the workspace does, which prompts a new frame.
    time: datetime | None = None  # Where a replay has got to, which may lie between posts.
    speed: float | None = None  # Of a replay, in stream seconds a second; infinite at full speed.
    progress: float | None = None
    skips_gaps: bool = False
    connection: str = ""  # Such as "connected" or "retrying in 8s".
    is_healthy: bool = True
    rate: float | None = None  # Posts a second, by the wall clock.
    lag: float | None = None  # Seconds behind the source.
    gaps: int = 0
    notices: tuple[str, ...] = ()  # Short standing remarks: skipped lines, retention, a cost meter.
    failure: str = ""


class Transport(Protocol):
    """Time travel. Each call returns at once, and shows in the status later."""

    def toggle_pause(self) -> None: ...

    def toggle_gaps(self) -> None: ...

    def change_speed(self, steps: int) -> None: ...

    def step(self, windows: int) -> None: ...

    def shift(self, seconds: float) -> None: ...

    def go_to(self, time: datetime) -> None: ...

    def run_to_alert(self, query: str) -> None: ...


class Feed(Protocol):
    """`worker.Worker` is a base that does all but fetch the posts."""

    @property
    def status(self) -> Status: ...

    @property
    def transport(self) -> Transport | None: ...

    def start(self) -> None:
        """Called once the first frame is on screen, so heavy imports belong behind it."""

    def stop(self) -> bool:
        """Return promptly, with whether all work has ended."""

    def ask[Answer](self, question: Callable[[Workspace], Answer]) -> Future[Answer]:
        """Run `question` on the engine's thread, between batches."""

    def give_way(self) -> None:
        """A key was pressed: leave the interpreter to the screen for a moment."""

    def author_name(self, author: str) -> str:
        """How to show an author. Called while drawing, so it must not wait."""
