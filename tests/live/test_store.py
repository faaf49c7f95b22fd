import json
import os
import random
import signal
import sqlite3
import stat
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from tdt_tui.cli.main import main
from tdt_tui.config import Config, ProfileSettings, override
from tdt_tui.engine.engine import Engine
from tdt_tui.errors import TdtError
from tdt_tui.events import Removal
from tdt_tui.monitor.admission import Admission
from tdt_tui.monitor.subject import Subject
from tdt_tui.posts import Deletion, Post
from tdt_tui.sources.recording import Recording
from tdt_tui.sources.simulator import START
from tdt_tui.store import retention
from tdt_tui.store.database import Database
from tdt_tui.store.log import Log
from tests.live.harness import (
    SMALL_MAJOR,
    every_byte,
    monitoring,
    run_to,
    run_until,
    select,
    spawn,
    stored_alerts,
    stored_count,
    stored_ids,
    stream,
    wait_for,
)
from tests.live.standins.jetstream import POST, Jetstream, commit, events_of, uri_of

EVENTS, URIS = list(events_of(stream())), list(map(uri_of, stream()))


def following(server, store, *more, **options):
    return monitoring("bluesky", "--url", server.url, "--store", store, *SMALL_MAJOR, *more, **options)


def test_kills_and_a_sigterm_leave_every_post_once_and_the_alerts_of_an_unbroken_run(store):
    with Jetstream(EVENTS) as server, following(server, "unbroken") as monitor:
        run_to(monitor, len(URIS))
    printed = b""
    with Jetstream() as server:
        for posts, ending in [(300, signal.SIGKILL), (len(URIS), signal.SIGTERM)]:
            with spawn("bluesky", "--url", server.url, "--store", store, *SMALL_MAJOR) as process:
                server.events += EVENTS[len(server.events) : posts]
                wait_for(lambda posts=posts: stored_count(store) >= posts or process.poll())
                process.send_signal(ending)
                output, errors = process.communicate()
                printed += output
    assert process.returncode == 0
    assert b"tdt: connected\n" in errors
    assert stored_ids(store) == URIS
    assert stored_alerts(store) == stored_alerts("unbroken")
    assert list(map(json.loads, dict.fromkeys(printed.splitlines()))) == stored_alerts(store)


@pytest.mark.parametrize("has_checkpoint", [True, False])
def test_a_restart_has_the_same_topics_alerts_and_commands(store, has_checkpoint):
    with Jetstream(EVENTS[:300]) as server:
        with following(server, store, with_workspace=True) as monitor:
            run_to(monitor, 300)
            monitor.subject.workspace.toggle_word("watch", "train")
            server.events += [commit(stream()[299].created_at, URIS[290]), *EVENTS[300:]]
            run_to(monitor, len(URIS))
            before, alerts = monitor.subject.engine.snapshot(), stored_alerts(store)
            monitor._is_sound = has_checkpoint
        with following(server, store) as monitor:
            assert monitor.subject.engine.snapshot() == before
        with following(server, store, with_workspace=True) as monitor:
            assert monitor.subject.engine.snapshot() == before
            archive, topic = monitor.subject.workspace.archive, before.topics[0]
            assert len(archive.places(topic.id)) == topic.signals.size
    assert "watch" in {alert["kind"] for alert in alerts}
    assert stored_alerts(store) == alerts


def test_other_settings_rebuild_the_topics_and_raise_no_old_alerts(store):
    with Jetstream(EVENTS) as server:
        with following(server, store) as monitor:
            run_to(monitor, len(URIS))
        alerts = stored_alerts(store)
        with following(server, store, "--major-posts", "10") as monitor:
            snapshot = monitor.subject.engine.snapshot()
            assert "rebuilt" in monitor.health.notices()[-1]
    assert (snapshot.posts, snapshot.scales.major_posts) == (len(URIS), 10)
    assert stored_alerts(store) == alerts


