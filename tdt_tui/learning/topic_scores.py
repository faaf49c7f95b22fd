"""Score topics against labelled events.

An unlabelled post is chatter: never a target, but it lowers the precision of the topic that holds it.
A post with no topic is a topic of its own.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from tdt_tui.engine.compiled import Floats, Ints
from tdt_tui.errors import InputError

# The costs and prior of NIST's Topic Detection and Tracking evaluations.
_MISS_COST, _FALSE_ALARM_COST, _TARGET_PRIOR = 1.0, 0.1, 0.02


def score_topics(labels: Sequence[str | None], topics: Sequence[int] | Ints) -> dict[str, float]:
    """Scores for posts in stream order. Topic 0 means none. The two costs are better when lower."""
    labelled = np.flatnonzero([label is not None for label in labels])
    if not len(labelled):
        raise InputError("the stream has no labels")
    given = np.asarray(topics)
    _, openers, clusters, cluster_sizes = np.unique(
        np.where(given == 0, -1 - np.arange(len(given)), given), True, True, True
    )
    names = np.array([label for label in labels if label is not None])
    _, firsts, events, event_sizes = np.unique(names, True, True, True)
    clusters = clusters[labelled]
    (event, cluster), shared = np.unique(np.stack([events, clusters]), axis=1, return_counts=True)
    precision, recall = shared / cluster_sizes[cluster], shared / event_sizes[event]
    intruders = (cluster_sizes[cluster] - shared) / np.maximum(len(given) - event_sizes[event], 1)

    opens_topic = (openers[clusters] == labelled) & (given[labelled] != 0)
    found_first = opens_topic[firsts]
    false_firsts = (np.bincount(events, opens_topic) - found_first) / np.maximum(event_sizes - 1, 1)
    return {
        "f1": float(_best_for_each(event, _harmonic(precision, recall)).mean()),
        "bcubed": float(_harmonic(np.average(precision, weights=shared), np.average(recall, weights=shared))),
        "ami": float(adjusted_mutual_info_score(events, clusters)),
        "ari": float(adjusted_rand_score(events, clusters)),
        "detection_cost": float(-_best_for_each(event, -_cost(1 - recall, intruders)).mean()),
        "first_story_cost": float(_cost(1 - found_first.mean(), false_firsts.mean())),
    }


def _harmonic(first: Any, second: Any) -> Any:
    return 2 * first * second / (first + second)


def _best_for_each(event: Ints, scores: Floats) -> Floats:
    """`event` is sorted."""
    return np.maximum.reduceat(scores, np.unique(event, return_index=True)[1])


def _cost(miss_rate: Any, false_alarm_rate: Any) -> Any:
    """Normalised so that the better of always and never saying yes costs 1."""
    miss, false_alarm = _MISS_COST * _TARGET_PRIOR, _FALSE_ALARM_COST * (1 - _TARGET_PRIOR)
    return (miss * miss_rate + false_alarm * false_alarm_rate) / min(miss, false_alarm)
