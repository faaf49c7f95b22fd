"""Keep the dashboard's workspace in step with a monitor's engine."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from tdt_tui.driver.workspace import Workspace
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.monitor.subject import Subject
from tdt_tui.posts import Placed, Post
from tdt_tui.store.log import Log
from tdt_tui.store.marks import Marks

_NO_MERGES = np.zeros((0, 2), np.int64)


class WorkspaceSubject(Subject):
    def __init__(self, engine: Engine, log: Log, seen: int) -> None:
        """The engine has seen the log up to the serial number `seen`. Those posts are made searchable again."""
        super().__init__(engine)
        marks = Marks(log.database, log.recall("stream").decode())
        self.workspace = Workspace(engine, marks, lambda command: self._obeyed.append(command))
        self.workspace.is_repeating = True
        # Topics stored before the engine was last rebuilt have other numbers now.
        renumbered = int(log.recall("renumbered") or 0)
        for rows in log.pages(log.start_of_latest(engine.config.dashboard.kept_posts, seen), seen):
            posts = [row.entry for row in rows if isinstance(row.entry, Post)]
            stored = [row.topic * (row.serial > renumbered) for row in rows if isinstance(row.entry, Post)]
            self.workspace.archive.add(posts, np.array(list(map(engine.lookup.survivor, stored)), np.int64), _NO_MERGES)

    def catch_up(self) -> None:
        self.workspace.is_repeating = False
        self.workspace.enforce_marks()

    def feed(self, posts: Sequence[Post], deletions: Placed) -> Update:
        return self.workspace.feed(posts, deletions=deletions)

    def delete(self, post_ids: Sequence[str]) -> None:
        self.workspace.delete(post_ids)

    def held_posts(self) -> Iterable[Post]:
        return chain(super().held_posts(), self.workspace.archive.posts, self.workspace.chronicle.headlines.values())
