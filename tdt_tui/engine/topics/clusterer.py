"""Give a post to the topic whose centre it is nearest, and merge topics that turn out to be one story."""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.engine.compiled import TINY, Row, Table, shared, step
from tdt_tui.engine.postlog import NO_POST, NO_TOPIC, interleave
from tdt_tui.engine.text.vocabulary import Vector
from tdt_tui.engine.topics.index import add_vector, search
from tdt_tui.engine.topics.table import NEVER, NO_SLOT, NOT_A_FLOOD, Topics, is_live, slot_of

HEAT_HALF_LIFE_BEATS = 4
_SLOTS_TRIED = 8
_MEAN_TIME_POSTS = 50
_HEADLINE_FADE = 0.99


class Clustering(NamedTuple):
    """When a post joins a topic and when topics merge. Times are in beats. See docs/methods.md."""

    threshold: float = 0.145
    idle_unit: float = 6.3
    idle_power: float = 0.43
    size_power: float = 0.09
    coherence_power: float = 0.18
    lone_term_penalty: float = 0.32
    link_evidence: float = 0.05
    reply_evidence: float = 0.08
    life: float = 150.0
    merge_threshold: float = 0.27
    merge_gap_unit: float = 2.8
    merge_gap_power: float = 0.41
    merge_overlap: float = 0.55
    merge_smaller_power: float = -0.02
    merge_larger_power: float = 0.09
    merge_lone_term_penalty: float = 0.29


@step
def nearest_topic(topics: Topics, rules: Clustering, clock: Row, vector: Vector, hint_slot: int, hint: float) -> int:
    """The slot of the best topic that passes the threshold, or NO_SLOT.

    The score is the cosine, discounted for a topic that is idle, large or loose, and for a match on one term alone.
    `hint` is added to the cosine of the topic that a link or a reply points to.
    """
    found = search(topics, vector)
    if hint_slot != NO_SLOT and topics.heads[hint_slot].dot == 0:
        topics.candidates[found], topics.heads[hint_slot].largest_term = hint_slot, 0
        found += 1
    best_slot, best = NO_SLOT, rules.threshold
    for slot in topics.candidates[:found]:
        head = topics.heads[slot]
        dot, head.dot = head.dot, 0
        score = dot * head.pull + (hint if slot == hint_slot else 0.0)
        if score > best and is_live(topics, slot, clock.now):
            idle = max(clock.now - head.last_seen, 0.0) / (rules.idle_unit * clock.beat)
            lone = head.largest_term / (dot + TINY)
            score *= np.exp(-rules.idle_power * np.log1p(idle) - rules.lone_term_penalty * lone)
            if score > best:
                best_slot, best = slot, score
    return best_slot


@step
def open_topic(topics: Topics, clock: Row) -> int:
    """Take a new id. Where the next few slots all hold live topics, the coldest ends early."""
    topic, coldest = NO_TOPIC, np.inf
    for candidate in range(topics.last_id[0] + 1, topics.last_id[0] + 1 + _SLOTS_TRIED):
        slot = slot_of(candidate)
        row = topics.rows[slot]
        claim = (row.size - 1) / (1 + clock.posts - row.last_post) if is_live(topics, slot, clock.now) else 0.0
        if claim < coldest and np.uint32(candidate) != NO_TOPIC:
            topic, coldest = candidate, claim
        if coldest == 0:
            break
    topics.last_id[0] = topic
    head, row = topics.heads[slot_of(topic)], topics.rows[slot_of(topic)]
    head.id = topic
    head.last_seen = row.first_seen = row.mean_time = clock.now
    row.first_post = row.headline = clock.posts
    row.last_post = NO_POST
    row.size = row.terms = row.mass = row.squared_norm = row.headline_fit = row.heat = row.probability = 0
    row.merge_at = row.judge_at = 2
    row.voices, row.flood = 1, NOT_A_FLOOD
    row.major_posts, row.major_span = clock.major_posts, clock.major_span
    row.alerted_at = row.major_at = NEVER
    return slot_of(topic)


