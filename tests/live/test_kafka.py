import json

import pytest

from tdt_tui.errors import TdtError
from tdt_tui.sources.live import partitions
from tests.live.harness import SMALL_MAJOR, monitoring, run_to, select, stored_alerts, stored_ids, stream, wait_for
from tests.live.standins.jetstream import events_of, uri_of
from tests.live.standins.kafka import Cluster
from tests.live.standins.mastodon import status_of
from tests.live.standins.x import tweet_of, user_of

POSTS = stream()


@pytest.fixture(scope="module")
def cluster():
    return Cluster()


@pytest.fixture(autouse=True)
def _settle_quickly(monkeypatch):
    monkeypatch.setattr(partitions, "_SETTLE_SECONDS", 0.05)


def reading(cluster, topic, store, *more):
    return monitoring("kafka", "--url", cluster.url, "--topic", topic, "--store", store, *SMALL_MAJOR, *more)


def test_partitions_merge_by_time_offsets_follow_the_store_and_alerts_are_published(cluster, store):
    cluster.send("posts", POSTS[:400])
    options = "--group", "desk", "--alerts-topic", "alerts"
    with reading(cluster, "posts", store, *options) as monitor:
        wait_for(lambda: len(monitor.source.inbox) >= 400)
        assert cluster.committed("posts", "desk") == 0
        run_to(monitor, 400)
    assert cluster.committed("posts", "desk") == 400

    cluster.send("posts", POSTS[396:])
    with reading(cluster, "posts", store, *options) as monitor:
        run_to(monitor, 200)
    times = {post.id: post.created_at for post in POSTS}
    assert sorted(stored_ids(store)) == sorted(times)
    assert [times[post_id] for post_id in stored_ids(store)] == sorted(times.values())
    alerts = stored_alerts(store)
    published = {message.key().decode(): json.loads(message.value()) for message in cluster.read("alerts", len(alerts))}
    assert published == {alert["id"]: alert for alert in alerts} != {}


def test_a_message_with_no_post_does_not_hold_back_its_partition(cluster, store):
    posts = list({post.created_at: post for post in POSTS[:80]}.values())
    cluster.send("notices", [b"", b"{broken", {"delete": {"status": {"id_str": "1"}}}, b"", *posts])
    with reading(cluster, "notices", store) as monitor:
        run_to(monitor, len(posts))
    assert stored_ids(store) == [post.id for post in posts]


def test_any_supported_record_is_read_and_a_broken_one_is_counted(cluster, store):
    flat = {"Date": "2026-03-02 09:00", "Tweet": "a flat record, café", "User": "ann"}
    records = [
        {"data": tweet_of(POSTS[0]), "includes": {"users": [user_of(POSTS[0])]}},
        next(events_of(POSTS[1:])),
        json.dumps(status_of(POSTS[2]), indent=2).encode(),
        *(b"{broken", b"\xff\xfe", b"", b"x" * (2 << 20), {"Date": "03/04/26 09:00", "Tweet": "which month?"}),
        {"delete": {"status": {"id_str": POSTS[0].id}}},
        flat,
    ]
    cluster.send("mixed", records, partitions=1)
    with reading(cluster, "mixed", store) as monitor:
        run_to(monitor, 4)
        assert monitor.source.skipped == 4
    assert stored_ids(store) == [POSTS[0].id, uri_of(POSTS[1]), POSTS[2].id, "mixed/0/0/9"]
    assert select(store, "SELECT id FROM log WHERE deleted") == [POSTS[0].id]
    assert select(store, "SELECT json_extract(entry, '$.text') FROM log")[-1] == flat["Tweet"]


def test_a_bad_client_setting_stops_the_monitor_without_showing_a_password(cluster, store, monkeypatch):
    monkeypatch.setenv("TDT_KAFKA_SASL_PASSWORD", "open-sesame-42")
    monkeypatch.setenv("TDT_KAFKA_SECURITY_PROTOCOL", "open-sesame-42")
    with pytest.raises(TdtError, match=r"hidden.*TDT_KAFKA_"), reading(cluster, "posts", store) as monitor:
        run_to(monitor, 1)
