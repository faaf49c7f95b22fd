"""The steps that put a post in a topic, and merge that topic with its twins."""

import numpy as np

from tdt_tui.engine.clock import advance, count_post, is_warming_up
from tdt_tui.engine.compiled import Row, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, Key
from tdt_tui.engine.postlog import NO_POST, NO_TOPIC, oldest_logged, place
from tdt_tui.engine.results import MOST_MERGES_AT_ONCE, Results
from tdt_tui.engine.state import State
from tdt_tui.engine.text.reading import Reading
from tdt_tui.engine.text.scanner import LINK
from tdt_tui.engine.text.vocabulary import Vector, Weighting, expect_term, expect_word, weigh
from tdt_tui.engine.topics.clusterer import Clustering, absorb, expect_topic, find_twin, join, nearest_topic, open_topic
from tdt_tui.engine.topics.index import clear_term, expect_row
from tdt_tui.engine.topics.table import NO_SLOT, is_live, slot_of
from tdt_tui.engine.topics.traces import BANDS, expect_trace, leave, recall, sign

_MERGE_GROWTH = 1.6
_LONGEST_MERGE_WAIT = 50
_LEAST_TERMS_OF_A_COPY = 4  # Many people write "come on you reds" without copying it.


@step
def advance_clock(state: State, time: float) -> None:
    clock = state.clock[0]
    was_a_guess, beat = is_warming_up(clock), clock.beat
    advance(clock, time)
    if was_a_guess and clock.beat != beat:
        for topic in state.topics.rows[: state.topics.last_id[0] + 1]:
            topic.major_posts, topic.major_span, topic.judge_at = clock.major_posts, clock.major_span, 0
        for head in state.topics.heads[: state.topics.last_id[0] + 1]:
            head.life *= clock.beat / beat


@step
def expect_post(state: State, reading: Reading, index: int) -> None:
    """Start fetching what a post will need, and what will find that for the post after it."""
    if index + 1 < len(reading.posts):
        post = reading.posts[index + 1]
        for word in reading.words[post.first_word : post.end_word]:
            expect_word(state.vocabulary, word)
            prefetch(reading.characters, word.start)
    if index < len(reading.posts):
        post = reading.posts[index]
        for word in reading.words[post.first_word : post.end_word]:
            if word.kind == LINK:
                expect_trace(state.traces, word.key)
            else:
                term = expect_term(state.vocabulary, word.key)
                expect_row(state.topics, term)
                prefetch(state.claims.uses, term)
        for key in (post.id, post.opening, post.original, post.parent):
            expect_trace(state.traces, key)


@step
def place_post(
    state: State, weighting: Weighting, rules: Clustering, reading: Reading, post: Row, results: Results
) -> int:
    """Return the slot of the post's topic, or NO_SLOT."""
    clock, topics, index = state.clock[0], state.topics, results.progress[0].posts
    serial = count_post(clock)
    vector = _weigh_post(state, weighting, reading, post, results)
    words = reading.words[post.first_word : post.end_word]
    slot = _slot_of_original(state, post)
    if slot != NO_SLOT:
        vector = Vector(vector.terms[:0], vector.weights[:0])  # The centre has its words already.
    elif len(vector.terms):
        hint_slot, hint = _hint(state, rules, post, words)
        slot = nearest_topic(topics, rules, clock, vector, hint_slot, hint)
        if slot == NO_SLOT:
            slot = open_topic(topics, clock)
        else:
            expect_topic(topics, slot, topics.centre_terms.shape[1])

    # Most topics never get a second post, so a first is not worth signing.
    may_be_copy = not post.is_retweet and len(vector.terms) >= _LEAST_TERMS_OF_A_COPY and topics.rows[slot].size > 0
    if may_be_copy:
        sign(vector.terms, results.least_hashes, results.bands)
        for band in results.bands:
            expect_trace(state.traces, band)

    entry = state.log[place(serial)]
    entry.time, entry.window, entry.author, entry.followers = clock.now, clock.window, post.author, post.followers
    entry.is_retweet, entry.is_copy = post.is_retweet, False
    entry.topic, entry.previous = NO_TOPIC, NO_POST
    if slot != NO_SLOT:
        entry.topic, entry.previous = topics.heads[slot].id, topics.rows[slot].last_post
        telling_words = 0
        for note in results.term_notes[results.starts[index] : results.starts[index + 1]]:
            telling_words += note.is_telling
        join(topics, rules, clock, slot, vector, telling_words)
        for band in range(BANDS if may_be_copy else 0):
            entry.is_copy |= slot_by_trace(state, results.bands[band]) == slot
            leave(state.traces, results.bands[band], serial)
        _leave_traces(state, post, words, serial)
    results.topics[index] = entry.topic
    return slot


