"""The terms that themes are made of: words and hashtags that are not common. Mentions, numbers and emoji are not."""

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Ints, Table, kernel, step
from tdt_tui.engine.hashing import Key, bucket
from tdt_tui.engine.text.reading import MOST_WORDS
from tdt_tui.engine.text.scanner import HASHTAG, LINK, NAME, WORD
from tdt_tui.engine.themes.factorisation import Matrix
from tdt_tui.engine.topics.labels import COMMON_WORD

_TELLING_KINDS = 1 << WORD | 1 << NAME | 1 << HASHTAG
_WORDY = 3
_PIVOT = 4
_BOXES = 1024


def telling_terms(posts: Table, words: Table, vectors: Matrix) -> Matrix:
    room = vectors.starts[-1] - vectors.starts[0] + 1
    kept = Matrix(np.zeros(len(posts) + 1, np.int64), np.empty(room, np.int32), np.empty(room, np.float32))
    _keep_telling(posts, words, vectors, kept, np.empty(MOST_WORDS, Key), np.full(_BOXES, -1))
    return kept


@kernel
def _keep_telling(posts: Table, words: Table, vectors: Matrix, kept: Matrix, keys: Ints, met_in: Ints) -> None:
    """A post's vector has a term for each distinct word but links, in reading order. That tells each term's kind."""
    end = 0
    for index in range(len(posts)):
        count = telling = 0
        for word in words[posts[index].first_word : posts[index].end_word]:
            place, box = count, bucket(word.key, _BOXES)
            keys[count] = word.key
            if met_in[box] == index:
                place = 0
                while keys[place] != word.key:
                    place += 1
            met_in[box] = index
            count += (place == count) & (word.kind != LINK)
            telling |= ((_TELLING_KINDS >> word.kind) & (word.commonness < COMMON_WORD)) << place
        start = vectors.starts[index]
        for place in range(vectors.starts[index + 1] - start):
            kept.terms[end], kept.weights[end] = vectors.terms[start + place], vectors.weights[start + place]
            end += (telling >> place) & 1
        kept.starts[index + 1] = end
        _rescale(kept.weights[kept.starts[index] : end])


@step
def _rescale(weights: Floats) -> None:
    """Make length depend on the number of words alone, or a theme would be hidden for having frequent words."""
    squares = TINY
    for weight in weights:
        squares += weight * weight
    if len(weights) >= _WORDY:
        scale = np.sqrt(len(weights) / (len(weights) + _PIVOT) / squares)
        for place in range(len(weights)):
            weights[place] *= scale
