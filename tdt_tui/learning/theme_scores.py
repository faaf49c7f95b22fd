"""How good themes' top words are. A theme is given as the columns of its words in a sparse matrix of posts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tdt_tui.engine.compiled import Ints


def npmi(matrix: Any, themes: Sequence[Ints]) -> list[float]:
    """Each theme's mean normalised pointwise mutual information, over pairs of its words within a post.

    A pair scores 1 if its words only occur together, 0 if they are independent, and -1 if they never meet.
    """
    used = np.unique(np.concatenate([np.zeros(0, int), *themes]))
    holds = (matrix[:, used] > 0).astype(np.float64)
    together = (holds.T @ holds).toarray() / matrix.shape[0]
    scores = []
    for columns in themes:
        places = np.searchsorted(used, columns)
        first, second = (places[side] for side in np.triu_indices(len(places), 1))
        joint, apart = together[first, second], together[first, first] * together[second, second]
        pairs = np.where(joint > 0, 1.0, -1.0)
        open_ = (joint > 0) & (joint < 1)
        pairs[open_] = np.log(joint[open_] / apart[open_]) / -np.log(joint[open_])
        scores.append(float(pairs.mean()) if len(pairs) else 0.0)
    return scores


def diversity(themes: Sequence[Ints]) -> float:
    """Distinct top words as a share of all of them: 1 when no two themes have a word in common."""
    words = np.concatenate([np.zeros(0, int), *themes])
    return len(np.unique(words)) / max(len(words), 1)
