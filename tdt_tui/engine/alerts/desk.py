"""Turn the judge's findings into alerts, under the operator's controls, and explain them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import msgspec
import numpy as np

from tdt_tui.config import Config
from tdt_tui.engine.alerts.judge import DIALS, JUDGEMENT, Bench, Judge, examine, least_judged
from tdt_tui.engine.alerts.ledger import Ledger
from tdt_tui.engine.alerts.matching import is_from, whole_words, words_in
from tdt_tui.engine.alerts.model import load_model
from tdt_tui.engine.alerts.predictor import HORIZON_SPANS, Predictor, bar
from tdt_tui.engine.alerts.reasons import reasons
from tdt_tui.engine.commands import Command, Controls, Mute, obey
from tdt_tui.engine.compiled import Row, Table, kernel
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.signals import measure
from tdt_tui.engine.snapshot import Alert, Score, Signals, TimeToMajor, Topic, TopicDetail
from tdt_tui.engine.state import State
from tdt_tui.engine.text.alphabet import load_alphabet
from tdt_tui.engine.topics.table import NEVER, slot_of
from tdt_tui.engine.views import TopicViews, moment
from tdt_tui.posts import Post

_KEPT_ALERTS = 500
_KEPT_SIGHTINGS = 4096
_NO_SIGNALS = Signals(f1=0, f2=0, f3=0, f4=0, f5=0, f6=0, size=0, authors=0, retweets=0, age=0, pace=0)


class DeskRecord(msgspec.Struct):
    """All that the desk remembers."""

    controls: Controls
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    alerts: list[Alert] = []
    sightings: list[tuple[str, int, float]] = []  # Watched word, topic and time of each recent `watch` alert.


class Desk:
    def __init__(
        self, config: Config, state: State, bench: Bench, views: TopicViews, survivor: Callable[[int], int]
    ) -> None:
        self._model, self._learner = load_model(config.alerts.model), None
        if config.alerts.learner != "predictor":
            from tdt_tui.learning.learners import fit_learner  # scikit-learn is slow to import.

            self._learner = fit_learner(config.alerts.learner, self._model.examples)
        self.judge = Judge(self._model.predictor(), np.zeros(1, DIALS), load_alphabet())
        self._state, self._bench, self._views, self._survivor = state, bench, views, survivor
        self._clock, self._rows = state.clock[0], state.topics.rows
        self.resume(DeskRecord(Controls(config.alerts.probability)))

    def resume(self, record: DeskRecord) -> None:
        self.record, self._ledger, self._alerts = record, record.ledger, record.alerts
        self._set_dials()

    def obey(self, command: Command) -> None:
        if isinstance(command, Mute) and command.what == "topic" and isinstance(command.target, int):
            command = Mute("topic", self._survivor(command.target), command.undo)
        self.record.controls = obey(self.controls(), command)
        self._set_dials()

    def controls(self) -> Controls:
        topics = dict.fromkeys(map(self._survivor, self.record.controls.muted_topics))
        return msgspec.structs.replace(self.record.controls, muted_topics=tuple(topics))

    def follow_merges(self) -> None:
        """Bring every topic id up to date, so that the merges so far may be forgotten."""
        self._alerts[:] = map(self._followed, self._alerts)
        self.record.controls = self.controls()
        self.record.sightings = [(word, self._survivor(topic), time) for word, topic, time in self.record.sightings]
        self._ledger.follow(self._survivor)

    def consider(self, slot: int, judgement: Row) -> list[Alert]:
        """Raise the alert, if any, that the latest judgement calls for."""
        now, row = float(judgement["time"]), self._rows[slot]
        self._ledger.follow(self._survivor)
        self._ledger.settle(now)
        self._set_dials()
        if judgement["is_major"]:
            number = None if self._mute_of(slot) else self._next_number()
            self._ledger.became_major(number, int(judgement["topic"]), now)
            if number is None:
                return []
            outcome, lead = self._ledger.outcomes[number]
            return [self._raise("major", slot, outcome=outcome, lead=lead)]
        if self._learner:
            row["probability"] = self._learner(judgement["features"][None])[0]
            if row["probability"] < bar(self.record.controls.probability, judgement["is_ritual"], False):
                return []
        if self._mute_of(slot) or not self._ledger.admit(self._next_number(), judgement):
            return []
        row["alerted_at"] = now
        why, wait = self._explain(slot, judgement)
        return [self._raise("emerging", slot, reasons=why, time_to_major=wait, outcome="pending")]

    def sightings(self, posts: Sequence[Post]) -> list[int]:
        """The places of the posts that hold a watched word."""
        if not self.record.controls.watched_words:
            return []
        pattern = whole_words(self.record.controls.watched_words)
        return [place for place, post in enumerate(posts) if pattern.search(post.text.casefold())]

    def report(self, post: Post, topic: int) -> list[Alert]:
        """Raise a `watch` alert for the latest post: at most one a window for a word, and one for a word in a topic."""
        controls, now, topic = self.record.controls, float(self._clock["now"]), self._survivor(topic)
        words = [word for word in words_in(post, controls.watched_words) if self._is_news(word, topic, now)]
        if not words or self._is_muted(post) or (topic != NO_TOPIC and self._mute_of(slot_of(topic))):
            return []
        self.record.sightings = [*self.record.sightings[-_KEPT_SIGHTINGS:], *((word, topic, now) for word in words)]
        why = tuple(f'a post holds the watched word "{word}"' for word in words)
        if topic != NO_TOPIC:
            return [self._raise("watch", slot_of(topic), reasons=why)]
        cited = (post.id or str(self._clock["posts"]),)
        alert = Alert(self._next_number(), moment(now), "watch", NO_TOPIC, 0, tuple(words), _NO_SIGNALS, cited, why)
        return [self._keep(alert)]

    def history(self) -> tuple[Alert, ...]:
        """The latest alerts as they stand now."""
        outcomes = self._ledger.outcomes_at(float(self._clock["now"]))
        for place, alert in enumerate(self._alerts):
            if alert.outcome == "pending" and alert.number in outcomes:
                self._alerts[place] = replace(alert, outcome=outcomes[alert.number][0], lead=outcomes[alert.number][1])
        return tuple(map(self._followed, self._alerts))

    def score(self) -> Score:
        return self._ledger.score(float(self._clock["now"]))

    def marked(self, topic: Topic) -> Topic:
        return replace(topic, muted=True) if self._mute_of(slot_of(topic.id)) else topic

    def explained(self, detail: TopicDetail) -> TopicDetail:
        slot, judgements = slot_of(detail.topic.id), np.zeros(1, JUDGEMENT)
        _examine_slot(self._state, self.judge.predictor, self._bench, slot, judgements)
        judgements["topic"] = detail.topic.id
        why, wait = self._explain(slot, judgements[0])
        is_open = self._rows[slot]["major_at"] == NEVER and detail.topic.probability > 0
        verdict = self._verdict(detail, judgements[0])
        topic = self.marked(detail.topic)
        return replace(detail, topic=topic, reasons=why, time_to_major=wait if is_open else None, verdict=verdict)

    def _verdict(self, detail: TopicDetail, judgement: Row) -> str:
        topic, is_late = detail.topic, bool(judgement["is_late"]) and not self._learner
        needed = bar(self.record.controls.probability, topic.recurs is not None, is_late)
        self._ledger.follow(self._survivor)
        told_as = self._ledger.told_as(judgement, self._clock["now"])
        if detail.major_at:
            warned = detail.alerted_at and detail.alerted_at <= detail.major_at
            return "Became major after an alert." if warned else "Became major with no warning."
        if told_as == topic.id:
            return "Alerted: its chance of becoming major reached the bar."
        if mute := self._mute_of(slot_of(topic.id)):
            cause = mute
        elif topic.flood:
            cause = f"it is a flood ({topic.flood})"
        elif detail.posts_in_span < (least := least_judged(detail.major_posts)):
            cause = f"a topic is judged from {least:,} posts within the span, and it has {detail.posts_in_span:,}"
        elif topic.probability < needed:
            what = (
                f"a story that recurs {topic.recurs}"
                if topic.recurs
                else "so late a warning"
                if is_late
                else "an alert"
            )
            cause = f"its chance of becoming major is {topic.probability:.0%}, and {what} needs {needed:.0%}"
        elif told_as:
            cause = f"it is the same story as topic {told_as}, which has been reported"
        elif told_as == NO_TOPIC:
            cause = "its main words belong to a larger story that is still running"
        else:
            cause = "it will be judged again as it grows"
        return f"Not alerted{' again' if detail.alerted_at else ''}: {cause}."

    def _explain(self, slot: int, judgement: Row) -> tuple[tuple[str, ...], TimeToMajor]:
        """The gauge still holds the measures behind the judgement."""
        row, features = self._rows[slot], judgement["features"]
        log_spans = np.minimum(self._model.wait.of(features) + self._model.wait_errors, np.log2(HORIZON_SPANS))
        soonest, likeliest, latest = (np.exp2(log_spans) * row["major_span"]).tolist()
        return reasons(row, self._bench.gauge.measures[0], features), TimeToMajor(likeliest, soonest, latest)

    def _mute_of(self, slot: int) -> str:
        """Why the topic is muted, or nothing."""
        controls = self.record.controls
        if controls.muted_topics and self._state.topics.heads[slot]["id"] in map(self._survivor, controls.muted_topics):
            return "it is muted"
        if controls.muted_words or controls.muted_authors:
            posts = self._views.latest_posts(slot)
            if 2 * sum(map(self._is_muted, posts)) >= len(posts) > 0:
                return "its latest posts mostly hold a muted word or come from a muted author"
        return ""

    def _is_muted(self, post: Post) -> bool:
        controls = self.record.controls
        if controls.muted_words and whole_words(controls.muted_words).search(post.text.casefold()):
            return True
        return bool(controls.muted_authors) and is_from(post, controls.muted_authors)

    def _is_news(self, word: str, topic: int, now: float) -> bool:
        for seen_word, seen_topic, time in reversed(self.record.sightings):
            if now - time > self._clock["major_span"]:
                break
            if seen_word == word and (
                now - time < self._clock["window_length"] or self._survivor(seen_topic) == topic != NO_TOPIC
            ):
                return False
        return True

    def _raise(self, kind: Literal["emerging", "major", "watch"], slot: int, **details: Any) -> Alert:
        return self._keep(replace(self._views.alert(self._next_number(), kind, slot), **details))

    def _keep(self, alert: Alert) -> Alert:
        self._alerts[:] = [*self._alerts[1 - _KEPT_ALERTS :], alert]
        return alert

    def _next_number(self) -> int:
        return self._alerts[-1].number + 1 if self._alerts else 1

    def _followed(self, alert: Alert) -> Alert:
        topic = self._survivor(alert.topic)
        return alert if topic == alert.topic else replace(alert, topic=topic)

    def _set_dials(self) -> None:
        self.judge.dials[0] = self.record.controls.probability, self._ledger.shift, self._learner is not None


@kernel
def _examine_slot(state: State, predictor: Predictor, bench: Bench, slot: int, judgements: Table) -> None:
    measure(state.log, state.clock[0], state.topics.rows[slot], bench.gauge)
    examine(state, predictor, bench, slot, judgements[0])
