"""Decide, at steps of a topic's size, whether it is a flood, is likely to become major, or has."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.alerts.features import FEATURES, describe
from tdt_tui.engine.alerts.kin import KIN, MOST_KIN, find_kin
from tdt_tui.engine.alerts.predictor import Model, log_odds, logistic
from tdt_tui.engine.compiled import Row, Table, shared, step
from tdt_tui.engine.profile.authority import Balance, new_balance, weigh_authority
from tdt_tui.engine.profile.study import Workspace, new_workspace
from tdt_tui.engine.signals import Gauge, measure, new_gauge
from tdt_tui.engine.state import State
from tdt_tui.engine.topics.table import COPY_PASTE, NEVER, NOT_A_FLOOD, ONE_ACCOUNT

NO_ALERT, EMERGING, MAJOR = range(3)
HORIZON_SPANS = 2  # An alert foretells a major topic within so many major spans.

JUDGEMENT = np.dtype(
    [
        ("time", "f8"),
        ("serial", "i8"),  # Of the post that led to it.
        ("merges", "i8"),  # How many of the same update's merges came before it.
        ("topic", "i8"),
        ("major_span", "f8"),
        ("span_start", "f8"),
        ("log_odds", "f8"),  # The model's own, before recalibration.
        ("features", "f4", len(FEATURES)),
        ("kin", KIN, MOST_KIN),
        ("is_major", "?"),  # This is the moment at which it became so; features and kin are then unset.
    ],
    align=True,
)
DIALS = np.dtype(
    [
        ("alert_probability", "f8"),
        ("shift", "f8"),  # Added to the model's log odds, to match the outcomes so far.
        ("defers", "?"),  # Another learner decides, so every judgement is handed over.
    ]
)

_STEPS_PER_DOUBLING = 6
_LEAST_SHARE_OF_THRESHOLD = 0.04  # Smaller topics are too many to judge, and tell too little.
_LEAST_POSTS = 3
_LEAST_FLOOD = 10
_FLOOD_SHARE = 0.8


class Judge(NamedTuple):
    model: Model
    dials: Table
    alphabet: Table


class Bench(NamedTuple):
    """Scratch space, which holds nothing from one use to the next."""

    gauge: Gauge
    balance: Balance
    study: Workspace


def new_bench() -> Bench:
    return Bench(new_gauge(), new_balance(), new_workspace())


@shared
def least_judged(major_posts: int) -> int:
    """The posts within the major span from which a topic is given a chance."""
    return max(int(np.ceil(_LEAST_SHARE_OF_THRESHOLD * major_posts)), _LEAST_POSTS)


@step
def judge_topic(state: State, judge: Judge, bench: Bench, slot: int, judgement: Row) -> tuple[bool, int]:
    """Return whether `judgement` was filled in, and the alert that may be due. The desk has the last word on that."""
    clock, topic, dials = state.clock[0], state.topics.rows[slot], judge.dials[0]
    if topic.size < least_judged(topic.major_posts):
        topic.judge_at = least_judged(topic.major_posts)
        return False, NO_ALERT
    measures = measure(state.log, clock, topic, bench.gauge)
    alert, is_open = _review(clock, topic, measures)
    judgement.is_major = alert == MAJOR
    _label(state, slot, measures, judgement)
    if not is_open:
        return alert == MAJOR, alert
    examine(state, judge.model, bench, slot, judgement)
    topic.probability = logistic(judgement.log_odds + dials.shift)
    is_told = topic.alerted_at != NEVER and clock.now - topic.alerted_at <= HORIZON_SPANS * topic.major_span
    return True, EMERGING if dials.defers or (
        topic.probability >= dials.alert_probability and not is_told
    ) else NO_ALERT


@step
def examine(state: State, model: Model, bench: Bench, slot: int, judgement: Row) -> None:
    """Fill in the kin, features and odds of a topic that has just been measured."""
    topic = state.topics.rows[slot]
    authority = weigh_authority(state, topic, bench.balance)
    find_kin(state.topics, state.clock[0], slot, least_judged(topic.major_posts), judgement.kin)
    describe(state, slot, bench.gauge.measures[0], authority, judgement.kin, judgement.features)
    judgement.log_odds = log_odds(model, judgement.features)


@step
def _label(state: State, slot: int, measures: Row, judgement: Row) -> None:
    clock = state.clock[0]
    judgement.time, judgement.serial, judgement.topic = clock.now, clock.posts, state.topics.heads[slot].id
    judgement.major_span, judgement.span_start = state.topics.rows[slot].major_span, measures.span_start


@step
def _review(clock: Row, topic: Row, measures: Row) -> tuple[int, bool]:
    """Mark floods and majors, and plan the next review. Return any alert, and whether a prediction is called for."""
    _mark_flood(topic, measures)
    in_span, least = measures.in_span[0], least_judged(topic.major_posts)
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
def _mark_flood(topic: Row, measures: Row) -> None:
    topic.voices = max(min(measures.authors, measures.posts - measures.copies), 1) / measures.posts
    topic.flood = NOT_A_FLOOD
    if measures.posts >= _LEAST_FLOOD:
        if measures.top_author_posts >= _FLOOD_SHARE * measures.posts:
            topic.flood = ONE_ACCOUNT
        elif measures.copies >= _FLOOD_SHARE * measures.posts:
            topic.flood = COPY_PASTE
