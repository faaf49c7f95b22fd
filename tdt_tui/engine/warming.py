"""Compile the kernels at the start, and tell whoever is waiting that this is why."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from functools import cache

from numba.core import event

from tdt_tui.config import Config
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.state import new_state
from tdt_tui.engine.triage.wording import Wording
from tdt_tui.posts import Post

COMPILING = "compiling the engine, which can take a minute, on this first run only"


class _Teller(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[], object]) -> None:
        self._tell = tell

    def on_start(self, _: object) -> None:
        self._tell()

    def on_end(self, _: object) -> None:
        pass


def when_compiling(tell: Callable[[], object]) -> AbstractContextManager[object]:
    """Within this, `tell` is called whenever code has to be compiled. Only numba knows what its cache lacks."""
    listening: AbstractContextManager[object] = event.install_listener("numba:compile", _Teller(tell))
    return listening


@cache
def load_kernels() -> None:
    """Call every kernel once, so that none holds up a running stream while it compiles."""
    posts = [Post(datetime(2026, 1, 1, tzinfo=UTC), "ferry aground by the lighthouse", author=name) for name in "abc"]
    engine = Engine()
    engine.feed(posts)
    engine.update_themes()
    engine.inspect(engine.snapshot(1).topics[0].id)
    Wording(new_state(Config()), posts)
