"""Scratch tables for counting by user and by term, and for keeping the best few of anything."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Row, Table, step
from tdt_tui.engine.hashing import NO_KEY, Key, bucket
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.text.vocabulary import TERMS

MOST_TALLIED = 4096  # Posts.
RANKED = np.dtype([("key", "u8"), ("score", "f8"), ("place", "i8")])


class TermTally(NamedTuple):
    """A sum for each term. `touched` lists those in use, with repeats; whoever reads a sum sets it back to zero."""

    sums: Floats
    touched: Ints


def new_term_tally() -> TermTally:
    return TermTally(np.zeros(TERMS, np.float32), np.zeros(MOST_TALLIED * MOST_WORDS, np.int32))


@step
def clear_keys(table: Table) -> None:
    for row in table:
        row.key = NO_KEY


@step
def find_key(table: Table, key: Key) -> int:
    """The row of a hash table that holds the key, or the empty one that should."""
    slot = bucket(key, len(table))
    while table[slot].key != key and table[slot].key != NO_KEY:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@step
def clear_ranking(ranking: Table) -> None:
    for row in ranking:
        row.key, row.score, row.place = NO_KEY, 0, 0


@step
def rank(ranking: Table, key: Key, score: float, place: int) -> None:
    """Offer an item to a RANKED table, which keeps the highest positive scores in falling order."""
    at = len(ranking) - 1
    if score <= ranking[at].score:
        return
    while at > 0 and ranking[at - 1].score < score:
        _fill(ranking[at], ranking[at - 1].key, ranking[at - 1].score, ranking[at - 1].place)
        at -= 1
    _fill(ranking[at], key, score, place)


@step
def _fill(row: Row, key: Key, score: float, place: int) -> None:
    row.key, row.score, row.place = key, score, place
