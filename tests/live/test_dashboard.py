import asyncio
import time
from contextlib import ExitStack

import pytest

from tdt_tui.cli import live
from tdt_tui.cli.main import main
from tdt_tui.config import DashboardSettings
from tdt_tui.monitor.watched import LiveFeed
from tdt_tui.ui.app import Dashboard
from tests.live.harness import PATIENCE, SMALL_MAJOR, arguments, stored_alerts, stored_count, stream
from tests.live.standins.jetstream import Jetstream, events_of
from tests.live.standins.kafka import Cluster
from tests.live.standins.mastodon import MastodonServer
from tests.live.standins.x import XApi

POSTS = stream()


def serve(source, stack):
    if source == "kafka":
        stack.callback((cluster := Cluster()).producer.flush)
        cluster.send("posts", POSTS)
        return "--url", cluster.url, "--topic", "posts"
    if source == "bluesky":
        return "--url", stack.enter_context(Jetstream(events_of(POSTS))).url
    return "--url", stack.enter_context((XApi if source == "x" else MastodonServer)(POSTS)).url, "--track", "ostrel"


def watch(words, is_there):
    """Run the dashboard until its screen passes the test, and return the screen."""

    async def drive(feed):
        app, deadline, screen = Dashboard(feed, DashboardSettings()), time.monotonic() + PATIENCE, ""
        async with app.run_test(size=(160, 48)):
            while not is_there(screen):
                assert time.monotonic() < deadline, screen
                await asyncio.sleep(0.05)
                screen = "\n".join(app.canvas.render_line(row).text for row in range(app.canvas.size.height))
        return screen

    with live.prepared(arguments(*words)) as make_monitor:
        feed = LiveFeed(words[0], make_monitor)
        try:
            return asyncio.run(drive(feed))
        finally:
            assert feed.stop()


@pytest.mark.parametrize("source", ["bluesky", "x", "mastodon", "kafka"])
def test_each_source_reaches_the_screen_with_its_health(store, source):
    def is_there(screen):
        return stored_count(store) == len(POSTS) and f"{len(POSTS)} posts" in screen and "connected" in screen

    with ExitStack() as stack:
        screen = watch([source, *serve(source, stack), "--store", store, *SMALL_MAJOR], is_there)
    assert stored_alerts(store)[-1]["words"][0] in screen
    assert "lag" in screen
    assert ("keeps posts 24h" if source == "x" else "keeps posts 7d") in screen
    assert ("posts today, $" in screen) == (source == "x")


def test_a_refusal_is_shown_on_the_screen(store, monkeypatch):
    monkeypatch.setenv("X_BEARER_TOKEN", "wrong-token-0123")
    with XApi() as server:
        screen = watch(["x", "--url", server.url, "--track", "bus", "--store", store], lambda screen: "401" in screen)
    assert "X_BEARER_TOKEN" in screen


def test_with_no_terminal_it_suggests_headless(capsys):
    with Jetstream() as server:
        assert main(["live", "bluesky", "--url", server.url]) == 1
    assert "--headless" in capsys.readouterr().err
