"""Stream time, its windows, and the scales that follow the stream's pace."""

import numpy as np

from tdt_tui.config import Config, seconds
from tdt_tui.durations import DAY, HOUR, MINUTE
from tdt_tui.engine.compiled import Row, Table, shared, step

HISTORY = 120  # Windows over which volume is shown.

LADDER = np.array(
    [
        (2, 6 * HOUR, 10, 7 * DAY),
        (8, 2 * HOUR, 30, 2 * DAY),
        (40, HOUR, 100, DAY),
        (200, 30 * MINUTE, 100, DAY),
        (1_200, 15 * MINUTE, 100, DAY),
        (5_000, 5 * MINUTE, 100, 6 * HOUR),
        (20_000, 2 * MINUTE, 100, HOUR),
        (200_000, MINUTE, 60, 5 * MINUTE),
        (2_000_000, 20, 500, 10 * MINUTE),
        (np.inf, 5, 2_000, 5 * MINUTE),
    ],
    [("top_pace", "f8"), ("beat", "f8"), ("major_posts", "i8"), ("major_span", "f8")],
)

CLOCK = np.dtype(
    [
        ("now", "f8"),
        ("posts", "i8"),
        ("window", "i8"),  # The number of the open window.
        ("window_length", "f8"),
        ("window_end", "f8"),
        ("volume", "i8", HISTORY),  # A ring, by window number.
        ("rung", "i8"),
        ("beat", "f8"),  # The rung's window: the unit of every time scale, whatever window the user sets.
        ("major_posts", "i8"),
        ("major_span", "f8"),
        ("set_window", "f8"),  # This and the next two are the user's choices, or 0 for auto.
        ("set_posts", "i8"),
        ("set_span", "f8"),
        ("reviewed_at", "f8"),
        ("reviewed_posts", "i8"),
        ("faded_posts", "f8"),
        ("faded_time", "f8"),
        ("far_ahead", "i8"),  # The current run of posts dated far ahead of the clock.
        ("far_ahead_time", "f8"),  # The earliest of them.
    ]
)

_JUMP_BEATS = 48
_POSTS_TO_CONFIRM = 3
_WARM_UP_POSTS = 100
_PACE_HALF_LIFE_BEATS = 48
_GAP_BEATS = 12  # A longer silence is a hole in the recording, and says nothing of pace.
_GAP_SHARE = 0.25  # Nor does one silence weigh more than this against all that went before.
_HYSTERESIS = 1.5
_SURGE = 25  # So many times the rung's top pace cannot wait for the beat to end.


def new_clock(config: Config) -> Table:
    clock = np.zeros(1, CLOCK)
    clock["set_window"] = seconds(config.stream.window) or 0
    clock["set_posts"] = 0 if config.major.posts == "auto" else config.major.posts
    clock["set_span"] = seconds(config.major.span) or 0
    _take_rung(clock[0], len(LADDER) - 1)  # The shortest beat learns the pace soonest.
    return clock


def pace(clock: Row) -> float:
    """Posts an hour, lately."""
    elapsed = clock["faded_time"] + clock["now"] - clock["reviewed_at"]
    return float((clock["faded_posts"] + clock["posts"] - clock["reviewed_posts"]) * HOUR / elapsed) if elapsed else 0.0


@shared
def is_warming_up(clock: Row) -> bool:
    """Whether the scales are still a guess."""
    return bool(clock["reviewed_posts"] < _WARM_UP_POSTS)


@step
def advance(clock: Row, time: float) -> None:
    """Move to a post's time. A late post leaves the clock alone, and so does a far one until others confirm it."""
    reach = _reach(clock)
    if clock.posts == 0 or (clock.posts < _POSTS_TO_CONFIRM and time < clock.now - reach):
        clock.now = clock.reviewed_at = time
        clock.window_end = _next_edge(time, clock.window_length)
    if time > clock.now + reach:
        clock.far_ahead_time = min(time, clock.far_ahead_time) if clock.far_ahead else time
        clock.far_ahead += 1
        if clock.far_ahead < _POSTS_TO_CONFIRM:
            return
        _move(clock, clock.far_ahead_time)
        if time > clock.now + reach:
            clock.far_ahead, clock.far_ahead_time = 1, time
            return
    clock.far_ahead = 0
    if time > clock.now or clock.now >= _next_edge(clock.reviewed_at, clock.beat):  # Ticks leave reviews to posts.
        _move(clock, max(time, clock.now))


