"""Describe topics for people. Nothing here changes the engine's state."""

from datetime import UTC, datetime
from typing import Literal

import numpy as np

from tdt_tui.durations import HOUR
from tdt_tui.engine.alerts.judge import Bench
from tdt_tui.engine.clock import HISTORY
from tdt_tui.engine.compiled import Ints, Row, Table, kernel
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.postlog import LOGGED_POSTS, NO_POST, latest_serials
from tdt_tui.engine.profile.authority import weigh_authority
from tdt_tui.engine.signals import measure
from tdt_tui.engine.snapshot import Alert, AlertKind, Signals, Topic, TopicDetail
from tdt_tui.engine.state import State
from tdt_tui.engine.topics.clusterer import HEAT_HALF_LIFE_BEATS, centre, cooling
from tdt_tui.engine.topics.labels import weighted_words
from tdt_tui.engine.topics.table import NEVER, NO_RHYTHM, live_slots
from tdt_tui.posts import Post

CITED_POSTS = 20
_CITABLE_POSTS = 1 << 18  # The stream's latest. Without this bound, thousands of live topics would hold a gigabyte.
_LABEL_WORDS = 6
_DETAIL_WORDS = 12
_CACHED_LABELS = 4000
_FADING_BEATS = 6
_RITUAL_RANK = 0.5
_RHYTHMS: tuple[Literal["daily", "weekly"] | None, ...] = (None, "daily", "weekly")
_FLOODS: tuple[Literal["copy-paste", "one account"] | None, ...] = (None, "copy-paste", "one account")


def moment(time: float) -> datetime:
    return datetime.fromtimestamp(time, UTC)


