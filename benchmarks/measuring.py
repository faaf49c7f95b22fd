"""What the timing benchmarks share: the cost of a process, and river's speed as a yardstick. Linux only."""

import os
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tdt_tui.posts import Post  # noqa: E402
from tdt_tui.sources.recording import Recording  # noqa: E402

TDT = "-m", "tdt_tui"
_RIVER_POSTS = 5000
_MEGABYTES_PER_KIB = 1024 / 1e6


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float  # At the peak.


def python(*arguments: object) -> list[str]:
    return [sys.executable, *map(str, arguments)]


def cost(*arguments: object, stdin: Any = None) -> Cost:
    """Of one Python process, from its start to its end."""
    started = time.perf_counter()
    process = Popen(python(*arguments), cwd=ROOT, stdin=stdin, stdout=DEVNULL, stderr=PIPE)
    complaints = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{process.args} failed: {complaints}")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _MEGABYTES_PER_KIB)


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def megabytes(pid: int, at_peak: bool = True) -> float:
    """The resident memory of a running process."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{'VmHWM' if at_peak else 'VmRSS'}:\s*(\d+)", status)[1]) * _MEGABYTES_PER_KIB


def apart(function: Callable[..., Any], *arguments: object) -> Any:
    """Call in another process what takes much memory, since a child's peak starts at its parent's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def first_posts(path: Path, count: int | None = None) -> list[Post]:
    return list(islice((post for batch in Recording([path]) for post in batch.posts), count))


def river_speed(path: Path, rounds: int = 1) -> float:
    """TextClust's posts a second on a stream's first 5,000, without reading or start-up, at settings among its best."""
    from river.cluster import TextClust
    from river.feature_extraction import BagOfWords
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    posts, times = first_posts(path, _RIVER_POSTS), []
    for _ in range(rounds):
        bagger = BagOfWords(stop_words=set(ENGLISH_STOP_WORDS))
        peer = TextClust(radius=0.75, real_time_fading=False, fading_factor=0.001, tgap=100)
        started = time.perf_counter()
        for bag in filter(None, (bagger.transform_one(re.sub(r"http\S+|@\w+", "", post.text)) for post in posts)):
            peer.learn_one(bag)
            peer.predict_one(bag)
        times.append(time.perf_counter() - started)
    return len(posts) / min(times)
