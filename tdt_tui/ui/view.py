"""What the operator is looking at. Every panel reads it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from tdt_tui.driver.feed import Status
from tdt_tui.driver.frames import AlertRow, Frame
from tdt_tui.durations import HOUR
from tdt_tui.learning.theme_fits import ThemeFit


class LastSeen(NamedTuple):
    """The topic last inspected, so that it can be found and named after a rewind."""

    topic: int = 0
    title: str = ""
    first_post: str = ""


@dataclass(slots=True)
class View:
    status: Status
    author_name: Callable[[str], str]
    frame: Frame | None = None
    page: str = "overview"
    topic: int = 0
    follows_top: bool = True  # Until a topic is chosen, the selection is whichever leads the list.
    last_seen: LastSeen = field(default_factory=LastSeen)
    filter: str = ""
    search: str = ""
    thread: str = ""
    theme: int = 0
    since: datetime | float = 12.0 * HOUR  # Where the hand-over starts: a moment, or so many seconds ago.
    is_frozen: bool = False
    failure: str = ""  # Of the dashboard's own questions. The feed's is in the status.
    message: str = ""  # Shown for a moment in place of the keys.
    prompt_help: str = ""  # Likewise while the prompt is open.
    is_message_bad: bool = False
    fits: list[ThemeFit] = field(default_factory=list)
    fitting: str = ""  # The classic model being fitted, or why none could be.

    def alerts_of(self, topic: int) -> list[AlertRow]:
        """Newest first."""
        return [row for row in self.frame.alerts if row.alert.topic == topic] if self.frame and topic else []

    def title_of(self, topic: int) -> str:
        frame = self.frame
        if frame and frame.selected == topic and frame.selected_row:
            return frame.selected_row.title
        name = frame.names.get(topic) if frame else None
        name = name or (self.last_seen.title if self.last_seen.topic == topic else None)
        return name or next((row.title for row in self.alerts_of(topic)), f"Topic {topic}")

    @property
    def anchor(self) -> str:
        return self.last_seen.first_post if self.last_seen.topic == self.topic else ""

    def handle(self, author: str) -> str:
        return f"@{self.author_name(author)}" if author else "unknown author"
