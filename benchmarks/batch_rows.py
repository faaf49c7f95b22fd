"""Rows for the commands that read a file and end, and for the Python API."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import PIPE, Popen

from measuring import TDT, Cost, apart, cost, megabytes
from table import FEW, REAL, Bench, line

from tdt_tui.sources.recording import Recording

_ONE_KERNEL = "import numba\nnumba.njit(cache=True)(lambda: 1)()\n"


def _analyze(bench: Bench, path: object, stdin: object = None) -> Cost:
    folder = bench.inputs.folder
    return cost(*TDT, "analyze", path, "--assignments", folder / "assigned", "--alerts", folder / "alerts", stdin=stdin)


def start_up(bench: Bench) -> Iterator[str]:
    (script := bench.inputs.folder / "one_kernel.py").write_text(_ONE_KERNEL)
    rounds = [
        (cost(script), _analyze(bench, bench.inputs.file(FEW)), cost(*TDT, "--help")) for _ in range(bench.rounds + 1)
    ]
    bare, ours, usage = (min(map(bench.seconds, costs)) for costs in zip(*rounds, strict=True))
    yield line("Start-up", [f"{ours:.2f} s"], notes=f"{ours / bare:.2f}× importing numba and running a cached kernel")
    yield line("`--help`", [f"{usage:.2f} s"])


def analyze(bench: Bench, name: str, stream: str, sizes: Sequence[int], form: str = "jsonl") -> Iterator[str]:
    yield bench.row(
        name, sizes, bench.costs(lambda size: _analyze(bench, bench.inputs.file(size, form, stream)), sizes)
    )


def command(bench: Bench, name: str, words: str, sizes: Sequence[int]) -> Iterator[str]:
    options = words.replace("OUTPUT", str(bench.inputs.folder / "output")).split()
    costs = bench.costs(lambda size: cost(*TDT, *options, bench.inputs.file(size, "jsonl.gz")), sizes, rounds=1)
    yield bench.row(name, sizes, costs)


def input_form(bench: Bench, name: str, form: str, sizes: Sequence[int]) -> Iterator[str]:
    def measure(size: int) -> Cost:
        if form != "pipe":
            return _analyze(bench, bench.inputs.file(size, form))
        with Popen(["cat", bench.inputs.file(size)], stdout=PIPE) as pipe:
            return _analyze(bench, "-", pipe.stdout)

    real, rounds = sizes[1], None if sizes == REAL else 1
    costs, plain = bench.costs(measure, sizes, rounds), bench.plain_seconds
    if form == "jsonl":
        plain[real] = bench.seconds(costs[1])
    elif real not in plain:
        plain[real] = bench.seconds(bench.best(lambda: _analyze(bench, bench.inputs.file(real))))
    yield bench.row(name, sizes, costs, f"{bench.seconds(costs[1]) / plain[real]:.2f}× the time of JSON lines")


def api(bench: Bench, name: str, at_once: int, sizes: Sequence[int]) -> Iterator[str]:
    costs = bench.costs(lambda size: apart(_feed, bench.inputs.file(size, "jsonl.gz"), at_once), sizes, rounds=1)
    yield bench.row(name, sizes, costs)


def _feed(path: Path, at_once: int) -> Cost:
    """Making an engine, which loads its kernels, and feeding it. Reading is not counted."""
    from tdt_tui import Engine

    engine, seconds, processor_seconds = None, 0.0, 0.0
    for batch in Recording([path]):
        started, processor_before = time.perf_counter(), time.process_time()
        engine = engine or Engine()
        for first in range(0, len(batch.posts), at_once):
            engine.feed(batch.posts[first : first + at_once])
        seconds += time.perf_counter() - started
        processor_seconds += time.process_time() - processor_before
    return Cost(seconds, processor_seconds, megabytes(os.getpid()))
