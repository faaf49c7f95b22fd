"""An engine, with what an operator needs beside it. Only the engine's thread touches one."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import NamedTuple

from tdt_tui.driver.frames import Frame, Wish
from tdt_tui.driver.framing import Framer
from tdt_tui.driver.marking import Marking, alert_subject
from tdt_tui.engine.engine import Engine, Update
from tdt_tui.engine.queries.archive import Archive, TopicColumn
from tdt_tui.engine.queries.chronicle import Chronicle
from tdt_tui.engine.snapshot import Alert
from tdt_tui.posts import Post
from tdt_tui.store.marks import Mark, MarkKind, Marks


class Saved(NamedTuple):
    """A workspace, less the archive's posts, which a replay can read again."""

    engine: bytes
    topics: TopicColumn
    chronicle: Chronicle


class Workspace:
    """Posts and deletions go through here, not straight to `engine`."""

    def __init__(self, engine: Engine, marks: Marks) -> None:
        self.marking = Marking(marks, engine)
        self._begin(engine, Archive(engine.config.dashboard.kept_posts), Chronicle())

    def feed(self, posts: Sequence[Post], until_alert: bool = False) -> Update:
        update = self.engine.feed(posts, until_alert)
        posts = posts[: len(update.topics)]
        self.archive.add(posts, update.topics, update.merges)
        self.chronicle.add(self.engine, posts, update)
        self.marking.locate(posts, update.topics)
        return update

    def delete(self, post_ids: Iterable[str]) -> None:
        if ids := list(post_ids):
            for holder in (self.engine, self.archive, self.chronicle):
                holder.delete(ids)

    def frame(self, wish: Wish) -> Frame:
        return self.framer.frame(wish)

    def save(self) -> Saved:
        self.engine.save(file := BytesIO())
        return Saved(file.getvalue(), self.archive.column.cut(slice(None)), self.chronicle.copy())

    def restore(self, saved: Saved | None, posts: Sequence[Post] = ()) -> None:
        """Go back to a saved moment, given the posts then in the archive, or with None to the start. Marks stay."""
        config = self.engine.config
        if saved:
            archive = Archive(config.dashboard.kept_posts, posts, saved.topics.cut(slice(None)))
            self._begin(Engine.restore(BytesIO(saved.engine)), archive, saved.chronicle.copy())
        else:
            self._begin(Engine(config), Archive(config.dashboard.kept_posts), Chronicle())
        self.marking.locate(posts, self.archive.topics, afresh=True)

    def toggle_topic(self, kind: MarkKind, topic: int) -> bool:
        """Pin or mute a topic, or stop doing so. Return whether it now has the mark."""
        if existing := self.marking.of_topic(kind, topic, self.engine):
            self.marking.change(removed=existing)
        else:
            self.marking.change([self._topic_mark(kind, topic)])
        return not existing

    def rename(self, topic: int, name: str) -> None:
        existing = self.marking.of_topic("name", topic, self.engine)
        self.marking.change([self._topic_mark("name", topic, name)] if name else [], existing)

    def mark_alerts(self, kind: MarkKind, alerts: Sequence[Alert], value: str = "") -> None:
        """Marking one alert in the same way again takes the mark off."""
        marks = [Mark(kind, alert_subject(alert), value, alert.time, alert.post_ids) for alert in alerts]
        new = [mark for mark in marks if self.marking.get(kind, mark.subject) != mark]
        self.marking.change(new, marks if len(marks) == 1 and not new else [])

    def _topic_mark(self, kind: MarkKind, topic: int, value: str = "") -> Mark:
        topic = self.engine.lookup.survivor(topic)
        posts = [self.archive.posts[place] for place in self.archive.places(topic)]
        if not posts and (detail := self.engine.inspect(topic)):
            posts = list(detail.latest_posts)
        return self.marking.for_topic(kind, topic, posts, value)

    def _begin(self, engine: Engine, archive: Archive, chronicle: Chronicle) -> None:
        self.engine, self.archive, self.chronicle = engine, archive, chronicle
        self.framer = Framer(engine, archive, self.marking)
