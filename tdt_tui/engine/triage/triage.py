"""Follow alerted stories: label them, give their alerts a level, and notice when they turn."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from tdt_tui.config import LEVELS, WatchRule
from tdt_tui.durations import DAY, format_duration
from tdt_tui.engine.compiled import Ints, Table
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.postlog import LOGGED_POSTS, NO_POST, NO_TOPIC, latest_serials
from tdt_tui.engine.snapshot import Alert, AlertKind, Label, Strand
from tdt_tui.engine.state import State
from tdt_tui.engine.topics.table import NEVER, slot_of
from tdt_tui.engine.triage.levels import Case, level_of, level_of_update
from tdt_tui.engine.triage.rules import Firing
from tdt_tui.engine.triage.sentry import (
    LABELLED_POSTS,
    LARGE_ACCOUNT,
    LEAST_FOLLOWERS,
    MASS_TAGGING,
    OLD_TOPIC,
    OURS,
    STRAND,
    half_life,
    least_strand,
)
from tdt_tui.engine.triage.stories import Stories, Story
from tdt_tui.engine.triage.tone import tone_of
from tdt_tui.engine.triage.wording import Wording
from tdt_tui.engine.views import TopicViews, moment

MOST_UPDATES_A_DAY = 5
_RECENT_POSTS = 4096  # A strand's first post is looked for among these.
_SAMPLED_POSTS = 100
_SAME_STORY, _SAME_SUBJECT = 0.4, 0.75  # What a topic's posts, or a strand's first, must owe a story to be part of it.
_STRAND_SHARE = 0.1  # Of the story's fresh posts.
_OUR_STRAND = 4  # The organisation's own post must spread so many times as fast to be news to it.
_SHARP_STRAND = 3
_REST_HALF_LIVES = 1 / 3
_FATIGUE_HALF_LIVES = 8
_KEPT_STRANDS = 12
_STRAND_WORDS = 4
_MUCH_LARGER = 3
_PAGE_SPANS = 7
_PERSISTENT_DAYS, _PERSISTENT_AUTHORS = 4, 0.4  # In the last week; the second is a share of the major threshold.
_WEEK_POSTS = 4096


class TriageRecord(msgspec.Struct):
    stories: list[Story] = []
    firings: list[Firing] = []


class Turn(NamedTuple):
    """Grounds for an alert."""

    kind: AlertKind
    slot: int
    reason: str
    lead: int  # The serial number of the post that stands for it.
    story: Story | None = None
    strand: Strand | None = None


class Triage:
    def __init__(
        self, record: TriageRecord, state: State, views: TopicViews, kept: KeptPosts, survivor: Callable[[int], int]
    ) -> None:
        self._record, self._state, self._views, self._kept, self._survivor = record, state, views, kept, survivor
        self._stories = Stories(record.stories, state.topics, survivor)
        self._clock, self._duty, self._rows = state.clock[0], state.sentry.duty[0], state.topics.rows

    @property
    def is_called(self) -> bool:
        return bool(self._duty["calls"])

    def follow_merges(self) -> None:
        self._stories.follow_merges()
        self._record.firings[:] = [past._replace(topic=self._survivor(past.topic)) for past in self._record.firings]

    def serials(self) -> Ints:
        """The posts that may yet lead a strand."""
        return np.arange(self._clock["posts"] - _RECENT_POSTS, self._clock["posts"]) + 1

    def label(self, slot: int) -> Label | None:
        if not self._duty["is_on"]:
            return None
        serials = self._chain(slot, _SAMPLED_POSTS)
        return self.label_of(serials[serials > self._clock["posts"] - LABELLED_POSTS])

    def label_of(self, serials: Ints) -> Label | None:
        """What at least half of these posts are."""
        labels = self._state.sentry.labels[serials % LABELLED_POSTS]
        if 2 * np.count_nonzero(labels & OURS) >= len(labels) > 0:
            return "ours"
        return "mass tagging" if 2 * np.count_nonzero(labels & MASS_TAGGING) >= len(labels) > 0 else None

    def story_of(self, topic: int) -> tuple[tuple[int, ...], tuple[Strand, ...]]:
        """The topics of its story, and the strands."""
        story = self._stories.holding(topic)
        return (tuple(self._stories.topics_of(story)), tuple(story.strands)) if story else ((), ())

    def graded(self, alert: Alert, slot: int, turn: Turn | None = None) -> Alert:
        """An alert about a whole topic, now that it is certain to be raised."""
        if not self._duty["is_on"]:
            return alert
        now, alert = float(self._clock["now"]), replace(alert, label=self.label(slot))
        if alert.kind == "persistent":
            self._state.sentry.bars[slot]["size"] = np.iinfo(np.int64).max
            return replace(alert, level="digest")
        story = turn.story if turn and turn.story else self._story_for(alert, slot)
        span, topics = float(self._rows[slot]["major_span"]), self._stories.topics_of(story)
        watched = (past.topic for past in self._record.firings if now - past.time <= span)
        case = Case(
            alert.label,
            tone=lambda: tone_of(self._views.latest_posts(slot)),
            is_major=bool(self._rows[slot]["major_at"] != NEVER),
            is_watched=any(self._survivor(topic) in topics for topic in watched),
            has_paged=story.paged_at is not None and now - story.paged_at < _PAGE_SPANS * span,
        )
        level, why = level_of_update(case, self._is_sharp(turn)) if turn else level_of(case)
        if level == "page":
            story.paged_at = now
        if turn:
            story.updates = [*story.updates[1 - MOST_UPDATES_A_DAY :], now]
        if turn and turn.strand:
            story.strands[story.strands.index(turn.strand)] = replace(turn.strand, alert=alert.number)
            alert = replace(alert, words=tuple(dict.fromkeys((*turn.strand.words[:3], *alert.words[:3]))))
        return replace(alert, level=level, story=story.number, reasons=(*alert.reasons, *filter(None, [why])))

    def watched(self, alert: Alert, fired: list[WatchRule]) -> Alert:
        """A `watch` alert has the highest level of its rules. It is labelled by its own post, not by its topic."""
        label, story = self.label_of(np.array([self._clock["posts"]])), self._stories.holding(alert.topic)
        level = min((rule.level for rule in fired), key=LEVELS.index)
        level = "desk" if label == "mass tagging" and level == "page" else level
        return replace(alert, level=level, label=label, story=story.number if story else 0)

    def turn(self, slot: int | None) -> Turn | None:
        """Look at what the latest post, which went to this slot, calls for."""
        calls, self._duty["calls"] = int(self._duty["calls"]), 0
        turns = [
            self._strand() if calls & STRAND else None,
            self._account(slot) if slot is not None and calls & LARGE_ACCOUNT else None,
            self._persistence(slot) if slot is not None and calls & OLD_TOPIC else None,
        ]
        return next(filter(None, turns), None)

    def _story_for(self, alert: Alert, slot: int) -> Story:
        now = float(self._clock["now"])
        story = self._stories.holding(alert.topic)
        if not story:
            story, debt = self._stories.creditor(Wording(self._state, self._views.latest_posts(slot)).debts())
            if not story or debt < _SAME_STORY:
                story = self._stories.open(Story(alert.number, now, [alert.topic]))
            story.add(alert.topic)
        followers = self._entries(self._chain(slot, _WEEK_POSTS))["followers"]
        story.followers = max(story.followers, int(followers.max(initial=0)))
        return story

    def _strand(self) -> Turn | None:
        clock, duty, heads = self._clock, self._duty, self._state.topics.heads
        lead = int(duty["lead"] if clock["posts"] - duty["lead"] < _RECENT_POSTS else clock["posts"])
        home, size, posts = self._survivor(int(duty["owner"])), float(duty["strand"]), self._kept.shown([lead])
        if not posts or home == NO_TOPIC or heads[slot_of(home)]["id"] != home:
            return None
        if not duty["is_thread"] and self._state.log[lead % LOGGED_POSTS]["topic"] != home:
            return None  # The post only happens to share the word.
        story, wording = self._stories.holding(home), cache(lambda: Wording(self._state, posts))
        if not story:
            story, debt = self._stories.creditor(wording().debts())
            story = story if debt >= _SAME_SUBJECT else None
        if not story or duty["since"] <= story.opened:  # What opened a story is no turn in it.
            return None
        topics = self._stories.topics_of(story)
        if size < _STRAND_SHARE * self._fresh_posts({*topics, home}):
            return None
        label, (post_id,) = self.label_of(np.array([lead])), self._kept.ids([lead])
        words = wording().novelties(_STRAND_WORDS)
        strand = self._noted(story, Strand(moment(clock["now"]), words, post_id, round(size), label))
        if strand.alert or not strand.words or size < self._bar(story, label):
            return None
        live = [slot_of(topic) for topic in topics if heads[slot_of(topic)]["id"] == topic]
        main = max([] if home in topics else live, key=lambda slot: self._rows[slot]["size"], default=slot_of(home))
        why = f"a new strand has drawn about {round(size):,} posts in {format_duration(half_life(clock) * 1.5)}"
        return Turn("update", main, why, lead, story, strand)

    def _fresh_posts(self, topics: set[int]) -> float:
        """Faded as a strand's are."""
        log, places = self._state.log, self.serials()[-self._clock["posts"] :] % LOGGED_POSTS
        recent = log["topic"][places]
        times = np.concatenate([log["time"][places[recent == topic]] for topic in sorted(topics)])
        return float(np.exp2((times - self._clock["now"]) / half_life(self._clock)).sum())

    def _bar(self, story: Story, label: Label | None) -> float:
        """Each update raises it for a while, which keeps the day's last ones for the largest turns."""
        ages = (self._clock["now"] - np.array(story.updates)) / half_life(self._clock)
        if label == "mass tagging" or not self._has_room(story) or (ages < _REST_HALF_LIVES).any():
            return np.inf
        fatigue = np.exp2(-ages / _FATIGUE_HALF_LIVES).sum()
        return float(least_strand(self._clock) * 2**fatigue * (_OUR_STRAND if label == "ours" else 1))

    def _noted(self, story: Story, strand: Strand) -> Strand:
        """A strand that is reported again, perhaps by another of its words, has grown."""
        for place, known in enumerate(story.strands):
            is_recent = (strand.time - known.time).total_seconds() < self._clock["major_span"] / 2
            if known.post_id == strand.post_id or (is_recent and set(known.words[:2]) & set(strand.words)):
                lead = known if known.alert or strand.posts < known.posts else strand
                story.strands[place] = replace(lead, time=known.time, posts=max(known.posts, strand.posts))
                return story.strands[place]
        if len(story.strands) == _KEPT_STRANDS:
            story.strands.remove(min(story.strands[: _KEPT_STRANDS // 2], key=lambda known: known.alert > 0))
        story.strands.append(strand)
        return strand

    def _account(self, slot: int) -> Turn | None:
        serial, bars = int(self._clock["posts"]), self._state.sentry.bars[slot]
        story = self._stories.holding(int(bars["topic"]))
        if not story or self.label_of(np.array([serial])):
            return None
        before, followers = story.followers, int(self._state.log[serial % LOGGED_POSTS]["followers"])
        story.followers = max(before, followers)
        bars["followers"] = max(story.followers + 1, LEAST_FOLLOWERS)
        if followers < _MUCH_LARGER * before or not self._has_room(story):
            return None
        why = f"an account with {followers:,} followers has joined; the largest before had {before:,}"
        return Turn("update", slot, why, serial, story)

    def _persistence(self, slot: int) -> Turn | None:
        row, now = self._rows[slot], self._clock["now"]
        self._state.sentry.bars[slot]["size"] = row["size"] * 1.1 + 1
        entries = self._entries(self._chain(slot, _WEEK_POSTS))
        week = entries[now - entries["time"] < 7 * DAY]
        _, firsts = np.unique(week["author"][::-1], return_index=True)
        _, newcomers = np.unique((now - week["time"][::-1][firsts]) // DAY, return_counts=True)
        # Neither a burst with a long tail, nor a few regulars.
        is_steady = len(newcomers) >= _PERSISTENT_DAYS and 2 * newcomers.max() <= len(firsts)
        if not is_steady or len(firsts) < _PERSISTENT_AUTHORS * row["major_posts"] or row["flood"]:
            return None
        why = f"slow but persistent: {len(firsts):,} authors on {len(newcomers)} of the last 7 days"
        return Turn("persistent", slot, why, NO_POST)

    def _is_sharp(self, turn: Turn) -> bool:
        return not turn.strand or turn.strand.posts >= _SHARP_STRAND * least_strand(self._clock)

    def _has_room(self, story: Story) -> bool:
        return len(story.updates) < MOST_UPDATES_A_DAY or self._clock["now"] - story.updates[0] > DAY

    def _chain(self, slot: int, most: int) -> Ints:
        """The serial numbers of a topic's latest posts, newest first."""
        serials = np.zeros((1, min(most, self._rows[slot]["size"])), np.int64)
        latest_serials(self._state.log, self._clock["posts"], self._rows["last_post"][[slot]], serials)
        return serials[0, : np.count_nonzero(serials)]

    def _entries(self, serials: Ints) -> Table:
        return self._state.log[serials % LOGGED_POSTS]
