"""Tell a ritual from news, by when its leading words last led a burst.

The memory is of words, not topics, because a topic on a fast stream is forgotten within hours.
"""

import numpy as np

from tdt_tui.durations import HOUR
from tdt_tui.engine.compiled import Row, Table, step
from tdt_tui.engine.hashing import Key, bucket
from tdt_tui.engine.text.vocabulary import Vector, Vocabulary
from tdt_tui.engine.topics.table import DAILY, NO_RHYTHM, WEEKLY

# A word's latest turn at leading bursts. All times here are in hours.
_TURN = np.dtype([("key", "u8"), ("began", "i4"), ("ended", "i4"), ("period", "i4")], align=True)
_WAYS, _BUCKETS = 4, 1 << 15
_DAY, _WEEK = 24, 168
_SLACK = 2
_PAUSE = 6  # A longer one ends a turn.
_LONGEST_TURN = 0.25  # Of the period. A word that leads for longer belongs to a running story.
_LEADING = 0.5  # Of the heaviest word's weight.


def new_turns() -> Table:
    return np.zeros(_BUCKETS * _WAYS, _TURN)


@step
def note_burst(turns: Table, vocabulary: Vocabulary, words: Vector, now: float) -> int:
    """Return DAILY or WEEKLY if the leading words, by over half their squared weight, are back on that schedule."""
    heaviest = np.float32(0)
    for weight in words.weights:
        heaviest = max(heaviest, weight)
    total = daily = weekly = 0.0
    for position in range(len(words.terms)):
        weight = words.weights[position]
        if weight >= _LEADING * heaviest:
            period = _extend(_turn_of(turns, vocabulary.keys[words.terms[position]]), int(now // HOUR))
            total += weight**2
            daily += weight**2 * (period == _DAY)
            weekly += weight**2 * (period == _WEEK)
    return DAILY if 2 * daily > total else WEEKLY if 2 * weekly > total else NO_RHYTHM


@step
def _turn_of(turns: Table, key: Key) -> Row:
    """A new word takes the place of the one that has been quiet the longest."""
    oldest = first = bucket(key, _BUCKETS) * _WAYS
    for way in range(first, first + _WAYS):
        if turns[way].key == key:
            return turns[way]
        oldest = way if turns[way].ended < turns[oldest].ended else oldest
    turn = turns[oldest]
    turn.key, turn.began, turn.ended, turn.period = key, 0, 0, 0
    return turn


@step
def _extend(turn: Row, hour: int) -> int:
    """Carry the turn on, or begin the next. Return its period, or 0."""
    if hour - turn.ended > _PAUSE:
        turn.period = 0
        for period in (_DAY, _WEEK):
            if abs(hour - turn.began - period) <= _SLACK and turn.ended - turn.began <= _LONGEST_TURN * period:
                turn.period = period
        turn.began = hour
    turn.ended = hour
    return int(turn.period) if hour - turn.began <= _LONGEST_TURN * turn.period else 0
