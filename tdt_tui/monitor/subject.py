"""The engine that a monitor drives, and how it is brought back after a restart."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from io import BytesIO
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from tdt_tui.config import Config
from tdt_tui.engine.commands import Command, Mute
from tdt_tui.engine.compiled import is_first_run
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.engine.snapshot import Alert
from tdt_tui.errors import InputError
from tdt_tui.events import Gap, Removal, Takedown, Tick
from tdt_tui.posts import Post
from tdt_tui.store.log import Entry, Log

_NOT_THE_ENGINES = ("input", "live", "bluesky", "x", "notify")


class Subject:
    """Plays log entries to an engine. The dashboard's kind has more to keep up to date."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._obeyed: list[Command] = []

    def catch_up(self) -> None:
        """The log has been played again, and what follows is new."""

    def obeyed(self) -> list[tuple[int, Entry]]:
        """The operator's commands since this was last asked."""
        commands, self._obeyed = self._obeyed, []
        return [(0, command) for command in commands]

    def feed(self, posts: Sequence[Post]) -> Update:
        return self.engine.feed(posts)

    def delete(self, post_ids: Sequence[str]) -> None:
        self.engine.delete(post_ids)

    def held_posts(self) -> Iterable[Post]:
        return self.engine.kept_posts()

    def play(self, entries: Iterable[Entry], alerts: list[Alert]) -> Iterator[tuple[int, Entry]]:
        """Give what was played, each after its topic or 0, and add to `alerts`."""
        run: Any
        yield from self.obeyed()
        for kind, run in groupby(entries, type):
            if kind is Post:
                posts = list(run)
                update = self.feed(posts)
                alerts += update.alerts
                yield from zip(update.topics.tolist(), posts, strict=True)
                yield from self.obeyed()
                continue
            for entry in run:
                if kind is Tick:
                    self.engine.tick(entry.time)
                elif kind is Gap:
                    self.engine.gap(entry.start, entry.end)
                elif kind is Removal:
                    self.delete(entry.post_ids)
                elif kind is Takedown:
                    if post_ids := tuple(dict.fromkeys(entry.among(self.held_posts()))):
                        yield from self.play([Removal(post_ids)], alerts)
                else:
                    self.engine.command(entry)
                yield 0, entry


def compile_engine() -> None:
    """On a first run, do now what would otherwise hold up the first post for a minute."""
    if is_first_run():
        Engine().feed([Post(datetime.now(UTC), "warming up")])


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
