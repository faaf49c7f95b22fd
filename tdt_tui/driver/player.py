"""Play a recording to the dashboard: pace it, pause it, and move about in it."""

import time as wall
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from itertools import takewhile
from math import inf
from typing import NamedTuple

from tdt_tui.config import Config
from tdt_tui.driver.feed import Phase
from tdt_tui.driver.tape import Cursor, Page, Tape
from tdt_tui.driver.worker import IDLE, Worker
from tdt_tui.posts import Batch, Post, placed
from tdt_tui.store.marks import Marks
lazy from tdt_tui.driver.history import History
lazy from tdt_tui.driver.workspace import Workspace
lazy from tdt_tui.engine.engine import Engine
lazy from tdt_tui.engine.warming import load_kernels
lazy from tdt_tui.outputs.notify.replayed import ReplayNotifier

SPEEDS = (1, 2, 5, 10, 30, 60, 150, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400, inf)
_SECONDS_PER_WINDOW = 2  # At the automatic speed.
_LONGEST_SILENCE = 2.0  # Seconds of waiting from which a gap is skipped.
_OPENING_POSTS = 300
_CHUNK_POSTS = 8192
_TICK = 0.1
_END_OF_TIME = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
_SENDING_SECONDS = 5.0


class Goal(NamedTuple):
    """Where a seek, which runs at full speed, is to end."""

    time: float = inf
    query: str | None = None  # Stop sooner, at an alert that passes this filter.
    is_rewind: bool = False


