"""The profile as arrays: what was given, what has been learnt, and notes on recent posts to learn from."""

from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np

from tdt_tui.config import ProfileSettings
from tdt_tui.engine.compiled import Ints, Row, Table, step
from tdt_tui.engine.hashing import NO_KEY, Key
from tdt_tui.engine.profile.tallies import MOST_TALLIED, RANKED, TermTally
from tdt_tui.engine.text.reading import read_posts
from tdt_tui.posts import Post

NOTED_POSTS = 1 << 17
NOTED_TERMS = 1 << 20
STUDIED_POSTS = MOST_TALLIED  # The latest, from which keywords and key users are learnt.
EDGES = 4 * STUDIED_POSTS
KEY_USERS = 50
DYNAMIC_KEYWORDS = 20
LEADING_WORDS = 10

NOTE = np.dtype(
    [
        ("source", "u8"),  # Whom it retweets.
        ("tweet", "u8"),  # Shared by a post and its retweets.
        ("first_term", "i8"),  # Among all the terms noted so far.
        ("id", "u4"),  # The low bits of its id's key.
        ("terms", "u1"),
        ("is_claimed", "?"),  # It joined a large topic.
        ("has_link", "?"),
    ],
    align=True,
)
EDGE = np.dtype([("serial", "i8"), ("user", "u8"), ("target", "u8")])
TOTALS = np.dtype(
    [(name, "i8") for name in ("terms", "edges", "keywords_posts", "keywords_window", "users_posts")]
    + [("users_time", "f8")]
)


class Profile(NamedTuple):
    accounts: Ints  # The keys of the given accounts and keywords.
    keywords: Ints
    key_users: Table  # RANKED by authority; `place` is the serial number of a post that names the user.
    dynamic_keywords: Table  # RANKED by chi-square; `place` is the term.
    leading_words: Table  # RANKED by share of authors. They stand in when no keywords are given.
    notes: Table
    terms: Ints
    edges: Table
    totals: Table


def new_profile(settings: ProfileSettings) -> Profile:
    return Profile(
        user_keys(settings.accounts),
        _word_keys(settings.keywords),
        np.zeros(KEY_USERS, RANKED),
        np.zeros(DYNAMIC_KEYWORDS, RANKED),
        np.zeros(0 if settings.keywords else LEADING_WORDS, RANKED),
        np.zeros(NOTED_POSTS, NOTE),
        np.zeros(NOTED_TERMS, np.int32),
        np.zeros(EDGES, EDGE),
        np.zeros(1, TOTALS),
    )


def user_keys(names: tuple[str, ...]) -> Ints:
    now = datetime.fromtimestamp(0, UTC)
    keys: Ints = read_posts([Post(now, "", author=name.strip().removeprefix("@")) for name in names]).posts["author"]
    return keys.copy()


def _word_keys(phrases: tuple[str, ...]) -> Ints:
    reading = read_posts([Post(datetime.fromtimestamp(0, UTC), phrase) for phrase in phrases])
    return np.unique(reading.words["key"][: reading.posts["end_word"].max(initial=0)])


@step
def note_of(profile: Profile, serial: int) -> Row:
    return profile.notes[serial & (NOTED_POSTS - 1)]


@step
def oldest_noted(newest: int) -> int:
    return max(newest - NOTED_POSTS, 0) + 1


@step
def tally_post(profile: Profile, serial: int, tally: TermTally, touched: int, amount: float) -> int:
    """Add a positive amount to each of a post's terms, if they are still kept. Return the length of `tally.touched`."""
    note = note_of(profile, serial)
    start, is_kept = note.first_term & (NOTED_TERMS - 1), profile.totals[0].terms - note.first_term <= NOTED_TERMS
    for term in profile.terms[start : start + note.terms * is_kept]:
        tally.touched[touched] = term
        touched += 1
        tally.sums[term] += np.float32(amount)
    return touched


@step
def is_key_user(profile: Profile, key: Key) -> bool:
    return _is_given(profile.accounts, key) or _is_ranked(profile.key_users, key)


@step
def is_given_keyword(profile: Profile, key: Key) -> bool:
    return _is_given(profile.keywords, key)


@step
def is_keyword(profile: Profile, key: Key) -> bool:
    return (
        _is_given(profile.keywords, key)
        or _is_ranked(profile.dynamic_keywords, key)
        or _is_ranked(profile.leading_words, key)
    )


@step
def _is_given(keys: Ints, key: Key) -> bool:
    found = False
    for given in keys:
        found |= given == key
    return found


@step
def _is_ranked(ranking: Table, key: Key) -> bool:
    found = False
    for row in ranking:
        found |= row.key == key
    return found and key != NO_KEY
