"""The hand-over: which stories have opened, turned or gone unanswered since a given time."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from operator import attrgetter

from tdt_tui.config import LEVELS
from tdt_tui.driver.frames import AlertRow, ShiftRow
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.posts import Post


def shift_rows(
    alerts: Sequence[AlertRow],
    since: datetime,
    archive: Archive,
    answer: Callable[[Sequence[int]], Post | None] | None,
    notes: Mapping[int, str],
) -> tuple[ShiftRow, ...]:
    """Most urgent first, from alerts that are oldest first. With no `answer`, nothing counts as unanswered."""
    start = bisect_left(archive.posts, since, key=attrgetter("created_at"))
    active = set(archive.topics[start:].tolist()) - {0}
    rows = []
    for story in _stories(alerts):
        topics = [topic for topic in dict.fromkeys(row.alert.topic for row in story) if topic]
        recent = [row for row in story if row.alert.time >= since]
        if not recent and active.isdisjoint(topics):
            continue
        latest = answer(topics) if answer else None
        # An answer does not cover a turn that came after it.
        turned = max((row.alert.time for row in story if row.alert.kind == "update"), default=None)
        is_answered = latest is not None and (turned is None or latest.created_at >= turned)
        row = ShiftRow(
            alerts=tuple(story),
            level=min((row.alert.level for row in story), key=LEVELS.index),
            is_opened=story[0].alert.time >= since,
            turns=sum(row.alert.kind == "update" or row.alert.kind == "major" for row in recent if row is not story[0]),
            is_unanswered=answer is not None and not is_answered and not story[-1].alert.label,
            answer=latest,
            note="; ".join(notes[topic] for topic in topics if topic in notes),
        )
        if recent or row.is_unanswered:
            rows.append(row)
    rows.sort(key=lambda row: -row.alerts[-1].alert.number)
    return tuple(sorted(rows, key=lambda row: (not row.is_opened and not row.turns, LEVELS.index(row.level))))


def _stories(alerts: Sequence[AlertRow]) -> list[list[AlertRow]]:
    """An alert that names no story, such as an early `watch`, goes with its topic."""
    told = {row.alert.topic: row.alert.story for row in reversed(alerts) if row.alert.story}
    stories: dict[tuple[str, int], list[AlertRow]] = {}
    for row in alerts:
        topic = row.alert.topic
        key = ("story", told[topic]) if topic in told else ("topic", topic) if topic else ("alert", row.alert.number)
        stories.setdefault(key, []).append(row)
    return list(stories.values())
