"""Name a topic by its centre's strongest terms, in the words and phrases of its own posts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from tdt_tui.engine.compiled import Floats, Table, kernel
from tdt_tui.engine.text.reading import read_posts
from tdt_tui.engine.text.scanner import BEGINNING, HASHTAG_PART, NAME, NUMBER, PICTURE, WORD
from tdt_tui.engine.text.vocabulary import Vector, Vocabulary, find_term
from tdt_tui.posts import Post

COMMON_WORD = 55  # From this commonness a word may be part of a phrase, but never stands alone.
_LONGEST_PHRASE = 3
_PHRASE_SHARE = 0.5  # Of a word's uses, for a phrase to be shown in its place.
_PARTNER_WEIGHT = 0.3  # Of a word's weight, for its neighbour to be drawn into a phrase.
_SYMBOL_DISCOUNT = 0.3
_JOINERS = ("", " ", "-")


def weighted_words(vocabulary: Vocabulary, centre: Vector, posts: Sequence[Post], most: int) -> list[tuple[str, float]]:
    """Up to `most` words and phrases with their weight in the centre, strongest first."""
    reading = read_posts(posts)
    words = reading.words[: reading.posts["end_word"].max(initial=0)]
    weights = np.zeros(len(words))
    _weights_in_centre(vocabulary, centre, words, weights)
    found = _Occurrences(reading.characters.tobytes().decode("utf-32-le", "surrogatepass"), words, weights)
    labels: list[tuple[str, float]] = []
    said = ""
    for weight, key in found.ranked():
        phrase = found.usual_phrase(key)
        letters = "".join(filter(str.isalnum, phrase.casefold())) or phrase
        if letters not in said:  # "#StormIda" and "Ida" add nothing to "Storm Ida".
            labels = [label for label in labels if not _is_part(label[0], phrase)] + [(phrase, weight)]
            said += f"{letters} "
            if len(labels) == most:
                break
    return labels


def _is_part(label: str, phrase: str) -> bool:
    return f" {label.casefold()} " in f" {phrase.casefold()} "


class _Occurrences:
    """The places in some posts where the centre's terms stand, in reading order."""

    def __init__(self, text: str, words: Table, weights: Floats) -> None:
        self._text = text
        chosen = np.flatnonzero((weights > 0) & (words["kind"] != HASHTAG_PART) & (words["kind"] != BEGINNING))
        words, self._weights = words[chosen], weights[chosen].tolist()
        self._keys, self._starts = words["key"].tolist(), words["start"].tolist()
        self._ends = (words["start"] + words["length"]).tolist()
        self._kinds, self._commonness = words["kind"].tolist(), words["commonness"].tolist()
        self._places: defaultdict[int, list[int]] = defaultdict(list)
        for place, key in enumerate(self._keys):
            self._places[key].append(place)

    def ranked(self) -> list[tuple[float, int]]:
        """Weights and keys of the terms that may stand alone."""
        ranks = []
        for key, places in self._places.items():
            if max(map(self._commonness.__getitem__, places)) < COMMON_WORD:
                is_symbol = self._kinds[places[0]] in (NUMBER, PICTURE)
                ranks.append((self._weights[places[0]] * (_SYMBOL_DISCOUNT if is_symbol else 1), key))
        return sorted(ranks, reverse=True)

    def usual_phrase(self, key: int) -> str:
        """The longest phrase around the term that enough of its uses share, in its commonest spelling."""
        spans = [(place, place) for place in self._places[key]]
        needed = _PHRASE_SHARE * len(spans)
        least_weight = _PARTNER_WEIGHT * self._weights[spans[0][0]]
        for _ in range(_LONGEST_PHRASE - 1):
            longer = defaultdict(list)
            for first, last in spans:
                if self._are_joined(first - 1) and self._weights[first - 1] >= least_weight:
                    longer[-1, self._keys[first - 1]].append((first - 1, last))
                if self._are_joined(last) and self._weights[last + 1] >= least_weight:
                    longer[1, self._keys[last + 1]].append((first, last + 1))
            commonest = max(longer.values(), key=len, default=[])
            if len(commonest) < needed:
                break
            spans = commonest
        spellings = Counter(self._text[self._starts[first] : self._ends[last]] for first, last in spans)
        return max(spellings, key=spellings.__getitem__)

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
