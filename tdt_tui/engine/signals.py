"""Measure a topic's growth from its chain of posts."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.clock import HISTORY
from tdt_tui.engine.compiled import TINY, Row, Table, shared, step
from tdt_tui.engine.hashing import NO_KEY, Key, bucket
from tdt_tui.engine.postlog import LOGGED_POSTS, oldest_logged, place

AUTHORS, POSTS, RETWEETS = range(3)  # What f1, f2 and f3 count.
SPANS = 6  # The major span, a third of it, a ninth, and so on.

MEASURES = np.dtype(
    [
        ("rates", "f8", 3),
        ("open_counts", "f8", 3),
        ("weighted_counts", "f8", 3),
        ("posts", "i8"),
        ("authors", "i8"),
        ("retweets", "i8"),
        ("copies", "i8"),
        ("top_author_posts", "i8"),
        ("most_followers", "i8"),
        ("in_span", "i8", SPANS),
        ("history", "i8", HISTORY),  # Posts by window, the open one first.
    ]
)
_AUTHOR = np.dtype([("key", "u8"), ("window", "i8"), ("posts", "i8")])


class Gauge(NamedTuple):
    """Where `measure` works and leaves its result."""

    measures: Table
    authors: Table


def new_gauge() -> Gauge:
    return Gauge(np.zeros(1, MEASURES), np.zeros(2 * LOGGED_POSTS + 1, _AUTHOR))


@shared
def window_weight(windows_ago: int) -> float:
    """The lecture's rate is `c[t] / sum(c[x] / (t - x + 1) for x in 0..t)`. This is the weight of `c[x]`."""
    return 1 / (windows_ago + 1)


@shared
def rate(open_count: float, weighted_counts: float) -> float:
    """The lecture's rate, with 0/0 as 0."""
    return open_count / max(weighted_counts, TINY)


@step
def measure(log: Table, clock: Row, topic: Row, gauge: Gauge) -> Row:
    result, authors = gauge.measures[0], gauge.authors[: 2 * min(topic.size, LOGGED_POSTS) + 1]
    _clear(result, authors)
    serial = topic.last_post
    while serial >= oldest_logged(clock.posts):
        post = log[place(serial)]
        windows_ago = clock.window - post.window
        author_posts, first_in_window = _count_author(authors, post.author, post.window)
        for counted, count in ((AUTHORS, first_in_window), (POSTS, True), (RETWEETS, post.is_retweet)):
            result.weighted_counts[counted] += count * window_weight(windows_ago)
            result.open_counts[counted] += count and windows_ago == 0
        result.posts += 1
        result.authors += author_posts == 1
        result.retweets += post.is_retweet
        result.copies += post.is_copy
        result.top_author_posts = max(result.top_author_posts, author_posts)
        result.most_followers = max(result.most_followers, post.followers)
        span = topic.major_span
        for step_down in range(SPANS):
            result.in_span[step_down] += clock.now - post.time <= span
            span /= 3
        if windows_ago < HISTORY:
            result.history[windows_ago] += 1
        serial = post.previous
    for counted in range(3):
        result.rates[counted] = rate(result.open_counts[counted], result.weighted_counts[counted])
    return result


@step
def _clear(result: Row, authors: Table) -> None:
    for author in authors:
        author.key = NO_KEY
    for counted in range(3):
        result.open_counts[counted] = result.weighted_counts[counted] = 0
    for step_down in range(SPANS):
        result.in_span[step_down] = 0
    for windows_ago in range(HISTORY):
        result.history[windows_ago] = 0
    result.posts = result.authors = result.retweets = result.copies = 0
    result.top_author_posts = result.most_followers = 0


@step
def _count_author(authors: Table, key: Key, window: int) -> tuple[int, bool]:
    """Return the author's posts so far, and whether this is the first met in its window. No name means a new author."""
    if key == NO_KEY:
        return 1, True
    slot = bucket(key, len(authors))
    while authors[slot].key != key and authors[slot].key != NO_KEY:
        slot = slot + 1 if slot + 1 < len(authors) else 0
    author = authors[slot]
    if author.key == NO_KEY:
        author.key, author.window, author.posts = key, -1, 0
    first_in_window, author.window = author.window != window, window
    author.posts += 1
    return author.posts, first_in_window
