"""The stream's own terms: how often each is used, how it is spelt, and so what it weighs in a post."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Row, Table, prefetch, step
from tdt_tui.engine.hashing import Key, bucket, key_of
from tdt_tui.engine.memory import aligned_zeros
from tdt_tui.engine.rough import exp2, log2
from tdt_tui.engine.text.reading import COMMON_WORD, FAMILIES, MOST_WORDS, STOP_WORD, Reading
from tdt_tui.engine.text.scanner import BEGINNING, HASHTAG, HASHTAG_PART, LINK, MENTION, NAME

TERMS = 1 << 17  # A term is a number below this. The least used gives its number up to a new word.
NO_TERM = -1
_WAYS = 8  # Numbers that a given word may take.
_LANES = 8
_SPELLING_LENGTH = 30
_SPELT_FROM = 2.5  # Uses. Rarer words are never stored as text.
_SURE_LEAD, _POSTS_A_VOTE = 2, 8  # A spelling that leads by so many votes is put to only one post in so many.
_LARGEST_GAIN = 1e20
EXACT = 50

# Counts fade without being touched: each post adds a larger gain than the one before.
USAGE = np.dtype(
    [
        ("settled", "f4"),
        ("recent", "f4"),
        ("named", "f4"),  # The share of recent uses with a capital.
        ("spelling_key", "u2"),  # 0 until it has a spelling.
        ("spelling_lead", "u1"),
        ("place", "u1"),  # In the vector of the latest post that held it.
    ]
)
FAMILY = np.dtype([("settled", "f4"), ("last_post", "u4")])
TERM_NOTE = np.dtype(
    [
        ("vagueness", "u1"),  # How little a match on this term alone means: EXACT for a name, more for a common word.
        ("is_telling", "?"),  # A word or hashtag, and not a common one.
        ("is_spelt", "?"),
        ("is_reused", "?"),  # Its number has just been taken from another word.
    ]
)
# A word of the post being weighed. Each row is a run of numbers, so that many words are weighed at once.
_SETTLED, _RECENT, _NAMED, _SPREAD, _COMMONNESS, _WEIGHT, _USUALNESS = range(0, 7 * MOST_WORDS, MOST_WORDS)
TOTALS = np.dtype(
    [(name, "f8") for name in ("settled_gain", "recent_gain", "settled", "recent")] + [("posts", "u4")], True
)


class Weighting(NamedTuple):
    """How a word's weight is made. See docs/methods.md."""

    settled_posts: float = 11_400.0
    recent_posts: float = 164.0
    prior_posts: float = 40.0
    rarity_power: float = 0.15
    idf_power: float = 0.06
    novelty_discount: float = 0.75
    background: float = 0.073
    vague: float = 1.5
    vague_from: int = 40
    calm: float = 1.2
    burst_power: float = 0.36
    search_term_share: float = 0.18
    name_bonus: float = 0.184
    crowding_power: float = 0.4
    pivot: float = 0.919
    by_kind: tuple[float, ...] = (1.0, 1.08, 1.05, 0.83, 0.62, 0.5, 0.35, 0.56)


class Vocabulary(NamedTuple):
    keys: Ints
    usage: Table
    spellings: Ints
    families: Table
    totals: Table
    facts: Floats  # Room for the post being weighed: fact, word.
    places: Ints  # Where in its vector each word goes.


class Vector(NamedTuple):
    """Distinct terms and their weights."""

    terms: Ints
    weights: Floats


