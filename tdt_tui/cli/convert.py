"""`tdt convert`: any recording as plain posts on standard output."""

import re
import sys
from argparse import ArgumentParser, Namespace

import msgspec
from msgspec.structs import replace

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_config_option, read_config
from tdt_tui.cli.progress import report_problems
from tdt_tui.errors import OutputError
lazy from tdt_tui.sources.values import escape

# JSON leaves these as they are, and a terminal would obey them.
_RAW_CONTROLS = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    add_config_option(parser)


def run(args: Namespace) -> int:
    recording = open_recording(args, read_config(args), sort_pipe=True)
    encoder = msgspec.json.Encoder()
    for batch in recording:
        # Reading unescapes once, so text that spells an entity must be escaped to come back the same.
        posts = [replace(post, text=escape(post.text)) if "&" in post.text else post for post in batch.posts]
        _write(encoder.encode_lines(posts))
    report_problems(recording)
    return 0


def _write(lines: bytes) -> None:
    if sys.stdout.isatty():
        lines = _RAW_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", lines.decode()).encode()
    try:
        sys.stdout.buffer.write(lines)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"standard output: {error.strerror}") from None
