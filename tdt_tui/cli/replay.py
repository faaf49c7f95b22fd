"""`tdt replay`: the dashboard on recordings."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Sequence
from math import inf
from pathlib import Path

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, add_notify_option, read_config
from tdt_tui.config import Config
from tdt_tui.posts import Batch
lazy from tdt_tui.driver.player import Player
lazy from tdt_tui.outputs.notify.replayed import ReplayNotifier
lazy from tdt_tui.store.database import Database
lazy from tdt_tui.store.marks import Marks
lazy from tdt_tui.ui.launch import need_terminal, run_dashboard


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_replay_options(parser)


def add_replay_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("replay")
    group.add_argument(
        "--speed", type=_speed, metavar="600|max", help="times real time (default: two seconds a window)"
    )
    group.add_argument("--store", type=Path, metavar="FILE", help="where marks are kept (default: your data folder)")
    add_notify_option(parser)
    add_engine_options(parser)


def run(args: Namespace) -> int:
    config = read_config(args)
    recording = open_recording(args, config)
    return play(args, config, recording.name, stream_name(args.paths), recording, recording.problems)


def stream_name(paths: Sequence[str]) -> str:
    """What the marks of these recordings are filed under."""
    return "\n".join(sorted(path if path == "-" else str(Path(path).resolve()) for path in paths))


def play(
    args: Namespace,
    config: Config,
    source: str,
    stream: str,
    batches: Iterable[Batch],
    notices: Callable[[], Sequence[str]] = tuple,
    opening_posts: int = 300,
) -> int:
    """`source` is shown, and `stream` is what the marks are filed under."""
    need_terminal()
    marks = Marks(Database(args.store), stream)
    player = Player(source, batches, config, marks, args.speed, notices, opening_posts)
    if args.notify:
        player.notify_through(ReplayNotifier(config.notify, source))
    return run_dashboard(player, config.dashboard)


def _speed(text: str) -> float:
    try:
        speed = inf if text.lower() == "max" else float(text.lower().removesuffix("x"))
    except ValueError:
        speed = 0
    if not speed > 0:
        raise ArgumentTypeError(f"must be max or a number above 0, not {text!r}")
    return speed
