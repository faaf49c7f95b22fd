"""Checkpoints and commands of a replay. Rewinding loads the latest one before the goal, and plays the rest again."""

from collections import deque
from typing import NamedTuple

from tdt_tui.driver.tape import Cursor, Tape
from tdt_tui.driver.workspace import Saved, Workspace
from tdt_tui.engine.commands import Command
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.posts import Placed, Post
from tdt_tui.store.marks import Marks

_MOST = 10
_BUSY_SPACING = 250_000  # Posts between checkpoints at full speed, where each is felt.
_IDLE_SPACING = 10_000
_ENDLESS_REACH = 5_000_000  # Posts of a pipe that can be rewound. Their tape takes disk.


class Checkpoint(NamedTuple):
    cursor: Cursor
    posts: int
    time: float
    commands: int
    saved: Saved | None


class History:
    def __init__(self, tape: Tape, engine: Engine, marks: Marks) -> None:
        self._tape = tape
        self._commands: list[tuple[int, Command]] = []  # Each with the posts that came before it.
        self._to_repeat: deque[tuple[int, Command]] = deque()
        self.workspace = Workspace(engine, marks, self._log)
        self.workspace.enforce_marks()
        self._checkpoints = [Checkpoint(Cursor(), 0, float("-inf"), 0, None)]

    @property
    def posts(self) -> int:
        return self.workspace.engine.lookup.posts

    def feed(self, posts: list[Post], until_alert: bool, deletions: Placed) -> Update:
        """Take some of the posts. After a rewind, commands act just where they first did."""
        if self._to_repeat:
            posts = posts[: self._to_repeat[0][0] - self.posts]
        update = self.workspace.feed(self.workspace.marking.up_to_cited(posts), until_alert, deletions)
        self._repeat_due()
        return update

    def resume(self) -> None:
        """The rewind is over. What came after it is forgotten, but the marks hold from here on."""
        self._to_repeat.clear()
        self.workspace.is_repeating = False
        self.workspace.enforce_marks()

    def keep_if_due(self, cursor: Cursor, is_idle: bool, is_endless: bool) -> None:
        kept, posts = self._checkpoints, self.posts
        if posts - kept[-1].posts < (_IDLE_SPACING if is_idle else _BUSY_SPACING):
            return
        kept.append(
            Checkpoint(cursor, posts, self.workspace.engine.lookup.now, len(self._commands), self.workspace.save())
        )
        if is_endless and posts - kept[1].posts > _ENDLESS_REACH:
            del kept[0]
            self._tape.forget_before(
                kept[0].posts - 2 * self.workspace.engine.config.dashboard.kept_posts - _IDLE_SPACING
            )
        if len(kept) > _MOST:
            # They thin out with age, since a rewind is usually short.
            del kept[
                min(
                    range(1, _MOST), key=lambda at: (kept[at + 1].posts - kept[at - 1].posts) / (posts - kept[at].posts)
                )
            ]

    def rewind(self, time: float) -> Checkpoint:
        """Put the workspace at a checkpoint no later than `time`, or the oldest. Later ones go."""
        while len(self._checkpoints) > 1 and self._checkpoints[-1].time > time:
            self._checkpoints.pop()
        checkpoint = self._checkpoints[-1]
        wanted = len(checkpoint.saved.topics.values()) if checkpoint.saved else 0
        posts, deleted = self._before(checkpoint.cursor, wanted)
        self.workspace.restore(checkpoint.saved, posts)
        self.workspace.archive.delete(deleted)
        self._to_repeat.extendleft(reversed(self._commands[checkpoint.commands :]))
        del self._commands[checkpoint.commands :]
        self.workspace.is_repeating = True
        self._repeat_due()
        return checkpoint

    def _log(self, command: Command) -> None:
        self._commands.append((self.posts, command))

    def _repeat_due(self) -> None:
        while self._to_repeat and self._to_repeat[0][0] <= self.posts:
            self._commands.append(self._to_repeat.popleft())
            self.workspace.engine.command(self._commands[-1][1])

    def _before(self, cursor: Cursor, wanted: int) -> tuple[list[Post], list[str]]:
        """So many posts up to the cursor, and the deletions among them."""
        backwards: list[Post] = []
        deleted: list[str] = []
        for number, page in self._tape.back_from(cursor.page):
            if len(backwards) >= wanted:
                break
            is_open = number == cursor.page
            backwards += reversed(page.posts[: cursor.post if is_open else None])
            deleted += (notice.post_id for notice in page.deletions[: cursor.deletion if is_open else None])
        return backwards[:wanted][::-1], deleted
