"""The model file: plain JSON with a version, which `tdt train` writes."""

from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from tdt_tui.engine.alerts.features import FEATURES, TIME_IN_SPAN, TIME_OF_LATER_HALF
from tdt_tui.engine.alerts.predictor import Predictor, Sum, slack_of
from tdt_tui.engine.compiled import Floats
from tdt_tui.errors import InputError

SHIPPED_MODEL = Path(__file__).with_name("model.json")
MODEL_FORMAT = 1
_LARGEST_FILE = 16 << 20

Number = Annotated[float, msgspec.Meta(ge=-1e6, le=1e6)]


class Linear(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A weighted sum of features. One that is not named has no weight."""

    bias: Number
    weights: dict[str, Number]

    def __post_init__(self) -> None:
        if unknown := self.weights.keys() - set(FEATURES):
            raise ValueError(f"unknown feature {min(unknown)!r}")

    def vector(self) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in FEATURES])

    def of(self, features: Floats) -> Floats:
        return np.asarray(features @ self.vector() + self.bias)


class Examples(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """f1 to f6 of some topics, from which the lecture's learners are fitted."""

    major: list[tuple[Number, Number, Number, Number, Number, Number]]
    minor: list[tuple[Number, Number, Number, Number, Number, Number]]
    unlabelled: list[tuple[Number, Number, Number, Number, Number, Number]]


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    odds: Linear  # The log odds of becoming major.
    wait: Linear  # The logarithm to base 2 of the time that takes, in major spans.
    wait_errors: tuple[Number, Number, Number]  # Its 10th, 50th and 90th percentile error.
    examples: Examples

    def slack(self, features: Floats) -> Floats:
        wait = self.wait.of(features) + self.wait_errors[1]
        return np.asarray(slack_of(wait, features[:, TIME_IN_SPAN], features[:, TIME_OF_LATER_HALF]))

    def predictor(self) -> Predictor:
        wait = Sum(self.wait.vector(), float(self.wait.bias + self.wait_errors[1]))
        return Predictor(Sum(self.odds.vector(), float(self.odds.bias)), wait)


class _Versioned(msgspec.Struct):
    format: int


def load_model(path: Path | str = "") -> Model:
    """Read a model file, or the shipped one if none is named."""
    file = Path(path).expanduser() if path else SHIPPED_MODEL
    try:
        with file.open("rb") as opened:
            text = opened.read(_LARGEST_FILE + 1)
        if len(text) > _LARGEST_FILE:
            raise InputError(f"{file}: larger than {_LARGEST_FILE >> 20} MB, so not a tdt model")
        if (found := msgspec.json.decode(text, type=_Versioned).format) > MODEL_FORMAT:
            raise InputError(f"{file}: a model from a newer tdt (format {found}); upgrade tdt, or run tdt train again")
        return msgspec.json.decode(text, type=Model)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: damaged, or not a tdt model ({error}); run tdt train again") from None


def encode_model(model: Model) -> bytes:
    """A line for each part."""
    parts = msgspec.structs.asdict(model).items()
    return b"{\n%s\n}\n" % b",\n".join(b'"%s": %s' % (name.encode(), msgspec.json.encode(part)) for name, part in parts)
