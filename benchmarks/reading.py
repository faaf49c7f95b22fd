"""How fast full tweets are read, and in how much memory a large file is analysed.

python benchmarks/reading.py DATA            speed, beside a json.loads loop
python benchmarks/reading.py DATA --gb 2     also the peak memory for a file of that size, in either order
"""

import bz2
import json
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from inputs import repeated, write_lines
from measuring import TDT, apart, cost, first_posts

from tdt_tui.sources.recording import Recording

ROUNDS = 5


def write_large(source: Path, path: Path, size: float, newest_first: bool) -> None:
    posts, step = first_posts(source), -1 if newest_first else 1
    copies = int(size // len(msgspec.json.encode(posts))) + 1
    write_lines(path, repeated(posts[::step], range(copies)[::step]))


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
    print(f"API v1.1: {min(ours):.2f} s, {min(theirs) / min(ours):.2f} times as fast as a json.loads loop")


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--gb", type=float, help="also measure peak memory on a file of this size")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder, "posts.jsonl")
        for newest_first in (False, True) if args.gb else ():
            apart(write_large, args.data / "streams/london.jsonl.gz", path, args.gb * 1e9, newest_first)
            order, spent = "newest" if newest_first else "oldest", cost(*TDT, "analyze", path)
            print(f"{args.gb} GB, {order} first: {spent.seconds:.0f} s, {spent.megabytes:.0f} MB")
        parts = sorted((args.data / "streams/sample_1pct").iterdir())
        path.write_bytes(b"".join(bz2.decompress(part.read_bytes()) for part in parts))
        compare_with_json_loads(path)


if __name__ == "__main__":
    main()
