"""An engine, with what an operator needs beside it. Only the engine's thread touches one."""

from collections.abc import Callable, Iterable, Sequence
from tempfile import TemporaryFile
from typing import IO, Literal, NamedTuple

from tdt_tui.driver.frames import Frame, Wish
from tdt_tui.driver.framing import Framer
from tdt_tui.driver.marking import Marking, alert_subject
from tdt_tui.engine.commands import MOST_WORDS, Command, Controls, Mute, Watch, obey
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.engine.queries.archive import Archive, TopicColumn
from tdt_tui.engine.queries.chronicle import Chronicle
from tdt_tui.engine.queries.preview import preview
from tdt_tui.engine.snapshot import Alert
from tdt_tui.engine.triage.rules import parse_rule
from tdt_tui.errors import ConfigError
from tdt_tui.outputs.files import reporting
from tdt_tui.posts import Placed, Post
from tdt_tui.store.marks import Mark, MarkKind, Marks


class Saved(NamedTuple):
    """A workspace, less the archive's posts, which a replay can read again."""

    engine: IO[bytes]  # A nameless file, since a replay keeps ten, each of tens of megabytes.
    topics: TopicColumn
    chronicle: Chronicle


class Workspace:
    """Posts and deletions go through here, not straight to `engine`."""

    def __init__(self, engine: Engine, marks: Marks, on_command: Callable[[Command], None]) -> None:
        """`on_command` is told of each command that the engine has obeyed, since those belong in its log.

        Call `enforce_marks` next, as soon as that log can take them.
        """
        self.is_repeating = False  # While the log is played again, the marks wait.
        self._on_command = on_command
        self.marking = Marking(marks, engine)
        self._begin(engine, Archive(engine.config.dashboard.kept_posts), Chronicle())

    def feed(self, posts: Sequence[Post], until_alert: bool = False, deletions: Placed = ()) -> Update:
        update = self.engine.feed(posts, until_alert, deletions)
        posts = posts[: len(update.topics)]
        self.archive.add(posts, update.topics, update.merges)
        self.chronicle.add(self.engine, posts, update)
        if self.marking.locate(posts, update.topics):
            self.enforce_marks()
        return update

    def delete(self, post_ids: Iterable[str]) -> None:
        if ids := list(post_ids):
            for holder in (self.engine, self.archive, self.chronicle):
                holder.delete(ids)

    def frame(self, wish: Wish) -> Frame:
        return self.framer.frame(wish)

    def save(self) -> Saved:
        with reporting("temporary file"):
            self.engine.save(file := TemporaryFile())  # noqa: SIM115
        return Saved(file, self.archive.column.cut(slice(None)), self.chronicle.copy())

    def restore(self, saved: Saved | None, posts: Sequence[Post] = ()) -> None:
        """Go back to a saved moment, given the posts then in the archive, or with None to the start. Marks stay."""
        config = self.engine.config
        if saved:
            archive = Archive(config.dashboard.kept_posts, posts, saved.topics.cut(slice(None)))
            self._begin(Engine.restore(saved.engine), archive, saved.chronicle.copy())
        else:
            self._begin(Engine(config), Archive(config.dashboard.kept_posts), Chronicle())
        self.marking.locate(posts, self.archive.topics, afresh=True)

    def enforce_marks(self) -> None:
        for command in () if self.is_repeating else self.marking.commands(self.engine):
            self.engine.command(command)
            self._on_command(command)

    def change_marks(self, put: Iterable[Mark] = (), removed: Iterable[Mark] = ()) -> None:
        self.marking.change(put, removed)
        self.enforce_marks()

    def undo(self) -> Mark | None:
        mark = self.marking.undo()
        self.enforce_marks()
        return mark

    def toggle_word(self, kind: Literal["mute word", "mute author", "watch"], word: str) -> bool:
        """Return whether it now has the mark."""
        # The engine's own rules spell the word, and refuse one that it could not obey after a restart.
        given = Watch(word) if kind == "watch" else Mute("author" if kind == "mute author" else "word", word)
        controls = obey(Controls(0), given)
        (plain,) = (*controls.watch_rules, *controls.muted_words, *controls.muted_authors)
        if existing := self.marking.get(kind, plain):
            self.change_marks(removed=[existing])
        elif len(self.marking.of_kind(kind)) >= MOST_WORDS:
            raise ConfigError(f"there can be at most {MOST_WORDS:,} of these marks")
        else:
            self.change_marks([Mark(kind, plain)])
        return not existing

    def shift_sensitivity(self, change: float) -> float:
        """Move the chance that raises an alert, and return it."""
        probability = round(min(max(self.engine.lookup.controls().probability + change, 0.05), 0.95), 2)
        self.change_marks([Mark("sensitivity", "", str(probability))])
        return probability

    def toggle_topic(self, kind: MarkKind, topic: int) -> bool:
        """Pin or mute a topic, or stop doing so. Return whether it now has the mark."""
        if existing := self.marking.of_topic(kind, topic, self.engine):
            self.change_marks(removed=existing)
        else:
            self.change_marks([self._topic_mark(kind, topic)])
        return not existing

    def write_on(self, kind: Literal["name", "note"], topic: int, text: str) -> None:
        existing = self.marking.of_topic(kind, topic, self.engine)
        self.change_marks([self._topic_mark(kind, topic, text)] if text else [], existing)

    def preview_rule(self, text: str) -> str:
        return preview(parse_rule(text), self.engine, self.archive)

    def mark_alerts(self, kind: MarkKind, alerts: Sequence[Alert], value: str = "") -> bool:
        """Marking one alert in the same way again takes the mark off. Return whether any was put on."""
        marks = [Mark(kind, alert_subject(alert), value, alert.time, alert.post_ids) for alert in alerts]
        new = [mark for mark in marks if self.marking.get(kind, mark.subject) != mark]
        self.change_marks(new, marks if len(marks) == 1 and not new else [])
        return bool(new)

    def _topic_mark(self, kind: MarkKind, topic: int, value: str = "") -> Mark:
        topic = self.engine.lookup.survivor(topic)
        posts = [self.archive.posts[place] for place in self.archive.places(topic)]
        if not posts and (detail := self.engine.inspect(topic)):
            posts = list(detail.latest_posts)
        return self.marking.for_topic(kind, topic, posts, value)

    def _begin(self, engine: Engine, archive: Archive, chronicle: Chronicle) -> None:
        self.engine, self.archive, self.chronicle = engine, archive, chronicle
        self.framer = Framer(engine, archive, chronicle, self.marking)
