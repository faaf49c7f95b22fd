"""Seeded synthetic streams about an invented transit company, with known truth.

A post's `label` names its story, is `SPAM_LABEL` for spam, and is None for background chatter.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from heapq import merge
from itertools import islice
from math import inf
from operator import attrgetter

from tdt_tui.errors import ConfigError
from tdt_tui.posts import Batch, Post
from tdt_tui.sources.simulator.incidents import Incidents
from tdt_tui.sources.simulator.network import ACCOUNTS, KEYWORDS, ORGANISATION
from tdt_tui.sources.simulator.schedule import SPAM_LABEL, USUAL_POSTS_PER_HOUR, Schedule

__all__ = ["ACCOUNTS", "KEYWORDS", "ORGANISATION", "SPAM_LABEL", "START", "simulate", "simulated_batches"]

START = datetime(2026, 3, 2, 7, tzinfo=UTC)  # A Monday's morning rush.
USUAL_HOURS = 48
MAX_POSTS_PER_HOUR = 1_000_000_000


def simulate(
    seed: int = 0, hours: float = USUAL_HOURS, posts_per_hour: float = USUAL_POSTS_PER_HOUR, incidents: bool = False
) -> Iterator[Post]:
    """Posts from `START` on, oldest first, made as they are asked for.

    `posts_per_hour` is the long-run mean. `hours` may be infinite, and a shorter stream is the start of a longer one.
    `incidents` adds the scripted ones, which suit the usual pace.
    """
    if not hours > 0:
        raise ConfigError(f"hours must be above 0, not {hours}")
    if not 1 <= posts_per_hour <= MAX_POSTS_PER_HOUR:
        raise ConfigError(f"posts per hour must be from 1 to {MAX_POSTS_PER_HOUR:,}, not {posts_per_hour}")
    posts = Schedule(seed, START, posts_per_hour).run(hours)
    if not incidents:
        return posts
    scripted = [
        post for post in Incidents(seed, START).posts() if (post.created_at - START) / timedelta(hours=1) < hours
    ]
    return iter(merge(posts, scripted, key=attrgetter("created_at")))


def simulated_batches(
    seed: int = 0,
    hours: float = USUAL_HOURS,
    posts_per_hour: float = USUAL_POSTS_PER_HOUR,
    batch_size: int = 1000,
    incidents: bool = False,
) -> Iterator[Batch]:
    """The stream of `simulate` in batches. Progress is the share of `hours` gone by, or None if they are infinite."""
    stream = simulate(seed, hours, posts_per_hour, incidents)
    posts = list(islice(stream, batch_size))
    while posts:
        following = list(islice(stream, batch_size))
        progress = (posts[-1].created_at - START) / timedelta(hours=1) / hours if following else 1.0
        yield Batch(posts, progress=progress if hours < inf else None)
        posts = following
