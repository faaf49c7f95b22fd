"""The posts since the last update, or an even sample of them, and the words of theirs that themes are made of."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Ints, Table, kernel, prefetch, step
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, bucket, extend
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.text.scanner import MENTION, NUMBER, PICTURE
from tdt_tui.engine.text.vocabulary import Vocabulary
from tdt_tui.engine.themes.factorisation import Matrix
from tdt_tui.engine.topics.labels import COMMON_WORD

SAMPLE = 2048
_VOTES = 1 << 19
_VOTER_GAP = 7
_LARGEST_LEAD = 60
_WORDY = 4
_LEAST_SQUARED_LENGTH = 0.4
_OPENINGS = 1 << 14

POOLED = np.dtype(
    [("serial", "i8"), ("author", "u8"), ("opening", "u8"), ("length", "i4"), ("is_retweet", "?"), ("is_repeat", "?")],
    align=True,
)


class Pool(NamedTuple):
    arrived: Ints
    posts: Table
    terms: Ints  # post, place
    weights: Floats
    dull_votes: Ints  # By a word's hash. Positive if it is mostly a common word, a mention, a number or an emoji.


class Sample(NamedTuple):
    """Where `drain` leaves the pool's posts."""

    posts: Table
    matrix: Matrix
    openings: Ints


def new_pool() -> Pool:
    return Pool(
        np.zeros(1, np.int64),
        np.zeros(SAMPLE, POOLED),
        np.zeros((SAMPLE, MOST_WORDS), np.int32),
        np.zeros((SAMPLE, MOST_WORDS), np.float32),
        np.zeros(_VOTES, np.int8),
    )


def new_sample() -> Sample:
    places = SAMPLE * MOST_WORDS
    matrix = Matrix(np.zeros(SAMPLE + 1, np.int64), np.zeros(places, np.int32), np.zeros(places, np.float32))
    return Sample(np.zeros(SAMPLE, POOLED), matrix, np.zeros(_OPENINGS, Key))


@kernel
def add_posts(pool: Pool, first_serial: int, posts: Table, words: Table, vectors: Matrix) -> None:
    """Reservoir sampling, with a hash of the serial number for its dice."""
    for index in range(len(posts)):
        post, serial, place = posts[index], first_serial + index, pool.arrived[0]
        pool.arrived[0] += 1
        if place >= SAMPLE:
            place = bucket(extend(extend(SEED, serial), serial), place + 1)
            if place >= SAMPLE:
                continue
        pooled, start = pool.posts[place], vectors.starts[index]
        pooled.serial, pooled.author, pooled.opening = serial, post.author, post.opening
        pooled.length, pooled.is_retweet = vectors.starts[index + 1] - start, post.is_retweet
        for position in range(pooled.length):
            pool.terms[place, position] = vectors.terms[start + position]
            pool.weights[place, position] = vectors.weights[start + position]
        # Telling words are many and so seldom in the processor's cache. Only some posts vote for them, but heavily.
        against = -_VOTER_GAP if serial % _VOTER_GAP == 0 else 0
        for position in range(post.first_word, post.end_word):
            word = words[position]
            is_symbol = (word.kind == MENTION) | (word.kind == NUMBER) | (word.kind == PICTURE)
            vote = 1 if is_symbol | (word.commonness >= COMMON_WORD) else against
            box = bucket(word.key, _VOTES) if vote else 0
            pool.dull_votes[box] = max(min(pool.dull_votes[box] + vote, _LARGEST_LEAD), -_LARGEST_LEAD)


@kernel
def drain(pool: Pool, vocabulary: Vocabulary, sample: Sample) -> int:
    """Empty the pool into the sample, keeping the words that are telling and have a spelling.

    Retweets of a text that is in the sample already come last. Return the number of posts before them.
    """
    size, matrix, distinct = min(pool.arrived[0], SAMPLE), sample.matrix, 0
    for place in range(size):
        post = pool.posts[place]
        box = bucket(post.opening, _OPENINGS)
        post.is_repeat = post.is_retweet and sample.openings[box] == post.opening
        sample.openings[box] = post.opening
        distinct += not post.is_repeat
    row = end = 0
    for repeats in range(2):
        for place in range(size):
            post = pool.posts[place]
            if post.is_repeat == repeats:
                sample.openings[bucket(post.opening, _OPENINGS)] = NO_KEY
                ahead = min(place + 2, size - 1)
                for position in range(pool.posts[ahead].length):
                    prefetch(vocabulary.keys, pool.terms[ahead, position])
                    prefetch(vocabulary.usage, pool.terms[ahead, position])
                for position in range(post.length):
                    term = matrix.terms[end] = pool.terms[place, position]
                    matrix.weights[end] = pool.weights[place, position]
                    is_telling = pool.dull_votes[bucket(vocabulary.keys[term], _VOTES)] <= 0
                    end += is_telling & (vocabulary.usage[term].spelling_key != NO_KEY)
                _lift(matrix.weights[matrix.starts[row] : end])
                sample.posts[row] = post
                row += 1
                matrix.starts[row] = end
    pool.arrived[0] = 0
    return distinct


@step
def _lift(weights: Floats) -> None:
    """Words that much of the stream uses weigh almost nothing, which would hide a theme for being large."""
    squares = TINY
    for weight in weights:
        squares += weight * weight
    if len(weights) >= _WORDY and squares < _LEAST_SQUARED_LENGTH:
        for place in range(len(weights)):
            weights[place] *= np.sqrt(_LEAST_SQUARED_LENGTH / squares)
