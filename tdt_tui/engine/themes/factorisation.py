"""The two halves of temporally coherent NMF.

With posts S (terms x posts), themes D (terms x themes), codes X (themes x posts) and the last update's themes P, both
lower `|S - D X|^2 + sparsity * sum(X) + sum(pull[j] * |D[j] - P[j]|^2)`. X and D are non-negative, and a theme has
unit length and at most WIDTH words. Each half is exact for the part that it changes, so the objective cannot rise.
"""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, kernel, step
from tdt_tui.engine.text.vocabulary import TERMS

WIDTH = 32
NO_THEME = -1
_TOLERANCE = 1e-4
_MOST_SWEEPS = 200


class Matrix(NamedTuple):
    """Post i has the terms and weights from `starts[i]` to `starts[i + 1]`."""

    starts: Ints
    terms: Ints
    weights: Floats


class Themes(NamedTuple):
    """A row for each slot, strongest word first. A weight of 0 marks an unused place, and a row of them a free slot."""

    terms: Ints
    weights: Floats


class Index(NamedTuple):
    """The themes by term, as chains of entries. Entry `1 + slot * WIDTH + place` is that word; 0 ends a chain."""

    first: Ints
    following: Ints
    terms: Ints
    overlaps: Floats  # D'D


class Codes(NamedTuple):
    weights: Floats  # post, slot
    strongest: Ints  # A slot, or NO_THEME.
    explained: Floats  # By how much the code lowers the post's squared error.


class Work(NamedTuple):
    """Room for the kernels to work in. `sums` and `by_slot` are all zero between calls."""

    sums: Floats  # By term.
    touched: Ints
    by_slot: Floats
    slots: Ints


def new_themes(slots: int) -> Themes:
    return Themes(np.zeros((slots, WIDTH), np.int32), np.zeros((slots, WIDTH), np.float32))


def new_index(slots: int) -> Index:
    entries = 1 + slots * WIDTH
    return Index(
        np.zeros(TERMS, np.uint16),
        np.zeros(entries, np.uint16),
        np.zeros(entries, np.int32),
        np.zeros((slots, slots), np.float32),
    )


def new_codes(posts: int, slots: int) -> Codes:
    return Codes(np.zeros((posts, slots), np.float32), np.empty(posts, np.int64), np.empty(posts, np.float32))


def new_work(slots: int) -> Work:
    return Work(
        np.zeros(TERMS, np.float32),
        np.empty(TERMS + 1, np.int32),
        np.zeros(slots, np.float32),
        np.empty(slots + 1, np.int64),
    )


@kernel
def reindex(themes: Themes, index: Index) -> None:
    """Bring the index up to date with the themes."""
    for term in index.terms:
        index.first[term] = 0
    for slot in range(len(themes.terms)):
        for other in range(slot + 1):
            index.overlaps[slot, other] = 0
        for place in range(WIDTH):
            term, weight = themes.terms[slot, place], themes.weights[slot, place]
            if weight > 0:
                entry = 1 + slot * WIDTH + place
                index.terms[entry], index.following[entry], index.first[term] = term, index.first[term], entry
                while entry:
                    other = (entry - 1) // WIDTH
                    index.overlaps[slot, other] += weight * themes.weights[other, (entry - 1) % WIDTH]
                    entry = index.following[entry]
        for other in range(slot):
            index.overlaps[other, slot] = index.overlaps[slot, other]


@kernel
def encode(themes: Themes, index: Index, posts: Matrix, sparsity: float, work: Work, codes: Codes) -> None:
    """Fill zeroed codes with the best X for this D, by coordinate descent."""
    matches, slots = work.by_slot, work.slots
    for post in range(len(posts.starts) - 1):
        met = _match(themes, index, posts, post, work)
        # No overlap is negative, so a theme whose match does not pay for its penalty is sure to stay at zero.
        count = 0
        for place in range(met):
            slot = slots[place]
            slots[count] = slot
            pays = matches[slot] > sparsity / 2
            matches[slot] = (matches[slot] - sparsity / 2) * pays
            count += pays
        for _ in range(_MOST_SWEEPS):
            largest_change = 0.0
            for place in range(count):
                slot = slots[place]
                best = matches[slot]
                for other in range(count):
                    if other != place:
                        best -= index.overlaps[slot, slots[other]] * codes.weights[post, slots[other]]
                largest_change = max(largest_change, abs(max(best, 0) - codes.weights[post, slot]))
                codes.weights[post, slot] = max(best, 0)
            if count <= 1 or largest_change < _TOLERANCE:
                break
        strongest, most, explained = NO_THEME, 0.0, 0.0
        for place in range(count):
            slot = slots[place]
            weight = codes.weights[post, slot]
            explained += weight * (matches[slot] + sparsity)
            matches[slot] = 0
            if weight > most:
                strongest, most = slot, weight
        codes.strongest[post], codes.explained[post] = strongest, explained


