"""Name a topic by its centre's most telling terms, in the words and phrases of its own posts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints, Table, kernel
from tdt_tui.engine.text.reading import COMMON_WORD, STOP_WORD, read_posts
from tdt_tui.engine.text.scanner import HASHTAG, LINK, MENTION, NAME, NUMBER, PICTURE, WORD
from tdt_tui.engine.text.vocabulary import Vector, Vocabulary, find_term
from tdt_tui.posts import Post

_MOST_TEXTS = 12
_LONGEST_PHRASE = 3
_PHRASE_SHARE = 0.5  # Of a word's uses, for a phrase to be shown in its place.
_PARTNER_WEIGHT = 0.3  # Of a word's weight, for its neighbour to be drawn into a phrase.
_JOINERS = ("", " ", "-")
# Clustering wants words that many posts share. A reader wants names, and rarer words.
_APPEAL = np.zeros(LINK + 1)
_APPEAL[[NAME, HASHTAG, WORD, MENTION, NUMBER, PICTURE]] = 1.5, 1.0, 1.0, 0.5, 0.3, 0.3
_RARITY_POWER = 0.6


def weighted_words(vocabulary: Vocabulary, centre: Vector, posts: Sequence[Post], most: int) -> list[tuple[str, float]]:
    """Up to `most` words and phrases with their weight in the centre, the most telling first.

    A word counts for more the more of `posts` hold it, so that a name follows what is being said and retweeted now.
    """
    repeats = Counter(post.text for post in posts)
    posts = list({post.text: post for post in posts}.values())[:_MOST_TEXTS]
    reading = read_posts(posts)
    words = reading.words[: reading.posts["end_word"].max(initial=0)]
    weights = np.zeros(len(words))
    _weights_in_centre(vocabulary, centre, words, weights)
    before = reading.characters[words["start"] - 1]
    weights[(words["kind"] == NUMBER) & (before >= ord("A")) & (before <= ord("z"))] = 0  # The tail of @name42.
    weights[(words["length"] <= 2) & ((before == ord("'")) | (before == ord("’")))] = 0  # The tail of "we've".
    voices = np.repeat([repeats[post.text] for post in posts], reading.posts["end_word"] - reading.posts["first_word"])
    found = _Occurrences(reading.characters.tobytes().decode("utf-32-le", "surrogatepass"), words, weights, voices)
    labels: list[tuple[str, float]] = []
    said = ""
    for weight, key in found.ranked():
        phrase = found.take_phrase(key)
        letters = "".join(filter(str.isalnum, phrase.casefold())) or phrase
        if letters not in said:  # "#StormIda" adds nothing to "Storm Ida".
            labels.append((phrase, weight))
            said += f"{letters} "
            if len(labels) == most:
                break
    return labels


class _Occurrences:
    """The places in some posts where the centre's terms stand, in reading order."""

    def __init__(self, text: str, words: Table, weights: Floats, voices: Ints) -> None:
        self._text = text
        chosen = np.flatnonzero((weights > 0) & (_APPEAL[words["kind"]] > 0))
        self._words, self._weights, self._voices = words[chosen], weights[chosen], voices[chosen]
        self._keys, self._starts = self._words["key"].tolist(), self._words["start"].tolist()
        self._ends, self._kinds = (self._words["start"] + self._words["length"]).tolist(), self._words["kind"].tolist()
        self._taken: set[int] = set()

    def ranked(self) -> list[tuple[float, int]]:
        """Weights and keys of the terms that may stand alone."""
        keys, first, term, uses = np.unique(self._words["key"], True, True, True)
        commonness = np.zeros(len(keys))
        np.maximum.at(commonness, term, self._words["commonness"])
        appeal = np.bincount(term, _APPEAL[self._words["kind"]], len(keys)) / uses
        appeal *= np.sqrt(np.bincount(term, self._voices, len(keys)))
        order = np.lexsort((first, -self._weights[first] * appeal * (STOP_WORD - commonness) ** _RARITY_POWER))
        order = order[commonness[order] < COMMON_WORD]
        return list(zip(self._weights[first][order].tolist(), keys[order].tolist(), strict=True))

    def take_phrase(self, key: int) -> str:
        """The longest phrase around the term that enough of its uses share, in its commonest spelling.

        A term is taken once: a later call for it gives "".
        """
        if key in self._taken:
            return ""
        spans = [(place, place) for place in np.flatnonzero(self._words["key"] == np.uint64(key)).tolist()]
        needed = _PHRASE_SHARE * len(spans)
        least_weight = _PARTNER_WEIGHT * self._weights[spans[0][0]]
        for _ in range(_LONGEST_PHRASE - 1):
            longer = defaultdict(list)
            for first, last in spans:
                if self._are_joined(first - 1) and self._may_join(first - 1, least_weight):
                    longer[-1, self._keys[first - 1]].append((first - 1, last))
                if self._are_joined(last) and self._may_join(last + 1, least_weight):
                    longer[1, self._keys[last + 1]].append((first, last + 1))
            commonest = max(longer.values(), key=len, default=[])
            if len(commonest) < needed:
                break
            spans = commonest
        self._taken.update(self._keys[spans[0][0] : spans[0][1] + 1])
        spellings = Counter(self._text[self._starts[first] : self._ends[last]] for first, last in spans)
        return max(spellings, key=spellings.__getitem__)

    def _may_join(self, place: int, least_weight: float) -> bool:
        return bool(self._weights[place] >= least_weight) and self._keys[place] not in self._taken

    def _are_joined(self, place: int) -> bool:
        """Whether this word and the next are plain words with nothing between them."""
        return (
            0 <= place < len(self._keys) - 1
            and self._kinds[place] in (WORD, NAME)
            and self._kinds[place + 1] in (WORD, NAME, NUMBER)
            and self._text[self._ends[place] : self._starts[place + 1]] in _JOINERS
        )


@kernel
def _weights_in_centre(vocabulary: Vocabulary, centre: Vector, words: Table, weights: Floats) -> None:
    for index in range(len(words)):
        term = find_term(vocabulary, words[index].key)
        for place in range(len(centre.terms)):
            weights[index] += centre.weights[place] * (centre.terms[place] == term)
