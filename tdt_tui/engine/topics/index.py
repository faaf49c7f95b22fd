"""Keep centres and their inverted index in step, and search the index."""

import numpy as np

from tdt_tui.engine.compiled import TINY, Row, prefetch, step
from tdt_tui.engine.postlog import NO_TOPIC
from tdt_tui.engine.text.vocabulary import EXACT, Vector
from tdt_tui.engine.topics.table import NO_SLOT, Topics, slot_of

_IDLE_BEATS = 18  # So long a silence halves a topic's claim to a place in the index.
_OWN_PLACE = np.float32(1e30)


@step
def expect_row(topics: Topics, term: int) -> None:
    prefetch(topics.entries, term)
    prefetch(topics.vagueness, term)


@step
def search(topics: Topics, vector: Vector, least_score: float, hint_slot: int) -> int:
    """List in `matches` the topics whose dot product with `vector`, times their pull, passes `least_score`.

    Return their number. A hinted topic is listed whatever its score.
    """
    for term in vector.terms:
        for entry in topics.entries[np.uint32(term)]:
            prefetch(topics.heads, slot_of(entry.topic))
    touched = np.uint64(0)
    for place in range(len(vector.terms)):
        term, weight = np.uint32(vector.terms[place]), vector.weights[place]
        vagueness = np.float32(topics.vagueness[term]) * np.float32(1 / EXACT)
        for entry in topics.entries[term]:
            topics.touched[touched] = slot = np.uint32(slot_of(entry.topic))
            head = topics.heads[slot]
            product = weight * entry.weight * np.float32(np.uint32(head.id) == entry.topic)
            head.largest_term = max(product * vagueness, head.largest_term)
            head.dot += product
            touched += np.uint64(1)
    found = 0 if hint_slot == NO_SLOT else _list_match(topics, 0, hint_slot)
    for slot in topics.touched[:touched]:
        head = topics.heads[slot]
        if head.dot * head.pull > np.float32(least_score):
            found = _list_match(topics, found, slot)
        head.dot = head.largest_term = 0
    return found


@step
def _list_match(topics: Topics, found: int, slot: int) -> int:
    head, match = topics.heads[slot], topics.matches[found]
    match.slot, match.dot, match.largest_term = slot, head.dot, head.largest_term
    head.dot = head.largest_term = 0
    return found + 1


@step
def loneness(match: Row) -> float:
    """The largest share of a match that is due to one term, times the vagueness of that term."""
    return float(match.largest_term / (match.dot + TINY))


@step
def clear_term(topics: Topics, term: int) -> None:
    for entry in topics.entries[term]:
        entry.topic, entry.weight = NO_TOPIC, 0


@step
def add_vector(topics: Topics, slot: int, vector: Vector, now: float, beat: float) -> None:
    row, terms, weights = topics.rows[slot], topics.centre_terms[slot], topics.centre_weights[slot]
    known = row.terms
    for position in range(len(vector.terms)):
        term, weight = vector.terms[position], vector.weights[position]
        place = np.int32(-1)
        for candidate in range(known):
            place = max(place, np.int32(candidate) if terms[candidate] == term else np.int32(-1))
        row.squared_norm += weight * weight
        if place >= 0:
            row.squared_norm += 2 * weight * weights[place]
            weights[place] += weight
        else:
            place = np.int32(_make_room(topics, slot, weight))
            if place < 0:
                continue
            terms[place], weights[place] = term, weight
        _set_entry(topics, term, topics.heads[slot].id, weights[place], now, beat)


@step
def _make_room(topics: Topics, slot: int, weight: float) -> int:
    """A place in the centre for a new term, or -1. Refused terms wear the weakest down, so a story can turn."""
    row, weights = topics.rows[slot], topics.centre_weights[slot]
    if row.terms < len(weights):
        row.terms += 1
        return int(row.terms - 1)
    # Positive floats order as their bits do, and integers can be compared many at a time.
    bits, least = weights.view(np.int32), np.int32(np.iinfo(np.int32).max)
    for place in range(len(weights)):
        least = min(least, bits[place])
    weakest = 0
    while bits[weakest] != least:
        weakest += 1
    if weights[weakest] > weight:
        weights[weakest] -= weight / 2
        return -1
    for entry in topics.entries[topics.centre_terms[slot, weakest]]:
        entry.weight *= np.float32(entry.topic != np.uint32(topics.heads[slot].id))
    return weakest


@step
def _set_entry(topics: Topics, term: int, topic: int, weight: float, now: float, beat: float) -> None:
    """A full row drops the topic that has the least use for the term, which bounds the cost of common words."""
    row, patience = topics.entries[np.uint32(term)], _IDLE_BEATS * beat + now
    place, least = 0, np.float32(np.inf)
    for candidate in range(len(row)):
        entry = row[candidate]
        head = topics.heads[np.uint32(slot_of(entry.topic))]
        claim = entry.weight * np.float32(np.uint32(head.id) == entry.topic) / np.float32(patience - head.last_seen)
        claim -= np.float32(entry.topic == np.uint32(topic)) * _OWN_PLACE
        place = candidate if claim < least else place
        least = min(least, claim)
    row[place].topic, row[place].weight = topic, weight
