"""Follow the stream's themes from update to update."""

from typing import NamedTuple

import numpy as np

from tdt_tui.config import ThemeSettings
from tdt_tui.engine.clock import HISTORY
from tdt_tui.engine.compiled import TINY, Ints, Table
from tdt_tui.engine.hashing import Key
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.results import Results
from tdt_tui.engine.signals import POSTS, rate, window_weight
from tdt_tui.engine.snapshot import Theme
from tdt_tui.engine.text.vocabulary import TERMS, Vector, Vocabulary, spelling
from tdt_tui.engine.themes.factorisation import NO_THEME, WIDTH, Codes, Matrix, Themes
from tdt_tui.engine.themes.ledger import Ledger, new_ledger, tally
from tdt_tui.engine.themes.mixtures import Coded, Mixture, mixture_of
from tdt_tui.engine.themes.model import CoherentNMF, ModelState
from tdt_tui.engine.themes.pool import SAMPLE, Pool, add_posts, drain, new_pool, new_sample
from tdt_tui.engine.themes.words import Words, new_words, telling_terms

TOP_WORDS = 10
TYPICAL_POSTS = 3
_LATELY = 4  # Updates over which words count as gained or lost.
_UPDATE_WEIGHTS = np.array([window_weight(updates_ago) for updates_ago in range(HISTORY)])


class ThemeState(NamedTuple):
    """Arrays, or named tuples of arrays, changed only in place. A checkpoint saves and refills them."""

    model: ModelState
    pool: Pool
    ledger: Ledger
    # update % _LATELY, slot, place. The vocabulary reuses its numbers, so a term is its word only while its key holds.
    terms: Ints
    keys: Ints
    words: Words


