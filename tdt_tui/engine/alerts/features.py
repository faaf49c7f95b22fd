"""What the predictor sees of a topic.

Counts are relative to the major threshold and times to the major span, so one model serves every pace.
"""

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Row, Table, step
from tdt_tui.engine.signals import SPAN_PARTS, SPANS
from tdt_tui.engine.state import State
from tdt_tui.engine.topics.clusterer import centre

FEATURES = (
    *(f"posts in span/{parts}" for parts in SPAN_PARTS),
    *("f1", "f2", "f3", "f4", "f5", "f6"),
    "age",
    "time in span",
    "time of later half",
    "share of stream",
    "share of stream lately",
    "share in span",
    "author share",
    "top author share",
    "retweet share",
    "copy share",
    "most followers",
    "coherence",
    "word burst",
    "word ownership",
    "word recent",
    "names",
    "focus",
    "likeness to major",
    "likeness to any",
    "stream pace",
)
_SHORTEST = 1e-4  # Of the span.


@step
def describe(state: State, slot: int, measures: Row, authority: Row, kin: Table, features: Floats) -> None:
    clock, topic = state.clock[0], state.topics.rows[slot]
    for part in range(SPANS):
        features[part] = np.log(max(measures.in_span[part], 1) / topic.major_posts)
    posts, in_span = max(measures.posts, 1), max(measures.in_span[0], 1)
    burst, ownership, recent, names, focus = _describe_words(state, slot)
    like_major = like_any = 0.0
    for relative in kin:
        like_major = max(like_major, relative.likeness * relative.is_major)
        like_any = max(like_any, relative.likeness)
    rest = (
        measures.rates[0],
        measures.rates[1],
        measures.rates[2],
        authority.f4,
        authority.f5,
        authority.f6,
        _log_time(clock.now - topic.first_seen, topic),
        _log_time(clock.now - measures.span_start, topic),
        _log_time(clock.now - measures.half_start, topic),
        np.log(in_span / (clock.posts - measures.span_serial + 1)),
        np.log(min(posts // 2 + 1, in_span) / (clock.posts - measures.half_serial + 1)),
        in_span / posts,
        measures.authors / posts,
        measures.top_author_posts / posts,
        measures.retweets / posts,
        measures.copies / posts,
        np.log10(1.0 + measures.most_followers),
        np.sqrt(topic.squared_norm) / max(topic.mass, 1.0),
        burst,
        ownership,
        recent,
        names,
        focus,
        like_major,
        like_any,
        np.log((clock.faded_posts + 1) / (clock.faded_time + 1) * topic.major_span / topic.major_posts),
    )
    for position in range(len(rest)):
        features[SPANS + position] = rest[position]


@step
def _log_time(seconds: float, topic: Row) -> float:
    return float(np.log(_SHORTEST + max(seconds, 0.0) / topic.major_span))


@step
def _describe_words(state: State, slot: int) -> tuple[float, float, float, float, float]:
    """Means over the centre's terms, each counting as its squared weight."""
    vector, totals, topic = centre(state.topics, slot), state.vocabulary.totals[0], state.topics.rows[slot]
    total = burst = ownership = recent = names = top = 0.0
    for place in range(len(vector.terms)):
        usage, share = state.vocabulary.usage[vector.terms[place]], vector.weights[place] ** 2
        if share < 0.01 * topic.squared_norm and place:
            continue
        expected = usage.settled / max(totals.settled, 1.0) * totals.recent
        total += share
        burst += share * np.log((usage.recent + totals.recent_gain) / (expected + totals.recent_gain))
        ownership += share * np.log(topic.mass / (1 + usage.settled / totals.settled_gain))
        recent += share * np.log((1 + usage.recent / totals.recent_gain) / topic.major_posts)
        names += share * usage.named
        top = max(top, share)
    total += TINY
    return burst / total, ownership / total, recent / total, names / total, top / total