def tick(clock: Row, time: float) -> None:
    """Move to a time at which the source was heard from. The pace is reviewed just as if there had been no tick."""
    if clock["posts"] and clock["now"] < time <= clock["now"] + _reach(clock):
        clock["now"] = time
        _close_windows(clock, clock["window_length"])


def skip(clock: Row, start: float, end: float) -> float:
    """Move over a stretch in which posts were missed, leaving it out of the pace. Return how much of it was new."""
    missed = float(end - max(start, clock["now"]))
    if not clock["posts"] or missed <= 0:
        return 0.0
    clock["now"] = end
    clock["reviewed_at"] += missed
    clock["far_ahead"] = 0
    _close_windows(clock, clock["window_length"])
    return missed


@step
def count_post(clock: Row) -> int:
    """Count a post in the open window, and return its serial number. The first is 1."""
    clock.volume[clock.window % HISTORY] += 1
    clock.posts += 1
    return int(clock.posts)


@step
def _move(clock: Row, time: float) -> None:
    clock.now = time
    closed_length = clock.window_length
    if (clock.posts - clock.reviewed_posts) * HOUR > _SURGE * LADDER[clock.rung].top_pace * clock.beat:
        clock.faded_posts = clock.faded_time = 0
        _review_pace(clock)
        if clock.window_length < closed_length:
            clock.window_end = min(time, clock.window_end)
    elif time >= _next_edge(clock.reviewed_at, clock.beat):
        _review_pace(clock)
    _close_windows(clock, closed_length)


@shared
def _close_windows(clock: Row, closed_length: float) -> None:
    if clock["now"] >= clock["window_end"]:
        closed = 1 + int((clock["now"] - clock["window_end"]) // max(closed_length, clock["window_length"]))
        for ahead in range(1, min(closed, HISTORY) + 1):
            clock["volume"][(clock["window"] + ahead) % HISTORY] = 0
        clock["window"] += closed
        clock["window_end"] = _next_edge(clock["now"], clock["window_length"])


@shared
def _reach(clock: Row) -> float:
    """How far the clock moves on the word of one post or tick."""
    return _JUMP_BEATS * float(LADDER[0]["beat"] if is_warming_up(clock) else clock["beat"])


@step
def _review_pace(clock: Row) -> None:
    warming_up = is_warming_up(clock)
    elapsed = min(clock.now - clock.reviewed_at, _GAP_BEATS * (LADDER[0].beat if warming_up else clock.beat))
    if not warming_up:
        elapsed = min(elapsed, max(2 * clock.beat, _GAP_SHARE * clock.faded_time))
    kept = 1.0 if warming_up else 0.5 ** (elapsed / (_PACE_HALF_LIFE_BEATS * clock.beat))
    clock.faded_posts = kept * clock.faded_posts + clock.posts - clock.reviewed_posts
    clock.faded_time = kept * clock.faded_time + elapsed
    clock.reviewed_at, clock.reviewed_posts = clock.now, clock.posts
    hourly = clock.faded_posts * HOUR / clock.faded_time
    margin = 1.0 if warming_up else _HYSTERESIS
    rung = clock.rung
    while hourly > LADDER[rung].top_pace * margin:
        rung += 1
    while rung > 0 and hourly < LADDER[rung - 1].top_pace / margin:
        rung -= 1
    _take_rung(clock, rung)


@shared
def _take_rung(clock: Row, rung: int) -> None:
    clock["rung"] = rung
    clock["beat"] = LADDER[rung]["beat"]
    clock["window_length"] = clock["set_window"] or clock["beat"]
    clock["major_posts"] = clock["set_posts"] or LADDER[rung]["major_posts"]
    clock["major_span"] = clock["set_span"] or LADDER[rung]["major_span"]


@shared
def _next_edge(time: float, length: float) -> float:
    return (time // length + 1) * length
