"""Arguments shared by every command that reads recordings."""

from argparse import ArgumentParser, Namespace

from tdt_tui.config import Config, override
lazy from tdt_tui.learning.relevance import FilteredRecording
lazy from tdt_tui.sources.recording import Recording

# Each sets the key of the same name in `[input]`.
_SETTING_OPTIONS = {
    "--text-column": ("NAME", "column or field that holds the text, by name or number"),
    "--time-column": ("NAME", "likewise for the time"),
    "--id-column": ("NAME", "likewise for the id"),
    "--author-column": ("NAME", "likewise for the author"),
    "--label-column": ("NAME", "likewise for the ground truth"),
    "--date-order": ("dmy|mdy|ymd", "how to read a date like 03/04/21 (default: settled from the whole column)"),
    "--time-zone": ("ZONE", "zone of times that name none, such as Europe/London (default: UTC)"),
    "--encoding": ("NAME", "text encoding, such as cp1252 (default: auto)"),
}


def add_input_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="files, folders, or - for standard input")
    group = parser.add_argument_group("input")
    group.add_argument("--follow", action="store_true", help="keep reading a file as it grows")
    for option, (example, meaning) in _SETTING_OPTIONS.items():
        group.add_argument(option, metavar=example, help=meaning)


def open_recording(args: Namespace, config: Config, sort_pipe: bool = False) -> Recording:
    """The recording that the arguments name, read with `[input]` as overridden by the options."""
    settings = config.input
    for option in _SETTING_OPTIONS:
        key = option.removeprefix("--").replace("-", "_")
        if (value := getattr(args, key)) is not None:
            settings = override(settings, {key: value}, origin=option)
    if config.profile.filter:
        return FilteredRecording(config.profile, args.paths, settings, follow=args.follow, sort_pipe=sort_pipe)
    return Recording(args.paths, settings, follow=args.follow, sort_pipe=sort_pipe)
