"""Options shared by every command that runs the engine."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tdt_tui.config import DEFAULT_FILE, Config, load_config, override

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
