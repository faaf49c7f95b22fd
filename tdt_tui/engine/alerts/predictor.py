"""The chance that a topic becomes major, and the chance that raises an alert."""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, shared, step

HORIZON_SPANS = 2  # An alert foretells a major topic within so many major spans.
_HANDICAP = 5  # On the odds that raise an alert.


class Sum(NamedTuple):
    weights: Floats
    bias: float


class Predictor(NamedTuple):
    odds: Sum  # Logistic regression.
    slack: Sum  # Below zero, most of a topic's way to major is behind it.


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
def bar(alert_probability: float, is_ritual: Any, is_late: Any) -> Any:
    """The chance that raises an alert. A ritual, or a warning too late to be worth much, must be surer."""
    extra = (_HANDICAP - 1) * (is_ritual | is_late) * alert_probability
    return (alert_probability + extra) / (1 + extra)