class TopicViews:
    def __init__(self, state: State, bench: Bench, kept: KeptPosts) -> None:
        self._state, self._bench, self._kept = state, bench, kept
        self._clock, self._heads, self._rows = state.clock[0], state.topics.heads, state.topics.rows
        self._labels: dict[tuple[int, int], tuple[str, ...]] = {}

    def forget_words(self) -> None:
        self._labels.clear()

    def leading(self, most: int) -> tuple[int, tuple[Topic, ...]]:
        """The number of live topics, and the hottest."""
        slots = self.ranked()
        return len(slots), tuple(map(self.topic, slots[:most].tolist()))

    def ranked(self) -> Ints:
        """Live slots, hottest first. Repetition does not count, so a flood ranks as its few voices."""
        slots = live_slots(self._state.topics, self._clock["now"])
        left = cooling(self._clock["now"] - self._heads["last_seen"][slots], self._clock["beat"])
        rank = self._rows["heat"][slots] * left * self._rows["voices"][slots] * (1 - 0.9 / self._rows["size"][slots])
        rank[self._rows["rhythm"][slots] != NO_RHYTHM] *= _RITUAL_RANK
        return slots.take(np.argsort(-rank, kind="stable"))

    def detail(self, slot: int, themes: tuple[tuple[int, float], ...]) -> TopicDetail:
        row, topic = self._rows[slot], self.topic(slot)
        return TopicDetail(
            topic=topic,
            weights=tuple(self._words(slot, _DETAIL_WORDS)),
            first_post=next(iter(self._kept.shown([row["first_post"]])), None),
            latest_posts=tuple(self.latest_posts(slot)),
            major_posts=int(row["major_posts"]),
            major_span=float(row["major_span"]),
            posts_in_span=int(self._measure(slot)["in_span"][0]),
            alerted_at=None if row["alerted_at"] == NEVER else moment(row["alerted_at"]),
            major_at=None if row["major_at"] == NEVER else moment(row["major_at"]),
            themes=themes,
        )

    def alert(self, number: int, kind: AlertKind, slot: int) -> Alert:
        return Alert(
            number=number,
            time=moment(self._clock["now"]),
            kind=kind,
            topic=int(self._heads[slot]["id"]),
            probability=float(self._rows[slot]["probability"]),
            words=tuple(word for word, _ in self._words(slot, _LABEL_WORDS)),
            signals=self._signals(slot, self._measure(slot)),
            post_ids=self._kept.ids(reversed(self._latest(slot))),
        )

    def latest_posts(self, slot: int) -> list[Post]:
        """Oldest first."""
        return self._kept.shown(reversed(self._latest(slot)))

    def serials(self) -> Ints:
        """Every post that a live topic may show or cite."""
        slots = live_slots(self._state.topics, self._clock["now"])
        latest = self._latest_of(self._rows["last_post"][slots])
        return np.concatenate(
            [latest[latest != NO_POST], self._rows["first_post"][slots], self._rows["headline"][slots]]
        )

    def topic(self, slot: int) -> Topic:
        head, row, measures = self._heads[slot], self._rows[slot], self._measure(slot)
        key = (int(head["id"]), int(row["last_post"]))
        if key not in self._labels:
            if len(self._labels) > _CACHED_LABELS:
                self._labels.clear()
            self._labels[key] = tuple(word for word, _ in self._words(slot, _LABEL_WORDS))
        return Topic(
            id=key[0],
            words=self._labels[key],
            headline=self.headline(slot),
            state=self.states(np.array([slot]))[0].item(),
            flood=_FLOODS[row["flood"]],
            recurs=_RHYTHMS[row["rhythm"]],
            probability=float(row["probability"]),
            signals=self._signals(slot, measures),
            history=tuple(measures["history"][: min(self._clock["window"] + 1, HISTORY)][::-1].tolist()),
            first_seen=moment(row["first_seen"]),
            last_seen=moment(head["last_seen"]),
        )

    def headline(self, slot: int) -> Post | None:
        posts = self._kept.shown([self._rows[slot]["headline"]]) or self._kept.shown(self._latest(slot))
        return posts[0] if posts else None

    def states(self, slots: Ints) -> Table:
        is_quiet = self._clock["now"] - self._heads["last_seen"][slots] > _FADING_BEATS * self._clock["beat"]
        active = np.where(self._rows["alerted_at"][slots] == NEVER, "growing", "emerging")
        return np.where(self._rows["major_at"][slots] != NEVER, "major", np.where(is_quiet, "fading", active))

    def past_rates(self, slot: int, points: int) -> tuple[tuple[float, ...], ...]:
        """f1 to f6 as evenly spaced windows of its life closed. f4 and f5 are held against today's profile."""
        state, row = self._state, self._rows[[slot]]
        serials = np.zeros((1, min(row["size"][0], LOGGED_POSTS)), np.int64)
        latest_serials(state.log, self._clock["posts"], row["last_post"].copy(), serials)
        oldest_first = serials[serials != NO_POST][::-1]
        if not len(oldest_first):
            return ()
        windows = state.log["window"][oldest_first % LOGGED_POSTS]
        then = state._replace(clock=state.clock.copy(), topics=state.topics._replace(rows=row))
        rates = []
        for window in np.unique(np.linspace(windows[0], self._clock["window"], points).round()):
            row["size"] = size = np.searchsorted(windows, window, side="right")
            then.clock["window"], row["last_post"] = window, oldest_first[size - 1]
            _measure_slot(then, 0, self._bench)
            rates.append((*self._bench.gauge.measures[0]["rates"].tolist(), *self._bench.balance.result[0].tolist()))
        return tuple(rates)

    def _signals(self, slot: int, measures: Row) -> Signals:
        row, now, beat = self._rows[slot], self._clock["now"], self._clock["beat"]
        heat = row["heat"] * cooling(now - self._heads[slot]["last_seen"], beat)
        f1, f2, f3 = measures["rates"].tolist()
        f4, f5, f6 = self._bench.balance.result[0].tolist()[:3]
        age = max(float(now - row["first_seen"]), 0.0)
        # Heat is a faded count, so it is divided by the equally faded time in which it built up.
        faded_time = HEAT_HALF_LIFE_BEATS * beat / np.log(2) * (1 - cooling(max(age, beat), beat))
        return Signals(
            f1=f1,
            f2=f2,
            f3=f3,
            f4=f4,
            f5=f5,
            f6=f6,
            size=int(row["size"]),
            authors=int(measures["authors"]),
            retweets=int(measures["retweets"]),
            age=age,
            pace=float(heat * HOUR / faded_time),
        )

    def _words(self, slot: int, most: int) -> list[tuple[str, float]]:
        row = self._rows[slot]
        posts = self._kept.shown([row["headline"], row["first_post"], *self._latest(slot)])
        norm = float(np.sqrt(row["squared_norm"]))
        words = weighted_words(self._state.vocabulary, centre(self._state.topics, slot), posts, most)
        return [(word, weight / norm) for word, weight in words]

    def _measure(self, slot: int) -> Row:
        _measure_slot(self._state, slot, self._bench)
        return self._bench.gauge.measures[0]

    def _latest(self, slot: int) -> list[int]:
        """Serial numbers, newest first."""
        serials = self._latest_of(self._rows["last_post"][[slot]])[0]
        return [serial for serial in serials.tolist() if serial != NO_POST]

    def _latest_of(self, last_posts: Ints) -> Ints:
        serials = np.zeros((len(last_posts), CITED_POSTS), np.int64)
        latest_serials(self._state.log, self._clock["posts"], last_posts, serials)
        serials[serials <= self._clock["posts"] - _CITABLE_POSTS] = NO_POST
        return serials


@kernel
def _measure_slot(state: State, slot: int, bench: Bench) -> None:
    measure(state.log, state.clock[0], state.topics.rows[slot], bench.gauge)
    weigh_authority(state, state.topics.rows[slot], bench.balance)
