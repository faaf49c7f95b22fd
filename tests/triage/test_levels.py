import json
from datetime import UTC, datetime, timedelta

import msgspec
import pytest

from tdt_tui.cli.main import main
from tdt_tui.config import NotifySettings, override
from tdt_tui.outputs.notify import notifier
from tdt_tui.outputs.notify.destinations import configured
from tdt_tui.outputs.notify.notices import message_of, notice_of, with_headlines
from tdt_tui.outputs.notify.timetable import Timetable
from tdt_tui.store.alerts import StoredAlerts
from tdt_tui.store.database import Database
from tests.live.standins.server import Receiver


def settings(**changes):
    return override(NotifySettings(), changes, "test")


def at(text):
    return datetime.fromisoformat(f"2026-07-{text}Z")


@pytest.mark.parametrize(
    ("level", "raised", "now", "is_due"),
    [
        ("page", "01T02:00", "01T02:00", True),
        ("desk", "01T20:59", "01T20:59", True),
        ("desk", "01T21:00", "01T21:00", False),
        ("desk", "01T21:00", "02T05:59", False),
        ("desk", "01T21:00", "02T06:00", True),
        ("digest", "01T06:00", "01T06:59", False),
        ("digest", "01T06:00", "01T07:00", True),
        ("digest", "01T07:01", "02T06:59", False),
        ("digest", "01T07:01", "03T03:00", True),
    ],
)
def test_each_level_keeps_its_hours_in_the_local_zone(level, raised, now, is_due):
    timetable = Timetable(settings(time_zone="Europe/London", desk={"quiet_hours": "22:00-07:00"}))
    assert timetable.is_due(level, at(raised), at(now)) == is_due


def test_quiet_hours_hold_back_the_desk_but_not_a_page_and_lose_nothing(alerts, tmp_path, monkeypatch):
    monkeypatch.setattr("tdt_tui.outputs.notify.destinations.Webhook.spacing", 0)
    desk, page = (next(alert for alert in alerts if alert.level == level) for level in ("desk", "page"))
    now, database = datetime.now(UTC), Database(tmp_path / "store.sqlite")
    quiet = {"quiet_hours": f"{now - timedelta(hours=1):%H:%M}-{now + timedelta(hours=1):%H:%M}"}
    with Receiver() as receiver:
        for hours, raised, received in ((quiet, [desk, page], ["page"]), ({}, [], ["page", "desk"])):
            destinations = configured(settings(webhooks=[receiver.url], desk=hours))
            sender = notifier.Notifier(destinations, StoredAlerts(database), lambda ids: {})
            with database.transaction() as connection:
                for alert in raised:
                    StoredAlerts.add(connection, *notice_of(alert, "test"), sender.keys_for(alert))
            sender.start()
            sender.close(None)
            assert [sent["level"] for sent in receiver.received] == received
    database.close()


def test_each_level_goes_to_its_own_destination_with_the_headline(posts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tdt_tui.outputs.notify.destinations.Webhook.spacing", 0)
    (tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(posts[:4500]))
    with Receiver() as pager, Receiver() as mail:
        (tmp_path / "config.toml").write_text(
            f'[profile]\naccounts = ["OstrelTransit"]\n'
            f'[notify.page]\nwebhooks = ["{pager.url}"]\n[notify.digest]\nwebhooks = ["{mail.url}"]'
        )
        assert main(["analyze", "posts.jsonl", "--notify"]) == 0
    assert [{sent["level"] for sent in receiver.received} for receiver in (pager, mail)] == [{"page"}, {"digest"}]
    texts = {post.id: post.text for post in posts}
    assert all(sent["headline"] == texts[sent["headline_id"]] for sent in pager.received)
    assert "Marrowby" in "".join(sent["text"] for sent in pager.received)


@pytest.mark.parametrize(
    ("source", "link", "texts", "is_quoted"),
    [
        ("bluesky", "https://bsky.app/profile/a/post/b", {"1": "@everyone a <b>leak</b>"}, True),
        ("bluesky", "https://bsky.app/profile/a/post/b", {}, False),  # It has been deleted.
        ("x", None, {"1": "a leak"}, False),
        ("kafka", "https://x.com/i/web/status/1", {"1": "a leak"}, False),
    ],
)
def test_a_post_is_quoted_as_plain_text_and_only_where_it_may_be(alerts, source, link, texts, is_quoted):
    fields = json.loads(notice_of(alerts[0], source).json) | {"link": link, "headline_id": "1", "words": []}
    (notice,) = with_headlines([json.dumps(fields)], lambda ids: texts)
    body = message_of([notice]).body
    assert ("leak" in notice, "leak" in body) == (is_quoted, is_quoted)
    assert (link or "") in body
    assert not set("@<") & set(body)
