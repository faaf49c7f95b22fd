"""Early warning for social streams. The Python API is described in docs/python-api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdt_tui.config import Config, load_config
    from tdt_tui.engine.engine import Engine
    from tdt_tui.errors import TdtError
    from tdt_tui.posts import Post
    from tdt_tui.sources.recording import Recording

__version__ = "0.1.0"
__all__ = ["Config", "Engine", "Post", "Recording", "TdtError", "load_config"]

_HOMES = {
    "Config": "config",
    "Engine": "engine.engine",
    "Post": "posts",
    "Recording": "sources.recording",
    "TdtError": "errors",
    "load_config": "config",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `tdt --help` does not wait for numba."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
