import json
from datetime import timedelta

import pytest
from websockets.frames import Frame, Opcode

from tdt_tui.errors import TdtError
from tdt_tui.monitor import accounts
from tdt_tui.posts import Post
from tdt_tui.sources.live import source
from tdt_tui.sources.live.track import Track
from tdt_tui.sources.simulator import START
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
from tests.live.standins.jetstream import POST, REPOST, V1, V2, Jetstream, commit, events_of, takedown, uri_of
from tests.live.standins.server import frame, status

EVENTS, URIS = list(events_of(stream())), list(map(uri_of, stream()))


def at(seconds):
    return START + timedelta(seconds=seconds)


def post(second, author, text, lang="en"):
    return commit(at(second), f"at://did:plc:{author}/{POST}/{second}", {"text": text, "langs": [lang]})


def repost(second, author, original):
    return commit(at(second), f"at://did:plc:{author}/{REPOST}/{second}", {"subject": {"uri": original}})


def texts(store):
    return select(store, "SELECT json_extract(entry, '$.text') FROM log WHERE id > '' AND NOT deleted ORDER BY serial")


def test_both_versions_give_the_same_alerts_whatever_goes_wrong_on_the_way(tmp_path, configure, waits):
    with (
        Jetstream(EVENTS) as server,
        monitoring("bluesky", "--url", server.url, "--store", "calm", *SMALL_MAJOR) as one,
    ):
        run_to(one, len(URIS))
    assert server.requests[0].route == V2
    assert {alert["kind"] for alert in stored_alerts("calm")} == {"emerging", "major"}
    waits.clear()  # A first run compiles for long enough to be taken for a stall.

    def cut_mid_record(exchange):
        server.stream(exchange, 100)
        pieces = Frame(Opcode.TEXT, b'{"kind":', fin=False), Frame(Opcode.CONT, b'"new"}')
        exchange.wfile.write(b"".join(piece.serialize(mask=False) for piece in pieces) + frame(b"x" * 100)[:40])

    def stall(exchange):
        server.stream(exchange, 100)
        exchange.idle()

    def too_slow(exchange):
        server.stream(exchange, 100)
        exchange.wfile.write(frame(b'{"$type": "error", "error": "ConsumerTooSlow"}'))
        exchange.close_cleanly()

    broken = [b"{not json", b"[]", b'{"commit": {"collection": "app.bsky.feed.post"}}', b"\xff", b"[" * 9999]
    huge = json.dumps(post(0, "a", "x" * (2 << 20))).encode()
    configure('[live]\nsilence = "1s"')
    with Jetstream([*EVENTS[:450], *broken, huge, *EVENTS[440:]], routes=[V1]) as server:
        server.faults += [cut_mid_record, status(500), status(503), status(429), stall, too_slow]
        with monitoring("bluesky", "--url", server.url + V1, "--store", "rough", *SMALL_MAJOR) as monitor:
            run_to(monitor, len(URIS))
            assert monitor.health.notices()[0].startswith("6 unreadable skipped")
    assert stored_ids("rough") == URIS
    assert stored_alerts("rough") == stored_alerts("calm")
    assert not stored_entries("rough", "gap")
    assert waits[:6] == [0.25, 5, 10, 60, 0.5, 1]


def test_clean_closes_are_backed_off_from_and_the_old_version_is_found(store, waits):
    with Jetstream(EVENTS[:5], routes=[V1]) as server:
        server.faults += [lambda exchange: (exchange.upgrade(), exchange.close_cleanly())] * 8
        with monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
            run_to(monitor, 5)
    assert waits == [0.25, 0.5, 1, 2, 4, 8, 16, 32, 32]


@pytest.mark.parametrize("code", [302, 404])
def test_a_server_that_is_not_jetstream_is_named_and_a_redirect_is_not_followed(store, code):
    with Jetstream() as elsewhere, Jetstream() as server:
        server.faults += [status(code, headers={"Location": elsewhere.url.replace("http", "ws") + V1})] * 2
        with (
            pytest.raises(TdtError, match=f"answered {code}; check"),
            monitoring("bluesky", "--url", server.url, "--store", store) as monitor,
        ):
            run_to(monitor, 1)
    assert not elsewhere.requests


def test_an_address_that_can_never_work_is_not_retried(store):
    with (
        Jetstream() as server,
        pytest.raises(TdtError, match="not a WebSocket address: fragment"),
        monitoring("bluesky", "--url", f"{server.url}/#part", "--store", store) as monitor,
    ):
        run_to(monitor, 1)


def test_a_frame_too_large_to_receive_is_stepped_over_as_a_gap(store):
    events = [post(1, "a", "before"), post(2, "a", "x" * (9 << 20)), post(3, "a", "after")]
    with Jetstream(events) as server, monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
        run_to(monitor, 2)
    assert texts(store) == ["before", "after"]
    assert len(stored_entries(store, "gap")) == 1


def test_filters_take_reposts_only_of_what_they_took_even_after_a_restart(store):
    ferry = f"at://did:plc:ann/{POST}/1"
    events = [
        post(1, "ann", "The FERRY is late"),
        post(2, "bob", "ferryman"),
        post(3, "cy", "le ferry", "fr"),
        repost(4, "di", f"at://did:plc:bob/{POST}/2"),
        post(5, "ed", "no night  bus again", "en-GB"),
    ]
    with Jetstream(events) as server:
        options = "bluesky", "--url", server.url, "--store", store, "--track", "ferry, night bus", "--lang", "en"
        with monitoring(*options) as monitor:
            run_to(monitor, 2)
        server.events += [repost(6, "flo", ferry), post(400, "gus", "something else")]
        with monitoring(*options) as monitor:
            run_until(monitor, lambda: monitor.subject.engine.snapshot().time == at(400))
    assert texts(store) == ["The FERRY is late", "no night  bus again", "The FERRY is late"]


