"""`tdt train`: fit a predictor to recordings."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, read_config
from tdt_tui.cli.progress import watched
from tdt_tui.config import Config
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.outputs.files import refuse_overwriting, reporting
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post
from tdt_tui.store import is_store
from tdt_tui.store.database import Database, default_path
from tdt_tui.store.marks import Mark, verdicts
lazy from tdt_tui.engine.alerts.model import encode_model
lazy from tdt_tui.learning.training import fit_model, lessons_of, marked_rows, record_runs

_FEW_MAJORS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Each PATH is a stream of its own. Put the files of one stream in a folder."
    add_input_arguments(parser)
    group = parser.add_argument_group("training")
    group.add_argument("-o", "--output", default="model.json", metavar="FILE", help="the model (default: model.json)")
    marks = group.add_mutually_exclusive_group()
    marks.add_argument("--store", type=Path, metavar="FILE", help="take alerts' marks from this store alone")
    marks.add_argument("--no-marks", action="store_true", help="learn from the topics' outcomes alone")
    add_engine_options(parser)


def run(args: Namespace) -> int:
    if args.follow:
        raise ConfigError("training needs recordings that end, so it cannot take --follow")
    config, marks, output = read_config(args), _marks(args), Path(args.output)
    readers = [_reader(args, path, config) for path in args.paths]
    refuse_overwriting([args.output], [*args.paths, str(args.store or default_path())])
    with reporting(output):
        output.parent.stat()

    streams, majors = [], 0
    for path, read in zip(args.paths, readers, strict=True):
        runs = record_runs(read, config, {post_id for mark in marks for post_id in mark.post_ids})
        streams.append(lessons_of(runs, marks))
        found, used = runs[0].judgements["is_major"].sum(), sum(len(marked_rows(runs[0], mark)) > 0 for mark in marks)
        majors += found
        print(f"{safe_text(path)}: {len(runs[0].times):,} posts, {found:,} major topics, {used:,} marked alerts")
    model, partial = encode_model(fit_model(streams)), output.with_name(f"{output.name}.partial")
    with reporting(output):
        try:
            partial.write_bytes(model)
            partial.replace(output)
        finally:
            partial.unlink(missing_ok=True)
    print(f'Wrote {safe_text(args.output)}. To use it, set model = "{safe_text(output.as_posix())}" under [alerts].')
    if majors < _FEW_MAJORS:
        print(f"tdt: with under {_FEW_MAJORS} major topics, the shipped model may well do better", file=sys.stderr)
    return 0


def _marks(args: Namespace) -> list[Mark]:
    if args.store and not args.store.is_file():
        raise InputError(f"{args.store}: no such store")
    if args.no_marks:
        return []
    marks = []
    for path in [args.store] if args.store else filter(is_store, {default_path(), *map(Path, args.paths)}):
        with closing(Database(path, read_only=True)) as database:
            marks += verdicts(database)
    return marks


def _reader(args: Namespace, path: str, config: Config) -> Callable[[], Iterable[Sequence[Post]]]:
    """A stream is run several times. Its problems are told once, and a pipe is kept in memory."""
    recording = open_recording(Namespace(**vars(args) | {"paths": [path]}), config, sort_pipe=True)
    if path != "-" and (Path(path).is_file() or Path(path).is_dir()):
        passes = [watched(recording)]
        return lambda: (batch.posts for batch in (passes.pop() if passes else recording))
    batches = [batch.posts for batch in watched(recording)]
    return lambda: batches