@step
def join(topics: Topics, rules: Clustering, clock: Row, slot: int, vector: Vector) -> None:
    """Add the latest post to a topic. An empty vector leaves the centre as it is."""
    head, row = topics.heads[slot], topics.rows[slot]
    row.size += 1
    row.heat = _heat(topics, slot, clock) + 1
    row.mean_time += (clock.now - row.mean_time) / min(row.size, _MEAN_TIME_POSTS)
    row.last_post, head.last_seen = clock.posts, clock.now
    if len(vector.terms):
        before = row.squared_norm
        add_vector(topics, slot, vector, clock.now, clock.beat)
        row.mass += 1
        fit = np.sqrt(row.squared_norm) - np.sqrt(before)  # Near the post's cosine with the centre.
        row.headline_fit *= _HEADLINE_FADE
        if fit > row.headline_fit and row.mass > 1:
            row.headline, row.headline_fit = clock.posts, fit
    _refresh_head(topics, rules, clock, slot)


@shared
def cooling(idle: Any, beat: float) -> Any:
    """The share of a topic's heat that is left after a silence."""
    return np.exp2(-np.maximum(idle, 0.0) / (HEAT_HALF_LIFE_BEATS * beat))


@step
def _heat(topics: Topics, slot: int, clock: Row) -> float:
    return float(topics.rows[slot].heat * cooling(clock.now - topics.heads[slot].last_seen, clock.beat))


@shared
def centre(topics: Topics, slot: int) -> Vector:
    count = topics.rows[slot]["terms"]
    return Vector(topics.centre_terms[slot, :count], topics.centre_weights[slot, :count])


@step
def find_twin(topics: Topics, rules: Clustering, clock: Row, slot: int) -> int:
    """The slot of the topic most surely the same story, or NO_SLOT: a like centre, at much the same time."""
    row = topics.rows[slot]
    best_slot, best = NO_SLOT, rules.merge_threshold
    hopeless = rules.merge_threshold / 6 * np.sqrt(row.squared_norm)  # Spares most candidates the logarithms.
    for other_slot in topics.candidates[: search(topics, centre(topics, slot))]:
        other_head, other = topics.heads[other_slot], topics.rows[other_slot]
        dot, other_head.dot = other_head.dot, 0
        if dot * other_head.pull < hopeless or other_slot == slot or not is_live(topics, other_slot, clock.now):
            continue
        apart = max(row.first_seen - other_head.last_seen, 0.0)
        gap = rules.merge_overlap * apart + (1 - rules.merge_overlap) * abs(row.mean_time - other.mean_time)
        score = (dot / np.sqrt(row.squared_norm * other.squared_norm)) * np.exp(
            rules.merge_smaller_power * np.log(min(row.size, other.size))
            + rules.merge_larger_power * np.log(max(row.size, other.size))
            - rules.merge_gap_power * np.log1p(gap / (rules.merge_gap_unit * clock.beat))
            - rules.merge_lone_term_penalty * other_head.largest_term / dot
        )
        if score > best:
            best_slot, best = other_slot, score
    return best_slot


@step
def absorb(topics: Topics, rules: Clustering, clock: Row, log: Table, slot: int, smaller_slot: int) -> None:
    """Fold a topic into a larger one, with its posts, counts and alerts."""
    head, row, smaller = topics.heads[slot], topics.rows[slot], topics.rows[smaller_slot]
    row.heat = _heat(topics, slot, clock) + _heat(topics, smaller_slot, clock)
    topics.heads[smaller_slot].id = NO_TOPIC
    head.last_seen = clock.now
    add_vector(topics, slot, centre(topics, smaller_slot), clock.now, clock.beat)
    row.last_post = interleave(log, clock.posts, row.last_post, smaller.last_post, head.id)
    row.mean_time += (smaller.mean_time - row.mean_time) * smaller.size / (row.size + smaller.size)
    row.size += smaller.size
    row.mass += smaller.mass
    row.first_seen = min(row.first_seen, smaller.first_seen)
    row.first_post = min(row.first_post, smaller.first_post)
    row.alerted_at = min(row.alerted_at, smaller.alerted_at)
    row.major_at = min(row.major_at, smaller.major_at)
    _refresh_head(topics, rules, clock, slot)


@step
def _refresh_head(topics: Topics, rules: Clustering, clock: Row, slot: int) -> None:
    head, row = topics.heads[slot], topics.rows[slot]
    norm = np.sqrt(row.squared_norm) + TINY
    coherence = norm / max(row.mass, 1.0)
    head.pull = np.exp(rules.coherence_power * np.log(coherence) - rules.size_power * np.log(row.size)) / norm
    head.life = rules.life * clock.beat * min(np.sqrt(row.size), 4.0)
