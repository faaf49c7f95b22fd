"""Run `tdt live` in this process a step at a time, or as a process of its own, and look into its store."""

import json
import sqlite3
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from tdt_tui.cli import live
from tdt_tui.monitor.workspace import WorkspaceSubject
from tdt_tui.sources.simulator import simulate

ROOT = Path(__file__).parents[2]
SMALL_MAJOR = ("--major-posts", "20", "--major-span", "6h")
PATIENCE = 240  # Long enough for the engine to compile on a busy machine.


@cache
def stream(count=600):
    """Simulated posts, enough of which are on one story to raise an alert under SMALL_MAJOR."""
    return list(simulate(seed=3, hours=24))[:count]


def arguments(*words):
    assert "--url" in words or "127.0.0.1" in str(words[words.index("--server") + 1])  # Never a default host.
    parser = ArgumentParser()
    live.add_arguments(parser)
    return parser.parse_args(list(map(str, words)))


@contextmanager
def monitoring(*words, with_workspace=False):
    with live.prepared(arguments(*words)) as make_monitor, closing(make_monitor()) as monitor:
        monitor.open(WorkspaceSubject) if with_workspace else monitor.open()
        yield monitor


def run_until(monitor, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, monitor.health.notices()
        time.sleep(min(monitor.step(), 0.005))


def run_to(monitor, posts):
    run_until(monitor, lambda: monitor.health.posts >= posts)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def spawn(*words, **options):
    assert "--url" in words
    command = [sys.executable, "-m", "tdt_tui", "live", *map(str, words), "--headless"]
    return subprocess.Popen(command, **{"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options)


def select(store, query):
    with closing(sqlite3.connect(f"file:{store}?mode=ro", uri=True)) as connection:
        return [value for (value,) in connection.execute(query)]


def stored_ids(store):
    return select(store, "SELECT id FROM log WHERE id IS NOT NULL ORDER BY serial")


def stored_count(store):
    try:
        return select(store, "SELECT count(*) FROM log WHERE id IS NOT NULL")[0]
    except sqlite3.OperationalError:  # The monitor has yet to make it.
        return 0


def stored_alerts(store):
    return list(map(json.loads, select(store, "SELECT alert FROM alerts ORDER BY serial")))


def stored_entries(store, kind):
    return list(map(json.loads, select(store, f"SELECT entry FROM log WHERE json_extract(entry, '$.type') = '{kind}'")))


def every_byte(store):
    return b"".join(path.read_bytes() for path in store.parent.glob(f"{store.name}*"))
