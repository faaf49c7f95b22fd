from collections import Counter
from datetime import timedelta
from statistics import mode

from tdt_tui.engine.engine import Engine
from tdt_tui.sources.simulator import START, simulate

POSTS = list(simulate(seed=1, hours=12))


def test_ticks_move_the_clock_of_a_quiet_stream_and_change_no_alert():
    plain, ticked = Engine(), Engine()
    alerts = list(ticked.feed(POSTS[:100]).alerts)  # Until the pace is known, ticks close windows of a guessed length.
    for post in POSTS[100:]:
        ticked.tick(post.created_at - timedelta(seconds=1))
        alerts += ticked.feed([post]).alerts
    assert (
        [(alert.time, alert.topic) for alert in alerts] == [(a.time, a.topic) for a in plain.feed(POSTS).alerts] != []
    )

    later = POSTS[-1].created_at + timedelta(hours=3)
    ticked.tick(later)
    assert ticked.snapshot().time == later
    assert ticked.snapshot().volume[-2:] == (0, 0)


def test_a_tick_that_is_early_late_or_wild_is_ignored():
    engine = Engine()
    engine.tick(START)
    assert engine.snapshot().time is None
    engine.feed(POSTS[:500])
    for time in (START, START + timedelta(days=900)):
        engine.tick(time)
        assert engine.snapshot().time == POSTS[499].created_at


def test_a_gap_moves_the_clock_and_leaves_the_pace_alone():
    engine = Engine()
    engine.feed(POSTS)
    before = engine.snapshot()
    engine.gap(before.time, before.time + timedelta(days=30))
    after = engine.snapshot()
    assert after.time == before.time + timedelta(days=30)
    assert (round(after.pace), after.scales) == (round(before.pace), before.scales)


def test_an_outage_repeats_no_alert_and_invents_none():
    whole, broken = Engine(), Engine()
    update = whole.feed(POSTS)
    topics = {post.id: topic for post, topic in zip(POSTS, update.topics.tolist(), strict=True)}

    def told(alerts):
        return Counter((alert.kind, whole.lookup.survivor(mode(map(topics.get, alert.post_ids)))) for alert in alerts)

    start = update.alerts[0].time + timedelta(minutes=5)
    end = start + timedelta(hours=1)
    alerts = broken.feed([post for post in POSTS if post.created_at < start]).alerts
    broken.gap(start, end)
    alerts += broken.feed([post for post in POSTS if end < post.created_at < end + timedelta(hours=2)]).alerts
    assert Counter() < told(alerts) <= told(update.alerts)
