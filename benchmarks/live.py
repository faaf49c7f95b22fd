"""A live monitor against loopback stand-ins: how much it sustains, and what killing it does. Linux only.

python benchmarks/live.py DATA                     500,000 posts at 10,000 a second, to store and dashboard
python benchmarks/live.py DATA --posts 3000000     the same for five minutes, to follow its memory
python benchmarks/live.py DATA --rate 0            as fast as the monitor will take them
python benchmarks/live.py DATA --kills 20          Bluesky and Kafka, killed at random, against unbroken runs
python benchmarks/live.py DATA --gaps              alerts after outages cut into real streams
"""

import gzip
import json
import random
import signal
import sqlite3
import statistics
import subprocess
import sys
import threading
import time
from argparse import ArgumentParser
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from measuring import TDT, megabytes, processor_seconds, river_speed
from terminal import terminal

from tdt_tui.posts import Post
from tdt_tui.sources.recording import Recording
from tdt_tui.sources.simulator import simulate
from tests.live.harness import select, spawn, stored_alerts, stored_count, stored_ids, wait_for
from tests.live.standins.jetstream import POST, V1, Jetstream, commit, events_of, takedown, uri_of
from tests.live.standins.kafka import Cluster
from tests.live.standins.server import Receiver, frame

BURST = 200
POSTS_PER_DELETION, POSTS_PER_TAKEDOWN = 50, 1000
KILLED_POSTS = 12_000
MAJOR = ("--major-posts", "30", "--major-span", "6h")


def template(event: dict[str, Any]) -> bytes:
    """Its frame, with blanks for the time and each record key."""
    whole = frame(msgspec.json.encode(event)).replace(b"%", b"%%")
    return whole.replace(b"%d" % event["time_us"], b"%d").replace(b"K" * 13, b"%013d")


class Firehose(Jetstream):
    """Real texts over and over with new ids, each dated when it is due, so that a slow reader shows as lag."""

    def __init__(self, rows: list[dict[str, str]], posts: int, rate: int) -> None:
        super().__init__()
        self.posts, self.rate, self.go = posts, rate, threading.Event()
        self.frames, self.deletions, self.takedowns = [], [], []
        moment = datetime(2002, 2, 2, tzinfo=UTC)
        for row in rows:
            did = f"did:plc:{row['author'].lower():a<24}"
            uri = f"at://{did}/{POST}/{'K' * 13}"
            self.frames.append(template(commit(moment, uri, {"text": row["text"], "langs": ["en"]})))
            self.deletions.append(template(commit(moment, uri)))
            self.takedowns.append(template(takedown(moment, did)))

    def events_at(self, number: int, micros: float) -> bytes:
        """A post, and now and then the deletion of an earlier one or the takedown of its author."""
        events, earlier = self.frames[number % len(self.frames)] % (micros, number, number), number - 5000
        if earlier > 0 and number % POSTS_PER_DELETION == 1:
            events += self.deletions[earlier % len(self.frames)] % (micros, earlier, earlier)
        if earlier > 0 and number % POSTS_PER_TAKEDOWN == 2:
            events += self.takedowns[earlier % len(self.frames)] % micros
        return events

    def stream(self, exchange: Any) -> None:
        exchange.upgrade()
        exchange.wfile.write(self.frames[0] % (time.time() * 1e6, self.posts, self.posts))  # To load the kernels.
        self.go.wait()
        started = time.time()
        for first in range(0, self.posts, BURST):
            due = started + first / self.rate if self.rate else time.time()
            time.sleep(max(due - time.time(), 0))
            numbers = range(first, min(first + BURST, self.posts))
            exchange.wfile.write(b"".join(self.events_at(n, due * 1e6) for n in numbers))
        exchange.idle()


@contextmanager
def dashboard(*words: object) -> Iterator[subprocess.Popen[bytes]]:
    with terminal(*TDT, "live", *words) as screen:
        reader = threading.Thread(target=screen.drain, daemon=True)
        reader.start()
        yield screen.process
        screen.type("q")
        reader.join()


