"""What the screen asks for, and what it gets: one frozen answer for each repaint."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from tdt_tui.config import Level
from tdt_tui.engine.snapshot import Alert, Snapshot, Topic
from tdt_tui.posts import Post
from tdt_tui.store.marks import Mark

if TYPE_CHECKING:
    from tdt_tui.engine.queries.dossier import Dossier
    from tdt_tui.engine.queries.search import Found


@dataclass(frozen=True, slots=True)
class Wish:
    """Only what is on screen is worked out."""

    rows: int = 0
    with_largest: bool = False  # Add the largest topics to the hottest, for an order other than by heat.
    filter: str = ""
    topic: int = 0
    anchor: str = ""  # The id of its first post, which may belong to an earlier topic after a rewind.
    depth: Literal["none", "brief", "full"] = "none"
    search: str = ""
    thread: str = ""
    theme: int = 0
    since: datetime | float | None = None  # For the hand-over: a moment, or so many seconds ago.


@dataclass(frozen=True, slots=True)
class TopicRow:
    topic: Topic
    name: str  # The operator's, or empty.
    is_pinned: bool
    largest_account: Post | None
    negative: float | None = None  # The share of its latest posts; None in a language that is not covered.
    answer: Post | None = None  # The organisation's latest post in its story.
    note: str = ""

    @property
    def title(self) -> str:
        return self.name or ", ".join(self.topic.words)

    @property
    def state(self) -> str:
        return "muted" if self.topic.muted else self.topic.flood or self.topic.state


@dataclass(frozen=True, slots=True)
class AlertRow:
    alert: Alert
    name: str
    is_acknowledged: bool
    verdict: str

    @property
    def title(self) -> str:
        return self.name or ", ".join(self.alert.words)


@dataclass(frozen=True, slots=True)
class ShiftRow:
    """A story in the hand-over."""

    alerts: tuple[AlertRow, ...]  # Oldest first.
    level: Level  # The highest of theirs.
    is_opened: bool
    turns: int
    is_unanswered: bool
    answer: Post | None
    note: str

    @property
    def main(self) -> AlertRow:
        """The alert that names it."""
        return next((row for row in self.alerts if row.alert.kind != "watch"), self.alerts[0])

    @property
    def news(self) -> str:
        turned = "turned" if self.turns == 1 else f"turned {self.turns}×"
        return ", ".join(["opened"] * self.is_opened + [turned] * bool(self.turns))


@dataclass(frozen=True, slots=True)
class Frame:
    wish: Wish
    snapshot: Snapshot
    volume: tuple[int, ...]  # Posts in each recent window, oldest first.
    rows: tuple[TopicRow, ...]  # Pinned ones, then by heat.
    matching: int  # Live topics that pass the filter.
    alerts: tuple[AlertRow, ...]  # Newest first.
    marks: tuple[Mark, ...]
    marked_topics: dict[str, int]  # By the subject of a mark.
    names: dict[int, str]
    unacknowledged: int
    selected: int  # The topic wished for, or the one that it has merged into.
    selected_row: TopicRow | None  # None if that has ended.
    has_begun: bool  # False after a rewind to before its first post.
    dossier: Dossier | None
    found: Found | None
    thread: tuple[tuple[int, Post], ...]
    theme_topics: tuple[tuple[TopicRow, float], ...]
    since: datetime | None = None
    shift: tuple[ShiftRow, ...] = ()
    given_rules: tuple[str, ...] = ()  # The config's watch rules.
