"""Fit the predictor to streams that label themselves."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from tdt_tui.config import Config, override
from tdt_tui.engine.alerts.features import FEATURES, LECTURE_SIGNALS
from tdt_tui.engine.alerts.learners import is_detected
from tdt_tui.engine.alerts.model import MODEL_FORMAT, Examples, Linear, Model
from tdt_tui.engine.compiled import Floats, Ints, Table
from tdt_tui.errors import InputError
from tdt_tui.learning.runs import NO_ROW, Run, record_run
from tdt_tui.posts import Post
from tdt_tui.store.marks import RIGHT, Mark

# These tell one stream from another more than they tell of growth, and did harm on streams left out of training.
ODDS_FEATURES = tuple(name for name in FEATURES if name not in ("time in span", "word burst", "part of stream"))

_RESCALINGS = ((0.5, 1), (2, 1), (0.5, 0.25))  # Of the major threshold and span.
_PENALTY = 0.003
_LEAST_SPREAD = 0.5  # A share that hardly varies in training must not be magnified, for it may in use.
_MARK_WEIGHT = 5
_SHORTEST_WAIT = 1e-4  # Of the span.
_LIKELY = 0.2  # The time to major is fitted where it will be shown: to topics with at least this chance.
_LABELLED_TOPICS = 30  # Of each class.
_UNLABELLED_TOPICS = 400


class Lessons(NamedTuple):
    """A row for each judgement of one stream whose outcome is known."""

    features: Floats
    is_major: Table
    waits: Floats  # The logarithm of the spans until it was major; NaN if it never was.
    stories: Ints
    is_marked: Table
    is_rescaled: Table


def record_runs(
    read: Callable[[], Iterable[Sequence[Post]]], config: Config, post_ids: Collection[str] = ()
) -> list[Run]:
    """The stream under its own definition of major, and then under others, which gives more topics to learn from."""
    config = override(config, {"alerts": {"model": "", "learner": "predictor"}}, "training")
    runs = [record_run(read(), config, post_ids)]
    for posts, span in _RESCALINGS:
        major = {
            "posts": min(max(round(runs[0].scales.major_posts * posts), 5), 10_000_000),
            "span": f"{max(round(runs[0].scales.major_span * span), 1)}s",
        }
        runs.append(record_run(read(), override(config, {"major": major}, "training")))
    return runs


def lessons_of(runs: Sequence[Run], marks: Sequence[Mark] = ()) -> Lessons:
    """`runs` come from `record_runs`. An operator's verdict overrules the outcome, in the first."""
    parts = []
    for number, run in enumerate(runs):
        rows, is_major = run.judgements, run.major_rows != NO_ROW
        spans = np.maximum((rows["time"][run.major_rows] - rows["time"]) / rows["major_span"], _SHORTEST_WAIT)
        waits, is_marked = np.where(is_major, np.log2(spans), np.nan), np.zeros(len(rows), bool)
        for mark in marks:
            judged = marked_rows(run, mark)
            is_major[judged], is_marked[judged] = mark.value == RIGHT, True
        columns = rows["features"], is_major, waits, run.stories, is_marked, np.full(len(rows), number > 0)
        parts.append([column[run.is_decided | is_marked] for column in columns])
    return Lessons(*map(np.concatenate, zip(*parts, strict=True)))


def marked_rows(run: Run, mark: Mark) -> Ints:
    """The judgements, in the span up to the alert, of the topic that holds most of the posts which it cited."""
    places = [run.places[post_id] for post_id in mark.post_ids if post_id in run.places]
    if not places or mark.time is None:
        return np.zeros(0, int)
    stories, votes = np.unique(run.final(run.topics[places]), return_counts=True)
    rows, before = run.judgements, mark.time.timestamp() - run.judgements["time"]
    is_near = (before > -1) & (before <= rows["major_span"])
    return np.flatnonzero(is_near & (run.stories == stories[votes.argmax()]) & ~rows["is_major"])


def fit_model(streams: Sequence[Lessons], names: Sequence[str] = ODDS_FEATURES) -> Model:
    everything = Lessons(*map(np.concatenate, zip(*streams, strict=True)))
    outcomes = everything.is_major[~everything.is_rescaled]
    has_waited = ~np.isnan(everything.waits)
    if not (outcomes.any() and has_waited.any()):
        raise InputError(
            "no topic became major early enough in the recordings to learn from; "
            "give longer ones, or lower --major-posts"
        )
    if outcomes.all():
        raise InputError("every topic that was judged became major; give longer recordings, or raise --major-posts")
    # A stream with four times the major topics counts twice as much.
    weights = np.concatenate([np.full(len(s.waits), (s.is_major.sum() + 200) ** -0.5) for s in streams])
    weights *= np.where(everything.is_marked, _MARK_WEIGHT, 1)
    weights /= weights.sum()
    learner = LogisticRegression(alpha=_PENALTY, solver="newton-cholesky", tol=1e-6)
    odds = _fit_linear(learner, names, everything.features, everything.is_major, weights)

    is_likely = has_waited & (odds.of(everything.features) >= np.log(_LIKELY / (1 - _LIKELY)))
    shown = is_likely if is_likely.any() else has_waited
    features, waits = everything.features[shown], everything.waits[shown]
    wait = _fit_linear(Ridge(10 * _PENALTY), FEATURES, features, waits, weights[shown] / weights[shown].sum())
    soonest, likeliest, latest = np.quantile(waits - wait.of(features), (0.1, 0.5, 0.9)).round(3).tolist()
    return Model(MODEL_FORMAT, odds, wait, (soonest, likeliest, latest), _examples(streams))


def _fit_linear(
    learner: LogisticRegression | Ridge, names: Sequence[str], features: Floats, targets: Floats, weights: Floats
) -> Linear:
    columns = features[:, [FEATURES.index(name) for name in names]].astype(float)
    means = weights @ columns
    spreads = np.maximum(np.sqrt(weights @ (columns - means) ** 2), _LEAST_SPREAD)
    learner.fit((columns - means) / spreads, targets, sample_weight=weights)
    slopes = learner.coef_.ravel() / spreads
    bias = float(np.ravel(learner.intercept_)[0] - slopes @ means)
    return Linear(round(bias, 4), dict(zip(names, slopes.round(4).tolist(), strict=True)))


def _examples(streams: Sequence[Lessons]) -> Examples:
    """Each topic as it was when first detected. A few keep their outcome."""
    signals, outcomes = [], []
    for stream in streams:
        rows = np.flatnonzero(is_detected(stream.features) & ~stream.is_rescaled)
        firsts = rows[np.unique(stream.stories[rows], return_index=True)[1]]
        signals.append(stream.features[firsts][:, [FEATURES.index(name) for name in LECTURE_SIGNALS]])
        outcomes.append(stream.is_major[firsts])
    order = np.random.RandomState(0).permutation(sum(map(len, outcomes)))
    table, is_major = np.concatenate(signals)[order].astype(float).round(3), np.concatenate(outcomes)[order]
    major, minor = np.flatnonzero(is_major)[:_LABELLED_TOPICS], np.flatnonzero(~is_major)[:_LABELLED_TOPICS]
    unlabelled = np.delete(table, [*major, *minor], axis=0)[:_UNLABELLED_TOPICS]
    return Examples(table[major].tolist(), table[minor].tolist(), unlabelled.tolist())