@pytest.mark.parametrize(
    ("term", "text", "is_taken"),
    [
        ("ferry", "#Ferry!", True),
        ("#ferry", "a ferry", False),
        ("c++", "I like C++.", True),
        ("地震", "東京で地震があった", True),
        ("ferry", "新しいferryです", True),
        ("grève", "GRE\u0300VE demain", True),
        ("o'hare", "at O’Hare", True),
        ("cat", "concatenate", False),
    ],
)
def test_terms_match_as_people_expect(term, text, is_taken):
    assert Track([term]).takes(Post(START, text)) == is_taken


@pytest.mark.parametrize("route", [V1, V2])
def test_deletions_and_takedowns_leave_no_text_on_screen_or_disk(store, route):
    events = [
        post(1, "ann", "regretted quokka remark"),
        post(2, "spammer", "unlawful wombat advert"),
        repost(3, "cy", f"at://did:plc:ann/{POST}/1"),
        repost(4, "di", f"at://did:plc:spammer/{POST}/2"),
        post(5, "slow", "innocent numbat remark"),
        commit(at(6), f"at://did:plc:ann/{POST}/1"),
        takedown(at(7), "did:plc:spammer"),
        takedown(at(8), "did:plc:slow", "throttled"),
        post(1, "ann", "regretted quokka remark"),
        commit(at(9), f"at://did:plc:hasty/{POST}/10"),
        post(10, "hasty", "quokka deleted before it arrived"),
        post(11, "spammer", "reinstated and polite"),
    ]
    with Jetstream(events) as server, monitoring("bluesky", "--url", server.url + route, "--store", store) as monitor:
        run_to(monitor, 6)
        shown = [post.text for post in monitor.subject.engine.kept_posts()]
        assert shown == ["innocent numbat remark", "reinstated and polite"]
    assert texts(store) == shown
    assert b"quokka" not in every_byte(store)
    assert b"wombat" not in every_byte(store)


def test_an_accounts_posts_are_found_before_and_after_the_index_is_cleared_out(monkeypatch):
    monkeypatch.setattr(accounts, "_SLACK", 3)
    held = []
    index = accounts.AccountIndex(lambda: held)
    for number in range(30):
        author = ("ann", "anna", "bob")[number % 3]
        original = f"at://did:plc:ann/{POST}/0" * (author == "bob")
        held.append(Post(START, "text", f"at://did:plc:{author}/{POST}/{number}", retweet_of=original))
        index.add(held[-1:])
        assert index.posts_of("did:plc:ann") == tuple(post.id for post in held if "anna" not in post.id)


def test_the_profiles_filter_narrows_a_live_stream(store, configure):
    configure('[profile]\nkeywords = ["ferry"]\nfilter = true')
    events = [
        post(1, "ann", "the ferry is late"),
        post(2, "bob", "my lunch"),
        repost(3, "cy", f"at://did:plc:bob/{POST}/2"),
        repost(4, "di", f"at://did:plc:ann/{POST}/1"),
    ]
    with Jetstream(events) as server, monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
        run_to(monitor, 2)
    assert texts(store) == ["the ferry is late"] * 2


def test_other_terms_have_another_default_store():
    with Jetstream() as server, monitoring("bluesky", "--url", server.url, "--track", "ferry,Night Bus") as one:
        with monitoring("bluesky", "--url", server.url, "--track", "地震" * 200) as other:
            assert other.log.database.path != one.log.database.path
        assert one.log.database.path.name == "bluesky-127.0.0.1-ferry-night_bus.sqlite"


def test_a_refusal_after_steady_reading_is_reported_and_outlasted(store, monkeypatch):
    monkeypatch.setattr(source, "_STEADY_SECONDS", 0)
    with Jetstream(EVENTS[:5]) as server, monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
        run_to(monitor, 5)
        server.routes = []
        server.requests[0].drop()
        run_until(monitor, lambda: "check that the URL" in monitor.health.trouble and monitor.health.lag is None)
        server.events += EVENTS[5:10]
        server.routes = [V2]
        run_to(monitor, 10)
    assert stored_ids(store) == URIS[:10]


def test_a_cursor_that_the_server_no_longer_has_is_a_gap(store):
    with Jetstream(EVENTS[:100]) as server:
        with monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
            run_to(monitor, 100)
        server.events[:] = EVENTS[300:310]
        with monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
            run_to(monitor, 10)
            assert monitor.health.gaps == 1
    (gap,) = stored_entries(store, "gap")
    assert [gap["start"][:19], gap["end"][:19]] == [stream()[at].created_at.isoformat()[:19] for at in (99, 300)]


def test_handles_are_looked_up_only_when_shown_and_only_where_the_config_says(store, configure):
    with Jetstream(EVENTS[:50]) as server:
        with monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
            assert monitor.source._handles is None
        configure(f'[bluesky]\nprofiles_url = "{server.url}"')
        with monitoring("bluesky", "--url", server.url, "--store", store) as monitor:
            run_until(monitor, lambda: monitor.source.author_name("did:plc:ann") == "ann.example")
    assert [request.query["actors"] for request in server.asked("getProfiles")] == [["did:plc:ann"]]
