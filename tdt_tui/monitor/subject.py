"""The engine that a monitor drives, and how it is brought back after a restart."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from tdt_tui.config import Config
from tdt_tui.engine.commands import Command, Mute
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.engine.snapshot import Alert
from tdt_tui.errors import InputError
from tdt_tui.events import Gap, Removal, Takedown, Tick
from tdt_tui.monitor.accounts import AccountIndex
from tdt_tui.posts import Placed, Post
from tdt_tui.store.log import Entry, Log

_NOT_THE_ENGINES = ("input", "live", "bluesky", "x", "notify")


class Subject:
    """Plays log entries to an engine. The dashboard's kind has more to keep up to date."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._obeyed: list[Command] = []
        self._accounts = AccountIndex(self.held_posts)

    def catch_up(self) -> None:
        """The log has been played again, and what follows is new."""

    def obeyed(self) -> list[tuple[int, Entry]]:
        """The operator's commands since this was last asked."""
        commands, self._obeyed = self._obeyed, []
        return [(0, command) for command in commands]

    def feed(self, posts: Sequence[Post], deletions: Placed) -> Update:
        return self.engine.feed(posts, deletions=deletions)

    def delete(self, post_ids: Sequence[str]) -> None:
        self.engine.delete(post_ids)

    def held_posts(self) -> Iterable[Post]:
        return self.engine.kept_posts()

    def play(self, entries: Iterable[Entry], alerts: list[Alert]) -> Iterator[tuple[int, Entry]]:
        """Give what was played, each after its topic or 0, and add to `alerts`."""
        run: Any
        yield from self.obeyed()
        for is_bulk, run in groupby(entries, lambda entry: type(entry) in (Post, Removal)):
            if is_bulk:
                yield from self._play_posts(list(run), alerts)
                yield from self.obeyed()
                continue
            for entry in run:
                if isinstance(entry, Tick):
                    self.engine.tick(entry.time)
                elif isinstance(entry, Gap):
                    self.engine.gap(entry.start, entry.end)
                elif not isinstance(entry, Takedown):
                    self.engine.command(entry)
                elif post_ids := self._accounts.posts_of(entry.did):
                    yield from self._play_posts([Removal(post_ids)], alerts)
                yield 0, entry

    def _play_posts(self, entries: Sequence[Post | Removal], alerts: list[Alert]) -> list[tuple[int, Entry]]:
        """In one call to the engine, since a call costs as much as dozens of posts."""
        posts: list[Post] = []
        deletions: list[tuple[int, str]] = []
        for entry in entries:
            if isinstance(entry, Post):
                posts.append(entry)
            else:
                deletions += ((len(posts), post_id) for post_id in entry.post_ids)
        topics: Iterator[int] = iter(())
        if posts:
            update = self.feed(posts, deletions)
            self._accounts.add(posts)
            alerts += update.alerts
            topics = iter(update.topics.tolist())
        self.delete([post_id for _, post_id in deletions])
        return [(next(topics) if isinstance(entry, Post) else 0, entry) for entry in entries]


def for_engine(config: Config) -> Config:
    """A checkpoint holds the engine's settings, so they must not include where alerts go."""
    return replace(config, **{name: getattr(Config(), name) for name in _NOT_THE_ENGINES})


def restored(saved: bytes, config: Config) -> Engine | None:
    """None if the checkpoint is from another version, or was made under other settings."""
    try:
        engine = Engine.restore(BytesIO(saved))
    except InputError:
        return None
    if replace(engine.config, dashboard=config.dashboard) != config:
        return None
    engine.config = config
    return engine


def entries_since(log: Log, serial: int, keeps_ids: bool) -> Iterator[list[Entry]]:
    """Without `keeps_ids` the topics will be numbered afresh, so commands that name one no longer apply."""
    for rows in log.pages(serial, log.last_serial(), as_fed=True):
        entries = [row.entry for row in rows]
        yield [entry for entry in entries if keeps_ids or not (isinstance(entry, Mute) and entry.what == "topic")]
