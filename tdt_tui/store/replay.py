"""A store as a recording. Its monitor may be writing to it meanwhile."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tdt_tui.events import Removal
from tdt_tui.posts import EPOCH, Batch, Deletion, Post
from tdt_tui.store.database import Database
from tdt_tui.store.log import Log

_POLL_SECONDS = 0.2


def stored_batches(path: Path, follow: bool) -> Iterator[Batch]:
    """The kept posts in the order of their arrival, less the deleted ones."""
    with closing(Database(path, read_only=True)) as database:
        log, done, now = Log(database), 0, EPOCH
        while True:
            last = log.last_serial() if log.exists() else 0
            for rows in log.pages(done, last) if last else ():
                posts = [row.entry for row in rows if isinstance(row.entry, Post)]
                now = posts[-1].created_at if posts else now
                # At first there is nothing to take back: what has been deleted is left out.
                removals = [row.entry for row in rows if done and isinstance(row.entry, Removal)]
                yield Batch(posts, [Deletion(now, post_id) for removal in removals for post_id in removal.post_ids])
            if not follow:
                return
            done = last
            time.sleep(_POLL_SECONDS)
