"""The chance that a topic becomes major, and the chance that raises an alert."""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, shared, step

HORIZON_SPANS = 2  # An alert foretells a major topic within so many major spans.
_HANDICAP = 5.0  # On the odds that raise an alert.
AMPLE_SLACK = 2.0  # From here on, the expected wait is over twice the time that a topic has been growing.


class Sum(NamedTuple):
    weights: Floats
    bias: float


class Predictor(NamedTuple):
    odds: Sum  # Logistic regression.
    wait: Sum  # The logarithm of the expected time to major.


@step
def weighted(formula: Sum, features: Floats) -> float:
    total = formula.bias
    for position in range(len(features)):
        total += formula.weights[position] * features[position]
    return total


@shared
def logistic(odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(odds / 2)


@shared
def slack_of(wait: Any, time_in_span: Any, time_of_later_half: Any) -> Any:
    """The expected wait over half the time that a topic has been growing. Times and result are logarithms to base 2.

    Below zero, most of its way to major is behind it. A fresh burst is never so, however old its first stray post.
    """
    return np.maximum(wait - time_in_span + 1, np.minimum(wait - time_of_later_half - 1, 0.0))


@shared
def bar(alert_probability: float, is_ritual: Any, slack: Any) -> Any:
    """The chance that raises an alert. A ritual, or a warning too late to be worth much, must be surer. So must one
    with time to spare, since waiting for more posts then costs little.
    """
    patience = np.minimum(np.exp2(np.maximum(slack - AMPLE_SLACK, 0.0)), _HANDICAP)
    extra = (np.maximum(patience, _HANDICAP * (is_ritual | (slack < 0))) - 1) * alert_probability
    return (alert_probability + extra) / (1 + extra)
