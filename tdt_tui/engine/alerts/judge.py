"""Decide, at steps of a topic's size, whether it is a flood, is likely to become major, or has."""

from typing import NamedTuple

import numpy as np

from tdt_tui.engine.alerts.claims import claim_on
from tdt_tui.engine.alerts.features import FEATURES, TIME_IN_SPAN, TIME_OF_LATER_HALF, describe
from tdt_tui.engine.alerts.kin import KIN, MOST_KIN, find_kin, strong_terms
from tdt_tui.engine.alerts.predictor import HORIZON_SPANS, Predictor, bar, logistic, slack_of, weighted
from tdt_tui.engine.alerts.rituals import note_burst
from tdt_tui.engine.compiled import TINY, Row, Table, prefetch, shared, step
from tdt_tui.engine.hashing import NO_KEY
from tdt_tui.engine.profile.authority import Balance, new_balance, weigh_authority
from tdt_tui.engine.profile.study import Workspace, new_workspace
from tdt_tui.engine.profile.table import is_given_keyword
from tdt_tui.engine.signals import SPAN_PARTS, Gauge, measure, new_gauge
from tdt_tui.engine.state import State
from tdt_tui.engine.text.vocabulary import Vector
from tdt_tui.engine.topics.table import COPY_PASTE, NEVER, NO_RHYTHM, NOT_A_FLOOD, ONE_ACCOUNT

NO_ALERT, EMERGING, MAJOR = range(3)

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
        ("slack", "f8"),
        ("kin", KIN, MOST_KIN),  # This and the next are set only where an alert may be due, or in a thorough run.
        ("claim", "f4"),  # How far other large topics own the words that it leans on.
        ("is_ritual", "?"),
        ("is_major", "?"),  # This is the moment at which it became so; only the fields above `log_odds` are then set.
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

_STEPS_PER_DOUBLING = 5
_LEAST_SHARE_OF_THRESHOLD = 0.1  # Smaller topics are too many to judge, and tell too little.
_LEAST_POSTS = 3
_STIRRING_SHARE, _LATELY = 0.06, SPAN_PARTS.index(24)
_BURST = SPAN_PARTS.index(4)
_LEAST_FLOOD = 10
_FLOOD_SHARE = 0.8
_LEAST_VOICES = 2.5  # A topic too small to be called a flood is not judged until it has three voices.


class Judge(NamedTuple):
    predictor: Predictor
    dials: Table
    alphabet: Table
    is_thorough: bool = False  # The judgements will be replayed under other models, so any may come to alert.


class Bench(NamedTuple):
    """Scratch space, which holds nothing from one use to the next."""

    gauge: Gauge
    balance: Balance
    study: Workspace
    words: Vector


def new_bench(state: State) -> Bench:
    room = Vector(state.topics.centre_terms[0].copy(), state.topics.centre_weights[0].copy())
    return Bench(new_gauge(), new_balance(), new_workspace(), room)


@shared
def least_judged(major_posts: int) -> int:
    """The posts within the major span from which a topic is given a chance."""
    return max(int(np.ceil(_LEAST_SHARE_OF_THRESHOLD * major_posts - 1e-9)), _LEAST_POSTS)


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
    words = _predict(state, judge.predictor, bench, slot, judgement)
    is_burst = measures.in_span[_BURST] >= least_judged(topic.major_posts)
    topic.rhythm = note_burst(state.turns, state.vocabulary, words, clock.now) if is_burst else NO_RHYTHM
    judgement.is_ritual = topic.rhythm != NO_RHYTHM
    topic.probability = logistic(judgement.log_odds + dials.shift)
    is_told = topic.alerted_at != NEVER and clock.now - topic.alerted_at <= HORIZON_SPANS * topic.major_span
    is_likely = topic.probability >= bar(dials.alert_probability, judgement.is_ritual, judgement.slack)
    is_due = dials.defers or (is_likely and not is_told)
    if is_due or judge.is_thorough:
        _relate(state, bench, slot, words, judgement)
    return True, EMERGING if is_due else NO_ALERT


@step
def examine(state: State, predictor: Predictor, bench: Bench, slot: int, judgement: Row) -> None:
    """Fill in the judgement of a topic that has just been measured."""
    _relate(state, bench, slot, _predict(state, predictor, bench, slot, judgement), judgement)


@step
def _predict(state: State, predictor: Predictor, bench: Bench, slot: int, judgement: Row) -> Vector:
    """Return the topic's strong terms."""
    topic = state.topics.rows[slot]
    strong = strong_terms(state.topics, slot, bench.words)
    words = Vector(bench.words.terms[:strong], bench.words.weights[:strong])
    for term in words.terms:
        prefetch(state.vocabulary.usage, term)
    authority = weigh_authority(state, topic, bench.balance)
    describe(state, slot, bench.gauge.measures[0], authority, words, judgement.features)
    judgement.log_odds = weighted(predictor.odds, judgement.features)
    features = judgement.features
    judgement.slack = slack_of(weighted(predictor.wait, features), features[TIME_IN_SPAN], features[TIME_OF_LATER_HALF])
    return words


@step
def _relate(state: State, bench: Bench, slot: int, words: Vector, judgement: Row) -> None:
    """Gather what tells whether another topic has the story. The balance still holds this one's keywords."""
    least = least_judged(state.topics.rows[slot].major_posts)
    judgement.claim = _claim_on_keywords(state, bench.balance.result[0], bench.balance.top_keywords)
    find_kin(state.topics, state.clock[0], slot, least, words, judgement.kin)


@step
def _claim_on_keywords(state: State, authority: Row, keywords: Table) -> float:
    """A mean in which a word counts as the square of its share of the topic. The profile's words are nobody's."""
    total, weights = 0.0, TINY
    for word in keywords:
        if word.key != NO_KEY and not is_given_keyword(state.profile, word.key):
            share = word.score / authority.credit
            total += share**2 * claim_on(state.claims, word.place, share * authority.claimed)
            weights += share**2
    return total / weights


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
    topic.in_span = in_span
    wait = max(measures.posts // _STEPS_PER_DOUBLING, 1)
    if topic.major_at == NEVER and topic.flood == NOT_A_FLOOD:
        if in_span >= topic.major_posts:
            topic.major_at, topic.probability, topic.judge_at = clock.now, 1.0, topic.size + wait
            return MAJOR, False
        # A topic that only trickles cannot matter before a few more posts have come, and most topics trickle.
        stirring = int(_STIRRING_SHARE * topic.major_posts) - measures.in_span[_LATELY]
        wait = max(in_span // _STEPS_PER_DOUBLING, least - in_span, stirring, 1)
        # Steps shorten near the threshold, so a last warning can come and the very post that reaches it raises `major`.
        wait = min(wait, (topic.major_posts - in_span + 2) // 3)
    topic.judge_at = topic.size + wait
    topic.probability = topic.major_at != NEVER
    may_be_flood = topic.flood != NOT_A_FLOOD or (
        measures.posts < _LEAST_FLOOD and topic.voices * measures.posts < _LEAST_VOICES
    )
    return NO_ALERT, topic.major_at == NEVER and not may_be_flood and in_span >= least


@step
def _mark_flood(topic: Row, measures: Row) -> None:
    topic.voices = max(min(measures.authors, measures.posts - measures.copies), 1) / measures.posts
    topic.flood = NOT_A_FLOOD
    if measures.posts >= _LEAST_FLOOD:
        if measures.top_author_posts >= _FLOOD_SHARE * measures.posts:
            topic.flood = ONE_ACCOUNT
        elif measures.copies >= _FLOOD_SHARE * measures.posts:
            topic.flood = COPY_PASTE
