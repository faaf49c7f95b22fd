import logging
import time
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tdt_tui.errors import TdtError
from tdt_tui.sources.live import x_meter, x_stream
from tdt_tui.sources.live.source import Source
from tdt_tui.sources.live.x_rules import rules_for
from tests.live.harness import (
    SMALL_MAJOR,
    every_byte,
    monitoring,
    run_to,
    run_until,
    select,
    stored_alerts,
    stored_entries,
    stored_ids,
    stream,
)
from tests.live.standins.server import status
from tests.live.standins.x import SEARCH, STREAM, TOKEN, XApi, tweet_of

POSTS = stream()
IDS = [post.id for post in POSTS]


def following(server, store, *more):
    return monitoring("x", "--url", server.url, "--store", store, "--track", "ostrel", *SMALL_MAJOR, *more)


def recent(posts):
    """Ids hold their time on X, and search refuses old ones."""
    now = datetime.now(UTC)
    times = [now - timedelta(seconds=len(posts) - at) for at in range(len(posts))]
    ids = [str(int(moment.timestamp() * 1000) - 1_288_834_974_657 << 22) for moment in times]
    return [replace(post, created_at=moment, id=id_) for post, moment, id_ in zip(posts, times, ids, strict=True)]


def test_the_stream_reaches_alerts_through_every_fault_and_never_logs_the_token(store, configure, caplog, waits):
    def cut_mid_record(exchange):
        server.stream(exchange, 100)
        exchange.wfile.write(b'ff\r\n{"data": {"id"')

    def stall(exchange):
        server.stream(exchange, 100)
        exchange.idle()

    def close_cleanly(exchange):
        server.stream(exchange, 0)
        exchange.chunk(b"")

    caplog.set_level(logging.DEBUG)
    configure('[live]\nsilence = "1s"')
    odd = [b"{broken", b"x" * (3 << 20), {"data": {"id": "1"}}, {"new_kind": 1}, POSTS[5]]
    farewell = {"errors": [{"title": "operational-disconnect", "disconnect_type": "UpstreamOperationalDisconnect"}]}
    with XApi([*POSTS[:300], *odd, POSTS[301], POSTS[300], farewell, *POSTS[302:]]) as server:
        server.faults += [cut_mid_record, stall, close_cleanly, close_cleanly, status(500), status(503)]
        with following(server, store) as monitor:
            run_to(monitor, len(POSTS))
            meter, skipped, retention = monitor.health.notices()[:3]
    assert sorted(stored_ids(store)) == sorted(IDS)
    assert "major" in {alert["kind"] for alert in stored_alerts(store)}
    assert waits[:7] == [0.25, 0.5, 1, 2, 5, 10, 4]
    assert len(stored_entries(store, "gap")) == 5
    assert meter == "604/1,000 posts today, $3.02–9.03"
    assert skipped.startswith("3 unreadable")
    assert retention.startswith("keeps posts 24h")
    assert "Bearer [hidden]" in caplog.text
    assert TOKEN not in caplog.text
    assert TOKEN.encode() not in every_byte(store)


def test_each_refusal_that_may_pass_has_its_own_advice_and_wait(store, monkeypatch):
    refusals = {
        "no credit (402)": status(402, {"title": "CreditsDepleted"}),
        "no rules for the stream (409)": status(409),
        "one connection is in use": status(429, {"connection_issue": "TooManyConnections"}),
        "monthly cap": status(429, {"type": "https://api.x.com/2/problems/usage-capped"}),
        "rate limit": status(429, b"<html>", {"x-rate-limit-reset": int(time.time()) + 10**6}),
    }
    shown = []
    monkeypatch.setattr(Source, "wait", lambda source, seconds: shown.append((str(source.outage), seconds)))
    with XApi(POSTS[:1]) as server:
        server.faults += refusals.values()
        with following(server, store) as monitor:
            run_to(monitor, 1)
    assert all(advice in said for advice, (said, _) in zip(refusals, shown, strict=False))
    assert [seconds for _, seconds in shown] == [900, 5, 60, 900, 900]


@pytest.mark.parametrize(
    ("token", "fault", "more", "advice"),
    [
        ("wrong-token-0123", None, [], r"\(401\); set X_BEARER_TOKEN"),
        (TOKEN, status(403, {"reason": "client-not-enrolled"}), [], "use --poll"),
        (TOKEN, status(403), ["--poll"], "may not search"),
        (TOKEN, None, ["--rule", "(open"], "refused the rule '.open': .*Unmatched"),
        ("", None, [], "set X_BEARER_TOKEN"),
    ],
)
def test_a_refusal_that_will_not_pass_stops_the_monitor_with_advice(store, monkeypatch, token, fault, more, advice):
    monkeypatch.setenv("X_BEARER_TOKEN", token)
    with XApi() as server:
        server.faults += [fault] if fault else []
        with pytest.raises(TdtError, match=advice), following(server, store, *more) as monitor:
            run_to(monitor, 1)
    assert server.rules == []


