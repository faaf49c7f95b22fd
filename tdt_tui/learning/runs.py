"""A stream as the engine judged it, with what then became of each topic."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdt_tui.config import Config
from tdt_tui.engine.alerts.predictor import HORIZON_SPANS
from tdt_tui.engine.compiled import Floats, Ints, Table
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.merges import Merges
from tdt_tui.engine.snapshot import Scales
from tdt_tui.posts import Post

NO_ROW = -1


@dataclass(frozen=True)
class Run:
    judgements: Table  # In order. Their `merges` count from the start of the run.
    merges: Ints
    scales: Scales  # At the end.
    times: Floats  # This and the next two have an item for each post.
    topics: Ints  # At arrival.
    labels: list[str | None]
    places: dict[str, int]  # Of the posts that were asked for by id.

    def survivor(self, topic: int, merges: int) -> int:
        """What a topic had become after so many merges."""
        while (merge := self._merge_of.get(topic)) and merge[1] < merges:
            topic = merge[0]
        return topic

    def final(self, topics: Ints) -> Ints:
        return self._merges.survivors(topics)

    @cached_property
    def stories(self) -> Ints:
        """The topic that each judgement's topic ended as."""
        return self.final(self.judgements["topic"])

    @cached_property
    def major_rows(self) -> Ints:
        """For each judgement, the later one at which its topic became major within the horizon, or NO_ROW."""
        rows, found = self.judgements, np.full(len(self.judgements), NO_ROW)
        order = np.argsort(self.stories, kind="stable")
        in_order = self.stories[order]
        for major in np.flatnonzero(rows["is_major"]).tolist():
            story, end = self.stories[major], rows[major]
            same = order[np.searchsorted(in_order, story) : np.searchsorted(in_order, story, "right")]
            same = same[(same < major) & ~rows["is_major"][same]]
            for row in same[end["time"] - rows["time"][same] <= HORIZON_SPANS * rows["major_span"][same]].tolist():
                if self._became(int(rows["topic"][row]), end):
                    found[row] = major
        return found

    @cached_property
    def is_decided(self) -> Table:
        """Which judgements are predictions with a known outcome. Those near the end of the stream have none."""
        rows = self.judgements
        return ~rows["is_major"] & (rows["time"] + rows["major_span"] / 2 <= self.times.max())

    def _became(self, topic: int, major: Table) -> bool:
        """A topic that was folded into one already major did not become so."""
        return bool(self.survivor(topic, major["merges"]) == major["topic"])

    @cached_property
    def _merge_of(self) -> dict[int, tuple[int, int]]:
        return {absorbed: (survivor, number) for number, (absorbed, survivor) in enumerate(self.merges.tolist())}

    @cached_property
    def _merges(self) -> Merges:
        merges = Merges()
        merges.add(self.merges)
        return merges


def record_run(batches: Iterable[Sequence[Post]], config: Config, post_ids: Collection[str] = ()) -> Run:
    engine, judgements, merges, topics, times = Engine(config), [], [], [], []
    labels: list[str | None] = []
    places: dict[str, int] = {}
    merged = 0
    engine.judge_thoroughly()
    for posts in batches:
        update = engine.feed(posts)
        update.judgements["merges"] += merged
        merged += len(update.merges)
        judgements.append(update.judgements)
        merges.append(update.merges)
        topics.append(update.topics)
        times.append(np.array([post.created_at.timestamp() for post in posts]))
        if post_ids:
            places |= {post.id: place for place, post in enumerate(posts, len(labels)) if post.id in post_ids}
        labels += [post.label for post in posts]
    rows = np.concatenate(judgements)
    for unset in ("log_odds", "features", "is_ritual", "slack"):
        rows[unset][rows["is_major"]] = 0
    scales = engine.snapshot(0).scales
    return Run(rows, np.concatenate(merges), scales, np.concatenate(times), np.concatenate(topics), labels, places)
