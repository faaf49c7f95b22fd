"""A recording's deletion notices act at their time, wherever its batches happen to end."""

import json
import random
import time
from contextlib import closing
from datetime import timedelta
from math import inf

import msgspec
import pytest

from tdt_tui.cli.main import main
from tdt_tui.config import Config, override
from tdt_tui.driver.player import Player
from tdt_tui.posts import Post
from tdt_tui.sources import recording
from tdt_tui.sources.simulator import START
from tdt_tui.store.database import Database
from tdt_tui.store.marks import Marks

MAJOR = {"posts": 20, "span": "6h"}
WORDS = "harbour cancelled storm queue refund pier stranded engine crossing timetable tickets captain"


@pytest.fixture
def path(tmp_path):
    """The first nineteen posts of a story name a quokka, and are deleted just before the twentieth."""
    records, dice = [], random.Random(0)
    for number in range(40):
        text = " ".join(["quokka"] * (number < 19) + ["ferry", *dice.sample(WORDS.split(), 4)])
        post = Post(START + timedelta(minutes=number), text, str(number + 1), f"user{number}")
        records.append(post if number < 1 else msgspec.structs.replace(post, reply_to="1"))
    milliseconds = str(int((START + timedelta(minutes=18.5)).timestamp() * 1000))
    records += [{"delete": {"status": {"id_str": str(n)}, "timestamp_ms": milliseconds}} for n in range(1, 20)]
    (path := tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(records))
    return path


def analyzed(path, capsys):
    assert main(["analyze", str(path), "--alerts", "-", "--major-posts", "20", "--major-span", "6h"]) == 0
    return list(map(json.loads, capsys.readouterr().out.splitlines()))


def test_an_alert_takes_no_words_from_deleted_posts_at_any_batch_size(path, capsys, monkeypatch):
    alerts = analyzed(path, capsys)
    assert alerts[-1]["kind"] == "major"
    assert "ferry" in " ".join(alerts[-1]["words"])
    assert "quokka" not in " ".join(alerts[-1]["words"])
    for size in (1, 7):
        monkeypatch.setattr(recording, "BATCH_POSTS", size)
        assert analyzed(path, capsys) == alerts


def test_a_replay_at_full_speed_has_the_same_words(path, capsys, tmp_path):
    config = override(Config(), {"major": MAJOR}, "tests")
    with closing(Database(tmp_path / "marks")) as database:
        player = Player("test", recording.Recording([path]), config, Marks(database, "test"), speed=inf)
        player.start()
        while player.status.phase not in ("ended", "failed"):
            time.sleep(0.01)
        alerts = player.ask(lambda workspace: workspace.engine.snapshot().alerts).result()
        player.stop()
    assert [list(alert.words) for alert in alerts] == [alert["words"] for alert in analyzed(path, capsys)]
