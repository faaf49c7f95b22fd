"""Turn the judge's findings into alerts, under the operator's controls, and explain them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from tdt_tui.config import Config, WatchRule
from tdt_tui.engine.alerts.examining import examine_slot
from tdt_tui.engine.alerts.judge import DIALS, JUDGEMENT, Bench, Judge, least_judged
from tdt_tui.engine.alerts.ledger import Ledger
from tdt_tui.engine.alerts.matching import is_from, whole_words
from tdt_tui.engine.alerts.model import load_model
from tdt_tui.engine.alerts.predictor import AMPLE_SLACK, HORIZON_SPANS, bar
from tdt_tui.engine.alerts.reasons import reasons
from tdt_tui.engine.commands import Command, Controls, Mute, obey
from tdt_tui.engine.compiled import Row
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.postlog import NO_POST, NO_TOPIC
from tdt_tui.engine.snapshot import Alert, AlertKind, Score, Signals, TimeToMajor, Topic, TopicDetail
from tdt_tui.engine.state import State
from tdt_tui.engine.text.alphabet import load_alphabet
from tdt_tui.engine.topics.table import NEVER, slot_of
from tdt_tui.engine.triage.rules import Firing, fire, found_words, matches, parse_rule, plain_names, reason, spell_rule
from tdt_tui.engine.triage.triage import Triage, TriageRecord, Turn
from tdt_tui.engine.views import TopicViews, moment
from tdt_tui.posts import Post
lazy from tdt_tui.engine.alerts.learners import fit_learner

_KEPT_ALERTS = 500
_NO_SIGNALS = Signals(f1=0, f2=0, f3=0, f4=0, f5=0, f6=0, size=0, authors=0, retweets=0, age=0, pace=0)


class DeskRecord(msgspec.Struct):
    """All that the desk remembers."""

    controls: Controls
    ledger: Ledger = msgspec.field(default_factory=Ledger)
    alerts: list[Alert] = []
    triage: TriageRecord = msgspec.field(default_factory=TriageRecord)


class Desk:
    def __init__(
        self,
        config: Config,
        state: State,
        bench: Bench,
        views: TopicViews,
        kept: KeptPosts,
        survivor: Callable[[int], int],
    ) -> None:
        self._model, self._learner = load_model(config.alerts.model), None
        if config.alerts.learner != "predictor":
            self._learner = fit_learner(config.alerts.learner, self._model.examples)
        self.judge = Judge(self._model.predictor(), np.zeros(1, DIALS), load_alphabet())
        self._state, self._bench, self._views, self._survivor = state, bench, views, survivor
        self._clock, self._rows = state.clock[0], state.topics.rows
        self._config, self._kept, self._ours = config, kept, plain_names(config.profile.accounts)
        self._headlines: list[Post] = []
        self.resume(DeskRecord(Controls(config.alerts.probability)))

    def resume(self, record: DeskRecord) -> None:
        self.record, self._ledger, self._alerts = record, record.ledger, record.alerts
        self.triage = Triage(record.triage, self._state, self._views, self._kept, self._survivor)
        self._set_dials()
        self._set_rules()

    def obey(self, command: Command) -> None:
        if isinstance(command, Mute) and command.what == "topic" and isinstance(command.target, int):
            command = Mute("topic", self._survivor(command.target), command.undo)
        self.record.controls = obey(self.controls(), command)
        self._set_dials()
        self._set_rules()

    def controls(self) -> Controls:
        topics = dict.fromkeys(map(self._survivor, self.record.controls.muted_topics))
        return msgspec.structs.replace(self.record.controls, muted_topics=tuple(topics))

    def follow_merges(self) -> None:
        """Bring every topic id up to date, so that the merges so far may be forgotten."""
        self._alerts[:] = map(self._followed, self._alerts)
        self.record.controls = self.controls()
        self.triage.follow_merges()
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
            if row["probability"] < bar(self.record.controls.probability, judgement["is_ritual"], AMPLE_SLACK):
                return []
        if self._mute_of(slot) or not self._ledger.admit(self._next_number(), judgement):
            return []
        row["alerted_at"] = now
        why, wait = self._explain(slot, judgement)
        return [self._raise("emerging", slot, reasons=why, time_to_major=wait, outcome="pending")]

    def sightings(self, posts: Sequence[Post]) -> dict[int, list[WatchRule]]:
        """The watch rules that posts match, by the place of the post."""
        found: dict[int, list[WatchRule]] = {}
        for rule in self._rules:
            for place in matches(rule, posts, self._ours):
                found.setdefault(place, []).append(rule)
        return found

    def report(self, matched: list[WatchRule], topic: int) -> list[Alert]:
        """Raise a `watch` alert for the latest post, unless that would nag."""
        serial, now, topic = int(self._clock["posts"]), float(self._clock["now"]), self._survivor(topic)
        post, scales = self._kept.by_serial[serial], (self._clock["window_length"], self._clock["major_span"])
        if self._is_muted(post) or (topic != NO_TOPIC and self._mute_of(slot_of(topic))):
            return []
        fired = [
            rule
            for rule in matched
            if fire(self.record.triage.firings, Firing(self._rules[rule], topic, now), *scales, self._survivor)
        ]
        if not fired:
            return []
        if topic != NO_TOPIC:
            alert = self._views.alert(self._next_number(), "watch", slot_of(topic))
        else:
            words, cited = found_words(fired, post), self._kept.ids([serial])
            alert = Alert(self._next_number(), moment(now), "watch", NO_TOPIC, 0, words, _NO_SIGNALS, cited)
        why = tuple(dict.fromkeys(reason(rule, post) for rule in fired))
        return [self._keep(self.triage.watched(replace(alert, reasons=why), fired), self._kept.shown([serial]))]

    def follow_up(self, topic: int) -> list[Alert]:
        """Raise any `update` or `persistent` alert that the latest post, which went to this topic, calls for."""
        turn = self.triage.turn(None if topic == NO_TOPIC else slot_of(self._survivor(topic)))
        if not turn or self._mute_of(turn.slot) or any(map(self._is_muted, self._kept.shown([turn.lead]))):
            return []
        return [self._raise(turn.kind, turn.slot, turn, reasons=(turn.reason,))]

    def take_headlines(self) -> tuple[Post, ...]:
        """Of the alerts since this was last asked."""
        headlines, self._headlines = tuple(self._headlines), []
        return headlines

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
        slot = slot_of(topic.id)
        return replace(topic, muted=bool(self._mute_of(slot)), label=self.triage.label(slot))

    def explained(self, detail: TopicDetail) -> TopicDetail:
        slot, judgements = slot_of(detail.topic.id), np.zeros(1, JUDGEMENT)
        examine_slot(self._state, self.judge.predictor, self._bench, slot, judgements)
        judgements["topic"] = detail.topic.id
        why, wait = self._explain(slot, judgements[0])
        is_open = self._rows[slot]["major_at"] == NEVER and detail.topic.probability > 0
        verdict = self._verdict(detail, judgements[0])
        detail = replace(detail, topic=self.marked(detail.topic), strands=self.triage.story_of(detail.topic.id)[1])
        return replace(detail, reasons=why, time_to_major=wait if is_open else None, verdict=verdict)

    def _verdict(self, detail: TopicDetail, judgement: Row) -> str:
        topic, slack = detail.topic, AMPLE_SLACK if self._learner else float(judgement["slack"])
        needed = bar(self.record.controls.probability, topic.recurs is not None, slack)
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
            timing = "so late a warning" if slack < 0 else "so early a warning" if slack > AMPLE_SLACK else "an alert"
            what = f"a story that recurs {topic.recurs}" if topic.recurs else timing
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

    def _raise(self, kind: AlertKind, slot: int, turn: Turn | None = None, **details: Any) -> Alert:
        alert = self.triage.graded(replace(self._views.alert(self._next_number(), kind, slot), **details), slot, turn)
        if lead := self._kept.shown([turn.lead if turn else NO_POST]):
            return self._keep(alert, lead)
        posts = filter(None, [self._views.headline(slot), *self._views.latest_posts(slot)])
        return self._keep(alert, sorted(posts, key=lambda post: -sum(word in post.text for word in alert.words)))

    def _keep(self, alert: Alert, headlines: Sequence[Post]) -> Alert:
        """The first of the posts, if there are any, is its headline."""
        for headline in headlines[:1]:
            alert = replace(alert, headline_id=headline.id)
            self._headlines.append(headline)
        self._alerts[:] = [*self._alerts[1 - _KEPT_ALERTS :], alert]
        return alert

    def _next_number(self) -> int:
        return self._alerts[-1].number + 1 if self._alerts else 1

    def _followed(self, alert: Alert) -> Alert:
        topic = self._survivor(alert.topic)
        return alert if topic == alert.topic else replace(alert, topic=topic)

    def _set_rules(self) -> None:
        given = (*self._config.watch.rules, *map(parse_rule, self.record.controls.watch_rules))
        self._rules, profile = {rule: spell_rule(rule) for rule in given}, self._config.profile
        self._state.sentry.duty["is_on"] = bool(given or profile.accounts or profile.keywords)

    def _set_dials(self) -> None:
        self.judge.dials[0] = self.record.controls.probability, self._ledger.shift, self._learner is not None
