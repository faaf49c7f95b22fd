"""An operator's marks, tied to this run's topics."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from tdt_tui.engine.commands import Command, Mute, SetSensitivity, Watch
from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.snapshot import Alert
from tdt_tui.posts import Post
from tdt_tui.store.marks import Mark, MarkKind, Marks

TOPIC_KINDS = ("pin", "name", "note", "mute topic")
_ANCHORS = 5


def alert_subject(alert: Alert) -> str:
    return f"{alert.kind} {alert.post_ids[-1] if alert.post_ids else alert.time.isoformat()}"


class Marking:
    """A topic's mark cites a few of its posts, and belongs to whichever topic those posts fall into."""

    def __init__(self, store: Marks, engine: Engine) -> None:
        self.marks = {(mark.kind, mark.subject): mark for mark in store.all()}
        self._store = store
        self._undoing: list[list[tuple[Mark, Mark | None]]] = []
        self._anchors: dict[str, list[str]] = {}  # The subjects that cite each post.
        self._index()
        # A restored engine will not see the posts again, but has kept its ids, with which a subject begins.
        ids = {subject: subject.split()[0] for kind, subject in self.marks if kind in TOPIC_KINDS}
        self._topics = {key: int(id_) for key, id_ in ids.items() if id_.isdecimal() and engine.inspect(int(id_))}

    def get(self, kind: MarkKind, subject: str) -> Mark | None:
        return self.marks.get((kind, subject))

    def of_kind(self, kind: MarkKind) -> list[Mark]:
        return [mark for mark in self.marks.values() if mark.kind == kind]

    def by_topic(self, kind: MarkKind, engine: Engine) -> dict[int, Mark]:
        self._follow_merges(engine)
        return {self._topics[mark.subject]: mark for mark in self.of_kind(kind) if mark.subject in self._topics}

    def topics(self) -> dict[str, int]:
        return dict(self._topics)

    def of_topic(self, kind: MarkKind, topic: int, engine: Engine) -> list[Mark]:
        """After a merge there may be several."""
        self._follow_merges(engine)
        return [mark for mark in self.of_kind(kind) if self._topics.get(mark.subject) == engine.lookup.survivor(topic)]

    def commands(self, engine: Engine) -> list[Command]:
        """What the engine must be told for its controls to agree with the marks."""
        controls = engine.lookup.controls()
        lists: list[tuple[Callable[..., Command], Iterable[int | str], Iterable[int | str]]] = [
            (partial(Mute, "topic"), controls.muted_topics, self.by_topic("mute topic", engine)),
            (partial(Mute, "word"), controls.muted_words, self._subjects("mute word")),
            (partial(Mute, "author"), controls.muted_authors, self._subjects("mute author")),
            (Watch, controls.watch_rules, self._subjects("watch")),
        ]
        commands: list[Command] = []
        for command, present, wanted in lists:
            commands += [command(target, undo=True) for target in present if target not in wanted]
            commands += [command(target) for target in wanted if target not in present]
        sensitivity = self.get("sensitivity", "")
        probability = float(sensitivity.value) if sensitivity else engine.config.alerts.probability
        return commands + ([SetSensitivity(probability)] if probability != controls.probability else [])

    def for_topic(self, kind: MarkKind, topic: int, posts: Sequence[Post], value: str = "") -> Mark:
        """A new mark, given the topic's posts, oldest first."""
        ids = tuple(dict.fromkeys(post.id for post in (*posts[:_ANCHORS], *posts[-_ANCHORS:])))
        subject = f"{topic} {ids[0] if ids else ''}"
        self._topics[subject] = topic
        return Mark(kind, subject, value, posts[-1].created_at if posts else None, ids)

    def change(self, put: Iterable[Mark] = (), removed: Iterable[Mark] = ()) -> None:
        changes: list[tuple[Mark, Mark | None]] = [(mark, None) for mark in removed]
        changes += [(mark, mark) for mark in put]
        if changes:
            befores = [(mark, self.get(mark.kind, mark.subject)) for mark, _ in changes]
            self._set(changes)
            self._undoing.append(befores)

    def undo(self) -> Mark | None:
        """Take back the latest change, and return a mark that it concerned."""
        if not self._undoing:
            return None
        changes = self._undoing.pop()
        self._set(changes)
        return changes[0][0]

    def up_to_cited(self, posts: list[Post]) -> list[Post]:
        """The posts as far as the first that a mark cites, so that a mute is in force before its topic can alert."""
        places = (at for at, post in enumerate(posts, 1) if post.id in self._anchors)
        return posts[: next(places, None)] if self._anchors else posts

    def locate(self, posts: Sequence[Post], topics: Ints, afresh: bool = False) -> bool:
        """Look for cited posts among these, and tell whether any was found."""
        if afresh:
            self._topics = {}
        places = [at for at, post in enumerate(posts) if post.id in self._anchors] if self._anchors else []
        for place in places:
            if topics[place]:
                self._topics.update(dict.fromkeys(self._anchors[posts[place].id], int(topics[place])))
        return bool(places)

    def _subjects(self, kind: MarkKind) -> list[str]:
        return [mark.subject for mark in self.of_kind(kind)]

    def _follow_merges(self, engine: Engine) -> None:
        self._topics = {subject: engine.lookup.survivor(topic) for subject, topic in self._topics.items()}

    def _set(self, changes: Sequence[tuple[Mark, Mark | None]]) -> None:
        """Of two changes to one mark, the later holds."""
        latest = {(mark.kind, mark.subject): (mark, wanted) for mark, wanted in changes}
        self._store.put(*(wanted for _, wanted in latest.values() if wanted))
        self._store.remove(*(mark for mark, wanted in latest.values() if not wanted))
        for key, (_, wanted) in latest.items():
            self.marks.pop(key, None)
            if wanted:
                self.marks[key] = wanted
        self._index()

    def _index(self) -> None:
        self._anchors = {}
        for mark in self.marks.values():
            for post_id in mark.post_ids if mark.kind in TOPIC_KINDS else ():
                self._anchors.setdefault(post_id, []).append(mark.subject)
