"""What a run found, as plain text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime
from statistics import median
from typing import NamedTuple

import numpy as np

from tdt_tui.config import LEVELS
from tdt_tui.durations import format_duration
from tdt_tui.engine.engine import Update
from tdt_tui.engine.merges import Merges
from tdt_tui.engine.snapshot import Alert, Snapshot
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.posts import Post

TOPICS_SHOWN = 5
_DAYS_SHOWN = 3
_MAJORS_SHOWN = 15
_THEMES_SHOWN = 5
_TRIAGE_KINDS = ("watch", "update", "persistent")


class _Major(NamedTuple):
    size: int
    topic: int
    alert: Alert
    lead: float | None


class Summary:
    def __init__(self) -> None:
        self._start: datetime | None = None
        self._alerts: list[Alert] = []
        self._days: Counter[date] = Counter()
        self._least_major = np.inf
        self._sizes: dict[int, int] = {}  # Only of topics large enough to be major.

    def add(self, posts: Sequence[Post], update: Update) -> None:
        if posts and not self._start:
            self._start = posts[0].created_at
        self._days.update([post.created_at.date() for post in posts])
        self._alerts += update.alerts
        self._least_major = min([self._least_major, *(a.signals.size for a in update.alerts if a.kind == "major")])
        large = update.sizes >= self._least_major
        self._sizes.update(zip(update.topics[large].tolist(), update.sizes[large].tolist(), strict=True))

    def lines(self, source: str, end: Snapshot, merges: Merges) -> Iterator[str]:
        scales, majors = end.scales, self._majors(merges)
        leads = [major.lead for major in majors if major.lead is not None]
        emerging = sum(alert.kind == "emerging" for alert in self._alerts)
        yield f"{safe_text(source)}: {end.posts:,} posts, {_minute(self._start)} to {_minute(end.time)} UTC"
        if len(self._days) > 2:
            days = ", ".join(f"{day} ({posts:,})" for day, posts in self._days.most_common(_DAYS_SHOWN))
            yield f"Busiest days: {days}."
        yield (
            f"At the end, a window was {format_duration(scales.window)}, and major meant "
            f"{scales.major_posts:,} posts in {format_duration(scales.major_span)}."
        )
        yield f"Emerging alerts: {emerging:,}. Major topics: {len(majors):,}. Warned of: {len(leads):,}" + (
            f", a median of {format_duration(median(leads))} ahead." if leads else "."
        )
        if any(alert.story or alert.kind == "watch" for alert in self._alerts):
            counts: Counter[str] = Counter(key for alert in self._alerts for key in (alert.level, alert.kind))
            levels, kinds = (", ".join(f"{counts[key]:,} {key}" for key in keys) for keys in (LEVELS, _TRIAGE_KINDS))
            yield f"Alerts by level: {levels}. Among them: {kinds}."
        if majors:
            yield f"\nLargest major topics\n{'topic':>8} {'posts':>7}  {'major at':<16}  {'warning':<8}  words"
        for size, topic, alert, lead in majors[:_MAJORS_SHOWN]:
            warning = "none" if lead is None else format_duration(lead)
            yield f"{topic:>8} {size:>7,}  {_minute(alert.time)}  {warning:<8}  {_joined(alert.words)}"
        if end.topics:
            yield f"\nLeading topics at the end\n{'topic':>8} {'posts':>7}  {'state':<11}  words"
        for row in end.topics:
            yield f"{row.id:>8} {row.signals.size:>7,}  {row.flood or row.state:<11}  {_joined(row.words)}"
        if end.themes:
            yield f"\nLeading themes at the end\n{'theme':>8} {'share':>7}  words"
        for theme in end.themes[:_THEMES_SHOWN]:
            yield f"{theme.id:>8} {theme.share:>7.0%}  {_joined(word for word, _ in theme.words[:6])}"

    def _majors(self, merges: Merges) -> list[_Major]:
        """Largest first. Topics that merged count once, from their first alerts."""
        sizes: dict[int, int] = {}
        for topic, size in zip(_survivors(merges, self._sizes), self._sizes.values(), strict=True):
            sizes[topic] = max(size, sizes.get(topic, 0))
        warned: dict[int, datetime] = {}
        majors: dict[int, _Major] = {}
        for topic, alert in zip(_survivors(merges, (alert.topic for alert in self._alerts)), self._alerts, strict=True):
            if alert.kind == "emerging":
                warned.setdefault(topic, alert.time)
            elif alert.kind == "major" and topic not in majors:
                lead = (alert.time - warned[topic]).total_seconds() if topic in warned else None
                majors[topic] = _Major(sizes[topic], topic, alert, lead)
        return sorted(majors.values(), key=lambda major: -major.size)


def _survivors(merges: Merges, topics: Iterable[int]) -> list[int]:
    return list(merges.survivors(np.fromiter(topics, np.int64)).tolist())


def _minute(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}" if time else "?"


def _joined(words: Iterable[str]) -> str:
    return safe_text(", ".join(words))
