"""Measure a topic's growth from its chain of posts."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.clock import HISTORY
from tdt_tui.engine.compiled import TINY, Row, Table, shared, step
from tdt_tui.engine.hashing import NO_KEY, Key
from tdt_tui.engine.postlog import LOGGED_POSTS, oldest_logged, place
from tdt_tui.engine.profile.tallies import clear_keys, find_key

AUTHORS, POSTS, RETWEETS = range(3)  # What f1, f2 and f3 count.
SPAN_PARTS = (1, 4, 12, 24, 72, 144, 720)  # Posts are counted over the major span divided by each.
SPANS = len(SPAN_PARTS)
_FEW = 0.06  # Of the major threshold.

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
        ("new_authors", "i8", SPANS),  # Those whose first post in the topic lies within each span.
        ("span_start", "f8"),  # The time of the earliest post within the major span.
        ("few_start", "f8"),  # Likewise of the last few posts, and of the later half.
        ("half_start", "f8"),
        ("half_serial", "i8"),
        ("history", "i8", HISTORY),  # Posts by window, the open one first.
    ]
)
_AUTHOR = np.dtype([("key", "u8"), ("window", "i8"), ("posts", "i4"), ("spans", "i4")])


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
    result.span_start = result.few_start = result.half_start = clock.now
    result.half_serial = clock.posts
    serial, spans = topic.last_post, SPANS
    while serial >= oldest_logged(clock.posts):
        post = log[place(serial)]
        windows_ago = clock.window - post.window
        while spans and (clock.now - post.time) * SPAN_PARTS[spans - 1] > topic.major_span:
            spans -= 1
        author_posts, first_in_window, spans_before = _count_author(authors, post.author, post.window, spans)
        for counted, count in ((AUTHORS, first_in_window), (POSTS, True), (RETWEETS, post.is_retweet)):
            result.weighted_counts[counted] += count * window_weight(windows_ago)
            result.open_counts[counted] += count and windows_ago == 0
        result.posts += 1
        result.authors += author_posts == 1
        result.retweets += post.is_retweet
        result.copies += post.is_copy
        result.top_author_posts = max(result.top_author_posts, author_posts)
        result.most_followers = max(result.most_followers, post.followers)
        if spans:
            result.in_span[spans - 1] += 1
            result.new_authors[spans - 1] += 1
            result.span_start = post.time
            if result.posts <= max(_FEW * topic.major_posts, 2):
                result.few_start = post.time
            if 2 * result.posts <= topic.size + 2:
                result.half_start, result.half_serial = post.time, serial
        if spans_before:
            result.new_authors[spans_before - 1] -= 1
        if windows_ago < HISTORY:
            result.history[windows_ago] += 1
        serial = post.previous
    for shorter in range(SPANS - 1, 0, -1):
        result.in_span[shorter - 1] += result.in_span[shorter]
        result.new_authors[shorter - 1] += result.new_authors[shorter]
    for counted in range(3):
        result.rates[counted] = rate(result.open_counts[counted], result.weighted_counts[counted])
    return result


@step
def _clear(result: Row, authors: Table) -> None:
    clear_keys(authors)
    for counted in range(3):
        result.open_counts[counted] = result.weighted_counts[counted] = 0
    for step_down in range(SPANS):
        result.in_span[step_down] = result.new_authors[step_down] = 0
    for windows_ago in range(HISTORY):
        result.history[windows_ago] = 0
    result.posts = result.authors = result.retweets = result.copies = 0
    result.top_author_posts = result.most_followers = 0


@step
def _count_author(authors: Table, key: Key, window: int, spans: int) -> tuple[int, bool, int]:
    """Return the author's posts so far, whether this is the first met in its window, and how many spans held the
    one met before. No name means a new author.
    """
    if key == NO_KEY:
        return 1, True, 0
    author = authors[find_key(authors, key)]
    if author.key == NO_KEY:
        author.key, author.window, author.posts, author.spans = key, -1, 0, 0
    first_in_window, author.window = author.window != window, window
    spans_before, author.spans = author.spans, spans
    author.posts += 1
    return author.posts, first_in_window, spans_before