@step
def _match(themes: Themes, index: Index, posts: Matrix, post: int, work: Work) -> int:
    """Put D's, for a post s, in `by_slot`, list the slots that it is positive for, and return their number.

    The chains are walked through one queue, which spares a mispredicted branch for each word.
    """
    queue, queued, done, met, start = work.touched, 0, 0, 0, posts.starts[post]
    for place in range(posts.starts[post + 1] - start):
        entry = index.first[np.uint32(posts.terms[start + place])]
        queue[queued] = place << 16 | entry
        queued += entry != 0
    while done < queued:
        place, entry = queue[done] >> 16, queue[done] & 0xFFFF
        done += 1
        slot = work.slots[met] = (entry - 1) // WIDTH
        was_zero = work.by_slot[slot] == 0
        work.by_slot[slot] += posts.weights[start + place] * themes.weights[slot, (entry - 1) % WIDTH]
        met += was_zero & (work.by_slot[slot] > 0)
        queue[queued] = place << 16 | index.following[entry]
        queued += index.following[entry] != 0
    return met


@kernel
def move(themes: Themes, before: Themes, pulls: Floats, posts: Matrix, codes: Floats, work: Work) -> None:
    """Put each theme in turn at its best for this X. Moving them all at once can diverge when they overlap.

    At unit length the objective is linear in theme j, so its best is the largest positive entries of
    `S X[j]' - sum(D[k] * X[k] X[j]' for k != j) + pull[j] * P[j]`, scaled to unit length.
    """
    sums, shared_use = work.sums, work.by_slot
    for slot in range(len(themes.terms)):
        touched = 0
        for place in range(WIDTH):
            touched = accumulate(work, touched, before.terms[slot, place], pulls[slot] * before.weights[slot, place])
        for post in range(len(posts.starts) - 1):
            code = codes[post, slot]
            if code > 0:
                for position in range(posts.starts[post], posts.starts[post + 1]):
                    touched = accumulate(work, touched, posts.terms[position], code * posts.weights[position])
                for other in range(len(shared_use)):
                    shared_use[other] += code * codes[post, other]
        for other in range(len(shared_use)):
            if shared_use[other] > 0 and other != slot:
                for place in range(WIDTH):
                    term = themes.terms[other, place]
                    sums[term] = max(sums[term] - shared_use[other] * themes.weights[other, place], np.float32(0))
            shared_use[other] = 0
        take_strongest(work, touched, themes.terms[slot], themes.weights[slot])


@step
def accumulate(work: Work, touched: int, term: int, amount: float) -> int:
    """Add to a term's sum, and return how many terms have one."""
    work.touched[touched] = term
    was_zero = work.sums[term] == 0
    work.sums[term] += amount
    return touched + bool(was_zero & (work.sums[term] > 0))


@step
def take_strongest(work: Work, touched: int, terms: Ints, weights: Floats) -> None:
    """Clear the sums, and write the largest at unit length. If none is positive, leave the row as it is."""
    kept = 0
    for position in range(touched):
        term = work.touched[position]
        kept = rank(terms, weights, kept, term, work.sums[term])
        work.sums[term] = 0
    if kept:
        squares = 0.0
        for place in range(kept):
            squares += np.float64(weights[place]) ** 2
        scale = 1 / np.sqrt(squares)
        for place in range(len(weights)):
            weights[place] *= scale * (place < kept)


@step
def rank(items: Ints, scores: Floats, kept: int, item: int, score: float) -> int:
    """Offer an item to a list in falling order of positive scores, and return the list's new length."""
    if score <= (scores[kept - 1] if kept == len(scores) else 0):
        return kept
    place = min(kept, len(scores) - 1)
    while place > 0 and scores[place - 1] < score:
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score
    return min(kept + 1, len(scores))
