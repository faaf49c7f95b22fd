"""The share of posts that are negative, by VADER (Hutto and Gilbert, ICWSM 2014), which knows English only."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

lazy from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
lazy from wordfreq import iter_wordlist

from tdt_tui.posts import Post

_LEAST_VALENCE = 0.05  # The library's own threshold.
_LONGEST_TEXT = 600
_NOT_PROSE = re.compile(r"^RT (?=@)|@[\w.-]*\w:?|https?://\S*|&\w+;")
_WORD = re.compile(r"[^\W\d_]{2,}")
_ENGLISH_SHARE = 0.72  # Of words that are common in English. English posts have about 95%, and French ones 55%.
_LANGUAGE_POSTS = 12

# People write differently to an organisation. VADER takes the words of a request for praise...
_PLEAS = """help helping please plz pls hope hoping wish want like chance yes ok okay sure care credit number support
    assistance promise promised"""
# ...and lacks the plain words for a service that has failed.
_GRIEVANCES = """wait waited waiting hold queue queues queuing queueing late delays unanswered unresolved unresponsive
    disconnected outage outages offline overcharged refund cancellation cancellations canceled stranded faulty leak
    leaking leaked breach recall unreliable unusable"""
_GRIEVANCE = -1.2  # On a scale to -4. VADER rates "delay" -1.3.


class Tone(NamedTuple):
    """Shares of posts. The rest are neutral."""

    negative: float
    positive: float


def negative_share(posts: Sequence[Post]) -> float | None:
    return tone.negative if (tone := tone_of(posts)) else None


def tone_of(posts: Sequence[Post]) -> Tone | None:
    """Among the English posts; None unless most are. Posts that name no language are judged together."""
    posts = [post for post in posts if post.text]
    unnamed = [post for post in posts if post.lang in ("", "und")]
    english = [post for post in posts if post.lang[:2].lower() == "en"]
    if len(unnamed) > len(english) and _is_english(unnamed[-_LANGUAGE_POSTS:]):
        english += unnamed
    if 2 * len(english) <= len(posts):
        return None
    scores = [valence(post.text) for post in english]
    return Tone(*(sum(sign * score >= _LEAST_VALENCE for score in scores) / len(scores) for sign in (-1, 1)))


@lru_cache(maxsize=1 << 14)
def valence(text: str) -> float:
    """From -1, most negative, to 1."""
    return float(_analyser().polarity_scores(_prose(text).replace("#", ""))["compound"])


def _prose(text: str) -> str:
    return _NOT_PROSE.sub(" ", text[:_LONGEST_TEXT])


def _is_english(posts: Sequence[Post]) -> bool:
    words = [word for post in posts for word in _WORD.findall(re.sub(r"#\w+", "", _prose(post.text)).casefold())]
    return sum(word in _english_words() for word in words) > min(_ENGLISH_SHARE * len(words) + 1, len(words) - 1)


@cache
def _analyser() -> Any:
    analyser = SentimentIntensityAnalyzer()
    for word in _PLEAS.split():
        analyser.lexicon.pop(word, None)
    analyser.lexicon = dict.fromkeys(_GRIEVANCES.split(), _GRIEVANCE) | analyser.lexicon
    return analyser


@cache
def _english_words() -> frozenset[str]:
    return frozenset(iter_wordlist("en", "small"))
