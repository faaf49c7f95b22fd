"""Time a theme model over some steps.

As a script it runs gensim, from pickled steps to a pickled result. Gensim has no build for a Python after 3.13, so
this file must work there, without tdt.
"""

import pickle
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

THEMES = 30
STEP = 1000
SCORED_STEPS = 18
TOP_WORDS = 10

type Tops = list[np.ndarray]


@dataclass
class Run:
    """The processor time that a model took over the steps, and its top words at some of them."""

    seconds: float = 0.0
    tops: dict[int, Tops] = field(default_factory=dict)


def run(steps: list, learn: Callable, tops: Callable[[], Tops]) -> Run:
    result, scored = Run(), set(np.linspace(0, len(steps) - 1, SCORED_STEPS).round().astype(int).tolist())
    for number, step in enumerate(steps):
        start = time.process_time()
        learn(step)
        result.seconds += time.process_time() - start
        if number in scored:
            result.tops[number] = tops()
    return result


def dense_tops(themes: np.ndarray) -> Tops:
    return [top[row[top] > 0] for row in themes if row.any() for top in [np.argsort(-row)[:TOP_WORDS]]]


def run_gensim(steps: list[sparse.csr_matrix]) -> Run:
    from gensim.models.nmf import Nmf

    words = {term: str(term) for term in range(steps[0].shape[1])}
    model = Nmf(num_topics=THEMES, id2word=words, chunksize=STEP, eval_every=None, random_state=0)
    return run([step.T.tocsc().astype(float) for step in steps], model.update, lambda: dense_tops(model.get_topics()))


if __name__ == "__main__":
    pickle.dump(vars(run_gensim(pickle.load(sys.stdin.buffer))), sys.stdout.buffer)
