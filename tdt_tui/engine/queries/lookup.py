"""Ask about live topics by id."""

from collections.abc import Callable

import numpy as np

from tdt_tui.engine.alerts.desk import Desk
from tdt_tui.engine.commands import Controls
from tdt_tui.engine.compiled import TINY, Ints
from tdt_tui.engine.snapshot import Topic
from tdt_tui.engine.state import State
from tdt_tui.engine.text.vocabulary import TERMS
from tdt_tui.engine.themes.tracker import ThemeTracker
from tdt_tui.engine.topics.clusterer import centre
from tdt_tui.engine.topics.table import live_slots, slot_of
from tdt_tui.engine.views import TopicViews
from tdt_tui.posts import Post

_LEAST_RELATED_POSTS = 3
_LEAST_COSINE = 0.08


class Lookup:
    def __init__(
        self, state: State, views: TopicViews, desk: Desk, themes: ThemeTracker, survivor: Callable[[int], int]
    ) -> None:
        self.survivor = survivor
        self._state, self._views, self._desk, self._themes = state, views, desk, themes
        self._clock, self._topics = state.clock[0], state.topics

    @property
    def now(self) -> float:
        return float(self._clock["now"])

    @property
    def posts(self) -> int:
        return int(self._clock["posts"])

    @property
    def window(self) -> float:
        return float(self._clock["window_length"])

    def controls(self) -> Controls:
        return self._desk.controls()

    def ranked(self) -> Ints:
        """Every live topic, hottest first."""
        return np.asarray(self._topics.heads["id"][self._views.ranked()])

    def largest(self, topics: Ints, most: int) -> Ints:
        sizes = self._topics.rows["size"][slot_of(topics)]  # type: ignore[arg-type]
        return topics[np.argsort(-sizes, stable=True)[:most]]

    def in_state(self, topics: Ints, start: str) -> Ints:
        """Those whose state begins so."""
        states = self._views.states(slot_of(topics))  # type: ignore[arg-type]
        return topics[np.char.startswith(states, start)]

    def has_begun(self, topic: int) -> bool:
        return bool(topic <= self._topics.last_id[0])

    def is_live(self, topic: int) -> bool:
        head = self._topics.heads[slot_of(topic)]
        return bool(topic and head["id"] == topic and self.now - head["last_seen"] <= head["life"])

    def topic(self, topic: int) -> Topic:
        return self._desk.marked(self._views.topic(slot_of(topic)))

    def story(self, topic: int) -> tuple[int, ...]:
        """This topic, and any others that have been alerted as the same story."""
        return self._desk.triage.story_of(topic)[0] or (topic,)

    def headline(self, topic: int) -> Post | None:
        return self._views.headline(slot_of(topic)) if self.is_live(topic) else None

    def themes(self, topic: int) -> dict[int, float]:
        return dict(self._themes.mixture(centre(self._topics, slot_of(topic))))

    def alike(self, topic: int, most: int) -> list[tuple[int, float]]:
        """Other topics with the cosine of their centre to this one's, nearest first."""
        topics, slot = self._topics, slot_of(topic)
        slots = live_slots(topics, self.now)
        slots = slots[(topics.rows["size"][slots] >= _LEAST_RELATED_POSTS) & (slots != slot)]
        own, dense = centre(topics, slot), np.zeros(TERMS, np.float32)
        dense[own.terms] = own.weights
        in_use = np.arange(topics.centre_terms.shape[1]) < topics.rows["terms"][slots, None]
        dots = (dense[topics.centre_terms[slots]] * topics.centre_weights[slots] * in_use).sum(axis=1)
        cosines = dots / np.sqrt(topics.rows["squared_norm"][slots] * topics.rows["squared_norm"][slot] + TINY)
        nearest = np.argsort(-cosines)[: min(most, int((cosines >= _LEAST_COSINE).sum()))]
        return list(zip(topics.heads["id"][slots[nearest]].tolist(), cosines[nearest].tolist(), strict=True))

    def past_rates(self, topic: int, points: int) -> tuple[tuple[float, ...], ...]:
        return self._views.past_rates(slot_of(topic), points)