def new_vocabulary() -> Vocabulary:
    totals = np.zeros(1, TOTALS)
    totals["settled_gain"] = totals["recent_gain"] = 1
    return Vocabulary(
        aligned_zeros(Key, TERMS),
        aligned_zeros(USAGE, TERMS),
        np.zeros((TERMS, _SPELLING_LENGTH), np.uint32),
        np.zeros(FAMILIES, FAMILY),
        totals,
        aligned_zeros(np.float32, _USUALNESS + MOST_WORDS),
        np.zeros(MOST_WORDS, np.uint8),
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
def expect_word(vocabulary: Vocabulary, word: Row) -> None:
    prefetch(vocabulary.keys, _first_way(word.key))
    prefetch(vocabulary.families, word.family)


@step
def expect_term(vocabulary: Vocabulary, key: Key) -> int:
    """Start fetching a word's counts. Return its term or, for a new word, the first that it may take."""
    term = find_term(vocabulary, key)
    if term == NO_TERM:
        term = _first_way(key)
        prefetch(vocabulary.usage, term + _WAYS - 1)
    prefetch(vocabulary.usage, term)
    return term


@step
def weigh(vocabulary: Vocabulary, rules: Weighting, reading: Reading, post: Row, out: Vector, notes: Table) -> int:
    """Learn from a post and write its vector to `out`. Return its number of terms.

    `notes[i]` is a TERM_NOTE on term i. The vector is a little short of unit
    length, and far short if its words are few, weak or usual, so that "lol" cannot match a topic as a name does.
    """
    if not post.is_retweet:  # Retweets would make one post's words look like the whole stream's.
        _count_post(vocabulary, rules)
    words, terms = _look_up(vocabulary, rules, reading, post, out, notes)
    _weigh_words(vocabulary, rules, words)
    usual = np.float32(0)
    for word in range(words):
        weight, place = vocabulary.facts[_WEIGHT + word], vocabulary.places[word]
        usual += vocabulary.facts[_USUALNESS + word] * max(weight**2 - out.weights[place] ** 2, np.float32(0))
        out.weights[place] = max(out.weights[place], weight)
    squares = rules.pivot + vector_length(Vector(out.terms[:terms], out.weights[:terms])) ** 2
    scale = np.float32(exp2(-rules.background * float(usual) / squares) / np.sqrt(squares))
    for place in range(terms):
        out.weights[place] *= scale
    return terms


@step
def _look_up(
    vocabulary: Vocabulary, rules: Weighting, reading: Reading, post: Row, out: Vector, notes: Table
) -> tuple[int, int]:
    """Count the post's words and gather the facts on each. Return the numbers of words and of distinct terms."""
    facts, words, terms = vocabulary.facts, 0, 0
    crowding = exp2(-rules.crowding_power * log2(max(post.tags, 1)))
    for word in reading.words[post.first_word : post.end_word]:
        if word.kind == LINK:
            continue
        term = find_term(vocabulary, word.key)
        is_new = term == NO_TERM
        term = (_admit(vocabulary, word.key) if is_new else term) & (TERMS - 1)
        usage = vocabulary.usage[term]
        out.terms[terms] = term
        if (out.terms[min(usage.place, terms)] != term) | (usage.place >= terms):  # The first use in this post.
            usage.place, note = terms, notes[terms]
            out.weights[terms], note.is_telling, note.is_reused = 0, False, is_new
            note.vagueness = _vagueness(rules, usage, word)
            terms += 1
            if is_new or not post.is_retweet:
                _count_word(vocabulary, term, word, reading.characters)
            note.is_spelt = usage.spelling_key != 0
        notes[usage.place].is_telling |= (word.kind <= HASHTAG) & (word.commonness < COMMON_WORD)
        is_tag = (word.kind == HASHTAG) | (word.kind == MENTION)
        facts[_SETTLED + words], facts[_RECENT + words], facts[_NAMED + words] = (
            usage.settled,
            usage.recent,
            usage.named,
        )
        facts[_SPREAD + words] = max(usage.settled, vocabulary.families[word.family].settled * np.float32(is_tag))
        facts[_COMMONNESS + words] = word.commonness
        facts[_WEIGHT + words] = rules.by_kind[word.kind] * (crowding if is_tag | (word.kind == HASHTAG_PART) else 1)
        vocabulary.places[words] = usage.place
        words += 1
    return words, terms


@step
def _weigh_words(vocabulary: Vocabulary, rules: Weighting, words: int) -> None:
    """Find each word's weight, and how usual it is in the stream."""
    totals, facts, f4 = vocabulary.totals[0], vocabulary.facts, np.float32
    per_post = f4(1 / (totals.settled + rules.prior_posts * totals.settled_gain))
    per_use, recent_gain = f4(1 / totals.settled_gain), f4(totals.recent_gain)
    recent_per_settled, one = f4(totals.recent / max(totals.settled, 1.0)), f4(1)
    for word in range(-(-words // _LANES) * _LANES):
        settled, headroom = facts[_SETTLED + word], f4(STOP_WORD) - facts[_COMMONNESS + word]
        burst = log2((facts[_RECENT + word] + recent_gain) / (settled * recent_per_settled + recent_gain))
        usualness = log2(one + f4(1000) * settled * per_post)
        log_weight = (
            f4(rules.rarity_power) * log2(headroom * f4(1 / 30))
            - f4(rules.idf_power) * usualness
            - f4(rules.novelty_discount * 2) / (max(settled * per_use, one) + one)
            + f4(rules.burst_power) * burst
            + f4(rules.name_bonus) * facts[_NAMED + word]
        )
        search_term = (facts[_SPREAD + word] * per_post * f4(1 / rules.search_term_share)) ** 3
        facts[_WEIGHT + word] *= exp2(log_weight) * min(one, headroom * f4(0.2)) / (one + search_term)
        facts[_USUALNESS + word] = usualness - f4(rules.calm) * burst


@step
def _vagueness(rules: Weighting, usage: Row, word: Row) -> int:
    excess = max(word.commonness - rules.vague_from, 0) * (word.kind != HASHTAG)
    return int(EXACT + 0.5 + EXACT * rules.vague / 10 * (1 - usage.named) * excess)


@step
def _count_post(vocabulary: Vocabulary, rules: Weighting) -> None:
    totals = vocabulary.totals[0]
    if totals.recent_gain > _LARGEST_GAIN:
        for usage in vocabulary.usage:
            usage.settled /= totals.settled_gain
            usage.recent /= totals.recent_gain
        for family in vocabulary.families:
            family.settled /= totals.settled_gain
        totals.settled /= totals.settled_gain
        totals.recent /= totals.recent_gain
        totals.settled_gain = totals.recent_gain = 1
    totals.settled_gain *= 1 + 1 / rules.settled_posts
    totals.recent_gain *= 1 + 1 / rules.recent_posts
    totals.settled += totals.settled_gain
    totals.recent += totals.recent_gain
    totals.posts += 1


@step
def _count_word(vocabulary: Vocabulary, term: int, word: Row, text: Ints) -> None:
    totals, usage = vocabulary.totals[0], vocabulary.usage[term]
    usage.settled += totals.settled_gain
    usage.recent += totals.recent_gain
    usage.named += ((word.kind == NAME) - usage.named) * (word.kind <= NAME) / 4
    family = vocabulary.families[word.family]
    family.settled += totals.settled_gain * (family.last_post != totals.posts)
    family.last_post = totals.posts
    is_open = (usage.spelling_lead < _SURE_LEAD) | (totals.posts % _POSTS_A_VOTE == 0)
    is_whole = (word.kind != HASHTAG_PART) & (word.kind != BEGINNING)
    if is_open & is_whole & (usage.settled >= _SPELT_FROM * totals.settled_gain):
        _vote_on_spelling(usage, vocabulary.spellings[term], text[word.start : word.start + word.length])


@step
def _vote_on_spelling(usage: Row, stored: Ints, written: Ints) -> None:
    """Boyer and Moore's majority vote."""
    key = 1 + bucket(key_of(written, 0, len(written)), 0xFFFF)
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
    if usage.spelling_key:
        for position in range(_SPELLING_LENGTH):
            vocabulary.spellings[term, position] = 0
    vocabulary.keys[term] = key
    usage.settled = usage.recent = usage.named = usage.spelling_lead = usage.spelling_key = 0
    return term


@step
def _first_way(key: Key) -> int:
    return bucket(key, TERMS // _WAYS) * _WAYS
