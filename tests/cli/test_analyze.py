import json
import os
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from tdt_tui.cli.main import main

SAMPLE = Path(__file__).parents[2] / "sample_streams/morning.jsonl"


def rows(text):
    return [json.loads(line) for line in text.splitlines()]


def test_assignments_and_alerts_follow_the_contract(tmp_path, capsys):
    assignments, alerts = tmp_path / "assignments", tmp_path / "alerts"
    assert main(["analyze", str(SAMPLE), "--assignments", str(assignments), "--alerts", str(alerts)]) == 0
    times = {post["id"]: datetime.fromisoformat(post["created_at"]) for post in rows(SAMPLE.read_text())}
    assigned = rows(assignments.read_text())
    assert [row["id"] for row in assigned] == list(times)
    assert all(set(row) == {"id", "topic", "topic_at_arrival", "theme"} for row in assigned)
    raised = rows(alerts.read_text())
    assert "major" in [alert["kind"] for alert in raised]
    for alert in raised:
        assert {"topic", "probability", "words"} <= set(alert)
        assert {f"f{number}" for number in range(1, 7)} <= set(alert["signals"])
        assert 0 < len(alert["post_ids"]) <= 20
        assert max(map(times.get, alert["post_ids"])) <= datetime.fromisoformat(alert["time"])
    assert f"{len(times):,} posts" in capsys.readouterr().out


def test_a_pipe_gives_what_the_file_gives(capsysbinary):
    main(["analyze", str(SAMPLE), "--assignments", "-"])
    command = [sys.executable, "-m", "tdt_tui", "analyze", "-", "--assignments", "-"]
    piped = subprocess.run(command, input=SAMPLE.read_bytes(), capture_output=True, check=True)
    assert piped.stdout == capsysbinary.readouterr().out


@pytest.mark.parametrize(("content", "message"), [(None, "No such file"), ("", "empty"), ("\n\n", "empty")])
def test_a_missing_or_empty_file_gets_one_line_and_spares_earlier_results(tmp_path, capsys, content, message):
    path, alerts = tmp_path / "posts.jsonl", tmp_path / "alerts"
    alerts.write_text("earlier")
    if content is not None:
        path.write_text(content)
    assert main(["analyze", str(path), "--alerts", str(alerts)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line.replace(str(tmp_path), "") and "posts.jsonl" in line
    assert alerts.read_text() == "earlier"


def test_a_broken_line_is_skipped_and_reported_by_number(tmp_path, capsys):
    lines = SAMPLE.read_text().splitlines()[:50]
    lines[16] = lines[16][:40]
    (tmp_path / "posts.jsonl").write_text("\n".join(lines))
    assert main(["analyze", str(tmp_path / "posts.jsonl")]) == 0
    out, err = capsys.readouterr()
    assert "49 posts" in out
    assert "17" in err.replace(str(tmp_path), "")


def test_post_text_cannot_drive_the_terminal(tmp_path, capsys):
    post = {"created_at": "2026-03-02T07:00:00Z", "text": "Marigold\x1b[2Jferry [/] \x9b31m \u202eaground"}
    (tmp_path / "posts.jsonl").write_text("".join(json.dumps({**post, "id": str(n)}) + "\n" for n in range(5)))
    assert main(["analyze", str(tmp_path / "posts.jsonl")]) == 0
    out = capsys.readouterr().out
    assert "Marigold" in out
    assert not set(out) & set("\x1b\x9b\u202e")


def test_an_input_is_never_written_over(tmp_path, capsys):
    path = tmp_path / "posts.jsonl"
    path.write_bytes(SAMPLE.read_bytes())
    assert main(["analyze", str(path), "--assignments", str(path)]) == 1
    assert "also an input" in capsys.readouterr().err
    assert path.read_bytes() == SAMPLE.read_bytes()


def test_a_failed_run_leaves_no_empty_result_behind(tmp_path):
    (tmp_path / "posts.jsonl").write_bytes(bytes(range(256)) * 20)
    assert main(["analyze", str(tmp_path / "posts.jsonl"), "--report", str(tmp_path / "report.html")]) == 1
    assert not (tmp_path / "report.html").exists()


def test_a_run_without_alerts_still_writes_their_file(tmp_path):
    (tmp_path / "posts.jsonl").write_text(SAMPLE.read_text().splitlines()[0])
    assert main(["analyze", str(tmp_path / "posts.jsonl"), "--alerts", str(tmp_path / "alerts")]) == 0
    assert (tmp_path / "alerts").read_text() == ""


def test_a_full_disk_under_the_summary_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        run = subprocess.run([sys.executable, "-m", "tdt_tui", "analyze", SAMPLE], stdout=full, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (1, b"tdt: No space left on device\n")


@pytest.mark.parametrize(("name", "message"), [("a.txt", "must end in"), ("a.md", "exists"), ("no/a.md", "No such")])
def test_a_hand_over_refuses_its_output_before_reading_anything(tmp_path, capsys, name, message):
    (tmp_path / "a.md").write_text("earlier")
    assert main(["handover", str(tmp_path / "absent.jsonl"), "-o", str(tmp_path / name)]) == 1
    error = capsys.readouterr().err
    assert name in error and message in error


def test_the_summary_survives_a_locale_that_lacks_its_characters():
    posts = "".join(
        json.dumps({"created_at": "2026-03-02T07:00:00Z", "text": f"洪水 ferry {n}"}) + "\n" for n in range(5)
    )
    command, environment = (
        [sys.executable, "-m", "tdt_tui", "analyze", "-"],
        os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    run = subprocess.run(command, input=posts.encode(), env=environment, capture_output=True, check=True)
    assert b"??" in run.stdout and b"ferry" in run.stdout
