"""Give a post to the topic whose centre it is nearest, and merge topics that turn out to be one story."""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.config import TopicSettings
from tdt_tui.engine.compiled import TINY, Row, Table, prefetch, shared, step
from tdt_tui.engine.postlog import NO_POST, NO_TOPIC, interleave
from tdt_tui.engine.rough import exp2, log2
from tdt_tui.engine.text.vocabulary import Vector, vector_length
from tdt_tui.engine.topics.index import add_vector, expect_row, loneness, search
from tdt_tui.engine.topics.table import NEVER, NO_RHYTHM, NO_SLOT, NOT_A_FLOOD, Topics, is_live, slot_of

HEAT_HALF_LIFE_BEATS = 4
_SLOTS_TRIED = 8
_TERMS_IN_A_CACHE_LINE = 16
_TERMS_IN_A_POST = 32  # Seldom more.
_MEAN_TIME_POSTS = 50
_HEADLINE_FADE = 0.99
_HEADLINE_WORDS = 7
_TWIN_SLACK = 3  # The most by which a merge score tends to exceed a join score.


class Clustering(NamedTuple):
    """When a post joins a topic and when topics merge. Times are in beats. See docs/methods.md."""

    threshold: float = TopicSettings().threshold
    idle_unit: float = 6.19
    idle_power: float = 0.362
    size_power: float = 0.101
    coherence_power: float = 0.137
    lone_term_penalty: float = 0.48
    link_evidence: float = 0.05
    reply_evidence: float = 0.08
    life: float = 150.0
    merge_threshold: float = 0.169
    merge_gap_unit: float = 2.8
    merge_gap_power: float = 0.57
    merge_overlap: float = 0.616
    merge_smaller_power: float = 0.01
    merge_larger_power: float = 0.05
    merge_lone_term_penalty: float = 0.27


@step
def nearest_topic(topics: Topics, rules: Clustering, clock: Row, vector: Vector, hint_slot: int, hint: float) -> int:
    """The slot of the best topic that passes the threshold, or NO_SLOT.

    The score is the cosine, discounted for a topic that is idle, large or loose, and for a match on one term alone.
    `hint` is added to the cosine of the topic that a link or a reply points to.
    """
    best_slot, best = NO_SLOT, rules.threshold
    for match in topics.matches[: search(topics, vector, rules.threshold, hint_slot)]:
        head = topics.heads[match.slot]
        score = match.dot * head.pull + (hint if match.slot == hint_slot else 0.0)
        if score > best and is_live(topics, match.slot, clock.now):
            idle = max(clock.now - head.last_seen, 0.0) * rules.life / (head.life * rules.idle_unit)
            score *= exp2(-rules.idle_power * log2(1 + idle) - rules.lone_term_penalty * loneness(match))
            if score > best:
                best_slot, best = match.slot, score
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
    prefetch(topics.rows, slot_of(topic + 1))
    expect_topic(topics, slot_of(topic + 1), _TERMS_IN_A_POST)
    head, row = topics.heads[slot_of(topic)], topics.rows[slot_of(topic)]
    head.id = topic
    head.last_seen = row.first_seen = row.mean_time = clock.now
    row.first_post = row.headline = clock.posts
    row.last_post = NO_POST
    row.size = row.terms = row.mass = row.lengths = row.squared_norm = row.headline_fit = row.heat = 0
    row.merge_at = row.judge_at = 2
    row.in_span = row.probability = 0
    row.voices, row.flood, row.rhythm = 1, NOT_A_FLOOD, NO_RHYTHM
    row.major_posts, row.major_span = clock.major_posts, clock.major_span
    row.alerted_at = row.major_at = NEVER
    return slot_of(topic)


@step
def expect_topic(topics: Topics, slot: int, terms: int) -> None:
    for place in range(0, terms, _TERMS_IN_A_CACHE_LINE):
        prefetch(topics.centre_terms[slot], place)
        prefetch(topics.centre_weights[slot], place)


@step
def join(topics: Topics, rules: Clustering, clock: Row, slot: int, vector: Vector, telling_words: int) -> None:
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
        row.lengths += vector_length(vector)
        fit = np.sqrt(row.squared_norm) - np.sqrt(before)  # Near the post's cosine with the centre.
        fit *= min(telling_words / _HEADLINE_WORDS, 1.0)  # "@a @b @c Fantastic!" may fit well, and says nothing.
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
    row, vector = topics.rows[slot], centre(topics, slot)
    norm = np.sqrt(row.squared_norm)
    for term in vector.terms:
        expect_row(topics, term)
    hopeless = rules.merge_threshold / _TWIN_SLACK * norm
    matches = topics.matches[: search(topics, vector, hopeless, NO_SLOT)]
    for match in matches:
        prefetch(topics.rows, match.slot)
    best_slot, best = NO_SLOT, rules.merge_threshold
    for match in matches:
        if match.slot == slot or not is_live(topics, match.slot, clock.now):
            continue
        other = topics.rows[match.slot]
        score = match.dot * _strength(row) * _strength(other) * _merge_odds(rules, clock, row, other, match, topics)
        if score > best:
            best_slot, best = match.slot, score
    return best_slot


@step
def _strength(row: Row) -> float:
    """Scales a centre to the mean length of its vectors, so that topics of weak words do not look alike."""
    return float(row.lengths / (row.mass * np.sqrt(row.squared_norm)))


@step
def _merge_odds(rules: Clustering, clock: Row, row: Row, other: Row, match: Row, topics: Topics) -> float:
    """Size makes a likeness surer; time apart and a match on one term alone make it less so."""
    apart = max(row.first_seen - topics.heads[match.slot].last_seen, 0.0)
    gap = rules.merge_overlap * apart + (1 - rules.merge_overlap) * abs(row.mean_time - other.mean_time)
    return exp2(
        rules.merge_smaller_power * log2(min(row.size, other.size))
        + rules.merge_larger_power * log2(max(row.size, other.size))
        - rules.merge_gap_power * log2(1 + gap / (rules.merge_gap_unit * clock.beat))
        - rules.merge_lone_term_penalty * loneness(match)
    )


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
    row.lengths += smaller.lengths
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
    head.pull = exp2(rules.coherence_power * log2(coherence) - rules.size_power * log2(row.size)) / norm
    head.life = rules.life * clock.beat
