"""`tdt convert`: any recording as plain posts on standard output."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec
from msgspec.structs import replace

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.config import DEFAULT_FILE, Config, load_config
from tdt_tui.outputs.safe_text import safe_text


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--config", type=Path, metavar="FILE", help=f"settings (default: ./{DEFAULT_FILE} if present)")


def run(args: Namespace) -> int:
    from tdt_tui.sources.values import escape

    config = load_config(args.config or DEFAULT_FILE) if args.config or DEFAULT_FILE.is_file() else Config()
    recording = open_recording(args, config, sort_pipe=True)
    encoder = msgspec.json.Encoder()
    for batch in recording:
        # Reading unescapes once, so text that spells an entity must be escaped to come back the same.
        posts = [replace(post, text=escape(post.text)) if "&" in post.text else post for post in batch.posts]
        sys.stdout.buffer.write(encoder.encode_lines(posts))
        sys.stdout.buffer.flush()
    for problem in recording.problems():
        print(f"tdt: {safe_text(problem)}", file=sys.stderr)
    return 0
