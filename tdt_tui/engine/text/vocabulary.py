"""The stream's own terms: how often each is used, how it is spelt, and so what it weighs in a post."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Row, Table, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, Key, bucket, key_of
from tdt_tui.engine.memory import aligned_zeros
from tdt_tui.engine.rough import exp2, log2
from tdt_tui.engine.text.reading import COMMON_WORD, FAMILIES, STOP_WORD, Reading
from tdt_tui.engine.text.scanner import BEGINNING, HASHTAG, HASHTAG_PART, LINK, MENTION, NAME

TERMS = 1 << 17  # A term is a number below this. The least used gives its number up to a new word.
NO_TERM = -1
_WAYS = 8  # Numbers that a given word may take.
_SPELLING_LENGTH = 30
_SPELT_FROM = 2.5  # Uses. Rarer words are never stored as text.
_LARGEST_GAIN = 1e20

# Counts fade without being touched: each post adds a larger gain than the one before.
USAGE = np.dtype(
    [
        ("settled", "f4"),
        ("recent", "f4"),
        ("named", "f4"),  # The share of recent uses with a capital.
        ("spelling_lead", "i4"),
        ("spelling_key", "u8"),
        ("last_place", "i8"),  # Among all the weighted terms so far.
    ]
)
TERM_NOTE = np.dtype(
    [
        ("vagueness", "f4"),  # How little a match on this term alone means: 1 for a name, more for a common word.
        ("is_telling", "?"),  # A word or hashtag, and not a common one.
        ("is_reused", "?"),  # Its number has just been taken from another word.
    ],
    align=True,
)
TOTALS = np.dtype([(name, "f8") for name in ("settled_gain", "recent_gain", "settled", "recent")] + [("places", "i8")])


class Weighting(NamedTuple):
    """How a word's weight is made. See docs/methods.md."""

    settled_posts: float = 11_400.0
    recent_posts: float = 183.0
    prior_posts: float = 40.0
    rarity_power: float = 0.15
    idf_power: float = 0.06
    novelty_discount: float = 0.75
    background: float = 0.073
    vague: float = 1.5
    vague_from: float = 40.0
    calm: float = 1.29
    burst_power: float = 0.36
    search_term_share: float = 0.18
    name_bonus: float = 0.17
    crowding_power: float = 0.4
    pivot: float = 0.8
    by_kind: tuple[float, ...] = (1.0, 1.08, 1.05, 0.83, 0.62, 0.5, 0.35, 0.56)


class Vocabulary(NamedTuple):
    keys: Ints
    usage: Table
    spellings: Ints
    family_counts: Floats
    family_places: Ints
    totals: Table


class Vector(NamedTuple):
    """Distinct terms and their weights."""

    terms: Ints
    weights: Floats


def new_vocabulary() -> Vocabulary:
    totals = np.zeros(1, TOTALS)
    totals["settled_gain"] = totals["recent_gain"] = totals["places"] = 1
    return Vocabulary(
        aligned_zeros(Key, TERMS),
        aligned_zeros(USAGE, TERMS),
        np.zeros((TERMS, _SPELLING_LENGTH), np.uint32),
        np.zeros(FAMILIES, np.float32),
        np.zeros(FAMILIES, np.int64),
        totals,
    )


def spelling(vocabulary: Vocabulary, term: int) -> str:
    """The term as people have mostly written it; empty if it is too rare to be kept."""
    return str(vocabulary.spellings[term].tobytes(), "utf-32-le").rstrip("\0")


@step
def vector_length(vector: Vector) -> float:
    squares = np.float32(0)
    for weight in vector.weights:
        squares += weight * weight
    return float(np.sqrt(squares))


@step
def find_term(vocabulary: Vocabulary, key: Key) -> int:
    first, term = _first_way(key), NO_TERM
    for way in range(first, first + _WAYS):
        term = way if vocabulary.keys[way] == key else term
    return term


@step
def expect_key(vocabulary: Vocabulary, key: Key) -> None:
    prefetch(vocabulary.keys, _first_way(key))


@step
def expect_term(vocabulary: Vocabulary, key: Key) -> int:
    """Start fetching a word's counts. Return its term or, for a new word, the first that it may take."""
    term = find_term(vocabulary, key)
    if term == NO_TERM:
        term = _first_way(key)
        for way in range(term + 2, term + _WAYS, 2):
            prefetch(vocabulary.usage, way)
    prefetch(vocabulary.usage, term)
    return term


