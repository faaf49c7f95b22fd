"""Time every path through tdt, and print one Markdown table. Linux only.

python benchmarks/everything.py DATA                  all of it
python benchmarks/everything.py DATA --only csv       the rows whose names hold a word
"""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import batch_rows
import dashboard_rows
from inputs import Inputs
from live_rows import live
from measuring import cost
from table import FEW, HEADINGS, REAL, TENFOLD, Bench, line

# Smaller sizes keep the whole run to minutes.
_PART = FEW, 50_000
_ODD = FEW, 100_000
_LIVE = FEW, 20_000


def _named(measure: Callable[..., Iterator[str]], rows: dict[str, tuple[Any, ...]]) -> dict[str, Any]:
    return {name: partial(_call, measure, name, arguments) for name, arguments in rows.items()}


def _call(measure: Callable[..., Iterator[str]], name: str, arguments: tuple[Any, ...], bench: Bench) -> Iterator[str]:
    return measure(bench, name, *arguments)


ROWS: dict[str, Callable[[Bench], Iterator[str]]] = {
    "Start-up": batch_rows.start_up,
    **_named(batch_rows.analyze, {"`analyze --assignments --alerts`": ("london", TENFOLD, "jsonl.gz")}),
    **_named(
        batch_rows.command,
        {
            "`analyze --report`": ("analyze --report OUTPUT", REAL),
            "`themes`": ("themes", REAL),
            "`convert`": ("convert", TENFOLD),
            "`train`": ("train --no-marks --output OUTPUT", (5000, 50_000)),
            "`evaluate`": ("evaluate", REAL),
        },
    ),
    "`replay --speed max`, and dashboard actions": dashboard_rows.replay,
    "Dashboard: against headless": dashboard_rows.against_headless,
    "Dashboard: first frame": dashboard_rows.first_frame,
    "Dashboard: keys, and paused": dashboard_rows.keys,
    "Dashboard: seeks": dashboard_rows.seeks,
    **_named(
        batch_rows.input_form,
        {
            "Format: JSON lines": ("jsonl", REAL),
            "Format: CSV": ("csv", REAL),
            "Format: Parquet": ("parquet", REAL),
            "Format: Excel": ("xlsx", _PART),
            "Format: JSON array": ("json", _PART),
            "Format: X API v1.1": ("v1.jsonl", _PART),
            "Format: X API v2": ("v2.jsonl", _PART),
            "Format: Jetstream": ("jetstream.jsonl", _PART),
            "Format: Mastodon": ("mastodon.jsonl", _PART),
            "Format: newest first": ("reversed.jsonl", _PART),
            "Container: pipe": ("pipe", _PART),
            "Container: zip": ("zip", _PART),
            "Container: zstd": ("jsonl.zst", _PART),
            "Container: xz": ("jsonl.xz", _PART),
            "Container: bzip2": ("jsonl.bz2", _PART),
        },
    ),
    **_named(
        live,
        {
            "Live: Bluesky": ("bluesky", (*_LIVE, 200_000)),
            "Live: X": ("x", _LIVE),
            "Live: Mastodon": ("mastodon", _LIVE),
            "Live: Kafka": ("kafka", _LIVE),
        },
    ),
    **_named(
        batch_rows.api,
        {"Python API: one post a call": (1, (FEW, 5000, 50_000)), "Python API: 5,000 a call": (5000, REAL)},
    ),
    **_named(
        batch_rows.analyze,
        {
            "Odd: all identical": ("identical", _ODD),
            "Odd: all unrelated": ("unrelated", _ODD),
            "Odd: one huge topic": ("huge", _ODD),
            "Odd: 3,000 characters": ("long", (FEW, 10_000)),
            "Odd: Japanese": ("japanese", _ODD),
            "Odd: a year at ten a day": ("sparse", (FEW, 3650)),
            "Simulated, ever-new words and authors": ("simulated", TENFOLD),
        },
    ),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--only", action="append", metavar="WORD", help="rows whose names hold it; repeatable")
    parser.add_argument("--rounds", type=int, default=2, help="take the best of so many (default: 2)")
    parser.add_argument("--processor", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to keep the inputs for another run")
    args, started = parser.parse_args(), time.perf_counter()
    chosen = [rows for name, rows in ROWS.items() if any(word.lower() in name.lower() for word in args.only or [""])]
    if not chosen:
        parser.error(f"--only matches none of: {'; '.join(ROWS)}")
    with TemporaryDirectory() as name:
        (folder := (args.keep or Path(name)).resolve()).mkdir(exist_ok=True)
        bench = Bench(Inputs(args.data.resolve(), folder), args.rounds, args.processor)
        cost("-c", "from tdt_tui.engine.warming import load_kernels; load_kernels()")  # Compiles, if need be.
        print(f"| {' | '.join(HEADINGS)} |\n|{'---|' * len(HEADINGS)}")
        print(line("river's TextClust", speeds=(f"{bench.river:,.0f}", "1"), notes="first 5,000 posts"), flush=True)
        for rows in chosen:
            for row in rows(bench):
                print(row, flush=True)
    print(f"Took {time.perf_counter() - started:.0f} s", file=sys.stderr)


if __name__ == "__main__":
    main()
