"""Follow the stream's themes from update to update."""

from typing import NamedTuple

import numpy as np

from tdt_tui.config import ThemeSettings
from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.kept import KeptPosts
from tdt_tui.engine.snapshot import Theme
from tdt_tui.engine.state import State
from tdt_tui.engine.text.vocabulary import Vector


class ThemeState(NamedTuple):
    """Arrays, or named tuples of arrays, changed only in place. A checkpoint saves and refills them."""

    pooled: Ints


class ThemeTracker:
    def __init__(self, settings: ThemeSettings, stream: State) -> None:
        self.state = ThemeState(np.zeros(1, np.int64))

    @property
    def posts_wanted(self) -> int:
        """Posts that must still be added before the close of a window leads to an update."""
        return max(200 - int(self.state.pooled[0]), 0)

    def add(self, first_serial: int, starts: Ints, vectors: Vector, strongest: Ints) -> None:
        """Code the next posts, and write each one's strongest theme (0 for none) to `strongest`.

        Post i has the serial number `first_serial + i`, and its terms lie from `starts[i]` to `starts[i + 1]`.
        """
        self.state.pooled[0] += len(strongest)

    def update(self) -> None:
        """Learn from the posts pooled since the last update."""
        self.state.pooled[0] = 0

    def describe(self, kept: KeptPosts) -> tuple[Theme, ...]:
        return ()

    def mixture(self, vector: Vector) -> tuple[tuple[int, float], ...]:
        """Theme ids with their share of the vector, largest first."""
        return ()

    def serials(self) -> Ints:
        """The posts that `describe` may show."""
        return np.zeros(0, np.int64)
