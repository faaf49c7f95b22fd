"""The engine's interface: feed posts, receive alerts, read snapshots."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import accumulate, islice
from typing import Self

import numpy as np

from tdt_tui.config import Config
from tdt_tui.engine import checkpoint
from tdt_tui.engine.alerts.desk import Desk
from tdt_tui.engine.alerts.judge import new_bench
from tdt_tui.engine.backstage import CHUNK_POSTS, Backstage
from tdt_tui.engine.clock import HISTORY, pace, skip, tick
from tdt_tui.engine.commands import Command
from tdt_tui.engine.compiled import Ints, Table
from tdt_tui.engine.dispatch import with_fixed_types
from tdt_tui.engine.ingest import Rules, ingest
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.profile.names import ProfileNames
from tdt_tui.engine.queries.lookup import Lookup
from tdt_tui.engine.results import new_results
from tdt_tui.engine.snapshot import Alert, LearntProfile, Scales, Snapshot, Theme, TopicDetail
from tdt_tui.engine.state import new_state
from tdt_tui.engine.text.reading import Reading
from tdt_tui.engine.text.vocabulary import Weighting
from tdt_tui.engine.themes.factorisation import Matrix
from tdt_tui.engine.themes.mixtures import Coded, Mixture, mixture_of
from tdt_tui.engine.themes.tracker import ThemeTracker
from tdt_tui.engine.topics.clusterer import Clustering, centre
from tdt_tui.engine.topics.table import live_slots, slot_of
from tdt_tui.engine.views import TopicViews, moment
from tdt_tui.posts import Placed, Post

_KEPT_MERGES = 1 << 15


@dataclass(frozen=True, slots=True)
class Update:
    """What some posts led to. In `topics` and `themes`, which have an id for each post, 0 means none."""

    topics: Ints
    themes: Ints
    sizes: Ints  # Of each post's topic, just after it arrived.
    merges: Ints  # Rows of (absorbed topic, survivor), in order.
    alerts: tuple[Alert, ...]
    judgements: Table  # Each prediction made, with its inputs, for training.
    codes: Sequence[Coded]
    headlines: tuple[Post, ...]  # Those that the alerts name in `headline_id`.

    def mixture(self, index: int) -> Mixture:
        """Theme ids with their share of one of the posts, largest first."""
        return mixture_of(self.codes, range(len(self.themes))[index])


class Engine:
    """A function of the posts fed so far: how they are split into calls makes no difference. Not thread-safe."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = config or Config()
        self.on_themes: Callable[[datetime, tuple[Theme, ...]], None] | None = None  # Called at each theme update.
        self.on_theme_sample: Callable[[Sequence[Post], Matrix], None] | None = None  # Shown what each learns from.
        self._state = new_state(self.config)
        self._clock = self._state.clock[0]
        self._bench = new_bench(self._state)
        self.themes = ThemeTracker(self.config.themes, self._state.vocabulary)
        self._kept = KeptPosts()
        self._views = TopicViews(self._state, self._bench, self._kept)
        self._names = ProfileNames(self.config.profile, self._state, self._kept)
        self._desk = Desk(self.config, self._state, self._bench, self._views, self._kept, self._survivor)
        self._rules = Rules(Weighting(), Clustering(threshold=self.config.topics.threshold), self._desk.judge)
        self._merged_into: dict[int, int] = {}
        self._ingest = with_fixed_types(ingest)
        self.lookup = Lookup(self._state, self._views, self._desk, self.themes, self._survivor)

    def feed(self, posts: Sequence[Post], until_alert: bool = False, deletions: Placed = ()) -> Update:
        """Take the next posts of the stream. With `until_alert`, take only some, and none past one that alerts.

        `deletions` act among the posts, just where they came. Give them to `delete` afterwards, with any later ones.
        """
        notices = deque((self.lookup.posts + place, post_id) for place, post_id in deletions)
        with Backstage(posts[:CHUNK_POSTS] if until_alert else posts) as backstage:
            chunks = [self._feed_chunk(*chunk, notices, until_alert, backstage) for chunk in backstage.chunks()]
        if self._kept.is_untidy:
            self._sweep()
        if len(chunks) == 1:
            return chunks[0]
        for chunk, earlier in zip(chunks[1:], accumulate(len(chunk.merges) for chunk in chunks), strict=False):
            chunk.judgements["merges"] += earlier
        return Update(
            np.concatenate([chunk.topics for chunk in chunks]),
            np.concatenate([chunk.themes for chunk in chunks]),
            np.concatenate([chunk.sizes for chunk in chunks]),
            np.concatenate([chunk.merges for chunk in chunks]),
            tuple(alert for chunk in chunks for alert in chunk.alerts),
            np.concatenate([chunk.judgements for chunk in chunks]),
            tuple(coded for chunk in chunks for coded in chunk.codes),
            tuple(post for chunk in chunks for post in chunk.headlines),
        )

    def command(self, command: Command) -> None:
        """Obey an operator, from the next post on."""
        self._desk.obey(command)

    def tick(self, time: datetime) -> None:
        """Let time pass on a quiet stream: the source was heard from at `time`, and no post was missed."""
        window = self._clock["window"]
        tick(self._clock, time.timestamp())
        self._after_silence(window)

    def gap(self, start: datetime, end: datetime) -> None:
        """Pass over a time in which posts were missed."""
        window = self._clock["window"]
        skip(self._clock, start.timestamp(), end.timestamp())
        self._after_silence(window)

    def kept_posts(self) -> list[Post]:
        """Every post whose text the engine still holds."""
        return self._kept.shown(self._kept.by_serial)

    def delete(self, post_ids: Iterable[str]) -> None:
        """Stop showing posts that have been fed. Counts and past alerts stand."""
        if deleted := set(post_ids) - {""}:
            self._kept.delete(deleted)
            self._views.forget_words()
        if self._kept.is_untidy:
            self._sweep()

    def judge_thoroughly(self) -> None:
        """Fill in all of every judgement from now on, as training needs. Topics and alerts are the same."""
        self._rules = self._rules._replace(judge=self._rules.judge._replace(is_thorough=True))

    def update_themes(self) -> None:
        """Learn themes from the posts pooled so far. The engine does so itself as windows close."""
        learnt = self.themes.update()
        if learnt and self.on_theme_sample:
            self.on_theme_sample([self._kept.by_serial[serial] for serial in learnt[0].tolist()], learnt[1])
        if learnt and self.on_themes:
            self.on_themes(moment(self._clock["now"]), self.themes.describe(self._kept))

    def snapshot(self, topics: int = 50) -> Snapshot:
        """The stream as it stands, with so many of the leading topics."""
        clock = self._clock
        live, leading = self._views.leading(topics)
        windows = np.arange(max(clock["window"] - HISTORY + 1, 0), clock["window"] + 1)
        return Snapshot(
            time=moment(clock["now"]) if clock["posts"] else None,
            posts=int(clock["posts"]),
            pace=pace(clock),
            scales=Scales(float(clock["window_length"]), int(clock["major_posts"]), float(clock["major_span"])),
            volume=tuple(clock["volume"][windows % HISTORY].tolist()),
            live_topics=live,
            topics=tuple(map(self._desk.marked, leading)),
            themes=self.themes.describe(self._kept),
            alerts=self._desk.history(),
            score=self._desk.score(),
            profile=self.learnt_profile(),
            controls=self._desk.controls(),
        )

    def learnt_profile(self) -> LearntProfile:
        return self._names.describe()

    def inspect(self, topic: int) -> TopicDetail | None:
        """The topic, or the one that it has merged into; None once it has ended."""
        topic, topics = self._survivor(topic), self._state.topics
        slot = slot_of(topic)
        if topics.heads[slot]["id"] != topic or slot not in live_slots(topics, self._clock["now"]):
            return None
        return self._desk.explained(self._views.detail(slot, self.themes.mixture(centre(topics, slot))))

    def save(self, path: checkpoint.Target) -> None:
        """Write a checkpoint, which only this version of tdt can restore."""
        self._sweep()
        record = checkpoint.Record(self.config, self._kept.by_serial, self._desk.record, self._merged_into)
        checkpoint.write(path, record, self._arrays())

    @classmethod
    def restore(cls, path: checkpoint.Target) -> Self:
        """An engine that carries on exactly as the saved one would have."""
        record = checkpoint.read_record(path)
        engine = cls(record.config)
        checkpoint.fill(path, engine._arrays())
        engine._kept.by_serial = record.posts
        engine._desk.resume(record.desk)
        engine._merged_into = record.merged_into
        return engine

    def _feed_chunk(
        self,
        posts: Sequence[Post],
        reading: Reading,
        notices: deque[tuple[int, str]],
        until_alert: bool,
        backstage: Backstage,
    ) -> Update:
        results = new_results(len(posts))
        progress = results.progress[0]
        first_serial, themes = int(self._clock["posts"]) + 1, np.zeros(len(posts), np.int64)
        self._kept.add(first_serial, posts)
        alerts: list[Alert] = []
        codes: list[Coded] = []
        done = merged = 0

        def follow_themes(start: int, end: int) -> None:
            codes.extend(self.themes.follow(first_serial, reading.posts, results, range(start, end), themes))

        # Whoever is shown each update must find the whole engine at that moment. Otherwise themes can trail behind.
        is_observed = bool(self.on_themes or self.on_theme_sample)
        sightings = self._desk.sightings(posts)
        watched = sorted((place + 1 for place in sightings), reverse=True)
        while done < len(posts) and not (until_alert and alerts):
            part = reading._replace(posts=reading.posts[: watched[-1]]) if watched else reading
            pause_from = done + self.themes.posts_wanted if is_observed else len(posts)
            self._ingest(self._state, self._rules, self._bench, part, results, pause_from)
            self._remember(results.merges[merged : progress["merges"]])
            merged = progress["merges"]
            start, done = done, int(progress["posts"])
            while notices and notices[0][0] < first_serial + done - 1:
                self._kept.delete([notices.popleft()[1]])
                self._views.forget_words()
            if is_observed:
                follow_themes(start, done)
            if progress["alert"]:
                alerts += self._desk.consider(int(progress["slot"]), results.judgements[progress["judgements"] - 1])
            elif progress["window_closed"]:
                self.update_themes()
            if watched and done == watched[-1]:
                alerts += self._desk.report(sightings[watched.pop() - 1], int(results.topics[done - 1]))
            if self._desk.triage.is_called:
                alerts += self._desk.follow_up(int(results.topics[done - 1]))
        if not is_observed:
            backstage.do(partial(follow_themes, 0, done))
        merges = results.merges[:merged].copy()
        judgements = results.judgements[: progress["judgements"]].copy()
        topics, sizes = results.topics[:done], results.sizes[:done]
        headlines = self._desk.take_headlines()
        return Update(topics, themes[:done], sizes, merges, tuple(alerts), judgements, codes, headlines)

    def _after_silence(self, window_before: int) -> None:
        if self._clock["window"] != window_before and not self.themes.posts_wanted:
            self.update_themes()

    def _remember(self, merges: Ints) -> None:
        self._merged_into.update(merges.tolist())
        if len(self._merged_into) > 2 * _KEPT_MERGES:
            self._desk.follow_merges()
            self._merged_into = dict(islice(self._merged_into.items(), _KEPT_MERGES, None))

    def _survivor(self, topic: int) -> int:
        while topic in self._merged_into:
            topic = self._merged_into[topic]
        return topic

    def _sweep(self) -> None:
        holders = self._views, self.themes, self._names, self._desk.triage
        wanted = np.concatenate([holder.serials() for holder in holders])
        self._kept.sweep(np.unique(wanted).tolist())

    def _arrays(self) -> dict[str, Table]:
        return dict(
            [*checkpoint.named_arrays(self._state, "stream"), *checkpoint.named_arrays(self.themes.state, "themes")]
        )
