"""The terms that themes are made of: words and hashtags that are not common. Mentions, numbers and emoji are not."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import TINY, Ints, Table, kernel
from tdt_tui.engine.text.vocabulary import TERMS
from tdt_tui.engine.themes.factorisation import Matrix

_WORDY = 3
_PIVOT = 4


class Words(NamedTuple):
    """What themes know of the vocabulary, by term."""

    tenants: Ints  # How many words have had its number.
    is_spelt: Table


def new_words() -> Words:
    return Words(np.zeros(TERMS, np.int64), np.zeros(TERMS, bool))


def telling_terms(vectors: Matrix, notes: Table, known: Words) -> Matrix:
    """Also bring `known` up to date."""
    room = vectors.starts[-1] - vectors.starts[0] + 1
    kept = Matrix(np.zeros_like(vectors.starts), np.empty(room, np.int32), np.empty(room, np.float32))
    _keep_telling(vectors, notes, known, kept)
    return kept


@kernel
def _keep_telling(vectors: Matrix, notes: Table, known: Words, kept: Matrix) -> None:
    end = 0
    for index in range(len(vectors.starts) - 1):
        words, squares = 0, TINY
        for place in range(vectors.starts[index], vectors.starts[index + 1]):
            words += notes[place].is_telling
            squares += notes[place].is_telling * vectors.weights[place] ** 2
        # Length depends on the number of words alone, or a theme would be hidden for having frequent words.
        scale = np.sqrt(words / (words + _PIVOT) / squares) if words >= _WORDY else 1.0
        for place in range(vectors.starts[index], vectors.starts[index + 1]):
            kept.terms[end], kept.weights[end] = vectors.terms[place], vectors.weights[place] * scale
            end += notes[place].is_telling
            known.is_spelt[vectors.terms[place]] = notes[place].is_spelt
            if notes[place].is_reused:
                known.tenants[vectors.terms[place]] += 1
        kept.starts[index + 1] = end
