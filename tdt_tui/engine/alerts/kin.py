"""Find the other topics that may be telling the same story."""

import numpy as np

from tdt_tui.engine.compiled import Row, Table, step
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.rough import exp2, log2
from tdt_tui.engine.text.vocabulary import Vector
from tdt_tui.engine.topics.clusterer import centre, cooling
from tdt_tui.engine.topics.index import search
from tdt_tui.engine.topics.table import NEVER, NO_SLOT, Topics, is_live

MOST_KIN = 6
KIN = np.dtype([("topic", "i8"), ("overlap", "f4"), ("is_major", "?")], align=True)

_LEAST_SCORE = 0.01
_STRONG_TERM = 0.07  # Of the centre's length. Weaker terms cost as much to look up, and add little.
_HEAT_POWER = 0.3
_MOST_HEAT_RATIO = 30.0


@step
def strong_terms(topics: Topics, slot: int, room: Vector) -> int:
    """Copy the centre's strong terms to `room`, and return their number."""
    whole, least, strong = centre(topics, slot), _STRONG_TERM * np.sqrt(topics.rows[slot].squared_norm), 0
    for position in range(len(whole.terms)):
        room.terms[strong], room.weights[strong] = whole.terms[position], whole.weights[position]
        strong += whole.weights[position] >= least
    return strong


@step
def find_kin(topics: Topics, clock: Row, slot: int, least_size: int, words: Vector, kin: Table) -> None:
    """Fill `kin`, in no order.

    Overlap is the cosine of two centres, raised for a topic that is busier than this one and lowered for one that is
    quieter: a side remark on a story in full flow shares few words with it, and last week's story many with today's.
    """
    for relative in kin:
        relative.topic, relative.overlap, relative.is_major = NO_TOPIC, 0, False
    topic, length = topics.rows[slot], np.sqrt(topics.rows[slot].squared_norm)
    weakest = 0
    for match in topics.matches[: search(topics, words, _LEAST_SCORE * length, NO_SLOT)]:
        head, other = topics.heads[match.slot], topics.rows[match.slot]
        if other.size < least_size or match.slot == slot or not is_live(topics, match.slot, clock.now):
            continue
        likeness = match.dot / (length * np.sqrt(other.squared_norm))
        heat_ratio = other.heat * cooling(clock.now - head.last_seen, clock.beat) / topic.heat
        overlap = likeness * exp2(_HEAT_POWER * log2(min(heat_ratio + 1e-9, _MOST_HEAT_RATIO)))
        if overlap > kin[weakest].overlap:
            relative = kin[weakest]
            relative.topic, relative.overlap, relative.is_major = head.id, overlap, other.major_at != NEVER
            for other_place in range(len(kin)):
                weakest = other_place if kin[other_place].overlap < kin[weakest].overlap else weakest
