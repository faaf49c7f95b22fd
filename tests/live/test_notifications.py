import json
import logging
from io import BytesIO
from pathlib import Path

import pytest

from tdt_tui.cli.main import main
from tdt_tui.engine.engine import Engine
from tdt_tui.errors import TdtError
from tdt_tui.outputs.notify import notifier
from tdt_tui.outputs.notify.notices import message_of
from tests.live.harness import ROOT, SMALL_MAJOR, every_byte, monitoring, run_to, run_until, stored_alerts, stream
from tests.live.standins.jetstream import Jetstream, events_of
from tests.live.standins.server import Receiver, status

EVENTS = list(events_of(stream()))
SECRET = "T000secretpath0123"


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setattr(notifier, "_FIRST_RETRY", 0.01)
    monkeypatch.setenv("HOOK_KEY", SECRET)
    with Receiver() as receiver:
        receiver.apprise = receiver.url.replace("http", "json")
        yield receiver


def following(server, store):
    return monitoring("bluesky", "--url", server.url, "--store", store, *SMALL_MAJOR)


def test_a_webhook_that_is_down_gets_each_alert_once_it_is_back_even_after_a_restart(
    store, configure, receiver, caplog
):
    caplog.set_level(logging.DEBUG)
    configure(f'[notify]\nwebhooks = ["{receiver.url}/{SECRET}"]')
    receiver.faults += [status(503)] * 1000
    with Jetstream(EVENTS) as server:
        with following(server, store) as monitor:
            run_until(monitor, lambda: monitor.health.posts == len(EVENTS) and len(receiver.requests) > 1)
            assert monitor.health.warnings() == ["could not notify webhook 1: it answered 503"]
        receiver.faults.clear()
        for _ in range(2):
            with following(server, store) as monitor:
                assert Engine.restore(BytesIO(monitor.log.checkpoint()[1])).config.notify.webhooks == ()
    alerts = stored_alerts(store)
    assert [{key: sent[key] for key in alerts[0]} for sent in receiver.received] == alerts
    assert receiver.requests[-1].headers["Idempotency-Key"] == alerts[-1]["id"]
    assert alerts[0]["link"].startswith("https://bsky.app/profile/did:plc:")
    assert all(
        sent["headline"] and "headline" not in kept for sent, kept in zip(receiver.received, alerts, strict=True)
    )
    assert main(["handover", str(store), "--since", "start", "-o", "handover.json", *SMALL_MAJOR]) == 0
    assert json.loads(Path("handover.json").read_text())["opened"] > 0
    assert SECRET not in caplog.text
    assert SECRET.encode() not in every_byte(store)


def test_alerts_that_wait_share_a_message_and_people_hear_that_the_monitor_stopped(store, configure, receiver):
    configure(f'[notify]\napprise = ["{receiver.apprise}/${{HOOK_KEY}}"]\nspacing = "1h"')
    with Jetstream(EVENTS) as server, pytest.raises(TdtError), following(server, store) as monitor:
        run_to(monitor, len(EVENTS))
        assert len(receiver.received) <= 1
        server.routes = []
        server.requests[0].drop()
        run_until(monitor, lambda: False)
    *messages, last = (message["message"] for message in receiver.received)
    assert len(messages) <= 2 < len(stored_alerts(store))
    assert all(alert["id"] in "".join(messages) for alert in stored_alerts(store)[:10])
    assert last.startswith("bluesky is not being read")
    assert receiver.requests[0].route == f"/{SECRET}"


def test_words_from_posts_cannot_ping_link_or_mark_up():
    words = ["<!channel>", "@everyone", "[a](http://evil.example)", "*b* _i_ `c`", "<b>&lt;", ":smile:", "\x1b[2J\n# h"]
    alert = {"id": "1", "source": "x", "time": "2026-03-02T07:00:00Z", "kind": "major", "link": None}
    title, body = message_of([json.dumps(alert | {"words": words, "reasons": words, "signals": {"size": 0}})])
    assert not set("<>@[]()*_`&#/\x1b") & set(title + body)
    assert "evil.example" not in title + body
    assert ":smile" not in title + body
    assert "everyone" in title


def test_the_test_message_reports_each_destination(configure, receiver, capsys):
    configure(f'[notify]\napprise = ["{receiver.apprise}/${{HOOK_KEY}}"]\nwebhooks = ["{receiver.url}/${{HOOK_KEY}}"]')
    assert main(["notify"]) == 0
    assert capsys.readouterr().out == "apprise 1 (JSON): sent\nwebhook 1: sent\n"
    assert [receiver.received[0]["title"], receiver.received[1]["kind"]] == ["tdt: test message", "test"]

    receiver.faults += [status(403), status(302, headers={"Location": receiver.url})]
    assert main(["notify"]) == 1
    first, second = capsys.readouterr().out.splitlines()
    assert "failed" in first and "403" in first and SECRET not in first
    assert second == "webhook 1: failed: it answered 302"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("", "nowhere to notify"),
        ('apprise = ["${NOT_SET}"]', "NOT_SET"),
        (f'apprise = ["nonsense://{SECRET}"]', "does not understand URL 1"),
        (f'apprise = "nonsense://{SECRET}"', "must be a list"),
        (f'webhooks = ["{SECRET}"]', "must begin with"),
    ],
)
def test_a_bad_destination_is_refused_without_being_shown(configure, capsys, settings, cause):
    configure(f"[notify]\n{settings}")
    assert main(["notify"]) == 1
    message = capsys.readouterr().err
    assert cause in message
    assert SECRET not in message


def test_a_replay_notifies_only_when_asked(configure, receiver, tmp_path):
    configure(f'[notify]\nwebhooks = ["{receiver.url}"]')
    command = ["analyze", str(ROOT / "sample_streams" / "morning.jsonl"), "--alerts", "alerts.jsonl", *SMALL_MAJOR]
    assert main(command) == 0
    assert not receiver.requests
    assert main([*command, "--notify"]) == 0
    assert len(receiver.received) == len((tmp_path / "alerts.jsonl").read_text().splitlines()) > 0
