"""Which words belong to the large stories of the day.

A long story keeps throwing off topics that share only its name with it, and the clusterer discounts so common a word.
Such a topic gives itself away by leaning on a word whose other recent uses mostly lie in large topics.
"""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Row, Table, step
from tdt_tui.engine.text.scanner import HASHTAG_PART
from tdt_tui.engine.text.vocabulary import NO_TERM, TERMS, Vocabulary, find_term
from tdt_tui.engine.topics.table import NEVER

_HALF_LIFE_SPANS = 0.5
_LARGE_SHARE = 0.2  # Of the major threshold, within the span.
_PRIOR_USES = 2
_SEARCH_TERM_SHARE = 0.5
_EVERYDAY, _RARE = 58, 33  # The commonness at which a word counts for nothing, and in full.
_LARGEST_GAIN = 2.0**60


class Claims(NamedTuple):
    """Counts fade without being touched: each post adds a gain that grows with time."""

    uses: Floats
    claimed: Table
    totals: Table


def new_claims() -> Claims:
    totals = np.zeros(1, [("gain", "f8"), ("time", "f8"), ("posts", "f8")])
    totals["gain"] = 1
    return Claims(np.zeros(TERMS, np.float32), np.zeros(TERMS, [("uses", "f4"), ("rarity", "f4")]), totals)


@step
def count_uses(claims: Claims, clock: Row, terms: Ints) -> None:
    totals = claims.totals[0]
    if abs(clock.now - totals.time) > clock.major_span / 100:
        totals.gain /= fading(min(clock.now - totals.time, 20 * clock.major_span), clock)
        totals.time = clock.now
        if totals.gain > _LARGEST_GAIN:
            for term in range(TERMS):
                claims.uses[term] /= totals.gain
                claims.claimed[term].uses /= totals.gain
            totals.posts, totals.gain = totals.posts / totals.gain, 1
    totals.posts += totals.gain
    for term in terms:  # A term that passes to another word was hardly used, so its counts need no clearing.
        claims.uses[term] += np.float32(totals.gain)


@step
def is_large(topic: Row) -> bool:
    return bool(topic.major_at != NEVER or topic.in_span >= _LARGE_SHARE * topic.major_posts)


@step
def claim(claims: Claims, vocabulary: Vocabulary, terms: Ints, words: Table) -> None:
    """Count a post that has joined a large topic. Only words and hashtags have a rarity."""
    for term in terms:
        claims.claimed[term].uses += np.float32(claims.totals[0].gain)
        claims.claimed[term].rarity = 0
    for word in words:
        found = find_term(vocabulary, word.key) if word.kind <= HASHTAG_PART else NO_TERM
        if found != NO_TERM:
            claims.claimed[found].rarity = min(max((_EVERYDAY - word.commonness) / (_EVERYDAY - _RARE), 0.0), 1.0)


@step
def fading(seconds: float, clock: Row) -> float:
    return float(np.exp2(-max(seconds, 0.0) / (_HALF_LIFE_SPANS * clock.major_span)))


@step
def claim_on(claims: Claims, term: int, own_claimed: float) -> float:
    """The share of a term's uses that other large topics hold, times its rarity. A search term belongs to nobody."""
    gain, claimed = claims.totals[0].gain, claims.claimed[term]
    if claims.uses[term] > _SEARCH_TERM_SHARE * claims.totals[0].posts:
        return 0.0
    others = max(claimed.uses / gain - own_claimed, 0.0)
    return float(claimed.rarity * others / (claims.uses[term] / gain + _PRIOR_USES))
