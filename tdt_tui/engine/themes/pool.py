"""The posts since the last update, or an even sample of them."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Table, kernel
from tdt_tui.engine.hashing import NO_KEY, SEED, Key, bucket, extend
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.themes.factorisation import Matrix

SAMPLE = 2048
_OPENINGS = 1 << 13

POOLED = np.dtype(
    [("serial", "i8"), ("author", "u8"), ("opening", "u8"), ("length", "i4"), ("is_retweet", "?"), ("is_repeat", "?")],
    align=True,
)


class Pool(NamedTuple):
    arrived: Ints
    posts: Table
    terms: Ints  # place, post. Most posts are short, so this order keeps what is used together.
    weights: Floats


class Sample(NamedTuple):
    """Where `drain` leaves the pool's posts."""

    posts: Table
    matrix: Matrix
    openings: Ints


def new_pool() -> Pool:
    shape = MOST_WORDS, SAMPLE + 16  # Rows a power of two apart would fight for one set of the processor's cache.
    return Pool(np.zeros(1, np.int64), np.zeros(SAMPLE, POOLED), np.zeros(shape, np.int32), np.zeros(shape, np.float32))


def new_sample() -> Sample:
    places = SAMPLE * MOST_WORDS
    matrix = Matrix(np.zeros(SAMPLE + 1, np.int64), np.zeros(places, np.int32), np.zeros(places, np.float32))
    return Sample(np.zeros(SAMPLE, POOLED), matrix, np.zeros(_OPENINGS, Key))


@kernel
def add_posts(pool: Pool, first_serial: int, posts: Table, vectors: Matrix) -> None:
    """Reservoir sampling, with a hash of the serial number for its dice."""
    for index in range(len(posts)):
        post, serial, row = posts[index], first_serial + index, pool.arrived[0]
        pool.arrived[0] += 1
        if row >= SAMPLE:
            row = bucket(extend(extend(SEED, serial), serial), row + 1)
            if row >= SAMPLE:
                continue
        pooled, start = pool.posts[row], vectors.starts[index]
        pooled.serial, pooled.author, pooled.opening = serial, post.author, post.opening
        pooled.length, pooled.is_retweet = vectors.starts[index + 1] - start, post.is_retweet
        for place in range(pooled.length):
            pool.terms[place, row] = vectors.terms[start + place]
            pool.weights[place, row] = vectors.weights[start + place]


@kernel
def drain(pool: Pool, is_spelt: Table, sample: Sample) -> int:
    """Empty the pool into the sample, without the words that are still too rare to have a spelling.

    Retweets of a text that is in the sample already come last. Return the number of posts before them.
    """
    size, matrix, distinct = min(pool.arrived[0], SAMPLE), sample.matrix, 0
    for post in pool.posts[:size]:
        box = bucket(post.opening, _OPENINGS)
        post.is_repeat = post.is_retweet and sample.openings[box] == post.opening
        sample.openings[box] = post.opening
        distinct += not post.is_repeat
    written = end = 0
    for repeats in range(2):
        for row in range(size):
            post = pool.posts[row]
            if post.is_repeat == repeats:
                sample.openings[bucket(post.opening, _OPENINGS)] = NO_KEY
                for place in range(post.length):
                    matrix.terms[end], matrix.weights[end] = pool.terms[place, row], pool.weights[place, row]
                    end += is_spelt[pool.terms[place, row]]
                sample.posts[written] = post
                written += 1
                matrix.starts[written] = end
    pool.arrived[0] = 0
    return distinct