@step
def weigh(vocabulary: Vocabulary, rules: Weighting, reading: Reading, post: Row, out: Vector, notes: Table) -> int:
    """Learn from a post and write its vector to `out`. Return its number of terms.

    `notes[i]` is a TERM_NOTE on term i. The vector is a little short of unit
    length, and far short if its words are few, weak or usual, so that "lol" cannot match a topic as a name does.
    """
    totals = vocabulary.totals[0]
    if not post.is_retweet:  # Retweets would make one post's words look like the whole stream's.
        _count_post(vocabulary, rules)
    crowding = exp2(-rules.crowding_power * log2(max(post.tags, 1)))
    count, usual = 0, 0.0
    for word in reading.words[post.first_word : post.end_word]:
        if word.kind == LINK:
            continue
        term = find_term(vocabulary, word.key)
        is_new = term == NO_TERM
        if is_new:
            term = _admit(vocabulary, word.key)
        usage = vocabulary.usage[term]
        if usage.last_place < totals.places:
            usage.last_place = totals.places + count
            out.terms[count], out.weights[count], notes[count].is_telling = term, 0, False
            notes[count].is_reused, notes[count].vagueness = is_new, _vagueness(rules, usage, word)
            count += 1
            if is_new or not post.is_retweet:
                _count_word(vocabulary, term, word, reading.characters)
        weight, usualness = _weight(vocabulary, rules, usage, word)
        if word.kind == HASHTAG or word.kind == HASHTAG_PART or word.kind == MENTION:
            weight *= crowding
        place = usage.last_place - totals.places
        notes[place].is_telling |= (word.kind <= HASHTAG) & (word.commonness < COMMON_WORD)
        usual += usualness * max(weight**2 - out.weights[place] ** 2, 0.0)
        out.weights[place] = max(out.weights[place], weight)
    totals.places += count
    squares = rules.pivot
    for place in range(count):
        squares += out.weights[place] ** 2
    scale = np.float32(exp2(-rules.background * usual / squares) / np.sqrt(squares))
    for place in range(count):
        out.weights[place] *= scale
    return count


@step
def _weight(vocabulary: Vocabulary, rules: Weighting, usage: Row, word: Row) -> tuple[float, float]:
    """The word's weight, and how usual it is in the stream."""
    totals = vocabulary.totals[0]
    posts = totals.settled + rules.prior_posts * totals.settled_gain
    share = usage.settled / posts
    headroom = STOP_WORD - word.commonness
    expected = usage.settled / max(totals.settled, 1.0) * totals.recent
    burst = (usage.recent + totals.recent_gain) / (expected + totals.recent_gain)
    usualness = log2(1 + 1000 * share)
    log_weight = (
        rules.rarity_power * log2(headroom * (1 / 30))
        - rules.idf_power * usualness
        - rules.novelty_discount * 2 / (max(usage.settled / totals.settled_gain, 1.0) + 1)
        + rules.burst_power * log2(burst)
        + rules.name_bonus * usage.named
    )
    if word.kind == HASHTAG or word.kind == MENTION:
        share = max(share, vocabulary.family_counts[word.family] / posts)
    search_term = (share / rules.search_term_share) ** 3
    weight = exp2(log_weight) * rules.by_kind[word.kind] * min(1.0, headroom * 0.2) / (1 + search_term)
    return weight, usualness - rules.calm * log2(burst)


@step
def _vagueness(rules: Weighting, usage: Row, word: Row) -> float:
    if word.kind == HASHTAG:
        return 1.0
    return float(1 + rules.vague * (1 - usage.named) * max(word.commonness - rules.vague_from, 0) * 0.1)


@step
def _count_post(vocabulary: Vocabulary, rules: Weighting) -> None:
    totals = vocabulary.totals[0]
    if totals.recent_gain > _LARGEST_GAIN:
        for usage in vocabulary.usage:
            usage.settled /= totals.settled_gain
            usage.recent /= totals.recent_gain
        for family in range(FAMILIES):
            vocabulary.family_counts[family] /= totals.settled_gain
        totals.settled /= totals.settled_gain
        totals.recent /= totals.recent_gain
        totals.settled_gain = totals.recent_gain = 1
    totals.settled_gain *= 1 + 1 / rules.settled_posts
    totals.recent_gain *= 1 + 1 / rules.recent_posts
    totals.settled += totals.settled_gain
    totals.recent += totals.recent_gain


@step
def _count_word(vocabulary: Vocabulary, term: int, word: Row, text: Ints) -> None:
    totals, usage = vocabulary.totals[0], vocabulary.usage[term]
    usage.settled += totals.settled_gain
    usage.recent += totals.recent_gain
    if word.kind <= NAME:
        usage.named += ((word.kind == NAME) - usage.named) / 4
    if vocabulary.family_places[word.family] < totals.places:
        vocabulary.family_places[word.family] = totals.places
        vocabulary.family_counts[word.family] += totals.settled_gain
    if usage.settled >= _SPELT_FROM * totals.settled_gain and word.kind != HASHTAG_PART and word.kind != BEGINNING:
        _vote_on_spelling(usage, vocabulary.spellings[term], text[word.start : word.start + word.length])


@step
def _vote_on_spelling(usage: Row, stored: Ints, written: Ints) -> None:
    """Boyer and Moore's majority vote."""
    key = key_of(written, 0, len(written))
    if usage.spelling_lead == 0 and key != usage.spelling_key:
        usage.spelling_key = key
        for position in range(_SPELLING_LENGTH):
            stored[position] = written[position] if position < len(written) else 0
    usage.spelling_lead = min(usage.spelling_lead + 1, 20) if key == usage.spelling_key else usage.spelling_lead - 1


@step
def _admit(vocabulary: Vocabulary, key: Key) -> int:
    term = first = _first_way(key)
    for way in range(first + 1, first + _WAYS):
        if vocabulary.usage[way].settled < vocabulary.usage[term].settled:
            term = way
    usage = vocabulary.usage[term]
    if usage.spelling_key != NO_KEY:
        for position in range(_SPELLING_LENGTH):
            vocabulary.spellings[term, position] = 0
    vocabulary.keys[term] = key
    usage.settled = usage.recent = usage.named = usage.spelling_lead = usage.last_place = 0
    usage.spelling_key = NO_KEY
    return term


@step
def _first_way(key: Key) -> int:
    return bucket(key, TERMS // _WAYS) * _WAYS
