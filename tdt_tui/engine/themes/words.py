"""The terms that themes are made of: words and hashtags that are not common. Mentions, numbers and emoji are not."""

import numpy as np

from tdt_tui.engine.compiled import TINY, Floats, Table, kernel, step
from tdt_tui.engine.themes.factorisation import Matrix

_WORDY = 3
_PIVOT = 4


def telling_terms(vectors: Matrix, notes: Table) -> Matrix:
    room = vectors.starts[-1] - vectors.starts[0] + 1
    kept = Matrix(np.zeros_like(vectors.starts), np.empty(room, np.int32), np.empty(room, np.float32))
    _keep_telling(vectors, notes, kept)
    return kept


@kernel
def _keep_telling(vectors: Matrix, notes: Table, kept: Matrix) -> None:
    end = 0
    for index in range(len(vectors.starts) - 1):
        for place in range(vectors.starts[index], vectors.starts[index + 1]):
            kept.terms[end], kept.weights[end] = vectors.terms[place], vectors.weights[place]
            end += notes[place].is_telling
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
