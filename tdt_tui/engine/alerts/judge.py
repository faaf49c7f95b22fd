"""Decide, at steps of a topic's size, whether it is a flood, is emerging, or has become major."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.alerts.predictor import FEATURES, Model, describe, predict
from tdt_tui.engine.compiled import Row, step
from tdt_tui.engine.topics.table import COPY_PASTE, NEVER, NOT_A_FLOOD, ONE_ACCOUNT

NO_ALERT, EMERGING, MAJOR = range(3)

JUDGEMENT = np.dtype(
    [("time", "f8"), ("topic", "i8"), ("major_span", "f8"), ("probability", "f8"), ("features", "f8", len(FEATURES))]
)

_STEPS_PER_DOUBLING = 6
_LEAST_SHARE_OF_THRESHOLD = 0.04  # Smaller topics are too many to judge, and tell too little.
_LEAST_POSTS = 3
_LEAST_FLOOD = 10
_FLOOD_SHARE = 0.8


class Judge(NamedTuple):
    model: Model
    alert_probability: float


@step
def review(clock: Row, topic: Row, measures: Row) -> tuple[int, bool]:
    """Mark floods and majors, and plan the next review. Return any alert, and whether a prediction is called for."""
    _mark_flood(topic, measures)
    in_span = measures.in_span[0]
    least = max(int(np.ceil(_LEAST_SHARE_OF_THRESHOLD * topic.major_posts)), _LEAST_POSTS)
    wait = max(measures.posts // _STEPS_PER_DOUBLING, 1)
    if topic.major_at == NEVER and topic.flood == NOT_A_FLOOD:
        if in_span >= topic.major_posts:
            topic.major_at, topic.probability, topic.judge_at = clock.now, 1.0, topic.size + wait
            return MAJOR, False
        # The threshold is never stepped over, so `major` is raised by the very post that reaches it.
        wait = min(max(in_span // _STEPS_PER_DOUBLING, least - in_span, 1), topic.major_posts - in_span)
    topic.judge_at = topic.size + wait
    topic.probability = topic.major_at != NEVER
    return NO_ALERT, topic.major_at == NEVER and topic.flood == NOT_A_FLOOD and in_span >= least


@step
def forecast(judge: Judge, clock: Row, topic: Row, measures: Row, judgement: Row) -> int:
    """Update the topic's chance, fill in `judgement`, and return any alert."""
    describe(clock, topic, measures, judgement.features)
    topic.probability = judgement.probability = predict(judge.model, judgement.features)
    judgement.time, judgement.major_span = clock.now, topic.major_span
    if topic.alerted_at != NEVER or topic.probability < judge.alert_probability:
        return NO_ALERT
    topic.alerted_at = clock.now
    return EMERGING


@step
def _mark_flood(topic: Row, measures: Row) -> None:
    topic.voices = max(min(measures.authors, measures.posts - measures.copies), 1) / measures.posts
    topic.flood = NOT_A_FLOOD
    if measures.posts >= _LEAST_FLOOD:
        if measures.top_author_posts >= _FLOOD_SHARE * measures.posts:
            topic.flood = ONE_ACCOUNT
        elif measures.copies >= _FLOOD_SHARE * measures.posts:
            topic.flood = COPY_PASTE
