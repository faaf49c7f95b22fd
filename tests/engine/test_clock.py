from datetime import timedelta

import pytest

from tdt_tui import Config, Engine
from tdt_tui.config import override
from tdt_tui.engine.snapshot import Scales


@pytest.mark.parametrize(
    ("hourly", "scales"),
    [(15, Scales(3600, 100, 86400)), (3000, Scales(300, 100, 21600)), (7_200_000, Scales(5, 2000, 300))],
)
def test_scales_follow_the_pace(stream, hourly, scales):
    stream.chatter(600, wait=3600 / hourly)
    snapshot = stream.engine.snapshot()
    assert snapshot.scales == scales
    assert snapshot.pace == pytest.approx(hourly, rel=0.1)


def test_set_scales_are_obeyed(stream):
    settings = {"stream": {"window": "7m"}, "major": {"posts": 12, "span": "2h"}}
    stream.engine = Engine(override(Config(), settings, "test"))
    stream.chatter()
    assert stream.engine.snapshot().scales == Scales(420, 12, 7200)


def test_a_topic_keeps_the_threshold_it_was_born_under(stream):
    stream.chatter(150, wait=900)
    topic = stream.say("Ferry Marigold aground")
    born_under = stream.engine.inspect(topic).major_posts
    stream.chatter(3000, wait=10)
    assert stream.engine.snapshot().scales.major_posts != born_under
    assert stream.engine.inspect(topic).major_posts == born_under


def test_one_post_years_ahead_does_not_move_the_clock(busy):
    topic = busy.say("Ferry Marigold aground")
    busy.say("a stray from the future", created_at=busy.now + timedelta(days=3000))
    assert busy.say("Ferry Marigold aground") == topic
    assert busy.engine.snapshot().time == busy.now


def test_a_late_post_counts_in_the_open_window(busy):
    topic = busy.say("Ferry Marigold aground")
    before = busy.engine.snapshot()
    assert busy.say("Ferry Marigold aground", created_at=busy.now - timedelta(days=2)) == topic
    after = busy.engine.snapshot()
    assert (after.time, after.volume[-1]) == (before.time, before.volume[-1] + 1)


def test_a_gap_of_years_leaves_the_scales_alone(busy):
    scales = busy.engine.snapshot().scales
    busy.now += timedelta(days=20_000)
    busy.chatter(50)
    snapshot = busy.engine.snapshot()
    assert (snapshot.time, snapshot.scales) == (busy.now, scales)