class Player(Worker):
    """A `Feed` and its `Transport`. With no `speed`, it opens on a full screen and follows the stream's pace."""

    def __init__(
        self,
        source: str,
        batches: Iterable[Batch],
        config: Config,
        marks: Marks,
        speed: float | None = None,
        notices: Callable[[], Sequence[str]] = tuple,
        opening_posts: int = _OPENING_POSTS,
        is_paused: bool = False,
    ) -> None:
        super().__init__(source)
        self.transport = self
        self._batches, self._config, self._marks, self._notices = batches, config, marks, notices
        self._notifier: ReplayNotifier | None = None
        self._speed = speed
        self._opening_posts = 0 if speed else opening_posts
        self._skips_gaps = True
        self._is_paused = is_paused
        self._goal: Goal | None = None
        self._cursor = Cursor()
        self._start = self._playhead = -inf
        self._ticked = wall.monotonic()

    def notify_through(self, notifier: ReplayNotifier) -> None:
        notices = self._notices
        self._notifier, self._notices = notifier, lambda: [*notifier.failures(), *notices()]
        self.patience = _SENDING_SECONDS

    def close(self) -> None:
        if self._notifier:
            self._notifier.close(_SENDING_SECONDS)

    def toggle_pause(self) -> None:
        self.later(self._toggle_pause)

    def toggle_gaps(self) -> None:
        self.later(lambda: setattr(self, "_skips_gaps", not self._skips_gaps))

    def change_speed(self, steps: int) -> None:
        self.later(lambda: self._change_speed(steps))

    def step(self, windows: int) -> None:
        self.later(lambda: self._step(windows))

    def shift(self, seconds: float) -> None:
        self.later(lambda: self._seek(Goal(self._heading() + seconds)))

    def go_to(self, time: datetime) -> None:
        self.later(lambda: self._seek(Goal(time.timestamp())))

    def run_to_alert(self, query: str) -> None:
        self.later(lambda: self._seek(Goal(query=query)))

    def open(self) -> Workspace:
        self._tape = Tape(self._batches, self._config.dashboard.kept_posts, self.wake)
        self._history = History(self._tape, Engine(self._config), self._marks)
        return self._history.workspace

    def advance(self) -> float:
        now = wall.monotonic()
        elapsed, self._ticked = now - self._ticked, now
        page = self._tape.page(self._cursor.page)
        if page is None:
            if self._tape.is_whole:
                self._goal = None
            self._tell("ended" if self._tape.is_whole else "paused" if self._is_paused else "waiting")
            self._ticked = inf
            return IDLE
        if self._is_paused and not self._goal and self._history.posts:
            self._tell("paused")
            self._history.keep_if_due(self._cursor, True, page.progress is None)
            self._ticked = inf
            return IDLE
        if not self._history.posts:
            self._load_kernels()
        ahead = page.posts[self._cursor.post : self._cursor.post + _CHUNK_POSTS]
        due = self._due(page, ahead, max(elapsed, 0))
        if self._goal and self._goal.is_rewind and len(due) < len(ahead):  # One step back tends to follow another.
            self._history.keep_if_due(self._cursor, True, page.progress is None)
        is_waiting = self._play(page, due) == len(due) < len(ahead)
        if is_waiting and self._goal and self._goal.query is None:
            self._playhead, self._goal = self._goal.time, None
        if self._goal:
            self._tell("rewinding" if self._goal.is_rewind else "seeking")
        else:
            self._tell("paused" if self._is_paused else "playing")
        self._history.keep_if_due(self._cursor, False, page.progress is None)
        return _TICK if is_waiting and not self._is_paused else 0

    def _load_kernels(self) -> None:
        """Not until there are posts, so that a bad file is refused without a wait."""
        with self.telling_of_compilation():
            load_kernels()

    def _due(self, page: Page, ahead: list[Post], elapsed: float) -> list[Post]:
        if not ahead:
            return ahead
        next_time, speed = ahead[0].created_at.timestamp(), self._current_speed()
        if not self._history.posts:
            self._start = self._playhead = next_time
        if self._goal:
            until = max(self._goal.time, self._start)
        elif self._is_paused:
            return ahead[:1]  # A pause before the first post still shows where the stream starts.
        elif self._history.posts < self._opening_posts:
            is_short = page.progress == (0, 1)
            self._opening_posts = min(
                self._opening_posts, len(page.posts) // 5 + 1 if is_short else self._opening_posts
            )
            return ahead[: self._opening_posts - self._history.posts]
        elif speed == inf:
            return ahead
        else:
            # It never runs ahead of posts that are still to be fed, or to arrive.
            self._playhead = min(self._playhead, max(next_time, self.workspace.engine.lookup.now)) + elapsed * speed
            if self._skips_gaps and next_time - self._playhead > _LONGEST_SILENCE * speed:
                self._playhead = next_time
            until = self._playhead
        return ahead if until == inf else list(takewhile(lambda post: post.created_at.timestamp() <= until, ahead))

    def _play(self, page: Page, posts: list[Post]) -> int:
        """Return how many of the posts were taken."""
        workspace, cursor, goal = self.workspace, self._cursor, self._goal
        fed, pending = 0, page.deletions[cursor.deletion :]
        if posts:
            update = self._history.feed(posts, bool(goal and goal.query is not None), placed(pending, posts))
            fed = len(update.topics)
            if self._notifier:
                self._notifier.send(update)
            if goal and goal.query is not None and workspace.framer.alerts_passing(update.alerts, goal.query):
                self._goal = None
            self._playhead = max(self._playhead, workspace.engine.lookup.now)
        is_done = cursor.post + fed == len(page.posts)
        now = workspace.engine.lookup.now
        notices = list(takewhile(lambda due: is_done or due.time.timestamp() < now, pending))
        workspace.delete(notice.post_id for notice in notices)
        moved = Cursor(cursor.page, cursor.post + fed, cursor.deletion + len(notices))
        self._cursor = Cursor(cursor.page + 1) if is_done else moved
        if page.progress:
            start, end = page.progress
            self.report(progress=start + (end - start) * (moved.post / len(page.posts) if page.posts else 1))
        if fed or notices:
            self.report(revision=self.status.revision + 1)
        return fed

    def _tell(self, phase: Phase) -> None:
        if self.workspace.is_repeating and phase != "rewinding":
            self._history.resume()
            self.report(revision=self.status.revision + 1)
        shown = self._goal.time if self._goal and self._goal.is_rewind else self._playhead
        self.report(
            phase=phase,
            time=datetime.fromtimestamp(shown, UTC) if self._history.posts else None,
            speed=self._current_speed(),
            skips_gaps=self._skips_gaps,
            notices=tuple(self._notices()),
        )

    def _current_speed(self) -> float:
        return self._speed or max(self.workspace.engine.lookup.window / _SECONDS_PER_WINDOW, 1)

    def _toggle_pause(self) -> None:
        if not (self._goal and self._goal.is_rewind):
            self._is_paused, self._goal = bool(self._goal) or not self._is_paused, None

    def _change_speed(self, steps: int) -> None:
        speed = self._current_speed()
        beyond = [
            other for other in SPEEDS[:: 1 if steps > 0 else -1] if other != speed and (other > speed) == (steps > 0)
        ]
        self._speed = beyond[: abs(steps)][-1] if beyond else speed

    def _heading(self) -> float:
        """The time that a further move counts from."""
        return self._goal.time if self._goal and self._goal.time < _END_OF_TIME else self._playhead

    def _step(self, windows: int) -> None:
        self._seek(Goal(self._heading() + windows * self.workspace.engine.lookup.window))

    def _seek(self, goal: Goal) -> None:
        """Every move ends paused."""
        if goal.time == -inf:
            return
        self._is_paused, self._opening_posts = True, 0
        time = max(goal.time, self._start)
        if time < self.workspace.engine.lookup.now and self._history.posts:
            self.report(phase="rewinding", revision=self.status.revision + 1)
            checkpoint = self._history.rewind(time)
            self._cursor, self._playhead = checkpoint.cursor, checkpoint.time
            time = max(time, checkpoint.time)
        self._goal = Goal(time, goal.query, is_rewind=self.workspace.is_repeating and time < _END_OF_TIME)
        self.report(phase="rewinding" if self._goal.is_rewind else "seeking")
