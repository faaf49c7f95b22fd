"""What the words of some recent posts say: which of them are new, and whose story they come from."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tdt_tui.engine.state import State
from tdt_tui.engine.text.reading import read_posts
from tdt_tui.engine.text.scanner import BEGINNING, HASHTAG, HASHTAG_PART, NUMBER
from tdt_tui.engine.triage.sentry import CELL, PRIOR_USES, look_up, rarity
from tdt_tui.posts import Post

_FRESH_SHARE = 0.15


class Wording:
    def __init__(self, state: State, posts: Sequence[Post]) -> None:
        self._reading = reading = read_posts(posts)
        words = reading.words[: reading.posts["end_word"].max(initial=0)]
        # The parts of a name say who is addressed, and nothing of the subject.
        is_whole = (words["kind"] != HASHTAG_PART) & (words["kind"] != NUMBER) & (words["kind"] != BEGINNING)
        wholes = words["kind"][np.maximum.accumulate(is_whole * np.arange(len(words)))]
        self._words = words[wholes <= HASHTAG]
        self._rarity = rarity(self._words["commonness"])
        keys = np.concatenate([self._words["key"], reading.posts["parent"]])
        self._cells = np.zeros(len(keys), CELL)
        look_up(state.sentry.cells, state.clock, keys, self._cells)

    def debts(self) -> Counter[int]:
        """What the average post owes to each topic, by the rare words and the threads that are mostly that topic's."""
        posts = len(self._reading.posts)
        weights = np.append(self._rarity, np.ones(posts)) * self._cells["margin"] / (self._cells["usual"] + PRIOR_USES)
        # A word and its beginning are one piece of evidence.
        twins = np.flatnonzero(self._words["kind"] == BEGINNING)
        twins = twins[self._cells["owner"][twins] == self._cells["owner"][twins - 1]]
        weights[twins] = np.maximum(weights[twins] - weights[twins - 1], 0)
        debts: Counter[int] = Counter()
        for topic, weight in zip(self._cells["owner"].tolist(), weights.tolist(), strict=True):
            debts[topic] += weight / posts
        return debts

    def novelties(self, most: int) -> tuple[str, ...]:
        """Rare words whose uses are mostly fresh, as they were written."""
        cells = self._cells[: len(self._words)]
        scores = cells["fresh"] ** 3 / (cells["usual"] + 1) ** 2 * self._rarity * (self._words["kind"] <= HASHTAG)
        scores *= cells["fresh"] >= _FRESH_SHARE * cells["usual"]
        best = self._words[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]
        spellings = {
            key: "".join(map(chr, self._reading.characters[start : start + length]))
            for key, start, length in best[["key", "start", "length"]].tolist()
        }
        return tuple(spellings.values())[:most]
