"""What the predictor sees of a topic.

Counts are relative to the major threshold and times to the major span, so one model serves every pace.
"""

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Row, step
from tdt_tui.engine.postlog import oldest_logged, place
from tdt_tui.engine.rough import log2
from tdt_tui.engine.signals import SPAN_PARTS, SPANS
from tdt_tui.engine.state import State
from tdt_tui.engine.text.vocabulary import Vector, Vocabulary

COUNTS = tuple(f"posts in span/{parts}" for parts in SPAN_PARTS)
LECTURE_SIGNALS = ("f1", "f2", "f3", "f4", "f5", "f6")
# The lecture's signals and the shares of a topic's own posts lie in 0..1. The rest are logarithms to base 2.
FEATURES = (
    *COUNTS,
    *LECTURE_SIGNALS,
    "posts to go",
    "time in span",
    "time of later half",
    "time of last few",
    "share in span",
    "author share",
    "retweet share",
    "copy share",
    "link share",
    "word burst",
    "word ownership",
    "part of stream",
    "stream surge",
)
TIME_IN_SPAN, TIME_OF_LATER_HALF = FEATURES.index("time in span"), FEATURES.index("time of later half")
_SHORTEST = 1e-4  # Of the span.
_STREAM_POSTS = 100  # Over which the stream's present pace is measured.


@step
def describe(state: State, slot: int, measures: Row, authority: Row, words: Vector, features: Floats) -> None:
    clock, topic = state.clock[0], state.topics.rows[slot]
    for part in range(SPANS):
        features[part] = np.log2(max(measures.in_span[part], 1) / topic.major_posts)
    posts, in_span = max(measures.posts, 1), max(measures.in_span[0], 1)
    burst, word_posts = _describe_words(state.vocabulary, words)
    earlier = max(clock.posts - _STREAM_POSTS, oldest_logged(clock.posts))
    pace = (clock.posts - earlier + 1) / (clock.now - state.log[place(earlier)].time + _SHORTEST * topic.major_span)
    rest = (
        measures.rates[0],
        measures.rates[1],
        measures.rates[2],
        authority.f4,
        authority.f5,
        authority.f6,
        _log(1.02 - min(in_span / topic.major_posts, 1.0)),
        _log(_SHORTEST + (clock.now - measures.span_start) / topic.major_span),
        _log(_SHORTEST + (clock.now - measures.half_start) / topic.major_span),
        _log(_SHORTEST + (clock.now - measures.few_start) / topic.major_span),
        in_span / posts,
        measures.authors / posts,
        measures.retweets / posts,
        measures.copies / posts,
        authority.link_share,
        burst,
        _log(max(topic.mass, 1.0)) - word_posts,
        _log(min(posts // 2 + 1, in_span) / (clock.posts - measures.half_serial + 1)),
        _log(pace * (clock.faded_time + 1) / (clock.faded_posts + 1)),
    )
    for position in range(len(rest)):
        features[SPANS + position] = rest[position]


@step
def _log(number: float) -> float:
    return np.float64(log2(max(number, 1e-9)))


@step
def _describe_words(vocabulary: Vocabulary, words: Vector) -> tuple[float, float]:
    """Their recent use over their usual use, and the posts that hold them, throughout the stream.

    Each is a mean of logarithms, in which a term counts as its squared weight.
    """
    totals = vocabulary.totals[0]
    total, burst, posts = TINY, 0.0, 0.0
    for position in range(len(words.terms)):
        usage, weight = vocabulary.usage[words.terms[position]], words.weights[position] ** 2
        expected = usage.settled / max(totals.settled, 1.0) * totals.recent
        total += weight
        burst += weight * _log((usage.recent + totals.recent_gain) / (expected + totals.recent_gain))
        posts += weight * _log(1 + usage.settled / totals.settled_gain)
    return burst / total, posts / total
