"""scikit-learn's SVD, NMF and LDA, on the terms that coherent NMF uses."""

import warnings
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from sklearn.decomposition import NMF, LatentDirichletAllocation
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.extmath import randomized_svd

from tdt_tui.engine.compiled import TINY, Floats, Ints
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.themes.tracker import TOP_WORDS, TYPICAL_POSTS
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.learning.theme_corpus import Corpus, CorpusCollector
from tdt_tui.learning.theme_fits import CLASSIC_MODELS, TOO_FEW_POSTS, ClassicModel, FittedTheme, ThemeFit
from tdt_tui.learning.theme_scores import diversity, npmi
from tdt_tui.posts import Post

_NEGLIGIBLE = 1e-4  # Of the largest singular value, or of a theme's largest weight.
_LDA_VISITS = 30_000  # Posts visited in all passes together.


class _Factors(NamedTuple):
    codes: Floats  # post, theme
    words: Floats  # theme, word
    singular_values: Floats | None = None


def fit_themes(posts: Sequence[Post], model: ClassicModel, themes: int = 10) -> ThemeFit:
    """Fit a model to posts, oldest first. It uses an engine of its own, so any thread may call it.

    Raises InputError if the posts have too few words in common. Few posts give fewer themes than were asked for.
    """
    engine = Engine()
    collector = CorpusCollector(engine)
    engine.feed(posts)
    engine.update_themes()
    return fit_corpus(collector.corpus(), model, themes)


def fit_corpus(corpus: Corpus, model: ClassicModel, themes: int) -> ThemeFit:
    if model not in CLASSIC_MODELS or themes < 1:
        raise ConfigError(f"a classic model is one of {', '.join(CLASSIC_MODELS)}, with at least one theme")
    if min(corpus.matrix.shape) < 2:
        raise InputError(TOO_FEW_POSTS)
    fit = {"svd": _svd, "nmf": _nmf, "lda": _lda}[model]
    codes, words, singular_values = fit(corpus.matrix, min(themes, *corpus.matrix.shape))
    shares = np.bincount(np.abs(codes).argmax(axis=1), codes.any(axis=1), len(words)) / len(codes)
    order = np.argsort(-(shares if singular_values is None else singular_values), kind="stable")
    order = order[(shares[order] > 0) | (singular_values is not None)]
    tops = [_strongest(words[row]) for row in order]
    scores = npmi(corpus.matrix, tops)
    fitted = tuple(
        FittedTheme(
            id=number,
            words=_spelt(corpus, words[row], top),
            share=float(shares[row]),
            npmi=score,
            typical_posts=_typical(corpus.posts, codes[:, row]),
            opposite=_spelt(corpus, words[row], _strongest(-words[row])),
            singular_value=None if singular_values is None else float(singular_values[row]),
        )
        for number, (row, top, score) in enumerate(zip(order, tops, scores, strict=True), 1)
    )
    return ThemeFit(model, fitted, len(codes), fmean(scores), diversity(tops))


def _svd(matrix: Any, count: int) -> _Factors:
    posts, values, words = randomized_svd(matrix, count, random_state=0)
    # A sign is arbitrary, so the pole with the strongest word is made the positive one.
    signs = np.where(words.max(axis=1) >= -words.min(axis=1), 1, -1)
    real = values > _NEGLIGIBLE * values[0]
    return _Factors((posts * values * signs)[:, real], (words * signs[:, None])[real], values[real])


def _nmf(matrix: Any, count: int) -> _Factors:
    model = NMF(count, init="nndsvda", tol=1e-3, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning), np.errstate(invalid="ignore"):
        codes = model.fit_transform(matrix)
    return _Factors(codes * np.linalg.norm(model.components_, axis=1), _probabilities(model.components_))


def _lda(matrix: Any, count: int) -> _Factors:
    counts = matrix.sign()  # LDA explains counts, not weights.
    passes = int(np.clip(_LDA_VISITS // matrix.shape[0], 2, 10))
    model = LatentDirichletAllocation(count, learning_method="online", max_iter=passes, random_state=0)
    # Scaled to words, or the most typical posts would be any that have a single one.
    codes = model.fit_transform(counts) * np.sqrt(np.diff(counts.indptr))[:, None]
    return _Factors(codes, _probabilities(model.components_))


def _probabilities(words: Floats) -> Floats:
    return np.asarray(words / (words.sum(axis=1, keepdims=True) + TINY))


def _strongest(weights: Floats) -> Ints:
    top = np.argsort(-weights, kind="stable")[:TOP_WORDS]
    return np.asarray(top[weights[top] > _NEGLIGIBLE * np.abs(weights).max()])


def _spelt(corpus: Corpus, weights: Floats, columns: Ints) -> tuple[tuple[str, float], ...]:
    return tuple((corpus.words[column], float(weights[column])) for column in columns)


def _typical(posts: Sequence[Post], codes: Floats) -> tuple[Post, ...]:
    best = np.argsort(-codes, kind="stable")[: 10 * TYPICAL_POSTS]
    return tuple({posts[row].text: posts[row] for row in best if codes[row] > 0}.values())[:TYPICAL_POSTS]
