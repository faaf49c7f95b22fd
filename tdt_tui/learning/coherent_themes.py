"""Sum up the themes that coherent NMF found over a whole run, for comparison with models fitted to all of it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from heapq import nlargest
from statistics import fmean

import numpy as np

from tdt_tui.engine.engine import Engine
from tdt_tui.engine.hashing import Key
from tdt_tui.engine.snapshot import Theme
from tdt_tui.engine.themes.tracker import TOP_WORDS
from tdt_tui.learning.theme_corpus import Corpus
from tdt_tui.learning.theme_fits import FittedTheme, ThemeFit
from tdt_tui.learning.theme_scores import diversity, npmi

_KEPT_LIVES = 2000
_SAME_WORDS = 4  # Top words in common, from which a theme is taken for another's return.


@dataclass(slots=True)
class _Life:
    theme: Theme  # At its busiest update.
    first_seen: datetime
    was_new: bool
    posts: float = 0.0
    busiest: float = 0.0
    weights: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))  # Posts times probability.
    spellings: dict[int, str] = field(default_factory=dict)

    def top_keys(self) -> list[int]:
        return nlargest(TOP_WORDS, self.weights, key=self.weights.__getitem__)


class ThemeLives:
    """Watches an engine's theme updates."""

    def __init__(self, engine: Engine) -> None:
        self._tracker = engine.themes
        self._lives: dict[int, _Life] = {}
        self._posts = 0
        engine.on_themes = self._add

    def fit(self, corpus: Corpus, most: int) -> ThemeFit:
        """The themes that drew the most posts, with their words averaged over those posts, scored on the corpus."""
        lives = nlargest(most, self._with_returns(), key=lambda life: life.posts)
        tops = [np.flatnonzero(np.isin(corpus.keys, np.array(life.top_keys(), Key))) for life in lives]
        scores = npmi(corpus.matrix, tops)
        themes = tuple(
            FittedTheme(
                id=life.theme.id,
                words=tuple((life.spellings[key], life.weights[key] / life.posts) for key in life.top_keys()),
                share=life.posts / self._posts,
                npmi=score,
                typical_posts=life.theme.typical_posts,
                first_seen=life.first_seen,
                was_new=life.was_new,
            )
            for life, score in zip(lives, scores, strict=True)
        )
        return ThemeFit("coherent", themes, self._posts, fmean(scores or [0]), diversity(tops))

    def _add(self, time: datetime, themes: tuple[Theme, ...]) -> None:
        covered, words = self._tracker.latest_posts, self._tracker.top_words()
        self._posts += covered
        for theme in themes:
            if posts := theme.share * covered:
                life = self._lives.get(theme.id) or _Life(theme, time, theme.state == "new")
                self._lives[theme.id] = life
                life.posts += posts
                if posts > life.busiest:
                    life.theme, life.busiest = theme, posts
                for key, word, probability in words[theme.id]:
                    life.weights[key] += posts * probability
                    life.spellings[key] = word
        if len(self._lives) > 2 * _KEPT_LIVES:
            kept = {life.theme.id for life in self._largest_first()[:_KEPT_LIVES]} | words.keys()
            self._lives = {theme: life for theme, life in self._lives.items() if theme in kept}

    def _largest_first(self) -> list[_Life]:
        return sorted(self._lives.values(), key=lambda life: -life.posts)

    def _with_returns(self) -> list[_Life]:
        """A subject that comes and goes has a theme each time. They are added to the largest."""
        leaders: list[tuple[set[int], _Life]] = []
        for life in self._largest_first():
            keys = set(life.top_keys())
            leader = next((leader for words, leader in leaders if len(words & keys) >= _SAME_WORDS), None)
            if leader is None:
                leader = _Life(life.theme, life.first_seen, life.was_new)
                leaders.append((keys, leader))
            leader.posts += life.posts
            leader.spellings = life.spellings | leader.spellings
            for key, weight in life.weights.items():
                leader.weights[key] += weight
        return [leader for _, leader in leaders]
