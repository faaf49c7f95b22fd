"""Coherent NMF from update to update: themes are born, move, merge and retire."""

from math import ceil
from typing import NamedTuple

import numpy as np

from tdt_tui.config import ThemeSettings
from tdt_tui.engine.compiled import Floats, Ints, Table
from tdt_tui.engine.themes.factorisation import (
    Codes,
    Index,
    Matrix,
    Themes,
    encode,
    move,
    new_codes,
    new_index,
    new_themes,
    new_work,
    reindex,
)
from tdt_tui.engine.themes.seeding import LEAST_POSTS, find_seeds, new_seeds, new_uses

_TWINS = 0.45  # The cosine from which two themes are one.
_USE_HALF_LIFE = 600  # Posts, since a share of fewer is mostly noise, but never under one update.
_IN_EARNEST = 0.1  # The fall in a post's squared error from which it counts as a use, not as a stray word.
_UNUSED = 0.005  # The use below which a theme retires.
_LEAST_FAMILIAR_SHARE = 0.01
_FAMILIAR_MARGIN = 1.5  # A seed that is not news must have this many times the use of the theme that it replaces.
_FAMILIAR_EVERY = 1000  # Posts between searches for seeds that are not news, since those can wait.
_SETTLING_UPDATES = 5
_NEWS_MARGIN = 0.2


class ModelState(NamedTuple):
    themes: Themes
    before: Themes  # As they were when the latest update began, or as seeded in it.
    by_term: Index
    ids: Ints  # By slot; 0 for a free one.
    born: Ints  # The number of the update. The first is 1.
    is_news: Table  # Whether it was born of a surge.
    use: Floats  # The share of posts that have it as their strongest, faded over updates.
    word_uses: Table
    counters: Ints  # Updates, and ids given out.


class CoherentNMF:
    def __init__(self, settings: ThemeSettings) -> None:
        slots = settings.most
        self.state = ModelState(
            new_themes(slots),
            new_themes(slots),
            new_index(slots),
            np.zeros(slots, np.int64),
            np.zeros(slots, np.int64),
            np.zeros(slots, bool),
            np.zeros(slots),
            new_uses(),
            np.zeros(2, np.int64),
        )
        self._settings, self._work, self._seeds = settings, new_work(slots), new_seeds(slots)

    @property
    def updates(self) -> int:
        return int(self.state.counters[0])

    def encode(self, posts: Matrix) -> Codes:
        codes = new_codes(len(posts.starts) - 1, self._settings.most)
        encode(self.state.themes, self.state.by_term, posts, self._settings.sparsity, self._work, codes)
        return codes

    def learn(self, posts: Matrix) -> Codes:
        """Make one update from at most 65,535 posts, and return the codes that the themes were moved to fit."""
        state, count = self.state, len(posts.starts) - 1
        if not count:
            return self.encode(posts)
        state.counters[0] += 1
        self._tidy()
        codes = self.encode(posts)
        if self._add_seeds(posts, codes):
            codes = self.encode(posts)
        state.before.terms[:], state.before.weights[:] = state.themes
        # The error grows with the number of posts, so the pull must too if it is to mean the same at any pace.
        pulls = (state.born < self.updates) * (self._settings.pull * count)
        # A post that a theme hardly explains has no say in it, or a passing story could take the theme over.
        in_earnest = codes.explained > _IN_EARNEST
        move(state.themes, state.before, pulls, posts, codes.weights * in_earnest[:, None], self._work)
        reindex(state.themes, state.by_term)
        shares = np.bincount(codes.strongest + 1, in_earnest, len(pulls) + 1)[1:] / count
        kept = 0.5 ** min(count / _USE_HALF_LIFE, 1)
        state.use[:] = kept * state.use + (1 - kept) * shares
        return codes

    def drop_words(self, dropped: Table) -> None:
        """Take the marked places out of the themes."""
        themes = self.state.themes
        themes.weights[dropped] = 0
        for slot in np.flatnonzero(dropped.any(axis=1)).tolist():
            self._rewrite(slot, themes.terms[slot], themes.weights[slot])
        reindex(themes, self.state.by_term)

    def _tidy(self) -> None:
        """Retire unused themes, and merge each pair of twins into the elder."""
        state = self.state
        unused = ((state.use < _UNUSED) & (state.ids > 0)).nonzero()[0]
        for slot in unused.tolist():
            self._free(slot)
        if len(unused):
            reindex(state.themes, state.by_term)
        while np.count_nonzero(state.by_term.overlaps > _TWINS) > np.count_nonzero(state.ids):
            twins = np.argwhere(np.triu(state.by_term.overlaps > _TWINS, 1))[0]
            elder, younger = twins[np.argsort(state.ids[twins])]
            blend = state.themes.weights[twins] * state.use[twins, None]
            self._rewrite(elder, state.themes.terms[twins].ravel(), blend.ravel())
            state.use[elder] += state.use[younger]
            self._free(younger)
            reindex(state.themes, state.by_term)

    def _add_seeds(self, posts: Matrix, codes: Codes) -> bool:
        """Give each seed a free slot or, at the cap, that of the least used theme. Return whether any got one."""
        state, seeds, count = self.state, self._seeds, len(codes.strongest)
        least = max(LEAST_POSTS, count * max(_LEAST_FAMILIAR_SHARE, _FAMILIAR_MARGIN * float(state.use.min())))
        if self.updates > _SETTLING_UPDATES and self.updates % ceil(_FAMILIAR_EVERY / count):
            least = np.inf
        room = np.empty((3, count), np.int64)
        found = find_seeds(state.word_uses, self.updates, posts, codes.explained, float(least), self._work, seeds, room)
        added = False
        for seed, (members, is_news) in enumerate(seeds.facts[:found].tolist()):
            slot = np.where(state.born == self.updates, np.inf, state.use).argmin()
            if members < (_NEWS_MARGIN if is_news else _FAMILIAR_MARGIN) * state.use[slot] * count:
                continue
            terms, weights = seeds.themes.terms[seed], seeds.themes.weights[seed]
            if self._largest_overlap(terms, weights) > _TWINS:
                continue
            state.counters[1] += 1
            state.themes.terms[slot], state.themes.weights[slot] = terms, weights
            state.ids[slot], state.born[slot], state.use[slot] = state.counters[1], self.updates, members / count
            state.is_news[slot] = is_news or self.updates == 1
            added = True
        if added:
            reindex(state.themes, state.by_term)
        return added

    def _largest_overlap(self, terms: Ints, weights: Floats) -> float:
        sums, themes = self._work.sums, self.state.themes
        sums[terms[::-1]] = weights[::-1]  # An unused place may repeat a term, so the used ones are written last.
        largest = (sums.take(themes.terms) * themes.weights).sum(axis=1).max()
        sums[terms] = 0
        return float(largest)

    def _rewrite(self, slot: int, terms: Ints, weights: Floats) -> None:
        """Make a theme of the strongest of these words, adding up any repeats."""
        themes = self.state.themes
        distinct, places = np.unique(terms, return_inverse=True)
        sums = np.bincount(places, weights)
        if not sums.any():
            self._free(slot)
            return
        order = np.argsort(-sums, kind="stable")[: themes.terms.shape[1]]
        themes.weights[slot] = 0
        themes.terms[slot, : len(order)] = distinct[order]
        themes.weights[slot, : len(order)] = sums[order] / np.linalg.norm(sums[order])

    def _free(self, slot: int) -> None:
        state = self.state
        state.themes.weights[slot] = state.ids[slot] = state.born[slot] = state.use[slot] = 0
