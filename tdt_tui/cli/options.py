"""Options shared by every command that runs the engine."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tdt_tui.config import DEFAULT_FILE, Config, load_config, override
from tdt_tui.errors import OutputError
lazy from tdt_tui.engine.engine import Update
lazy from tdt_tui.outputs.notify.replayed import ReplayNotifier

_SETTING_OPTIONS = {
    "--window": ("stream", "window", "5m", "step of stream time over which posts are counted"),
    "--major-posts": ("major", "posts", "100", "posts that make a topic major"),
    "--major-span": ("major", "span", "24h", "time within which they must come"),
}


def add_config_option(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, metavar="FILE", help=f"settings (default: ./{DEFAULT_FILE} if present)")


def add_engine_options(parser: ArgumentParser) -> None:
    add_config_option(parser)
    group = parser.add_argument_group("engine")
    for option, (section, key, example, meaning) in _SETTING_OPTIONS.items():
        group.add_argument(option, dest=f"{section}_{key}", metavar=example, help=f"{meaning} (default: auto)")


def read_config(args: Namespace) -> Config:
    """The defaults, overridden by the file, overridden by the options."""
    config = load_config(args.config or DEFAULT_FILE) if args.config or DEFAULT_FILE.is_file() else Config()
    for option, (section, key, _, _) in _SETTING_OPTIONS.items():
        if (value := getattr(args, f"{section}_{key}", None)) is not None:
            config = override(config, {section: {key: value}}, origin=option)
    return config


def add_notify_option(parser: ArgumentParser) -> None:
    parser.add_argument("--notify", action="store_true", help="send alerts to the destinations under [notify]")


@contextmanager
def notifying(args: Namespace, config: Config, source: str) -> Iterator[Callable[[Update], None]]:
    """Where a recording's alerts are to be handed. At the end it waits for them to be sent."""
    if not args.notify:
        yield lambda update: None
        return
    notifier = ReplayNotifier(config.notify, source)
    yield notifier.send
    notifier.close(patience=None)
    if failures := notifier.failures():
        raise OutputError("; ".join(failures))
