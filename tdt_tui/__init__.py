"""Early warning for social streams. The Python API is described in docs/python-api.md."""

lazy from tdt_tui.config import Config, load_config
lazy from tdt_tui.engine.engine import Engine
lazy from tdt_tui.errors import TdtError
lazy from tdt_tui.posts import Post
lazy from tdt_tui.sources.recording import Recording

__version__ = "0.1.0"
__all__ = ["Config", "Engine", "Post", "Recording", "TdtError", "load_config"]
