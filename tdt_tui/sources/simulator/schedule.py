"""Starts conversations, and merges their posts in order of time."""

from collections import deque
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from heapq import heappop, heappush
from itertools import count
from math import inf

from tdt_tui.posts import Post
from tdt_tui.sources.simulator.conversations import Chatter, Conversation, Flood, SpamBurst, Story
from tdt_tui.sources.simulator.grammar import Rules, load, settle
from tdt_tui.sources.simulator.network import Network

SPAM_LABEL = "spam"

# The figures below hold at this pace. A busier stream has more stories, and they are larger and faster.
USUAL_POSTS_PER_HOUR = 150
STORIES_PER_HOUR = 0.9
CHATTER_SHARE = 0.56
SPAM_PERIOD_HOURS = 48

GOLDEN_RATIO = 0.618034
MAX_POPULATION = 50_000


class Schedule:
    def __init__(self, seed: int, start: datetime, posts_per_hour: float) -> None:
        self._network = network = Network(seed, start, min(int(40 * posts_per_hour) + 100, MAX_POPULATION))
        scale = posts_per_hour / USUAL_POSTS_PER_HOUR
        self._frequency, self._bulk, self._speed = scale**0.6, scale**0.4, max(scale, 1) ** 0.45
        self._due: list[tuple[float, int, Callable[[], Post | None]]] = []
        self._tiebreak = count()
        self._story_numbers = count(1)
        self._obscurity = 0.04 * network.chance()  # Near 0, so the first story takes off.
        self._idle_plots = deque(sorted(load("stories"), key=lambda _: network.chance()))

        self._begin(Chatter(network, network.rules, None, CHATTER_SHARE * posts_per_hour, inf))
        self._after(0.3 / self._frequency, self._begin_story)
        for first_hour, kind, per_hour, size in ((8, SpamBurst, 250, 140), (24, Flood, 30, 300)):
            delay = (first_hour + 4 * network.chance()) / self._frequency
            self._after(delay, partial(self._begin_spam, kind, per_hour, size))

    def run(self, hours: float) -> Iterator[Post]:
        while self._due[0][0] < hours:
            self._network.hour, _, step = heappop(self._due)
            if post := step():
                yield post

    def _after(self, hours: float, step: Callable[[], Post | None]) -> None:
        heappush(self._due, (self._network.hour + hours, next(self._tiebreak), step))

    def _begin(self, conversation: Conversation, plot: str | None = None) -> None:
        self._after(self._network.gap(conversation.pace()), partial(self._continue, conversation, plot))

    def _continue(self, conversation: Conversation, plot: str | None) -> Post:
        post = conversation.next_post()
        conversation.posted += 1
        if conversation.posted < conversation.size:
            self._begin(conversation, plot)
        elif plot:
            self._idle_plots.append(plot)
        return post

    def _begin_story(self) -> None:
        network = self._network
        # A plot serves one story at a time, so that live stories differ in their words.
        plot = self._idle_plots.popleft() if self._idle_plots else None
        wording = load("stories")[plot] if plot else load("posts")["improvised_story"]
        rules = self._with_facts("story_facts", wording)
        label = f"{plot or 'improvised'}-{next(self._story_numbers)}"

        size = 9 * (self._obscurity + 0.05) ** -1.5  # A power law, from 8 to 800.
        # Golden-ratio steps cover the range evenly, so every seed gets its share of large stories.
        self._obscurity = (self._obscurity + GOLDEN_RATIO + 0.06 * (network.chance() - 0.5)) % 1
        growth = 0.45 * 4 ** network.chance() * (size / 50) ** 0.15
        self._begin(Story(network, rules, label, growth * self._speed, size * self._bulk), plot)
        self._after(network.gap(STORIES_PER_HOUR * self._frequency), self._begin_story)

    def _begin_spam(self, kind: type[Conversation], per_hour: float, size: float) -> None:
        network, rules = self._network, self._with_facts("spam_facts", {})
        self._begin(kind(network, rules, SPAM_LABEL, per_hour * self._bulk * self._speed, size * self._bulk))
        delay = SPAM_PERIOD_HOURS * (0.9 + 0.4 * network.chance()) / self._frequency
        self._after(delay, partial(self._begin_spam, kind, per_hour, size))

    def _with_facts(self, table: str, wording: Rules) -> Rules:
        return settle(load("posts")[table], self._network.rules | wording, self._network.chance)
