"""What the engine says: frozen values that are safe to hand to another thread. Durations are seconds."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from tdt_tui.config import Level
from tdt_tui.engine.commands import Controls
from tdt_tui.posts import Post

type Outcome = Literal["pending", "hit", "false alarm", "miss"]
type AlertKind = Literal["emerging", "major", "watch", "update", "persistent"]
type Label = Literal["ours", "mass tagging"]


@dataclass(frozen=True, slots=True)
class Scales:
    """The window and the major threshold in force."""

    window: float
    major_posts: int
    major_span: float


@dataclass(frozen=True, slots=True)
class Signals:
    """A topic's growth. f1 to f6 lie in 0..1, and the rates include the open window."""

    f1: float  # Rate of distinct authors.
    f2: float  # Rate of posts.
    f3: float  # Rate of retweets.
    f4: float  # Share of its most authoritative users who are key users.
    f5: float  # Share of its weightiest words that are the profile's keywords.
    f6: float  # Rate of its posts' mean authority.
    size: int
    authors: int
    retweets: int
    age: float
    pace: float  # Posts an hour, lately.


@dataclass(frozen=True, slots=True)
class TimeToMajor:
    """How long a topic will take to become major, if it does. The range holds four cases in five."""

    expected: float
    soonest: float
    latest: float


@dataclass(frozen=True, slots=True)
class Topic:
    """One story, as a row in a list."""

    id: int
    words: tuple[str, ...]  # Distinctive words and phrases as people wrote them, strongest first.
    headline: Post | None  # The most representative post; None once its posts are deleted.
    state: Literal["growing", "fading", "emerging", "major"]
    flood: Literal["copy-paste", "one account"] | None
    probability: float  # Of becoming major.
    signals: Signals
    history: tuple[int, ...]  # Posts in each recent window of the stream, oldest first, ending with the open one.
    first_seen: datetime
    last_seen: datetime
    recurs: Literal["daily", "weekly"] | None = None  # A ritual, which ranks lower and needs a higher chance to alert.
    muted: bool = False
    label: Label | None = None


@dataclass(frozen=True, slots=True)
class Strand:
    """A word or a post that was suddenly taken up, within an alerted story."""

    time: datetime
    words: tuple[str, ...]
    post_id: str  # The post that stands for it.
    posts: int  # At its fastest, within about a 32nd of the major span.
    label: Label | None
    alert: int = 0  # The number of the `update` that it raised, if any.


@dataclass(frozen=True, slots=True)
class TopicDetail:
    """A topic under inspection."""

    topic: Topic
    weights: tuple[tuple[str, float], ...]  # Words with their weight in the topic's unit-length centre.
    first_post: Post | None
    latest_posts: tuple[Post, ...]  # Oldest first.
    major_posts: int  # The threshold that the topic was born under.
    major_span: float
    posts_in_span: int
    alerted_at: datetime | None
    major_at: datetime | None
    themes: tuple[tuple[int, float], ...]  # Theme ids with their share of the topic, largest first.
    reasons: tuple[str, ...] = ()  # What stands out about it now, in plain words.
    time_to_major: TimeToMajor | None = None  # None if it is major, a flood, or too small to judge.
    verdict: str = ""  # A sentence on why it was or was not alerted.
    strands: tuple[Strand, ...] = ()  # Of its story, oldest first.


@dataclass(frozen=True, slots=True)
class Theme:
    """A distribution over words."""

    id: int
    state: Literal["new", "evolving"]
    words: tuple[tuple[str, float], ...]  # The ten strongest, with their probability.
    share: float  # Of the posts in the latest update.
    history: tuple[float, ...]  # Share at each recent update, oldest first.
    rates: tuple[float, float, float]  # f1, f2 and f3, counted over updates.
    drift: float  # Distance moved at the latest update.
    gained: tuple[str, ...]  # Words that lately entered the top ten.
    lost: tuple[str, ...]
    typical_posts: tuple[Post, ...]


@dataclass(frozen=True, slots=True)
class Alert:
    """`emerging`: the topic is predicted to become major. `major`: it has. `watch`: a post matched a rule.

    `update`: an alerted story turned. `persistent`: a topic that was never fast has drawn many authors over days.
    """

    number: int  # Counts from 1 over the engine's life.
    time: datetime
    kind: AlertKind
    topic: int  # 0 for a watched post that has no topic.
    probability: float
    words: tuple[str, ...]
    signals: Signals
    post_ids: tuple[str, ...]  # The topic's latest 20.
    reasons: tuple[str, ...] = ()  # In plain words.
    time_to_major: TimeToMajor | None = None  # From `time`; only for `emerging`.
    outcome: Outcome | None = None  # `emerging`: pending, then hit or false alarm. `major`: hit or miss.
    lead: float | None = None  # Of a hit: the time from its `emerging` alert to its `major` one.
    level: Level = "desk"
    label: Label | None = None
    story: int = 0  # The number of the first alert about the same story; 0 if it is not followed.
    headline_id: str = ""  # The post that raised a `watch` or an `update`, or else one with most of `words`.


@dataclass(frozen=True, slots=True)
class Score:
    """How the warnings have turned out so far. A miss is a major topic that had none."""

    hits: int
    false_alarms: int
    misses: int
    pending: int
    median_lead: float | None


@dataclass(frozen=True, slots=True)
class LearntProfile:
    """The profile as given, and what the stream has added to it, strongest first."""

    keywords: tuple[str, ...]
    accounts: tuple[str, ...]
    dynamic_keywords: tuple[tuple[str, float], ...]  # With their chi-square against earlier windows.
    leading_words: tuple[tuple[str, float], ...]  # With their share of authors. Only when no keywords are given.
    key_users: tuple[tuple[str, float], ...]  # With their authority.


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The state of the stream at one moment."""

    time: datetime | None  # The stream clock; None before the first post.
    posts: int
    pace: float  # Posts an hour, lately.
    scales: Scales
    volume: tuple[int, ...]  # Posts in each recent window, oldest first.
    live_topics: int
    topics: tuple[Topic, ...]  # The leading ones, in rank order.
    themes: tuple[Theme, ...]  # Largest share first.
    alerts: tuple[Alert, ...]  # The latest ones, oldest first, with `topic` following later merges.
    score: Score
    profile: LearntProfile
    controls: Controls
