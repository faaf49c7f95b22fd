import json
from contextlib import closing
from datetime import timedelta

import msgspec
import pytest

from tdt_tui import Engine, Post
from tdt_tui.cli.main import main
from tdt_tui.driver.frames import Wish
from tdt_tui.driver.workspace import Workspace
from tdt_tui.sources.simulator import START, incidents
from tdt_tui.store.database import Database
from tdt_tui.store.marks import Marks
from tests.triage.conftest import CONFIG


@pytest.fixture
def workspace(tmp_path):
    with closing(Database(tmp_path / "store.sqlite")) as database:
        yield Workspace(Engine(CONFIG), Marks(database, str(tmp_path / "posts.jsonl")), lambda command: None)


def between(posts, start, end):
    return [post for post in posts if start <= (post.created_at - START) / timedelta(hours=1) < end]


def story(workspace, word, hours):
    rows = workspace.frame(Wish(since=START + timedelta(hours=hours))).shift
    return next((row for row in rows if word in row.main.title), None)


def test_a_story_is_unanswered_until_we_post_in_it(workspace, posts):
    workspace.feed(between(posts, 0, 33))
    scandal = story(workspace, "Marrowby", 12)
    assert (scandal.level, scandal.is_opened, scandal.is_unanswered, scandal.answer) == ("page", True, True, None)
    assert story(workspace, "Marrowby", 28).news == "turned"
    assert story(workspace, "Marrowby", 31).news == ""  # It is still listed, as unanswered.
    assert story(workspace, "MindTheStep", 12) is None
    assert not story(workspace, "MindTheStep", 0).is_unanswered

    workspace.feed(between(posts, 33, 35))
    answer = story(workspace, "Marrowby", 12).answer
    assert answer.created_at == START + timedelta(hours=incidents.ANSWER)
    assert story(workspace, "Marrowby", 31) is None
    assert workspace.frame(Wish(topic=scandal.main.alert.topic)).selected_row.answer == answer
    workspace.delete([answer.id])
    assert story(workspace, "Marrowby", 31).is_unanswered


def test_a_reply_answers_wherever_it_falls_but_a_retweet_of_a_critic_does_not(workspace, posts):
    workspace.feed(early := between(posts, 0, 24))
    critic, now = next(post for post in early if post.author == "CreekKeeper"), early[-1].created_at
    workspace.feed([Post(now, f"RT @CreekKeeper: {critic.text}", "a", "OstrelHelp", retweet_of=critic.id)])
    assert story(workspace, "Marrowby", 12).answer is None
    workspace.feed([reply := Post(now, "It is so", "b", "OstrelHelp", reply_to=critic.id)])
    assert story(workspace, "Marrowby", 12).answer == reply


def test_the_report_carries_notes_from_an_earlier_run(workspace, posts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    workspace.feed(early := between(posts, 0, 30))
    workspace.write_on("note", story(workspace, "Marrowby", 12).main.alert.topic, "Legal has it")
    (tmp_path / "posts.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(early))
    (tmp_path / "config.toml").write_text('[profile]\naccounts = ["OstrelTransit"]')
    assert main(["handover", "posts.jsonl", "--since", "20:00", "--store", "store.sqlite", "-o", "out.json"]) == 0
    report = json.loads((tmp_path / "out.json").read_text())
    (scandal,) = (row for row in report["stories"] if row["note"])
    assert report["since"] == "2026-03-02T20:00:00Z"
    assert "Marrowby" in scandal["story"]
    assert (scandal["note"], scandal["our_latest"]) == ("Legal has it", "none seen")
    assert main(["handover", "posts.jsonl", "--since", "soon"]) == 1
    assert "not a time" in capsys.readouterr().err
