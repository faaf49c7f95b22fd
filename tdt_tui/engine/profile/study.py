"""Learn dynamic keywords and key users from the latest posts."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Table, step
from tdt_tui.engine.hashing import NO_KEY, Key
from tdt_tui.engine.postlog import place
from tdt_tui.engine.profile.table import EDGES, STUDIED_POSTS, tally_post
from tdt_tui.engine.profile.tallies import (
    TermTally,
    clear_keys,
    clear_ranking,
    find_key,
    new_term_tally,
    rank,
)
from tdt_tui.engine.state import State

DAMPING = 0.85
_ROUNDS = 8
_LEAST_POSTS = 200  # In a foreground, which runs over as many windows as that takes.
_LEAST_AUTHORS = 3
_PRIOR_POSTS = 50  # A word that is new counts as seen once in so many more posts.
_LEADING_SHARE = 0.05
_LEAST_NEW_POSTS = 32
_USERS_BEATS = 48

_NODES = STUDIED_POSTS + EDGES
_NODE = np.dtype([("key", "u8"), ("posts", "f4"), ("links", "f4"), ("serial", "i8")])


class Workspace(NamedTuple):
    words: TermTally
    numbers: Table  # From a user's key to its node.
    nodes: Table
    links: Ints  # Rows of (from, to).
    authority: Floats  # Node, this round or the next.


def new_workspace() -> Workspace:
    return Workspace(
        new_term_tally(),
        np.zeros(2 * _NODES + 1, [("key", "u8"), ("node", "i8")]),
        np.zeros(_NODES, _NODE),
        np.zeros((EDGES, 2), np.int32),
        np.zeros((2, _NODES), np.float32),
    )


@step
def study_if_due(state: State, work: Workspace) -> None:
    clock, totals = state.clock[0], state.profile.totals[0]
    unread = clock.posts - totals.keywords_posts
    if unread >= STUDIED_POSTS or (unread >= _LEAST_POSTS and clock.window != totals.keywords_window):
        _learn_keywords(state, work)
        totals.keywords_posts = clock.posts
    totals.keywords_window = clock.window
    unread = clock.posts - totals.users_posts
    is_stale = clock.now - totals.users_time >= _USERS_BEATS * clock.beat
    if unread >= _LEAST_NEW_POSTS and (is_stale or unread >= min(totals.users_posts, STUDIED_POSTS)):
        _learn_key_users(state, work)
        totals.users_posts, totals.users_time = clock.posts, clock.now


@step
def chi_square(foreground: float, background: float) -> float:
    """How far a word's share of posts has risen. Both shares are percentages."""
    rise = max(foreground - background, 0.0)
    return rise**2 / background + rise**2 / (100 - background)


@step
def _learn_keywords(state: State, work: Workspace) -> None:
    """The foreground is each author's first original since the last time; the background is all that came before."""
    profile, vocabulary = state.profile, state.vocabulary
    first, last = profile.totals[0].keywords_posts + 1, state.clock[0].posts
    heard = work.numbers[: 2 * (last - first) + 3]
    clear_keys(heard)
    originals = voices = touched = 0
    for serial in range(first, last + 1):
        entry = state.log[place(serial)]
        originals += not entry.is_retweet
        seat = heard[find_key(heard, entry.author)]
        if not (entry.is_retweet or entry.is_copy or seat.key != NO_KEY):
            seat.key = entry.author
            voices += 1
            touched = tally_post(profile, serial, work.words, touched, 1.0)
    clear_ranking(profile.dynamic_keywords)
    clear_ranking(profile.leading_words)
    gain = vocabulary.totals[0].settled_gain
    earlier_posts = max(vocabulary.totals[0].settled / gain - originals, 0.0)
    for term in work.words.touched[:touched]:
        authors, work.words.sums[term] = work.words.sums[term], 0
        if authors >= _LEAST_AUTHORS:
            share = authors / voices
            earlier = min(max(vocabulary.usage[term].settled / gain - share * originals, 0.0), earlier_posts)
            score = chi_square(100 * share, 100 * (earlier + 1) / (earlier_posts + _PRIOR_POSTS))
            is_leading = len(profile.leading_words) > 0 and share >= _LEADING_SHARE
            if score <= profile.dynamic_keywords[-1].score and not is_leading:
                continue
            initial = vocabulary.spellings[term, 0]
            if initial == 0 or initial == ord("@"):  # A part of a word, or a user.
                continue
            rank(profile.dynamic_keywords, vocabulary.keys[term], score, term)
            if is_leading:
                rank(profile.leading_words, vocabulary.keys[term], share, term)


@step
def _learn_key_users(state: State, work: Workspace) -> None:
    """`auth(u) = a * sum(auth(v) / links(v) for each link from v to u) + (1 - a) * posts(u) / all posts`."""
    profile, last = state.profile, state.clock[0].posts
    first, edges = max(last - STUDIED_POSTS, 0) + 1, profile.totals[0].edges
    links = 0
    while links < min(edges, EDGES) and profile.edges[(edges - 1 - links) % EDGES].serial >= first:
        links += 1
    numbers = work.numbers[: 2 * (last - first + 1 + links) + 1]
    clear_keys(numbers)
    users = 0
    for serial in range(last, first - 1, -1):
        if state.log[place(serial)].author != NO_KEY:
            node, users = _node_of(numbers, work.nodes, users, state.log[place(serial)].author, serial)
            work.nodes[node].posts += 1
    for link in range(links):
        edge = profile.edges[(edges - 1 - link) % EDGES]
        work.links[link, 0], users = _node_of(numbers, work.nodes, users, edge.user, edge.serial)
        work.links[link, 1], users = _node_of(numbers, work.nodes, users, edge.target, edge.serial)
        work.nodes[work.links[link, 0]].links += 1
    restart = (1 - DAMPING) / (last - first + 1)
    for round_ in range(_ROUNDS + 1):
        before, after = work.authority[1 - round_ % 2], work.authority[round_ % 2]
        for node in range(users):
            after[node] = restart * work.nodes[node].posts
        for link in range(links if round_ else 0):
            user = work.links[link, 0]
            after[work.links[link, 1]] += DAMPING * before[user] / work.nodes[user].links
    clear_ranking(profile.key_users)
    for node in range(users):
        rank(profile.key_users, work.nodes[node].key, work.authority[_ROUNDS % 2, node], work.nodes[node].serial)


@step
def _node_of(numbers: Table, nodes: Table, users: int, key: Key, serial: int) -> tuple[int, int]:
    """Return the user's node, and the number of nodes."""
    number = numbers[find_key(numbers, key)]
    if number.key == NO_KEY:
        number.key, number.node = key, users
        node = nodes[users]
        node.key, node.serial, node.posts, node.links = key, serial, 0, 0
        users += 1
    return number.node, users
