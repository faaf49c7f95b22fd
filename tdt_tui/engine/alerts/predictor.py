"""The chance that a topic becomes major, and the chance that raises an alert."""

from typing import Any, NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Floats, shared, step

HORIZON_SPANS = 2  # An alert foretells a major topic within so many major spans.
_RITUAL_HANDICAP = 4  # A ritual needs so many times the odds.


class Predictor(NamedTuple):
    """Logistic regression."""

    weights: Floats
    bias: float


@step
def log_odds(predictor: Predictor, features: Floats) -> float:
    total = predictor.bias
    for position in range(len(features)):
        total += predictor.weights[position] * features[position]
    return total


@shared
def logistic(odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(odds / 2)


@shared
def bar(alert_probability: float, is_ritual: Any) -> Any:
    """The chance that raises an alert."""
    extra = (_RITUAL_HANDICAP - 1) * is_ritual * alert_probability
    return (alert_probability + extra) / (1 + extra)
