"""The chance that a topic becomes major, and the time that will take: the arithmetic and the model file."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from tdt_tui.engine.alerts.features import FEATURES
from tdt_tui.engine.compiled import Floats, shared, step
from tdt_tui.errors import InputError

SHIPPED_MODEL = Path(__file__).with_name("model.json")
MODEL_FORMAT = 1


class Model(NamedTuple):
    """Logistic regression."""

    weights: Floats
    bias: float


class ModelFile(msgspec.Struct):
    format: int
    weights: dict[str, float]
    bias: float


def load_model(path: Path = SHIPPED_MODEL) -> Model:
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=ModelFile)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path}: not a readable model: {error}") from None
    return Model(np.array([stored.weights.get(name, 0.0) for name in FEATURES]), stored.bias)


@step
def log_odds(model: Model, features: Floats) -> float:
    total = model.bias
    for position in range(len(features)):
        total += model.weights[position] * features[position]
    return total


@shared
def logistic(odds: float) -> float:
    return 1 / (1 + np.exp(-odds))  # type: ignore[no-any-return]


def spans_to_major(features: Floats) -> tuple[float, float, float]:
    """The soonest, likeliest and latest time to major, in spans, at the pace of the topic's later half."""
    share = np.exp(features[0])
    likeliest = float(np.exp(features[FEATURES.index("time of later half")]) * 2 * (1 - share) / share)
    return min(likeliest / 3, 1), min(likeliest, 1), min(likeliest * 3, 2)
