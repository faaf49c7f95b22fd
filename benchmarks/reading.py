"""How fast recordings are read, and in how much memory.

python benchmarks/reading.py DATA            speed, each figure beside its peer
python benchmarks/reading.py DATA --gb 2     also the peak memory for a file of that size, in either order
"""

import bz2
import csv
import gzip
import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from datetime import timedelta
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tdt_tui.posts import Post  # noqa: E402
from tdt_tui.sources.recording import Recording  # noqa: E402

ROUNDS = 5
READ_ONLY = "import sys; from tdt_tui.sources.recording import Recording; all(Recording(sys.argv[1:]))"


def write_formats(data: Path, folder: Path) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    lines = gzip.decompress((data / "streams/london.jsonl.gz").read_bytes())
    (folder / "london.jsonl").write_bytes(lines)
    rows = list(map(json.loads, lines.splitlines()))
    with (folder / "london.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    table = pa.Table.from_pylist(rows)
    times = table["created_at"].cast(pa.timestamp("us", "UTC"))
    parquet.write_table(table.drop_columns("created_at").append_column("created_at", times), folder / "london.parquet")
    parts = sorted((data / "streams/sample_1pct").iterdir())
    (folder / "v1.jsonl").write_bytes(b"".join(bz2.decompress(part.read_bytes()) for part in parts))


def write_large(source: Path, path: Path, size: float, newest_first: bool) -> None:
    """Copies of a stream, end to end in time, until they fill `size` bytes."""
    posts = msgspec.json.Decoder(Post).decode_lines(source.read_bytes())
    span = posts[-1].created_at - posts[0].created_at + timedelta(seconds=1)
    step = -1 if newest_first else 1
    with path.open("wb") as file:
        for copy in range(int(size // source.stat().st_size) + 1)[::step]:
            moved = [
                msgspec.structs.replace(post, id=f"{copy:03}-{post.id}", created_at=post.created_at + copy * span)
                for post in posts[::step]
            ]
            file.write(msgspec.json.Encoder().encode_lines(moved))


def apart(function: Callable[..., None], *arguments: object) -> None:
    """Do in another process what takes much memory, since a child's peak starts at its parent's."""
    with get_context("spawn").Pool(1) as pool:
        pool.apply(function, arguments)


def cost(*arguments: object) -> tuple[float, int]:
    """CPU seconds and peak megabytes of one Python process."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def compare_formats(folder: Path, command: list[str]) -> None:
    names = ["london.jsonl", "london.csv", "london.parquet"]
    rounds = [[cost(*command, folder / name) for name in names] for _ in range(ROUNDS)]
    best = list(map(min, zip(*rounds, strict=True)))
    for name, (seconds, megabytes) in zip(names, best, strict=True):
        print(f"{name:16}{seconds:6.2f} s {megabytes:4} MB  {seconds / best[0][0]:.2f} times plain JSON lines")


def compare_with_json_loads(path: Path) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        start = time.process_time()
        all(Recording([path]))
        middle = time.process_time()
        with path.open("rb") as lines:
            for line in lines:
                json.loads(line)
        ours.append(middle - start)
        theirs.append(time.process_time() - middle)
    print(f"{path.name:16}{min(ours):6.2f} s  {min(theirs) / min(ours):.2f} times as fast as a json.loads loop")


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--gb", type=float, help="also measure peak memory on a file of this size")
    parser.add_argument("--read-only", action="store_true", help="leave out the engine")
    args = parser.parse_args()
    command = ["-c", READ_ONLY] if args.read_only else ["-m", "tdt_tui", "analyze"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        apart(write_formats, args.data, folder)
        compare_formats(folder, command)
        for newest_first in (False, True) if args.gb else ():
            apart(write_large, folder / "london.jsonl", folder / "large.jsonl", args.gb * 1e9, newest_first)
            seconds, megabytes = cost(*command, folder / "large.jsonl")
            print(f"{args.gb} GB, {'newest' if newest_first else 'oldest'} first: {seconds:.0f} s, {megabytes} MB")
        compare_with_json_loads(folder / "v1.jsonl")


if __name__ == "__main__":
    main()
