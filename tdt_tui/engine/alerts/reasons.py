"""Say in plain words what stands out about a topic."""

from collections.abc import Iterator

import numpy as np

from tdt_tui.durations import format_duration
from tdt_tui.engine.alerts.features import FEATURES
from tdt_tui.engine.compiled import Floats, Row
from tdt_tui.engine.signals import SPAN_PARTS

_MOST_REASONS = 3
_LEAST_SURGE = 2
_LARGE_ACCOUNT = 10_000


def reasons(topic: Row, measures: Row, features: Floats) -> tuple[str, ...]:
    """The most striking facts, always with how far the topic has come."""
    facts = [*_surges(topic, measures), *_other_facts(measures, dict(zip(FEATURES, features.tolist(), strict=True)))]
    progress = (
        f"{measures['in_span'][0]:,} of the {topic['major_posts']:,} posts in {format_duration(topic['major_span'])}"
        " that make it major"
    )
    return (*(fact for _, fact in sorted(facts, reverse=True)[: _MOST_REASONS - 1]), progress)


def _surges(topic: Row, measures: Row) -> Iterator[tuple[float, str]]:
    """The span in which new authors most exceed what the span before it led one to expect."""
    counts, lengths = measures["new_authors"].tolist(), [topic["major_span"] / parts for parts in SPAN_PARTS]
    best = 0.0, f"{_count(counts[0], 'new author')} in {format_duration(lengths[0])}"
    for part in range(1, len(counts)):
        longer = max(part - 2, 0)
        before, earlier = lengths[longer] - lengths[part], counts[longer] - counts[part]
        ratio = counts[part] / lengths[part] / (max(earlier, 1) / before)
        if counts[part] > 1 and (surprise := counts[part] * np.log(ratio)) > best[0] and ratio >= _LEAST_SURGE:
            contrast = f"{ratio:.0f} times the pace of" if earlier else "after none in"
            lately = f"{counts[part]:,} new authors in {format_duration(max(lengths[part], 1))}"
            best = surprise, f"{lately}, {contrast} the {format_duration(before)} before"
    yield np.inf, best[1]


def _other_facts(measures: Row, features: dict[str, float]) -> Iterator[tuple[float, str]]:
    """Each with a strength that is 1 where it begins to be worth saying."""
    if (followers := int(measures["most_followers"])) >= _LARGE_ACCOUNT:
        yield (followers / _LARGE_ACCOUNT) ** 0.25, f"an account with {followers:,} followers has joined in"
    if (share := 2 ** features["part of stream"]) >= 0.05:
        yield (share / 0.05) ** 0.5, f"{share:.0%} of the whole stream lately"
    if (burst := 2 ** features["word burst"]) >= 2:
        yield burst / 2, f"its words are used {burst:.0f} times as much as usual"
    if features["retweet share"] >= 0.5:
        yield features["retweet share"] / 0.5, f"{features['retweet share']:.0%} of its posts are retweets"
    if features["f4"] >= 0.4:
        yield features["f4"] / 0.4, f"{features['f4']:.0%} of its leading voices are key users"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