@step
def _weigh_post(state: State, rules: Weighting, reading: Reading, post: Row, results: Results) -> Vector:
    index = results.progress[0].posts
    start = results.starts[index]
    room = Vector(results.terms[start:], results.weights[start:])
    count = weigh(state.vocabulary, rules, reading, post, room, results.term_notes[start:])
    results.starts[index + 1] = start + count
    for position in range(count):
        note = results.term_notes[start + position]
        state.topics.vagueness[room.terms[position]] = note.vagueness
        if note.is_reused:
            clear_term(state.topics, room.terms[position])
    return Vector(room.terms[:count], room.weights[:count])


@step
def slot_by_trace(state: State, key: Key) -> int:
    """The live topic of the latest post that left this key, or NO_SLOT."""
    clock, serial = state.clock[0], recall(state.traces, key)
    if key == NO_KEY or serial < oldest_logged(clock.posts):
        return NO_SLOT
    topic = state.log[place(serial)].topic
    slot = slot_of(topic)
    return slot if state.topics.heads[slot].id == topic and is_live(state.topics, slot, clock.now) else NO_SLOT


@step
def _slot_of_original(state: State, post: Row) -> int:
    if not post.is_retweet:
        return NO_SLOT
    slot = slot_by_trace(state, post.original)
    return slot if slot != NO_SLOT else slot_by_trace(state, post.opening)


@step
def _hint(state: State, rules: Clustering, post: Row, words: Table) -> tuple[int, float]:
    """The topic that the post's parent or one of its links points to, and the weight of that evidence."""
    slot = slot_by_trace(state, post.parent)
    if slot != NO_SLOT:
        return slot, rules.reply_evidence
    for word in words:
        if word.kind == LINK and slot == NO_SLOT:
            slot = slot_by_trace(state, word.key)
    return slot, rules.link_evidence


@step
def _leave_traces(state: State, post: Row, words: Table, serial: int) -> None:
    for key in (post.id, post.opening, post.original):
        leave(state.traces, key, serial)
    if slot_by_trace(state, post.parent) == NO_SLOT:  # Replies to a post that we never saw still find each other.
        leave(state.traces, post.parent, serial)
    for word in words:
        if word.kind == LINK:
            leave(state.traces, word.key, serial)


@step
def merge_if_due(state: State, rules: Clustering, slot: int, results: Results) -> int:
    """Return the slot of the topic that survives."""
    clock, topics, progress = state.clock[0], state.topics, results.progress[0]
    if topics.rows[slot].size < topics.rows[slot].merge_at:
        return slot
    for _ in range(MOST_MERGES_AT_ONCE):
        twin = find_twin(topics, rules, clock, slot)
        if twin == NO_SLOT:
            break
        if topics.rows[twin].size >= topics.rows[slot].size:
            slot, twin = twin, slot
        results.merges[progress.merges, 0] = topics.heads[twin].id
        results.merges[progress.merges, 1] = topics.heads[slot].id
        progress.merges += 1
        absorb(topics, rules, clock, state.log, slot, twin)
    topic = topics.rows[slot]
    topic.merge_at = min(np.ceil(topic.size * _MERGE_GROWTH), topic.size + _LONGEST_MERGE_WAIT)
    return slot
