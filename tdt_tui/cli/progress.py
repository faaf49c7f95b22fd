"""Tell the user how a headless run is going. Everything here goes to standard error."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import cache

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Batch
lazy from tdt_tui.engine.warming import COMPILING, when_compiling
lazy from tdt_tui.sources.recording import Recording


def watched(recording: Recording) -> Iterator[Batch]:
    """The recording's batches, with a progress bar on a terminal, and what was wrong with it at the end."""
    yield from _with_bar(recording) if sys.stderr.isatty() else recording
    report_problems(recording)


def telling_of_compilation() -> AbstractContextManager[object]:
    """Within this, a terminal is told why a first run is slow."""
    if not sys.stderr.isatty():
        return nullcontext()
    return when_compiling(cache(lambda: print(f"tdt: {COMPILING}", file=sys.stderr)))


def report_problems(recording: Recording) -> None:
    for problem in recording.problems():
        print(f"tdt: {safe_text(problem)}", file=sys.stderr)


def _with_bar(recording: Recording) -> Iterator[Batch]:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task, posts = bar.add_task(f"Reading {safe_text(recording.name)}", total=None), 0
        for batch in recording:
            yield batch
            posts += len(batch.posts)
            bar.update(task, description=f"{posts:,} posts", total=batch.progress and 1, completed=batch.progress)
