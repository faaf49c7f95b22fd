"""`tdt handover`: the dashboard's hand-over page, as a report."""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, read_config
from tdt_tui.cli.progress import watched
from tdt_tui.cli.replay import stream_name
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.outputs.exports import check_destination, markdown, write_document
from tdt_tui.store import is_store
lazy from tdt_tui.driver.documents import of_shift
lazy from tdt_tui.driver.frames import Wish
lazy from tdt_tui.driver.workspace import Workspace
lazy from tdt_tui.engine.engine import Engine
lazy from tdt_tui.store.database import Database
lazy from tdt_tui.store.log import Log
lazy from tdt_tui.store.marks import Marks
lazy from tdt_tui.ui.times import parse_since


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    group = parser.add_argument_group("hand-over")
    group.add_argument(
        "--since",
        default="12h",
        metavar="12h",
        help='before the last post, or a time like "3 Dec 18:00" (default: 12h)',
    )
    group.add_argument("-o", "--output", type=Path, metavar="FILE", help=".md, .csv or .json (default: print Markdown)")
    group.add_argument("--store", type=Path, metavar="FILE", help="where notes are kept (default: your data folder)")
    add_engine_options(parser)


def run(args: Namespace) -> int:
    config = read_config(args)
    _since(args.since, datetime.now(UTC))
    if args.output:
        check_destination(args.output)
    recording = open_recording(args, config)

    monitored = next(filter(is_store, map(Path, args.paths)), None)  # A monitor keeps its marks beside its posts.
    with closing(Database(args.store or monitored)) as database:
        log = Log(database)
        stream = log.recall("stream").decode() if monitored and log.exists() else stream_name(args.paths)
        workspace = Workspace(Engine(config), Marks(database, stream), lambda command: None)
    workspace.enforce_marks()
    for batch in watched(recording):
        posts = list(batch.posts)
        while posts:
            del posts[: len(workspace.feed(workspace.marking.up_to_cited(posts)).topics)]
        workspace.delete(deletion.post_id for deletion in batch.deletions)
    if not (now := workspace.engine.snapshot(0).time):
        raise InputError(f"{recording.name}: no posts")
    document = of_shift(workspace.frame(Wish(since=_since(args.since, now))))
    if args.output:
        write_document(document, args.output)
    else:
        sys.stdout.buffer.write(markdown(document))
    return 0


def _since(text: str, now: datetime) -> datetime | float:
    try:
        return parse_since(text, now)
    except ValueError as error:
        raise ConfigError(f"--since: {error}") from None
