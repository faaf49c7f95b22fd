"""Topic quality on the real streams, and what pruning the index changes.

python benchmarks/topics.py DATA            scores, and the share of each stream in its largest topic
python benchmarks/topics.py DATA --read 10  also ten random posts from each stream's ten largest topics
"""

import random
import sys
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tdt_tui import Engine, Post, Recording
from tdt_tui.engine.merges import Merges
from tdt_tui.engine.topics.table import new_topics
from tdt_tui.learning.topic_scores import score_topics
from tdt_tui.outputs.safe_text import safe_text

LABELLED = ["events_en.jsonl.gz", "events_fr.jsonl.gz", "events_en_in_chatter.jsonl.gz"]
UNLABELLED = ["london.jsonl.gz", "agency.jsonl.gz", "football.csv", "sample_1pct"]


def cluster(posts: list[Post]) -> tuple[np.ndarray, np.ndarray]:
    """Each post's final topic, and its topic at arrival."""
    update, merges = Engine().feed(posts), Merges()
    merges.add(update.merges)
    return merges.survivors(update.topics), update.topics


def report_scores(posts: list[Post], topics: np.ndarray, at_arrival: np.ndarray) -> None:
    labels = [post.label for post in posts]
    scores = score_topics(labels, topics) | {"f1_at_arrival": score_topics(labels, at_arrival)["f1"]}
    print("   ", "  ".join(f"{name} {value:.3f}" for name, value in scores.items()))
    with patch("tdt_tui.engine.state.new_topics", partial(new_topics, centre_width=1024, index_width=128)):
        wide, _ = cluster(posts)
    as_labels = [str(topic) if topic else None for topic in wide.tolist()]
    print(
        f"    with next to no pruning: f1 {score_topics(labels, wide)['f1']:.3f},",
        f"agreement (B-cubed) {score_topics(as_labels, topics)['bcubed']:.3f}",
    )


def show_largest(posts: list[Post], topics: np.ndarray, count: int) -> None:
    sizes = np.bincount(topics)
    for topic in np.argsort(-sizes[1:])[:10] + 1:
        print(f"  topic {topic}: {sizes[topic]:,} posts")
        members = np.flatnonzero(topics == topic).tolist()
        for member in sorted(random.Random(0).sample(members, min(count, len(members)))):
            print(f"    {posts[member].created_at:%m-%d %H:%M} {safe_text(posts[member].text)[:110]}")


def main() -> None:
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds streams/")
    parser.add_argument("--read", type=int, default=0, metavar="POSTS")
    args = parser.parse_args()
    for name in LABELLED + UNLABELLED:
        posts = [post for batch in Recording([args.data / "streams" / name]) for post in batch.posts]
        topics, at_arrival = cluster(posts)
        print(f"{name}: the largest topic holds {np.bincount(topics)[1:].max() / len(posts):.1%}")
        if name in LABELLED:
            report_scores(posts, topics, at_arrival)
        elif args.read:
            show_largest(posts, topics, args.read)


if __name__ == "__main__":
    main()
