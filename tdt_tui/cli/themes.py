"""`tdt themes`: what a recording is made of, by coherent NMF or a classic model."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

lazy from rich.console import Console

from tdt_tui.cli.inputs import add_input_arguments, open_recording
from tdt_tui.cli.options import add_engine_options, read_config
from tdt_tui.cli.progress import watched
from tdt_tui.config import override
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.learning.theme_fits import CLASSIC_MODELS, TOO_FEW_POSTS, ThemeFit
from tdt_tui.outputs.files import OutputFile, reporting
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import placed
lazy from tdt_tui.engine.engine import Engine
lazy from tdt_tui.engine.snapshot import Theme
lazy from tdt_tui.learning.classic_themes import fit_corpus
lazy from tdt_tui.learning.coherent_themes import ThemeLives
lazy from tdt_tui.learning.theme_corpus import CorpusCollector
lazy from tdt_tui.outputs.theme_records import CSV_HEADER, Record, csv_rows, fit_record, json_line, update_record
lazy from tdt_tui.outputs.theme_tables import one_model, side_by_side
lazy from tdt_tui.sources.recording import Recording
lazy from tdt_tui.sources.times import find_zone, parse_time

_MODELS = ("coherent", *CLASSIC_MODELS)
_PIPED_WIDTH = 140


def add_arguments(parser: ArgumentParser) -> None:
    add_input_arguments(parser)
    group = parser.add_argument_group("themes")
    choice = group.add_mutually_exclusive_group()
    choice.add_argument("--model", type=str.lower, choices=_MODELS, help="default: coherent")
    choice.add_argument("--compare", action="store_true", help="put all four models side by side")
    group.add_argument("--themes", metavar="K", help="how many themes; for coherent NMF, the most (default: 30)")
    group.add_argument("--since", "--from", metavar="TIME", help="skip posts before 2026-03-02 or 2026-03-02T09:30")
    group.add_argument("--until", "--to", metavar="TIME", help="skip posts from this time on")
    output = parser.add_argument_group("output").add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print a JSON line for each update, or each classic model")
    output.add_argument("--csv", action="store_true", help="print the same as CSV, with a row for each word")
    add_engine_options(parser)


def run(args: Namespace) -> int:
    config = read_config(args)
    if args.themes is not None:
        config = override(config, {"themes": {"most": args.themes}}, origin="--themes")
    recording = open_recording(args, config)
    span = _time_range(args, args.time_zone or config.input.time_zone)
    models = _MODELS if args.compare else (args.model or "coherent",)

    engine = Engine(config)
    if models == ("coherent",) and (args.json or args.csv):
        _export_updates(engine, recording, span, args)
    else:
        _fit(engine, recording, span, args, models)
    return 0


def _time_range(args: Namespace, zone: str) -> tuple[datetime, datetime]:
    def moment(text: str, option: str) -> datetime:
        try:
            return parse_time(text, find_zone(zone))
        except ValueError:
            raise ConfigError(f"{option} must be like 2026-03-02 or 2026-03-02T09:30, not {text!r}") from None

    since = datetime.min.replace(tzinfo=UTC) if args.since is None else moment(args.since, "--since")
    until = datetime.max.replace(tzinfo=UTC) if args.until is None else moment(args.until, "--until")
    if since >= until:
        raise ConfigError("--until must be later than --since; a date alone means the start of that day")
    return since, until


def _feed(engine: Engine, recording: Recording, span: tuple[datetime, datetime], args: Namespace) -> datetime:
    """Feed the posts in the time range, and return the stream's time at the end."""
    since, until = span
    try:
        for batch in watched(recording):
            posts = [post for post in batch.posts if since <= post.created_at < until]
            engine.feed(posts, deletions=placed(batch.deletions, posts))
            engine.delete(deletion.post_id for deletion in batch.deletions)
    except KeyboardInterrupt:
        if not (args.follow or "-" in args.paths):  # An endless stream has no other way to end.
            raise
    end = engine.snapshot(0).time
    if end is None:
        raise InputError(f"{recording.name}: no posts" + (" in that time range" if args.since or args.until else ""))
    return end


def _export_updates(engine: Engine, recording: Recording, span: tuple[datetime, datetime], args: Namespace) -> None:
    write = _record_writer(args)

    def export(time: datetime, themes: Sequence[Theme]) -> None:
        write(update_record(time, themes))

    engine.on_themes = export
    _feed(engine, recording, span, args)
    if not engine.themes.model.updates:  # A short recording would otherwise give nothing.
        engine.update_themes()


def _fit(
    engine: Engine, recording: Recording, span: tuple[datetime, datetime], args: Namespace, models: Sequence[str]
) -> None:
    collector, lives = CorpusCollector(engine), ThemeLives(engine) if "coherent" in models else None
    end = _feed(engine, recording, span, args)
    engine.update_themes()
    corpus, most = collector.corpus(), engine.config.themes.most
    if not corpus.posts:
        raise InputError(f"{recording.name}: {TOO_FEW_POSTS}")
    fits = [lives.fit(corpus, most)] if lives else []
    for model in CLASSIC_MODELS:
        if model in models:
            fits.append(fit_corpus(corpus, model, most))
    if not any(fit.themes for fit in fits):
        raise InputError(f"{recording.name}: no themes, since no five posts have enough words in common")
    if args.json or args.csv:
        write = _record_writer(args)
        for fit in fits:
            write(fit_record(end, fit))
    else:
        _show(recording.name, fits)


def _record_writer(args: Namespace) -> Callable[[Record], None]:
    output, header = OutputFile("-"), CSV_HEADER

    def write(record: Record) -> None:
        nonlocal header
        output.write(header + csv_rows(record) if args.csv else json_line(record))
        header = b""

    return write


def _show(source: str, fits: Sequence[ThemeFit]) -> None:
    console = Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, markup=False, highlight=False, emoji=False)
    with console.capture() as page:
        console.print(safe_text(source), style="bold")
        for part in one_model(fits[0]) if len(fits) == 1 else [side_by_side(fits)]:
            console.print(part)
    with reporting("standard output"):
        print(*map(str.rstrip, page.get().splitlines()), sep="\n")