def test_the_cap_stops_the_stream_holds_across_a_restart_and_lifts_next_day(store, configure, monkeypatch):
    configure("[x]\ndaily_posts = 20")
    with XApi(POSTS, pause=0.01) as server:
        for _ in range(2):
            with following(server, store) as monitor:
                run_until(
                    monitor, lambda: "daily cap of 20" in monitor.health.trouble and not len(monitor.source.inbox)
                )
            assert stored_ids(store) == IDS[:20]
            assert len(server.asked(STREAM)) == 1
        assert server.billed < 40
        monkeypatch.setattr(x_meter, "DAY", x_meter.DAY // 2)
        with following(server, store) as monitor:
            run_to(monitor, 20)


def test_only_our_rules_are_ever_removed_and_others_matches_are_left_out(store, configure):
    theirs = [{"id": "1", "value": "cats"}, {"id": "2", "value": "dogs", "tag": "tdt"}, {"id": "3", "value": "owls"}]
    configure('[profile]\nkeywords = ["night bus", "#ostrel"]\naccounts = ["OstrelHelp"]')
    with XApi([{"data": tweet_of(POSTS[0]), "matching_rules": [{"id": "1"}]}, POSTS[1]], theirs) as server:
        with monitoring("x", "--url", server.url, "--store", store, "--lang", "he") as monitor:
            run_to(monitor, 1)
            left_by_a_kill = server.rules[3:]
            assert "the app has 3 other rules, whose matches are billed" in monitor.health.notices()
        assert left_by_a_kill[0]["value"] == '("night bus" OR #ostrel OR @OstrelHelp OR from:OstrelHelp) lang:iw'
        assert server.rules == theirs

        server.rules += left_by_a_kill
        with following(server, store) as monitor:
            run_until(monitor, lambda: monitor.source.is_connected)
            assert [rule["value"] for rule in server.rules] == ["cats", "dogs", "owls", "ostrel"]
    assert stored_ids(store) == [IDS[1]]


@pytest.mark.parametrize("follows", [False, True])
def test_learnt_terms_are_followed_only_when_asked(store, configure, monkeypatch, follows):
    monkeypatch.setattr(x_stream, "_RULE_CHANGE_SECONDS", 0)
    configure(f"[x]\nfollow_learnt = {str(follows).lower()}")
    with XApi(POSTS) as server, following(server, store) as monitor:
        run_to(monitor, len(POSTS))
        monitor._follow_at, ticks = 0, len(stored_entries(store, "tick"))
        run_until(monitor, lambda: len(server.rules) > 1 if follows else len(stored_entries(store, "tick")) > ticks + 2)
        assert ("from:" in server.rules[-1]["value"]) == follows


def test_many_terms_are_split_over_rules_that_fit():
    terms = [f'say "{number}" OR' for number in range(200)]
    rules = rules_for(terms, ["en", "fr"], 512)
    assert all(len(rule) <= 512 and rule.endswith('") (lang:en OR lang:fr)') for rule in rules)
    assert sum(rule.count('"say ') for rule in rules) == 200


def test_an_edit_withdraws_the_earlier_version(store):
    edit = tweet_of(replace(POSTS[1], text="corrected")) | {"edit_history_tweet_ids": IDS[:2]}
    with XApi([POSTS[0], {"data": edit}]) as server, following(server, store) as monitor:
        run_to(monitor, 2)
    assert select(store, "SELECT id FROM log WHERE deleted") == IDS[:1]


def test_search_starts_small_pages_in_order_and_keeps_to_the_cap(store, configure):
    posts = recent(POSTS)
    configure("[x]\ndaily_posts = 400")
    with XApi() as server:
        server.archive += posts[:150]
        with following(server, store, "--poll") as monitor:
            run_to(monitor, 100)
            server.archive += posts[150:400]
            run_to(monitor, 350)
        assert stored_ids(store) == [post.id for post in posts[50:400]]
        assert stored_alerts(store)

        server.archive += posts[400:]
        with following(server, store, "--poll") as monitor:
            run_until(monitor, lambda: monitor.health.gaps)
    assert 350 < server.billed <= 400
    assert stored_ids(store)[-1] == posts[-1].id
    assert server.asked(SEARCH)[1].first("since_id") == posts[149].id
    assert not server.rules
