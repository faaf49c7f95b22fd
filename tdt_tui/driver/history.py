"""Checkpoints of a replay. Rewinding loads the latest one before the goal, and plays the rest again."""

from typing import NamedTuple

from tdt_tui.driver.tape import Cursor, Tape
from tdt_tui.driver.workspace import Saved, Workspace
from tdt_tui.posts import Post

_MOST = 10
_BUSY_SPACING = 250_000  # Posts between checkpoints at full speed, where each is felt.
_IDLE_SPACING = 25_000
_ENDLESS_REACH = 5_000_000  # Posts of a pipe that can be rewound. Their tape takes disk.


class Checkpoint(NamedTuple):
    cursor: Cursor
    posts: int
    time: float
    saved: Saved | None


class History:
    def __init__(self, tape: Tape, workspace: Workspace) -> None:
        self._tape, self._workspace = tape, workspace
        self._checkpoints = [Checkpoint(Cursor(), 0, float("-inf"), None)]

    def keep_if_due(self, cursor: Cursor, posts: int, is_idle: bool, is_endless: bool) -> None:
        kept = self._checkpoints
        if posts - kept[-1].posts < (_IDLE_SPACING if is_idle else _BUSY_SPACING):
            return
        kept.append(Checkpoint(cursor, posts, self._workspace.engine.lookup.now, self._workspace.save()))
        if is_endless and posts - kept[1].posts > _ENDLESS_REACH:
            del kept[0]
            self._tape.forget_before(kept[0].posts - 2 * self._workspace.engine.config.dashboard.kept_posts - _IDLE_SPACING)
        if len(kept) > _MOST:
            # They thin out with age, since a rewind is usually short.
            del kept[min(range(1, _MOST), key=lambda at: (kept[at + 1].posts - kept[at - 1].posts) / (posts - kept[at].posts))]

    def rewind(self, time: float) -> Checkpoint:
        """Put the workspace at a checkpoint no later than `time`, or the oldest. Later ones go."""
        while len(self._checkpoints) > 1 and self._checkpoints[-1].time > time:
            self._checkpoints.pop()
        checkpoint = self._checkpoints[-1]
        wanted = len(checkpoint.saved.topics.values()) if checkpoint.saved else 0
        posts, deleted = self._before(checkpoint.cursor, wanted)
        self._workspace.restore(checkpoint.saved, posts)
        self._workspace.archive.delete(deleted)
        return checkpoint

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