class ThemeTracker:
    """`follow` and `update` may trail the hot loop on another thread, so they never read the vocabulary."""

    def __init__(self, settings: ThemeSettings, vocabulary: Vocabulary) -> None:
        self.model = CoherentNMF(settings)
        self._least_posts, self._vocabulary, self._sample = settings.posts, vocabulary, new_sample()
        shape = (_LATELY, settings.most, WIDTH)
        terms, keys = np.zeros(shape, np.int32), np.zeros(shape, np.int64)
        self.state = ThemeState(self.model.state, new_pool(), new_ledger(settings.most), terms, keys, new_words())

    @property
    def posts_wanted(self) -> int:
        """Posts that must still be added before the close of a window leads to an update."""
        return max(self._least_posts - int(self.state.pool.arrived[0]), 0)

    @property
    def latest_posts(self) -> int:
        """How many the latest update covered."""
        return int(self.state.ledger.totals[self.model.updates % HISTORY])

    def follow(self, first_serial: int, posts: Table, results: Results, part: range, strongest: Ints) -> list[Coded]:
        """Pool part of a batch, updating as windows close. Write each post's strongest theme, or 0, to `strongest`."""
        start, coded = part.start, []
        for end in [*(start + np.flatnonzero(results.opens_window[start : part.stop])).tolist(), part.stop]:
            if end - start < self.posts_wanted and end < part.stop:
                continue
            whole = Matrix(results.starts[start : end + 1], results.terms, results.weights)
            vectors = telling_terms(whole, results.term_notes, self.state.words)
            add_posts(self.state.pool, first_serial + start, posts[start:end], vectors)
            codes, ids = self.model.encode(vectors), self.model.state.ids.copy()
            np.multiply(ids[codes.strongest], codes.strongest != NO_THEME, out=strongest[start:end])
            coded.append(Coded(ids, codes.weights))
            if end < part.stop:
                self.update()
            start = end
        return coded

    def update(self) -> tuple[Ints, Matrix] | None:
        """Learn from the pooled posts, if any. Return the serials and words learnt from, valid until the next."""
        state, model, sample = self.state, self.model, self._sample
        arrived = int(state.pool.arrived[0])
        if not arrived:
            return None
        size, distinct = min(arrived, SAMPLE), drain(state.pool, state.words.is_spelt, sample)
        starts, terms, weights = sample.matrix
        learnt = Matrix(starts[: distinct + 1], terms, weights)
        self._drop_lost_words()
        codes = model.learn(learnt)
        if distinct < size:
            codes = model.encode(Matrix(starts[: size + 1], terms, weights))
        self._record(sample.posts[:size], codes, arrived)
        return sample.posts["serial"][:distinct], learnt

    def describe(self, kept: KeptPosts) -> tuple[Theme, ...]:
        model, ledger, update = self.model.state, self.state.ledger, self.model.updates
        latest_first = (update - np.arange(min(update, HISTORY))) % HISTORY
        counts = ledger.counts[:, latest_first]
        histories = (counts[:, :, POSTS] / ledger.totals[latest_first])[:, ::-1].tolist()
        weighted = (_UPDATE_WEIGHTS[: len(latest_first)] @ counts).tolist()
        probabilities = self._probabilities()
        drifts = distances(model.themes, model.before).tolist()
        tops, themes = self._top_words(update), []
        earlier_tops = self._top_words(np.maximum(model.born, update - _LATELY + 1))
        for slot in np.flatnonzero(model.ids).tolist():
            born = int(model.born[slot])
            words, earlier = tops[slot], earlier_tops[slot]
            f1, f2, f3 = map(rate, counts[slot, 0].tolist(), weighted[slot], strict=False)
            typical = {post.text: post for post in kept.shown(ledger.typical[slot].tolist())}
            themes.append(
                Theme(
                    id=int(model.ids[slot]),
                    state="new" if born == update and model.is_news[slot] else "evolving",
                    words=tuple((word, probabilities[slot][place]) for word, place in words.items()),
                    share=histories[slot][-1],
                    history=tuple(histories[slot]),
                    rates=(f1, f2, f3),
                    drift=drifts[slot] if born < update else 0.0,
                    gained=tuple(word for word in words if word not in earlier),
                    lost=tuple(word for word in earlier if word not in words),
                    typical_posts=tuple(typical.values())[:TYPICAL_POSTS],
                )
            )
        return tuple(sorted(themes, key=lambda theme: (-theme.share, theme.id)))

    def mixture(self, vector: Vector) -> Mixture:
        weights = (vector.weights / (np.linalg.norm(vector.weights) + TINY)).astype(np.float32)
        post = Matrix(np.array([0, len(weights)]), vector.terms.astype(np.int32), weights)
        return mixture_of([Coded(self.model.state.ids, self.model.encode(post).weights)], 0)

    def serials(self) -> Ints:
        """The posts that `describe` may show, now or after the next update."""
        pool = self.state.pool
        return np.concatenate([self.state.ledger.typical.ravel(), pool.posts["serial"][: pool.arrived[0]]])

    def top_words(self) -> dict[int, list[tuple[int, str, float]]]:
        """By theme id: each top word's key, which outlasts a change of spelling, its spelling and its probability."""
        update, probabilities = self.model.updates, self._probabilities()
        keys, tops = self.state.keys[update % _LATELY].tolist(), self._top_words(update)
        return {
            theme: [(keys[slot][place], word, probabilities[slot][place]) for word, place in tops[slot].items()]
            for slot, theme in enumerate(self.model.state.ids.tolist())
        }

    def word(self, term: int) -> str:
        return spelling(self._vocabulary, term)

    def keys(self, terms: Ints) -> Ints:
        return self.state.words.tenants.take(terms) * TERMS + terms

    def _drop_lost_words(self) -> None:
        themes = self.model.state.themes
        latest = self.model.updates % _LATELY
        lost = (self.keys(self.state.terms[latest]) != self.state.keys[latest]) & (themes.weights > 0)
        if lost.any():
            self.model.drop_words(lost)

    def _record(self, posts: Table, codes: Codes, arrived: int) -> None:
        state, update = self.state, self.model.updates
        tally(state.ledger, update, state.model.born, posts, codes, arrived / len(posts), np.zeros(2 * len(posts), Key))
        state.ledger.totals[update % HISTORY] = arrived
        terms, weights = state.model.themes
        state.terms[update % _LATELY], state.keys[update % _LATELY] = terms, self.keys(terms) * (weights > 0)

    def _probabilities(self) -> list[list[float]]:
        weights = self.model.state.themes.weights
        return list((weights / (weights.sum(axis=1, keepdims=True) + TINY)).tolist())

    def _top_words(self, updates: int | Ints) -> list[dict[str, int]]:
        """By slot, the top words at a recent update, with their places."""
        where = updates % _LATELY, np.arange(self.state.terms.shape[1]), slice(TOP_WORDS)
        terms, keys = self.state.terms[where], self.state.keys[where]
        holds = ((self.keys(terms) == keys) & (keys > 0)).tolist()
        return [
            {self.word(term): place for place, term in enumerate(row) if holds[slot][place]}
            for slot, row in enumerate(terms.tolist())
        ]


def distances(themes: Themes, others: Themes) -> Table:
    """How far apart each slot's two themes are: 0 if the same, and the root of 2 with no word in common."""
    slots, places, other_places = np.nonzero(themes.terms[:, :, None] == others.terms[:, None, :])
    products = themes.weights[slots, places].astype(float) * others.weights[slots, other_places]
    squares = sum((side.weights.astype(float) ** 2).sum(axis=1) for side in (themes, others))
    return np.sqrt(np.maximum(squares - 2 * np.bincount(slots, products, len(themes.terms)), 0))
