"""Note each post's terms, and whom it retweets, answers and mentions."""

import numpy as np

from tdt_tui.engine.alerts.claims import claim, count_uses, is_large
from tdt_tui.engine.compiled import Row, Table, step
from tdt_tui.engine.hashing import NO_KEY, Key
from tdt_tui.engine.postlog import place
from tdt_tui.engine.profile.table import EDGES, NOTED_TERMS, Profile, note_of, oldest_noted
from tdt_tui.engine.results import Results
from tdt_tui.engine.state import State
from tdt_tui.engine.text.lexicon import word_key
from tdt_tui.engine.text.reading import Reading
from tdt_tui.engine.text.scanner import LINK, MENTION
from tdt_tui.engine.topics.table import NO_SLOT
from tdt_tui.engine.topics.traces import recall

_MOST_MENTIONS = 3  # A post that tags a crowd vouches for none of them.


@step
def note_people(state: State, alphabet: Table, reading: Reading, post: Row) -> None:
    """Call before the post is placed, while the traces still point to earlier posts."""
    profile, serial = state.profile, state.clock[0].posts + 1
    source, answered = post.source, NO_KEY
    if source == NO_KEY and post.original != NO_KEY:
        source = _author_of(state, post.original)
    if not post.is_retweet and post.parent != NO_KEY:
        answered = _author_of(state, post.parent)
    note = note_of(profile, serial)
    note.source, note.tweet, note.id = source, post.opening, np.uint32(post.id)
    _add_edge(profile, serial, post.author, source if post.is_retweet else answered)
    mentions = _MOST_MENTIONS * post.is_retweet
    note.has_link = False
    for word in reading.words[post.first_word : post.end_word]:
        note.has_link |= word.kind == LINK
        if word.kind == MENTION and mentions < _MOST_MENTIONS:
            mentions += 1
            mentioned = word_key(alphabet, reading.characters, word.start + 1, word.start + word.length)
            _add_edge(profile, serial, post.author, mentioned if mentioned != answered else NO_KEY)


@step
def note_terms(state: State, reading: Reading, post: Row, slot: int, results: Results) -> None:
    """Call once the post is placed."""
    profile, index = state.profile, results.progress[0].posts
    terms = results.terms[results.starts[index] : results.starts[index + 1]]
    totals, note = profile.totals[0], note_of(profile, state.clock[0].posts)
    count_uses(state.claims, state.clock[0], terms)
    note.is_claimed = slot != NO_SLOT and is_large(state.topics.rows[slot])
    if note.is_claimed:
        claim(state.claims, state.vocabulary, terms, reading.words[post.first_word : post.end_word])
    room = NOTED_TERMS - (totals.terms & (NOTED_TERMS - 1))
    totals.terms += room if room < len(terms) else 0  # A post's terms never wrap round the ring.
    note.first_term, note.terms = totals.terms, len(terms)
    for position in range(len(terms)):
        profile.terms[(totals.terms & (NOTED_TERMS - 1)) + position] = terms[position]
    totals.terms += len(terms)


@step
def _author_of(state: State, post_id: Key) -> Key:
    """The trace leads to the post itself or to a retweet of it, or else to something that cannot tell."""
    serial = recall(state.traces, post_id)
    if serial < oldest_noted(state.clock[0].posts):
        return NO_KEY
    note, entry = note_of(state.profile, serial), state.log[place(serial)]
    return Key(entry.author if note.id == np.uint32(post_id) else note.source)


@step
def _add_edge(profile: Profile, serial: int, user: Key, target: Key) -> None:
    if user != NO_KEY and target != NO_KEY and target != user:
        edge = profile.edges[profile.totals[0].edges % EDGES]
        edge.serial, edge.user, edge.target = serial, user, target
        profile.totals[0].edges += 1
