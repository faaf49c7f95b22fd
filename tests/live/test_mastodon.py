import logging
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tdt_tui.errors import TdtError
from tests.live.harness import (
    SMALL_MAJOR,
    monitoring,
    run_to,
    run_until,
    select,
    stored_alerts,
    stored_entries,
    stored_ids,
    stream,
)
from tests.live.standins.mastodon import STREAMING, TOKEN, MastodonServer
from tests.live.standins.server import frame, status

POSTS = stream()
IDS = [post.id for post in POSTS]


def following(server, store, *more):
    return monitoring("mastodon", "--url", server.url, "--store", store, *SMALL_MAJOR, *more)


def test_hashtags_reach_alerts_through_every_fault_with_gaps_filled_in_order(store, configure, caplog, waits):
    def cut_and_miss_some(exchange):
        server.stream(exchange, 100)
        exchange.wfile.write(frame(b"x" * 100)[:40])
        server.archive += [server.queue.popleft() for _ in range(130)]

    def stall(exchange):
        server.stream(exchange, 100)
        exchange.answers_pings = False
        exchange.idle()

    def send_too_much(exchange):
        server.stream(exchange, 1)
        exchange.wfile.write(frame(b" " * (9 << 20)))
        exchange.idle()

    caplog.set_level(logging.DEBUG)
    configure('[live]\nsilence = "1s"')
    odd = [b"{broken", {"event": "update", "payload": "{}"}, {"event": "filters_changed"}, POSTS[7]]
    with MastodonServer([*POSTS[:400], *odd, {"event": "delete", "payload": IDS[3]}, *POSTS[400:]]) as server:
        server.faults += [cut_and_miss_some, status(502), status(429), stall, send_too_much]
        server.faults += [lambda exchange: (exchange.upgrade(), exchange.close_cleanly())]
        with following(server, store, "--track", "#Ostrel,night bus") as monitor:
            run_to(monitor, len(POSTS))
            assert monitor.health.notices()[0].startswith("2 unreadable")
    assert stored_ids(store) == IDS
    assert "major" in {alert["kind"] for alert in stored_alerts(store)}
    assert not stored_entries(store, "gap")
    assert IDS[3] in select(store, "SELECT id FROM log WHERE entry IS NULL")
    assert [message["tag"] for message in server.asked(STREAMING)[-1].messages] == ["ostrel", "nightbus"]
    assert waits == [0.25, 5, 60, 0.5, 1, 2]
    assert TOKEN not in caplog.text


def test_a_gap_that_cannot_be_filled_is_recorded_and_a_future_date_is_not_believed(store):
    future = replace(POSTS[0], created_at=datetime.now(UTC) + timedelta(days=9), text="ostrel")
    with MastodonServer([future, replace(POSTS[1], text="other"), replace(POSTS[2], text="Ostrel!")]) as server:
        server.timelines_status = 401
        server.faults += [lambda exchange: server.stream(exchange, 2)]
        with following(server, store, "--feed", "local", "--track", "ostrel") as monitor:
            run_to(monitor, 2)
            assert monitor.subject.engine.snapshot().time <= datetime.now(UTC)
    assert stored_ids(store) == [IDS[0], IDS[2]]
    assert len(stored_entries(store, "gap")) == 1
    assert server.asked(STREAMING)[0].messages == [{"type": "subscribe", "stream": "public:local"}]


def test_the_streaming_host_is_discovered_but_url_allows_no_other(store):
    with MastodonServer() as server, MastodonServer(POSTS[:1]) as streamer:
        server.configuration["urls"]["streaming"] = streamer.url.replace("http://127.0.0.1", "ws://localhost")
        with pytest.raises(TdtError, match="streams from localhost"), following(server, store) as monitor:
            run_to(monitor, 1)
        assert not streamer.requests
        with monitoring("mastodon", "--server", server.url, "--store", store) as monitor:
            run_to(monitor, 1)


def test_a_feed_that_is_off_or_a_bad_token_gets_a_clear_message(store, monkeypatch):
    with MastodonServer([{"event": "delete", "payload": str(number)} for number in range(20)]) as server:
        with following(server, store) as monitor:
            run_until(monitor, lambda: "seems to have turned this feed off" in monitor.health.notices()[0])

        server.configuration["timelines_access"] = {"live_feeds": {"local": "disabled", "remote": "disabled"}}
        with pytest.raises(TdtError, match="turned its public feed off"), following(server, store) as monitor:
            run_to(monitor, 1)

        monkeypatch.setenv("MASTODON_TOKEN", "another-token-0123")
        with pytest.raises(TdtError, match="read:statuses"), following(server, store, "--track", "bus") as monitor:
            run_to(monitor, 1)
