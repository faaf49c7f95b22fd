"""Find whole words, and authors, in posts."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from tdt_tui.posts import Post

# These scripts put no space between a word and the next, or the grammar that follows it.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_SPACED_LETTER = f"[^\\W{_UNSPACED}]"
_RETWEETED = re.compile(r"RT @([\w.-]*\w)", re.IGNORECASE)


@lru_cache(maxsize=16)
def whole_words(phrases: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern for case-folded text. `rain` finds `#rain` and `rain's`, but not `train`. `rain*` finds `rainy`."""
    return re.compile("|".join(map(_whole, sorted(phrases, key=len, reverse=True))) or "(?!)")


def _whole(phrase: str) -> str:
    folded = " ".join(phrase.casefold().split())
    is_open = len(folded) > 1 and folded.endswith("*")
    folded = folded[:-1] if is_open else folded
    first, rest = re.escape(folded[0]), r"\s+".join(map(re.escape, folded[1:].split(" ")))
    # The look back comes after the first letter, which lets `re` skip ahead to that letter.
    before = f"(?<!{_SPACED_LETTER}.)" if re.match(_SPACED_LETTER, folded[0]) else ""
    after = f"(?!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, folded[-1]) else ""
    return f"{first}{before}{rest}" + (f"{_SPACED_LETTER}*" if is_open else after)


def words_in(post: Post, phrases: tuple[str, ...]) -> Iterable[str]:
    """Those of the phrases that the post holds, case-folded."""
    return dict.fromkeys(" ".join(found.split()) for found in whole_words(phrases).findall(post.text.casefold()))


def is_from(post: Post, authors: Collection[str]) -> bool:
    """Whether one of these case-folded authors wrote the post, or what it retweets."""
    retweeted = _RETWEETED.match(post.text)
    return post.author.casefold() in authors or bool(retweeted and retweeted[1].casefold() in authors)
