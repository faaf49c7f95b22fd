"""`tdt live`: monitor a service, with the dashboard or without."""

import hashlib
import re
import socket
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from tdt_tui.cli.live_sources import SOURCES, add_source_arguments, listed
from tdt_tui.cli.options import add_engine_options, read_config
from tdt_tui.store.database import Database, default_path
lazy from tdt_tui.monitor.headless import run_headless
lazy from tdt_tui.monitor.monitor import Monitor
lazy from tdt_tui.monitor.watched import LiveFeed
lazy from tdt_tui.outputs.notify.destinations import Destination, KafkaTopic, Printer, configured
lazy from tdt_tui.sources.live.source import Source
lazy from tdt_tui.store.log import Log
lazy from tdt_tui.ui.launch import need_terminal, run_dashboard

_DATA_FOLDER = str(default_path().parent).replace("%", "%%")  # As argparse wants it.


def add_arguments(parser: ArgumentParser) -> None:
    sources = parser.add_subparsers(required=True, dest="source", metavar="SOURCE")
    for name, (purpose, _) in SOURCES.items():
        source = sources.add_parser(name, help=purpose, description=f"Monitor {purpose}.")
        add_source_arguments(source, name)
        group = source.add_argument_group("monitor")
        group.add_argument(
            "--store", type=Path, metavar="FILE", help=f"for posts and alerts (default: in {_DATA_FOLDER})"
        )
        group.add_argument("--headless", action="store_true", help="no dashboard: print alerts as JSON lines")
        group.add_argument("--from-now", action="store_true", help="skip what was missed since the last run")
        add_engine_options(source)


def run(args: Namespace) -> int:
    return _run_headless(args) if args.headless else _run_watched(args)


def _run_watched(args: Namespace) -> int:
    need_terminal(instead=f"tdt live {args.source} --headless")
    with prepared(args) as make_monitor:
        return run_dashboard(LiveFeed(args.source, make_monitor), read_config(args).dashboard)


def _run_headless(args: Namespace) -> int:
    printer = Printer()
    with prepared(args, [printer]) as make_monitor:
        run_headless(make_monitor(), printer)
    return 0


@contextmanager
def prepared(args: Namespace, also_notify: Sequence[Destination] = ()) -> Iterator[Callable[[], Monitor]]:
    """Check the arguments and claim the store. Making the monitor, which loads the engine, is left for later."""
    config = read_config(args)
    source, destinations = SOURCES[args.source][1](args, config), [*also_notify, *configured(config.notify)]
    if topic := getattr(args, "alerts_topic", None):
        destinations.append(KafkaTopic(args.url, topic))

    def make_monitor() -> Monitor:
        return Monitor(config, source, log, destinations)

    with closing(Database(args.store or default_path(_store_name(args)))) as database:
        log = _resume(database, source, args)
        yield make_monitor


def _resume(database: Database, source: Source[Any], args: Namespace) -> Log:
    database.claim()
    log = Log(database)
    # Each Mastodon server numbers posts in its own way.
    log.create(f"mastodon at {_host(args)}" if args.source == "mastodon" else args.source)
    if saved := log.recall("cursor"):
        source.resume(saved, args.from_now)
    place = f"{socket.gethostname()} {database.path.resolve()}".encode(errors="replace")
    source.owner = f"tdt-{hashlib.sha256(place).hexdigest()[:10]}"
    return log


def _host(args: Namespace) -> str:
    url = args.url or getattr(args, "server", None) or ""
    return urlsplit(url if "//" in url else f"//{url.split(',')[0]}").hostname or ""


def _store_name(args: Namespace) -> str:
    """Other terms make another stream. X keeps one store whatever they are, since that holds its daily count."""
    terms = [] if args.source == "x" else sorted(map(str.lower, listed(args.track))) + sorted(listed(args.lang))
    parts = [args.source, _host(args), *sorted(getattr(args, "topic", ())), *terms]
    name = re.sub(r"[^\w.-]", "_", "-".join(filter(None, parts)))
    return name if len(name) <= 50 else f"{name[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
