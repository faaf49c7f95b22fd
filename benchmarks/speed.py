"""The speed of `tdt analyze` and the Python API, beside river's TextClust in the same run.

python benchmarks/speed.py DATA
"""

import os
import random
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tdt_tui.posts import Post  # noqa: E402
from tdt_tui.sources.recording import Recording  # noqa: E402
from tdt_tui.sources.simulator import simulate  # noqa: E402

ROUNDS = 3
POSTS = 200_000
ONE_KERNEL = "import numba\nnumba.njit(cache=True)(lambda: 1)()\n"


def first_posts(path: Path, count: int) -> list[Post]:
    return list(islice((post for batch in Recording([path]) for post in batch.posts), count))


def river_speed(path: Path) -> float:
    """Posts a second on a stream's first 5,000, without reading or start-up, at settings among its best."""
    from river.cluster import TextClust
    from river.feature_extraction import BagOfWords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    posts, bagger = first_posts(path, 5000), BagOfWords(stop_words=set(ENGLISH_STOP_WORDS))
    peer = TextClust(radius=0.75, real_time_fading=False, fading_factor=0.001, tgap=100)
    start = time.perf_counter()
    for bag in filter(None, (bagger.transform_one(re.sub(r"http\S+|@\w+", "", post.text)) for post in posts)):
        peer.learn_one(bag)
        peer.predict_one(bag)
    return len(posts) / (time.perf_counter() - start)


def api_speed(path: Path, count: int, batch: int) -> float:
    from tdt_tui import Engine

    posts = first_posts(path, count)
    Engine().feed(posts[:3000])
    engine, start = Engine(), time.perf_counter()
    for first in range(0, len(posts), batch):
        engine.feed(posts[first : first + batch])
    return len(posts) / (time.perf_counter() - start)


def made_up(text: Callable[[], str], count: int = POSTS, seconds_apart: float = 1) -> Iterator[Post]:
    start = datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(count):
        yield Post(start + timedelta(seconds=number * seconds_apart), text(), str(number), f"user{number}")


def write_inputs(london: Path, folder: Path) -> dict[str, int]:
    """Write each input to a file of its name, and return their numbers of posts."""
    chance = random.Random(0)
    letters, kanji = "abcdefghiklmnoprstuvw", [chr(code) for code in range(0x4E00, 0x5600)]
    words = ["".join(chance.choices(letters, k=chance.randint(4, 9))) for _ in range(500_000)]

    def some(count: int, among: int = len(words)) -> str:
        return " ".join(words[chance.randrange(among)] for _ in range(count))

    inputs: dict[str, Iterable[Post]] = {
        "200 posts": first_posts(london, 200),
        "simulated": simulate(hours=24, posts_per_hour=8500),
        "simulated, ten times as long": simulate(hours=240, posts_per_hour=8500),
        "all identical": made_up(lambda: "Ferry Marigold aground near Skerrow lighthouse"),
        "all unrelated": made_up(lambda: some(15)),
        "one huge topic": made_up(lambda: f"{some(8, 100)} {some(3)}"),
        "3,000 characters": made_up(lambda: some(400, 20_000), POSTS // 10),
        "Japanese": made_up(lambda: "の".join("".join(chance.choices(kanji, k=3)) for _ in range(12))),
        "a year at ten a day": made_up(lambda: some(12, 3000), 3650, 8640),
    }
    counts = {}
    for name, posts in inputs.items():
        with (folder / name).open("wb") as file:
            counts[name] = sum(bool(file.write(msgspec.json.encode(post) + b"\n")) for post in posts)
    return counts


def apart(function: Callable, *arguments: object):  # noqa: ANN201
    """Call in another process, since a child's peak memory starts at its parent's."""
    with get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def cost(*arguments: object, rounds: int = ROUNDS) -> tuple[float, int]:
    """The least wall seconds and peak megabytes of a Python process."""
    runs = []
    for _ in range(rounds):
        start = time.perf_counter()
        process = subprocess.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {arguments}")
        runs.append((time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)))
    return min(runs)


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    london = parser.parse_args().data.resolve() / "streams/london.jsonl.gz"
    with TemporaryDirectory() as name:
        folder = Path(name)
        counts = apart(write_inputs, london, folder)
        (folder / "one_kernel.py").write_text(ONE_KERNEL)
        analyze = ["-m", "tdt_tui", "analyze", "--assignments", folder / "assigned", "--alerts", folder / "alerts"]
        start_up, bare = cost(*analyze, folder / "200 posts")[0], cost(folder / "one_kernel.py")[0]
        print(f"Start-up: {start_up:.2f} s, {start_up / bare:.2f} times importing numba and running a cached kernel")
        river = max(apart(river_speed, london) for _ in range(ROUNDS))
        print(f"river on london: {river:,.0f} posts/s\n{'':32}{'posts':>10}{'posts/s':>10}{'x river':>9}{'MB':>6}")

        def row(name: str, posts: int, speed: float, megabytes: object = "") -> None:
            print(f"{name:32}{posts:>10,}{speed:>10,.0f}{speed / river:>9.0f}{megabytes:>6}", flush=True)

        for path in [london, *(folder / name for name in list(counts)[1:])]:
            seconds, megabytes = cost(*analyze, path, rounds=ROUNDS if counts.get(path.name, 0) < 10**6 else 1)
            with (folder / "assigned").open() as assigned:
                posts = sum(1 for _ in assigned)
            row(path.name, posts, posts / max(seconds - start_up, 1e-3), megabytes)
        for name, count, batch in (("API, one post a call", 20_000, 1), ("API, 10,000 a call", 190_000, 10_000)):
            row(name, count, apart(api_speed, london, count, batch))


if __name__ == "__main__":
    main()
