"""Answer the screen's wish with a frame."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from tdt_tui.driver.frames import AlertRow, Frame, TopicRow, Wish
from tdt_tui.driver.marking import Marking, alert_subject
from tdt_tui.driver.shifts import shift_rows
from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.queries.answers import Answers
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.queries.chronicle import Chronicle
from tdt_tui.engine.queries.dossier import compile_dossier
from tdt_tui.engine.queries.query import Term, parse_query
from tdt_tui.engine.queries.search import Search, thread
from tdt_tui.engine.snapshot import Alert, Snapshot
from tdt_tui.engine.triage.rules import spell_rule
from tdt_tui.engine.triage.tone import negative_share
from tdt_tui.posts import Post

_VOLUME_WINDOWS = 240
_CACHED_TOPICS = 2000
_TONE_POSTS = 50
_THEME_CANDIDATES = 100
_THEME_TOPICS = 12
_LEAST_THEME_SHARE = 0.2


class _Gleaned(NamedTuple):
    """What a topic's archived posts say."""

    largest: Post | None
    negative: float | None
    answer: Post | None


class Framer:
    def __init__(self, engine: Engine, archive: Archive, chronicle: Chronicle, marking: Marking) -> None:
        self._chronicle = chronicle
        self._engine, self._archive, self._marking = engine, archive, marking
        self._lookup, self._search = engine.lookup, Search(archive)
        self._answers = Answers(archive, engine.config.profile.accounts)
        self._gleaned: dict[tuple[int, ...], _Gleaned] = {}
        self._read_marks()

    def frame(self, wish: Wish) -> Frame:
        self._read_marks()
        lookup, snapshot = self._lookup, self._engine.snapshot(0)
        selected, terms = lookup.survivor(wish.topic), parse_query(wish.filter)
        if wish.anchor and not lookup.has_begun(selected):
            places = (place for place, post in enumerate(self._archive.posts) if post.id == wish.anchor)
            selected = next((int(self._archive.topics[place]) for place in places), 0) or selected
        matching = self._passing(lookup.ranked(), terms)
        listed = [*self._among(matching, list(self._pinned)), *matching[: wish.rows].tolist()]
        if wish.with_largest:
            listed += lookup.largest(matching, wish.rows).tolist()
        if wish.rows:
            listed += self._among(matching, [selected])
        rows = {topic: self._row(topic) for topic in dict.fromkeys(listed)}
        selected = selected or next(iter(rows), 0)
        alerts = {alert.number: self._alert_row(alert) for alert in snapshot.alerts}
        has_dossier = selected and wish.depth != "none"
        since = _moment(wish.since, snapshot.time)
        answer = self._answers.latest if snapshot.profile.accounts else None
        return Frame(
            since=since,
            shift=shift_rows(list(alerts.values()), since, self._archive, answer, self._notes) if since else (),
            given_rules=tuple(map(spell_rule, self._engine.config.watch.rules)),
            wish=wish,
            snapshot=snapshot,
            volume=self._volume(snapshot),
            has_begun=lookup.has_begun(selected),
            rows=tuple(rows.values()),
            matching=len(matching),
            alerts=tuple(alerts[alert.number] for alert in reversed(self.alerts_passing(snapshot.alerts, wish.filter))),
            marks=tuple(self._marking.marks.values()),
            marked_topics=self._marking.topics(),
            names=self._names,
            unacknowledged=sum(not row.is_acknowledged for row in alerts.values()),
            selected=selected,
            selected_row=rows.get(selected) or (self._row(selected) if lookup.is_live(selected) else None),
            dossier=compile_dossier(self._engine, self._archive, selected, wish.depth == "full")
            if has_dossier
            else None,
            found=self._search.digest(self.places_matching(parse_query(wish.search))) if wish.search else None,
            thread=thread(self._archive, wish.thread) if wish.thread else (),
            theme_topics=self._theme_topics(wish.theme) if wish.theme else (),
        )

    def places_matching(self, terms: Sequence[Term]) -> list[int]:
        return self._search.places(terms, self._in_state)

    def alerts_passing(self, alerts: Sequence[Alert], query: str) -> Sequence[Alert]:
        if not (terms := parse_query(query)):
            return alerts
        topics = [self._lookup.survivor(alert.topic) for alert in alerts]
        passing = set(self._passing(np.array(topics, np.int64), terms).tolist())
        return [alert for alert, topic in zip(alerts, topics, strict=True) if topic in passing]

    def _volume(self, snapshot: Snapshot) -> tuple[int, ...]:
        """The engine's own counts bend the time axis wherever the window's length changed."""
        times, window = self._chronicle.times(), snapshot.scales.window
        if not len(times) or self._chronicle.posts < snapshot.posts:
            return snapshot.volume
        last = self._lookup.now // window
        edges = np.arange(max(times[0] // window, last - _VOLUME_WINDOWS + 1), last + 2) * window
        return tuple((np.diff(np.searchsorted(times, edges)) * self._chronicle.stride).tolist())

    def _read_marks(self) -> None:
        self._pinned = self._marking.by_topic("pin", self._engine)
        self._muted = self._marking.by_topic("mute topic", self._engine)
        self._names = {topic: mark.value for topic, mark in self._marking.by_topic("name", self._engine).items()}
        self._notes = {topic: mark.value for topic, mark in self._marking.by_topic("note", self._engine).items()}

    def _passing(self, topics: Ints, terms: Sequence[Term]) -> Ints:
        for term in terms:
            holding = self._in_state(term.text) if term.field == "state" else self._search.topics(term)
            named = [
                topic for topic, name in self._names.items() if term.field == "word" and term.text in name.casefold()
            ]
            topics = topics[np.isin(topics, [*holding.tolist(), *named]) == term.is_wanted]
        return topics

    def _in_state(self, start: str) -> Ints:
        marked = [
            marks for state, marks in (("pinned", self._pinned), ("muted", self._muted)) if state.startswith(start)
        ]
        topics = self._lookup.in_state(self._lookup.ranked(), start)
        return np.append(topics, np.array([topic for marks in marked for topic in marks], np.int64))

    @staticmethod
    def _among(topics: Ints, wanted: list[int]) -> list[int]:
        return list(topics[np.isin(topics, wanted)].tolist())

    def _row(self, topic_id: int) -> TopicRow:
        topic = self._lookup.topic(topic_id)
        archive = self._archive
        if (key := (topic_id, topic.signals.size, archive.erasures, self._answers.count())) not in self._gleaned:
            if len(self._gleaned) > _CACHED_TOPICS:
                self._gleaned.clear()
            places = archive.places(topic_id)
            self._gleaned[key] = _Gleaned(
                max(map(archive.posts.__getitem__, places), key=attrgetter("followers"), default=None),
                negative_share(archive.shown(places[-_TONE_POSTS:])),
                self._answers.latest(self._lookup.story(topic_id)),
            )
        largest, negative, answer = self._gleaned[key]
        return TopicRow(
            topic,
            self._names.get(topic_id, ""),
            topic_id in self._pinned,
            largest if largest and largest.followers and archive.is_shown(largest) else None,
            negative,
            answer if answer and archive.is_shown(answer) else None,
            self._notes.get(topic_id, ""),
        )

    def _alert_row(self, alert: Alert) -> AlertRow:
        subject = alert_subject(alert)
        verdict = self._marking.get("verdict", subject)
        is_acknowledged = bool(verdict or self._marking.get("acknowledged", subject))
        return AlertRow(alert, self._names.get(alert.topic, ""), is_acknowledged, verdict.value if verdict else "")

    def _theme_topics(self, theme: int) -> tuple[tuple[TopicRow, float], ...]:
        topics = self._lookup.ranked()[:_THEME_CANDIDATES].tolist()
        shares = [(topic, self._lookup.themes(topic).get(theme, 0.0)) for topic in topics]
        chosen = [(topic, share) for topic, share in shares if share >= _LEAST_THEME_SHARE][:_THEME_TOPICS]
        return tuple((self._row(topic), share) for topic, share in chosen)


def _moment(since: datetime | float | None, now: datetime | None) -> datetime | None:
    if since is None or isinstance(since, datetime):
        return since
    return now and now - timedelta(seconds=min(abs(since), now.timestamp()))
