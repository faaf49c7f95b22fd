"""Codes as mixtures of themes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, Ints

type Mixture = tuple[tuple[int, float], ...]  # Theme ids with their shares, largest first.


class Coded(NamedTuple):
    """Posts that met the same themes."""

    ids: Ints  # By slot.
    weights: Floats  # post, slot


def mixture_of(stretches: Sequence[Coded], post: int) -> Mixture:
    """The mixture of a post, counted from 0 through the stretches."""
    for ids, weights in stretches:
        if post < len(weights):
            code = weights[post]
            slots = np.argsort(-code, kind="stable")[: np.count_nonzero(code)]
            return tuple(zip(ids[slots].tolist(), (code[slots] / code.sum()).tolist(), strict=True))
        post -= len(weights)
    raise IndexError("no such post")
