"""Choose posts by their words and language, for services that cannot."""

import re
import unicodedata
from collections.abc import Sequence

from tdt_tui.posts import Post

# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words, and Hangul joins particles on.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = f"[^\\W{_UNSPACED}]"
_QUOTES = str.maketrans("’‘", "''")


class Track:
    """Takes a post that has any of the terms, as whole words in any case, and names no other language."""

    def __init__(self, terms: Sequence[str] = (), languages: Sequence[str] = ()) -> None:
        self.terms, self.languages = tuple(terms), tuple(map(_language, languages))
        self._pattern = re.compile("|".join(map(_pattern, terms))) if terms else None

    def __bool__(self) -> bool:
        return bool(self.terms or self.languages)

    def takes(self, post: Post) -> bool:
        if self.languages and post.lang and _language(post.lang) not in self.languages:
            return False
        return not self._pattern or bool(self._pattern.search(_folded(post.text)))


def _language(tag: str) -> str:
    return re.split("[-_]", tag.lower())[0]


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES)


def _pattern(term: str) -> str:
    term = _folded(term).strip()
    before = f"(?<!{_LETTER})" if re.match(_LETTER, term[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, term[-1]) else ""
    return before + r"\s+".join(map(re.escape, term.split())) + after
