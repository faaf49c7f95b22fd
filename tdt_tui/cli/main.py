"""Pick the command, run it, and turn expected failures into one line."""

import atexit
import gc
import io
import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module

from tdt_tui import __version__
from tdt_tui.errors import TdtError
from tdt_tui.outputs.safe_text import safe_text
lazy from tdt_tui.cli.progress import telling_of_compilation

# Each names a module here, with `add_arguments(parser)` and `run(args) -> exit code`.
COMMANDS = {
    "demo": "open the dashboard on a simulated stream",
    "replay": "open the dashboard on recordings",
    "live": "monitor Bluesky, X, Mastodon or Kafka",
    "notify": "send a test message to each destination for alerts",
    "analyze": "run recordings through the engine and print a summary",
    "handover": "list what has opened, turned or gone unanswered since a time",
    "themes": "show the themes of recordings",
    "convert": "print recordings as plain posts, oldest first",
    "train": "fit a predictor to recordings",
    "evaluate": "score the topics and alerts of a recording",
}
_BATCH_COMMANDS = "analyze", "themes", "train", "evaluate"  # They run the engine, with no screen of their own.
_COLLECT_AFTER = 100_000  # New objects. At Python's own threshold, sweeping numba's heap takes a tenth of a run.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def parse(words: list[str]) -> Namespace:
    parser = ArgumentParser(prog="tdt", description="Early warning for social streams, in a terminal.")
    parser.add_argument("--version", action="version", version=f"tdt {__version__}")
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if words[:1] == [name]:
            module = import_module(f"tdt_tui.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(words or ["--help"])


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(_COLLECT_AFTER)
    atexit.register(gc.freeze)  # Spares the exit a last sweep.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Posts hold characters that some locales lack.
    args = parse(sys.argv[1:] if argv is None else list(argv))
    try:
        with _surroundings(args.command):
            code: int = args.run(args)
        sys.stdout.flush()
    except TdtError as error:
        print(f"tdt: {safe_text(str(error))}", file=sys.stderr)
        _abandon_output()
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _abandon_output()
        return _PIPE_CLOSED
    except OSError as error:
        place = "" if error.filename is None else f"{error.filename}: "
        print(safe_text(f"tdt: {place}{error.strerror or error}"), file=sys.stderr)
        _abandon_output()
        return 1
    return code


def _abandon_output() -> None:
    """Python would report a closed pipe or a full disk again while flushing at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _surroundings(command: str) -> AbstractContextManager[object]:
    if command not in _BATCH_COMMANDS:
        return nullcontext()
    return telling_of_compilation()
