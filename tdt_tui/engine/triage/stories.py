"""A story is the alerted topics that tell the same news, with the turns that it has taken."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from operator import itemgetter

import msgspec

from tdt_tui.engine.snapshot import Strand
from tdt_tui.engine.topics.table import Topics, slot_of

_MOST_STORIES = 200
_MOST_TOPICS = 16  # In a story.


class Story(msgspec.Struct):
    number: int  # Of its first alert.
    opened: float
    topics: list[int]
    followers: int = 0  # Of the largest outside account in it so far.
    paged_at: float | None = None
    updates: list[float] = []  # The times of the latest.
    strands: list[Strand] = []

    def add(self, topic: int) -> None:
        if topic not in self.topics:
            self.topics = [*self.topics[: _MOST_TOPICS - 1], topic]


class Stories:
    """The list belongs to the desk's record, so it is only ever changed in place."""

    def __init__(self, stories: list[Story], topics: Topics, survivor: Callable[[int], int]) -> None:
        self._stories, self._topics, self._survivor = stories, topics, survivor

    def follow_merges(self) -> None:
        for story in self._stories:
            story.topics = self.topics_of(story)

    def topics_of(self, story: Story) -> list[int]:
        return list(dict.fromkeys(map(self._survivor, story.topics)))

    def holding(self, topic: int) -> Story | None:
        """The oldest, where merges have brought several together."""
        return next((story for story in self._stories if topic in map(self._survivor, story.topics)), None)

    def open(self, story: Story) -> Story:
        """Stories whose topics have all ended make way."""
        heads = self._topics.heads
        newest = heads["last_seen"][slot_of(story.topics[0])]

        def is_live(topic: int) -> bool:
            head = heads[slot_of(topic)]
            return bool(head["id"] == topic and newest - head["last_seen"] <= head["life"])

        kept = [other for other in self._stories if any(map(is_live, self.topics_of(other)))]
        self._stories[:] = [*kept[1 - _MOST_STORIES :], story]
        return story

    def creditor(self, debts: Mapping[int, float]) -> tuple[Story | None, float]:
        """The story whose topics are owed most, and how much."""
        owed: defaultdict[int, float] = defaultdict(float)
        for topic, debt in debts.items():
            owed[self._survivor(topic)] += debt
        totals = [(story, sum(owed[topic] for topic in self.topics_of(story))) for story in self._stories]
        return max(totals, key=itemgetter(1), default=(None, 0.0))
