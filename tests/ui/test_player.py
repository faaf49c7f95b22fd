import time
from datetime import timedelta

import pytest

from tdt_tui.config import Config, override
from tdt_tui.driver import history
from tdt_tui.driver.frames import Wish
from tdt_tui.engine.engine import Engine
from tdt_tui.engine.queries import archive
from tdt_tui.posts import Batch, Deletion
from tdt_tui.sources.simulator import START


def ask(player, question):
    """Once the player has come to rest."""
    deadline = time.monotonic() + 240
    while time.monotonic() < deadline:
        player.ask(lambda _: None).result(240)
        assert not player.status.failure
        if player.ask(lambda _: player.status.phase).result() in ("paused", "ended"):
            return player.ask(question).result()
        time.sleep(0.002)
    raise TimeoutError


def frame_at(player, hours):
    player.go_to(START + timedelta(hours=hours))
    return ask(player, lambda workspace: workspace.frame(Wish(rows=20, depth="full", search="tram")))


@pytest.mark.parametrize("spacing", [300, 10**9])
def test_a_rewind_gives_exactly_the_frame_of_that_moment(new_player, monkeypatch, spacing):
    monkeypatch.setattr(history, "_IDLE_SPACING", spacing)
    monkeypatch.setattr(archive, "_SLACK", 1 << 20)
    player = new_player()
    player.start()
    first = {hours: frame_at(player, hours) for hours in (3, 6.5, 11, 99)}
    assert first[11].alerts
    for hours in (11, 3, 6.5, 99):
        assert frame_at(player, hours) == first[hours]


def test_a_rewind_repeats_commands_where_they_were_given(new_player):
    player = new_player()
    player.start()
    frame_at(player, 5)
    ask(player, lambda workspace: workspace.toggle_word("watch", "Tram"))
    then = frame_at(player, 9)
    watched = [row.alert.time for row in then.alerts if row.alert.kind == "watch"]
    assert watched
    assert min(watched) > START + timedelta(hours=5)
    frame_at(player, 12)
    assert frame_at(player, 9) == then
    assert frame_at(player, 2).snapshot.controls.watch_rules == ("tram",)


def test_running_to_an_alert_stops_at_its_very_post(new_player, stream):
    player = new_player()
    player.start()
    for number in (1, 2, 3):
        player.run_to_alert("")
        snapshot = ask(player, lambda workspace: workspace.engine.snapshot())
        assert snapshot.alerts[-1].number == number
        assert snapshot.alerts[-1].post_ids[-1] == stream[snapshot.posts - 1].id
    engine = Engine(player.workspace.engine.config)
    engine.feed(stream[: snapshot.posts])
    assert engine.snapshot() == snapshot


def test_a_muted_topic_stays_silent_after_a_restart(new_player, stream):
    player = new_player()
    player.start()
    topic = next(row.alert.topic for row in frame_at(player, 99).alerts if row.alert.kind == "major")
    ask(player, lambda workspace: workspace.toggle_topic("mute topic", topic))
    again = new_player([Batch(stream)])
    again.start()
    frame = frame_at(again, 99)
    assert frame.snapshot.controls.muted_topics == (topic,)
    assert not [row for row in frame.alerts if row.alert.topic == topic]


def test_a_deleted_post_is_shown_only_before_its_deletion(new_player, stream):
    post = stream[40]
    player = new_player([Batch(stream[:900], [Deletion(START + timedelta(hours=2), post.id)])])
    player.start()
    for hours, is_shown in ((1.9, True), (2.5, False), (1.9, True), (99, False)):
        frame_at(player, hours)
        thread = ask(player, lambda workspace: workspace.frame(Wish(thread=post.id)).thread)
        assert (post in [member for _, member in thread]) == is_shown


def test_only_the_latest_posts_are_kept_and_a_rewind_brings_earlier_ones_back(new_player, stream, monkeypatch):
    monkeypatch.setattr(archive, "_SLACK", 100)
    monkeypatch.setattr(history, "_IDLE_SPACING", 300)
    player = new_player(config=override(Config(), {"dashboard": {"kept_posts": 1000}}, "tests"))
    player.start()
    for hours in (9, 99, 10):
        count = frame_at(player, hours).snapshot.posts
        kept = ask(player, lambda workspace: workspace.archive.posts)
        assert 1000 <= len(kept) <= 1100
        assert kept == stream[count - len(kept) : count]
