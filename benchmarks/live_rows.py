"""Rows for the live sources: a headless monitor takes real posts from a loopback stand-in as fast as it can."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

from measuring import Cost, apart, first_posts, megabytes, processor_seconds
from msgspec.structs import replace
from table import Bench

from tdt_tui.posts import Post

_APART = timedelta(milliseconds=10)
_PATIENCE = 240


def live(bench: Bench, name: str, source: str, sizes: Sequence[int]) -> Iterator[str]:
    costs = bench.costs(lambda size: apart(_monitor, source, bench.inputs.file(size, "jsonl.gz")), sizes, rounds=1)
    yield bench.row(name, sizes, costs)


def _monitor(source: str, path: Path) -> Cost:
    """From the start of the process until every post is in its store."""
    from tests.live.harness import spawn, stored_count
    from tests.live.standins import mastodon, x

    posts = first_posts(path)
    start = datetime.now(UTC) - len(posts) * _APART
    posts = [replace(post, created_at=start + number * _APART) for number, post in enumerate(posts)]
    environment = os.environ | {"X_BEARER_TOKEN": x.TOKEN, "MASTODON_TOKEN": mastodon.TOKEN}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        store, config = folder / "store.sqlite", folder / "config.toml"
        config.write_text(f"[x]\ndaily_posts = {2 * len(posts)}")
        words = source, *_serve(source, posts, stack), "--store", store, "--config", config
        started = time.perf_counter()
        process = stack.enter_context(spawn(*words, stdout=DEVNULL, stderr=DEVNULL, env=environment))
        stack.callback(process.kill)
        while (stored := stored_count(store)) < len(posts):
            if process.poll() is not None or time.perf_counter() - started > _PATIENCE:
                raise RuntimeError(f"tdt live {source} stored {stored:,} of {len(posts):,} posts")
            time.sleep(0.02 + (len(posts) - stored) / 100_000)  # Counting takes time from the monitor.
        return Cost(time.perf_counter() - started, processor_seconds(process.pid), megabytes(process.pid))


def _serve(source: str, posts: list[Post], stack: ExitStack) -> list[str]:
    """Start the source's stand-in, and return the options that lead to it."""
    from tests.live.standins import jetstream, kafka, mastodon, x

    if source == "bluesky":
        return ["--url", stack.enter_context(jetstream.Jetstream(jetstream.events_of(posts))).url]
    if source == "x":
        return ["--url", stack.enter_context(x.XApi(posts)).url, "--rule", "coronavirus"]
    if source == "mastodon":
        return ["--url", stack.enter_context(mastodon.MastodonServer(posts)).url]
    cluster = kafka.Cluster()
    stack.callback(cluster.producer.flush)  # The cluster lives only as long as its producer.
    cluster.send("posts", posts)
    return ["--url", cluster.url, "--topic", "posts"]
