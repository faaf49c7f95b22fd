"""The chance that a topic becomes major: its inputs, its arithmetic and its file."""

from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from tdt_tui.engine.compiled import Floats, Row, step
from tdt_tui.engine.signals import SPANS
from tdt_tui.errors import InputError

SHIPPED_MODEL = Path(__file__).with_name("model.json")
MODEL_FORMAT = 1

# Counts are relative to the major threshold and times to the major span, so one model serves every pace.
FEATURES = (
    *(f"posts in span/{3**step_down}" for step_down in range(SPANS)),
    "f1",
    "f2",
    "f3",
    "age",
    "author share",
    "retweet share",
    "copy share",
    "most followers",
)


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
def describe(clock: Row, topic: Row, measures: Row, features: Floats) -> None:
    for step_down in range(SPANS):
        features[step_down] = np.log(measures.in_span[step_down] / topic.major_posts)
    rest = (
        measures.rates[0],
        measures.rates[1],
        measures.rates[2],
        np.log(0.001 + min(max(clock.now - topic.first_seen, 0.0) / topic.major_span, 2.0)),
        measures.authors / measures.posts,
        measures.retweets / measures.posts,
        measures.copies / measures.posts,
        np.log10(1.0 + measures.most_followers),
    )
    for position in range(len(rest)):
        features[SPANS + position] = rest[position]


@step
def predict(model: Model, features: Floats) -> float:
    log_odds = model.bias
    for position in range(len(features)):
        log_odds += model.weights[position] * features[position]
    return float(1 / (1 + np.exp(-log_odds)))
