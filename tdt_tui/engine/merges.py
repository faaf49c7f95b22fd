"""Follow topics through all the merges of a run."""

import numpy as np

from tdt_tui.engine.compiled import Ints


class Merges:
    def __init__(self) -> None:
        self._rows: list[Ints] = []
        self._absorbed: Ints = np.zeros(1, np.int64)
        self._survivors: Ints = np.zeros(1, np.int64)

    def add(self, merges: Ints) -> None:
        if len(merges):
            self._rows.append(merges)

    def survivors(self, topics: Ints) -> Ints:
        """The topic that each has become."""
        if self._rows:
            rows = np.concatenate([np.column_stack([self._absorbed, self._survivors]), *self._rows])
            self._absorbed, self._survivors = rows[np.argsort(rows[:, 0])].T.copy()
            self._rows = []
            while not np.array_equal(further := self._follow(self._survivors), self._survivors):
                self._survivors = further
        return self._follow(topics)

    def _follow(self, topics: Ints) -> Ints:
        places = np.searchsorted(self._absorbed, topics, side="right") - 1
        return np.where(self._absorbed[places] == topics, self._survivors[places], topics)
