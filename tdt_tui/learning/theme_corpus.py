"""The posts that coherent NMF learns from, as one matrix, so that other models can be fitted on the same terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tdt_tui.engine.compiled import Floats, Ints
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.hashing import Key
from tdt_tui.engine.themes.factorisation import Matrix
from tdt_tui.posts import Post

MOST_POSTS = 20_000


@dataclass(frozen=True, slots=True)
class Corpus:
    matrix: Any  # Sparse: post, word.
    posts: Sequence[Post]
    words: Sequence[str]
    keys: Ints  # Of the words, in rising order.


class _Row(NamedTuple):
    post: Post
    keys: Ints
    weights: Floats


class CorpusCollector:
    """Watches an engine's theme updates. Past `most` posts it keeps every second one, then every fourth, and so on."""

    def __init__(self, engine: Engine, most: int = MOST_POSTS) -> None:
        self._engine, self._most = engine, most
        self._rows: list[_Row] = []
        self._terms: dict[int, tuple[int, str]] = {}  # By key: the term, and its spelling when first met.
        self._seen, self._stride = 0, 1
        engine.on_theme_sample = self._add

    def corpus(self) -> Corpus:
        rows = self._rows
        keys, columns = np.unique(np.concatenate([np.zeros(0, Key), *(row.keys for row in rows)]), return_inverse=True)
        weights = np.concatenate([np.zeros(0), *(row.weights for row in rows)])
        starts = np.cumsum([0, *(len(row.keys) for row in rows)])
        matrix = sparse.csr_matrix((weights, columns, starts), shape=(len(rows), len(keys)))
        return Corpus(matrix, [row.post for row in rows], list(map(self._spelling, keys.tolist())), keys)

    def _add(self, posts: Sequence[Post], sample: Matrix) -> None:
        tracker, starts = self._engine.themes, sample.starts.tolist()
        for index in np.flatnonzero(np.diff(sample.starts)).tolist():
            self._seen += 1
            if (self._seen - 1) % self._stride:
                continue
            span = slice(starts[index], starts[index + 1])
            terms, weights = sample.terms[span], sample.weights[span]
            keys = tracker.keys(terms)
            self._rows.append(_Row(posts[index], keys, weights.astype(float)))
            for key, term in zip(keys.tolist(), terms.tolist(), strict=True):
                if key not in self._terms:
                    self._terms[key] = term, tracker.word(term)
            if len(self._rows) > self._most:
                self._rows, self._stride = self._rows[::2], 2 * self._stride

    def _spelling(self, key: int) -> str:
        tracker, (term, at_first) = self._engine.themes, self._terms[key]
        return tracker.word(term) if int(tracker.keys(np.array(term))) == key else at_first
