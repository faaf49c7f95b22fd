"""Expected failures. Each becomes one line and a non-zero exit, never a traceback."""


class TdtError(Exception):
    """A failure that the user can act on. The message names the cause."""


class ConfigError(TdtError):
    """A setting is unknown or has a value that is not allowed."""


class InputError(TdtError):
    """A recording, checkpoint or model cannot be read."""


class OutputError(TdtError):
    """A result cannot be written."""
