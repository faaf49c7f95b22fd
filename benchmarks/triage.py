"""Print the figures in docs/triage.md: python benchmarks/triage.py FOLDER [--alerts]

FOLDER holds streams/agency.jsonl.gz, streams/london.jsonl.gz and formats/airlines.csv.
"""

import csv
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from tdt_tui import Config, Engine, Post, Recording
from tdt_tui.config import override
from tdt_tui.engine.merges import Merges
from tdt_tui.engine.snapshot import Alert
from tdt_tui.engine.triage.tone import negative_share, valence

# Words of wrongdoing and harm that would serve any organisation.
RISK_WORDS = [
    *("breach*", "illegal*", "unlawful*", "criminal*", "prosecut*", "lawsuit*", "sued", "fraud*", "corrupt*"),
    *("scandal*", "cover-up", "negligen*", "whistleblow*", "resign*", "boycott*", "death*", "killed", "toxic"),
]
RULE = {"name": "risk", "words": RISK_WORDS, "followers": 20_000, "kinds": ["original", "quote"], "outside": True}


def at(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def read(path: Path) -> list[Post]:
    return [post for batch in Recording([str(path)]) for post in batch.posts]


def watching(accounts: list[str], rule: dict = RULE) -> Config:
    return override(Config(), {"profile": {"accounts": accounts}, "watch": {"rules": [rule]}}, "the benchmark")


def agency_config(posts: list[Post]) -> Config:
    return watching(sorted({post.author for post in posts if post.author.lower().startswith("envagency")}))


def agency(posts: list[Post]) -> None:
    update = Engine(agency_config(posts)).feed(posts)
    alerts, by_id = update.alerts, {post.id: post for post in posts}
    weeks = (posts[-1].created_at - posts[0].created_at) / timedelta(weeks=1)

    def between(start: str, end: str, about: str = "") -> list[Alert]:
        """Alerts whose headline post, or a quarter of whose cited posts, hold the text."""
        return [
            alert
            for alert in alerts
            if at(start) <= alert.time < at(end)
            and (
                about in by_id[alert.headline_id].text.lower()
                or 4 * sum(about in by_id[id_].text.lower() for id_ in alert.post_ids) >= len(alert.post_ids)
            )
        ]

    def show(title: str, found: list[Alert]) -> None:
        told = [f"{a.time:%d %b %H:%M} {a.kind}/{a.level}{f' ({a.label})' * bool(a.label)}" for a in found]
        print(f"{title}: {', '.join(told) or 'no alert'}")

    for alert in alerts if "--alerts" in sys.argv else ():
        print(f"{alert.time:%m-%d %H:%M}", alert.kind, alert.level, alert.label, alert.story, alert.topic, *alert.words)
    for name, counts in (("kind", Counter(a.kind for a in alerts)), ("level", Counter(a.level for a in alerts))):
        print(f"A week, by {name}:", ", ".join(f"{key} {count / weeks:.1f}" for key, count in counts.items()))
    show("The 10:19 post", between("2020-12-03T10:19", "2020-12-03T10:20", "lugg"))
    show("The claim of 09:19", between("2020-12-05T09:19", "2020-12-05T09:50", "permission to dredge"))
    show("Didsbury, from 20:00", between("2021-01-20T20:00", "2021-01-20T20:30", "didsbury"))
    show("Tagging of 24 September", between("2020-09-24", "2020-09-27", "lasepa"))
    show("Tagging of 31 October", between("2020-10-30", "2020-11-03", "@world_wildlife"))
    show("Own campaign of 9 November", between("2020-11-09", "2020-11-16", "floodactionweek"))
    show("Lugg pages", [a for a in between("2020-12-03", "2020-12-08", "lugg") if a.level == "page"])
    print("Pages in 16-22 November:", sum(alert.level == "page" for alert in between("2020-11-16", "2020-11-23")))
    days = Counter((alert.story, alert.time.date()) for alert in alerts if alert.kind == "update")
    print("Most updates for a story in a day:", max(days.values()))


def airlines(path: Path) -> None:
    from sklearn.metrics import roc_auc_score

    posts = read(path)
    update, merges = Engine().feed(posts), Merges()
    merges.add(update.merges)
    topics = merges.survivors(update.topics)
    with path.open(encoding="utf-8") as file:
        truth = {row["tweet_id"]: row["airline_sentiment"] == "negative" for row in csv.DictReader(file)}

    def tone(topic: int, until: datetime) -> float | None:
        """As the dashboard would show it then."""
        return negative_share([posts[n] for n in np.flatnonzero(topics == topic) if posts[n].created_at < until][-50:])

    for name, day, words in (
        ("Hold times", "2015-02-21", ("@southwestair", "hold")),
        ("Joke", "2015-02-23", ("fleek",)),
    ):
        end = at(day) + timedelta(days=1)
        ((topic, count),) = Counter(
            topic
            for post, topic in zip(posts, topics.tolist(), strict=True)
            if at(day) <= post.created_at < end and all(word in post.text.lower() for word in words)
        ).most_common(1)
        print(f"{name} (topic {topic}, with {count} such posts): {tone(topic, end):.0%} negative")
    area = roc_auc_score([truth[post.id] for post in posts], [-valence(post.text) for post in posts])
    large = [topic for topic, size in Counter(topics.tolist()).items() if topic and size >= 20]
    shares = [np.mean([truth[posts[n].id] for n in np.flatnonzero(topics == topic)[-50:]]) for topic in large]
    tones = [tone(topic, at("2016-01-01")) or 0 for topic in large]
    print(f"AUC of {len(posts):,} posts: {area:.3f}")
    print(f"AUC of {len(large)} topics, for being mostly negative: {roc_auc_score(np.array(shares) > 0.5, tones):.3f}")


def speed(name: str, posts: list[Post], configs: dict[str, Config]) -> None:
    best = dict.fromkeys(configs, float("inf"))
    for _ in range(3):
        for label, config in configs.items():
            engine, start = Engine(config), time.process_time()
            engine.feed(posts)
            best[label] = min(best[label], time.process_time() - start)
    print(
        f"{name}, posts a CPU second:", ", ".join(f"{label} {len(posts) / took:,.0f}" for label, took in best.items())
    )


def main() -> None:
    folder = Path(sys.argv[1])
    posts = read(folder / "streams/agency.jsonl.gz")
    agency(posts)
    if "--alerts" not in sys.argv:
        airlines(folder / "formats/airlines.csv")
        speed("agency", posts, {"default": Config(), "profile and rule": agency_config(posts)})
        configs = {"default": Config(), "profile and rule": watching(["NHSEngland"])}
        configs["the words alone"] = watching(["NHSEngland"], {"words": RISK_WORDS})
        speed("london", read(folder / "streams/london.jsonl.gz"), configs)


if __name__ == "__main__":
    main()
