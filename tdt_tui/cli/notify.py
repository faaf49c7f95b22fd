"""`tdt notify`: check that alerts can get through."""

from argparse import ArgumentParser, Namespace

from tdt_tui.cli.options import add_config_option, read_config
from tdt_tui.errors import OutputError
from tdt_tui.outputs.safe_text import safe_text
lazy from tdt_tui.outputs.notify.replayed import required


def add_arguments(parser: ArgumentParser) -> None:
    add_config_option(parser)


def run(args: Namespace) -> int:
    failures = 0
    for destination in required(read_config(args).notify):
        try:
            destination.test()
            print(f"{destination.name}: sent")
        except OutputError as error:
            print(f"{destination.name}: failed: {safe_text(str(error))}")
            failures += 1
    return 1 if failures else 0