@contextmanager
def headless(*words: object) -> Iterator[subprocess.Popen[bytes]]:
    with spawn(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def sustain(data: Path, folder: Path, posts: int, rate: int, run: Callable[..., Any]) -> None:
    with gzip.open(data / "streams/london.jsonl.gz") as lines:
        rows = list(map(json.loads, lines))
    store, samples, done = folder / "firehose.sqlite", [], 0
    with Firehose(rows, posts, rate) as server, run("bluesky", "--url", server.url + V1, "--store", store) as process:
        wait_for(lambda: stored_count(store))
        time.sleep(2)
        started, cpu_before = time.time(), processor_seconds(process.pid)
        server.go.set()
        print(f"{'posts':>10} {'median lag':>11} {'worst lag':>10} {'memory':>9}")
        while done < posts and process.poll() is None:
            time.sleep(0.25)
            (entry,) = select(
                store, "SELECT entry FROM log WHERE id NOTNULL AND entry NOTNULL ORDER BY serial DESC LIMIT 1"
            )
            post = msgspec.json.decode(entry, type=Post)
            if (number := int(post.id[-13:])) < posts:
                before, done = done, number + 1
                samples.append((time.time() - post.created_at.timestamp(), megabytes(process.pid, at_peak=False)))
                if 10 * done // posts > 10 * before // posts:
                    lags, sizes = zip(*samples, strict=True)
                    lag, samples = f"{statistics.median(lags):>10.2f}s {max(lags):>9.2f}s", []
                    print(f"{done:>10,} {lag} {statistics.median(sizes):>6.0f} MB", flush=True)
        elapsed, cpu = time.time() - started, processor_seconds(process.pid) - cpu_before
    print(f"{done:,} posts, {done / elapsed:,.0f} a second, on {cpu / elapsed:.0%} of a core")
    river = river_speed(data / "streams/london.jsonl.gz")
    print(f"{done / cpu:,.0f} a CPU second; river does {river:,.0f}, so {done / elapsed / river:.1f} times its speed")
    print(f"store: {store.stat().st_size / 1e6:,.0f} MB for {stored_count(store):,} posts")


def kill_often(name: str, folder: Path, kills: int, ids: list[str], options: list[str], publish: Any) -> bool:
    """`publish(start, end)` makes that stretch of the stream available."""
    dice, stores = random.Random(0), [folder / f"{name}-{kind}.sqlite" for kind in ("broken", "unbroken")]
    with Receiver() as receiver:
        config = folder / "config.toml"
        config.write_text(f'[notify]\nwebhooks = ["{receiver.url}"]')
        words = [*options, *MAJOR, "--config", config, "--store", stores[0]]
        endings = [ending for n in range(kills) for ending in [signal.SIGKILL] + [signal.SIGTERM] * (n % 5 == 2)]
        printed, share = [], len(ids) // (len(endings) + 1)
        for turn, ending in enumerate([*endings, signal.SIGTERM]):
            end = len(ids) if turn == len(endings) else (turn + 1) * share
            sender = threading.Thread(target=publish, args=(turn * share, end))
            with spawn(*words) as process:
                if ending == signal.SIGKILL and dice.random() < 0.2:  # While it starts, or replays its log.
                    sender.start()
                    time.sleep(dice.uniform(0.5, 3))
                else:
                    next(line for line in process.stderr if b"connected" in line)
                    sender.start()
                    enough = end if turn == len(endings) else dice.randrange(turn * share, end)
                    wait_for(lambda enough=enough: stored_count(stores[0]) >= enough)
                    if ending == signal.SIGKILL and dice.random() < 0.2:  # While it writes a checkpoint.
                        process.terminate()
                        time.sleep(dice.uniform(0.1, 0.4))
                process.send_signal(ending)
                printed += process.communicate()[0].splitlines()
            sender.join()
    with headless(*options, *MAJOR, "--store", stores[1]):
        wait_for(lambda: stored_count(stores[1]) >= len(ids))
    broken, unbroken = map(stored_alerts, stores)
    with sqlite3.connect(stores[0]) as connection:
        is_sound = connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    checks = {
        "store sound": is_sound,
        "every post once": sorted(stored_ids(stores[0])) == sorted(ids),
        "in order": stored_ids(stores[0]) == ids,
        "same alerts": broken == unbroken,
    }
    print(f"{name}: {kills} kills, {len(ids):,} posts, {len(broken)} alerts; {checks}")
    for channel, alerts in ("printed", list(map(json.loads, printed))), ("webhook", receiver.received):
        counts = Counter(alert["id"] for alert in alerts)
        checks[channel] = counts.keys() == {alert["id"] for alert in unbroken}
        print(
            f"  {channel}: {'none lost' if checks[channel] else 'SOME LOST'}, {counts.total() - len(counts)} repeated"
        )
    return all(checks.values())


def survive(folder: Path, kills: int) -> bool:
    # Posts of the same second are set apart, since no order is defined between partitions for a tie.
    simulated = enumerate(islice(simulate(seed=5, hours=float("inf")), KILLED_POSTS))
    posts = [msgspec.structs.replace(p, created_at=p.created_at + timedelta(microseconds=n)) for n, p in simulated]

    def trickle(send: Callable[[list[Any]], object], records: list[Any]) -> Callable[[int, int], None]:
        def publish(start: int, end: int) -> None:
            for at in range(start, end, 8):
                send(records[at : min(at + 8, end)])
                time.sleep(0.02)

        return publish

    with Jetstream() as server:
        publish = trickle(server.events.extend, list(events_of(posts)))
        bluesky = kill_often(
            "bluesky", folder, kills, list(map(uri_of, posts)), ["bluesky", "--url", server.url], publish
        )
    cluster = Cluster()
    cluster.send("posts", [b""] * 4)
    publish = trickle(lambda some: cluster.send("posts", some), posts)
    options = ["kafka", "--url", cluster.url, "--topic", "posts"]
    return kill_often("kafka", folder, kills, [post.id for post in posts], options, publish) and bluesky


def cut_gaps(data: Path) -> None:
    """An alert is unfounded if the unbroken stream raises none about its story, or if it repeats one."""
    from tdt_tui.engine.engine import Engine
    from tdt_tui.engine.merges import Merges

    tally: Counter[Any] = Counter()
    for name in ("agency", "events_en", "london"):
        posts = [post for batch in Recording([data / f"streams/{name}.jsonl.gz"]) for post in batch.posts][:120_000]
        times, whole, merges = [post.created_at for post in posts], Engine(), Merges()
        update = whole.feed(posts)
        merges.add(update.merges)
        topics = dict(zip((post.id for post in posts), merges.survivors(update.topics).tolist(), strict=True))
        stories = {statistics.mode(map(topics.get, alert.post_ids)) for alert in update.alerts}
        window = timedelta(seconds=whole.snapshot(0).scales.window)
        for length in (1, 6, 24):
            engine, told, at, back = Engine(), set(), 0, times[0] - 3 * window
            while at < len(posts):
                start = back + 18.4 * window
                for alert in engine.feed(posts[at : bisect(times, start)]).alerts:
                    story = statistics.mode(map(topics.get, alert.post_ids))
                    tally[alert.time < back + 3 * window, story not in stories or (story, alert.kind) in told] += 1
                    told.add((story, alert.kind))
                engine.gap(start, back := start + length * window)
                at = bisect(times, back)
                tally["gaps"] += 1
    print(f"{tally['gaps']} gaps of 1, 6 or 24 windows")
    for is_soon, when in (True, "within 3 windows of one"), (False, "at other times"):
        print(f"  {when}: {tally[is_soon, True]} of {tally[is_soon, True] + tally[is_soon, False]} alerts unfounded")


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=500_000)
    parser.add_argument("--rate", type=int, default=10_000)
    parser.add_argument("--headless", action="store_true")
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--gaps", action="store_true")
    args = parser.parse_args()
    if args.gaps:
        cut_gaps(args.data)
        return 0
    with TemporaryDirectory() as folder:
        if args.kills:
            return 0 if survive(Path(folder), args.kills) else 1
        sustain(args.data, Path(folder), args.posts, args.rate, headless if args.headless else dashboard)
    return 0


if __name__ == "__main__":
    sys.exit(main())