def test_the_default_store_is_private_and_refuses_a_second_writer_or_another_source(tmp_path):
    with Jetstream(EVENTS[:1]) as server:
        with monitoring("bluesky", "--url", server.url) as monitor:
            run_to(monitor, 1)
            store = monitor.log.database.path
            assert store.parent == tmp_path / "data" / "tdt"
            assert {stat.S_IMODE(path.stat().st_mode) for path in store.parent.iterdir()} == {0o600}
            with pytest.raises(TdtError, match="another monitor is writing"), following(server, store):
                pass
        with (
            pytest.raises(TdtError, match="holds bluesky, not x"),
            monitoring("x", "--url", server.url, "--track", "bus", "--store", store),
        ):
            pass


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (os.mkdir, "not a regular file"),
        (lambda path: path.write_text("id,text\n" * 100), "not a tdt store"),
        (lambda path: sqlite3.connect(path).execute("CREATE TABLE theirs (a)").connection.close(), "another program"),
    ],
)
def test_what_is_not_a_store_is_refused_and_left_alone(store, make, cause):
    make(store)
    before = store.stat()
    with Jetstream() as server, pytest.raises(TdtError, match=cause), following(server, store):
        pass
    assert (store.stat().st_mode, store.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_deletions_act_on_alerts_where_they_came_however_the_stream_is_batched():
    entries = []
    for post in stream():
        entries += [post, Removal((post.id,))]

    def words(size):
        subject, alerts = Subject(Engine(override(Config(), {"major": {"posts": 20}}, "tests"))), []
        for at in range(0, len(entries), size):
            assert [entry for _, entry in subject.play(entries[at : at + size], alerts)] == entries[at : at + size]
        return [alert.words for alert in alerts]

    assert words(1) == words(len(entries)) != []


def test_the_store_replays_while_it_is_being_written(store, capsys):
    with Jetstream(EVENTS[:300]) as server, following(server, store) as monitor:
        run_to(monitor, 300)
        followed = iter(Recording([store], follow=True))
        assert len(next(followed).posts) == 300
        server.events += [*EVENTS[300:], commit(stream()[-1].created_at, URIS[-1])]
        run_until(monitor, lambda: select(store, "SELECT id FROM log WHERE deleted"))
        batch = next(followed)
        assert (len(batch.posts), batch.deletions[0].post_id) == (299, URIS[-1])

        assert main(["convert", str(store)]) == 0
        assert [json.loads(line)["id"] for line in capsys.readouterr().out.splitlines()] == URIS[:-1]
        followed.close()


def test_old_posts_leave_the_store_the_checkpoint_and_the_screen_and_alerts_stay(store, monkeypatch):
    with Jetstream(EVENTS) as server:
        with following(server, store) as monitor:
            run_to(monitor, len(URIS))
        alerts = stored_alerts(store)
        server.events.clear()
        monkeypatch.setattr(retention, "time", SimpleNamespace(time=lambda: time.time() + 7 * 86400 - 60))
        for _ in range(2):
            with following(server, store) as monitor:
                monitor.step()
                assert monitor.subject.engine.kept_posts() == []
                assert monitor.subject.engine.snapshot().posts == len(URIS)
    assert stored_ids(store) == []
    assert stored_alerts(store) == alerts
    assert stream()[-1].text.encode() not in every_byte(store)


def test_the_oldest_posts_go_once_the_store_is_too_large(store, configure):
    configure("[live]\nmost_megabytes = 1")
    uris = [f"at://did:plc:ann/{POST}/{number}" for number in range(3000)]
    events = [commit(START + timedelta(seconds=at), uri, {"text": "long " * 150}) for at, uri in enumerate(uris)]
    with Jetstream(events) as server, following(server, store) as monitor:
        run_to(monitor, len(uris))
    kept = stored_ids(store)
    assert kept == uris[-len(kept) :]
    assert 600_000 < select(store, "SELECT total(length(entry)) FROM log")[0] < 1_000_000


def test_a_full_disk_is_reported_and_reading_resumes_with_nothing_lost(store):
    with Jetstream(EVENTS[:100]) as server, following(server, store) as monitor:
        run_to(monitor, 100)
        monitor.log.value("PRAGMA max_page_count = 1")
        server.events += EVENTS[100:]
        run_until(monitor, lambda: "disk is full" in monitor.health.trouble)
        assert stored_ids(store) == URIS[: stored_count(store)]

        monitor.log.value("PRAGMA max_page_count = 1000000")
        monitor._retry_at = 0
        run_until(monitor, lambda: stored_count(store) == len(URIS) and not monitor.health.trouble)
        assert monitor.subject.engine.snapshot().posts == len(URIS)
        assert len(stored_alerts(store)) == len(monitor.subject.engine.snapshot().alerts)


@pytest.mark.parametrize("seed", range(10))
def test_what_is_admitted_does_not_depend_on_the_batches(tmp_path, seed):
    dice = random.Random(seed)
    posts = [Post(START, f"text {n}", f"p{n}") for n in range(15)]
    posts += [Post(START, "", f"r{n}", retweet_of=f"p{dice.randrange(15)}") for n in range(25)]
    events = dice.choices([*posts, *posts, *(Deletion(START, post.id) for post in posts)], k=120)

    def admitted(size):
        log, entries = Log(Database(tmp_path / f"{size}.sqlite")), []
        log.create("test")
        log.value("PRAGMA synchronous = OFF")
        admission = Admission(log, keeps_bare_reposts=bool(seed % 2), profile=ProfileSettings())
        for at in range(0, len(events), size):
            some = list(admission.admit(events[at : at + size]))
            with log.database.transaction() as connection:
                log.append(connection, [(0, entry) for entry in some])
            entries += some
        log.database.close()
        return [sorted(entry.post_ids) if isinstance(entry, Removal) else entry for entry in entries]

    assert admitted(1) == admitted(7) == admitted(120)
