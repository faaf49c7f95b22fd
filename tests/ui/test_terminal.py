"""The real command, in a real terminal."""

import os
import select
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tdt_tui.cli.main import main

pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample_streams" / "morning.jsonl"
TDT = f'"{sys.executable}" -m tdt_tui'


def environment_in(folder):
    return os.environ | {"XDG_DATA_HOME": str(folder), "TERM": "xterm", "PYTHONPATH": str(ROOT)}


def run_in_terminal(command, folder, wait_for="", keys=""):
    """Return the exit code, the output, and whether the terminal was left as it was found."""
    own, other = pty.openpty()
    termios.tcsetwinsize(other, (24, 80))
    before, output = termios.tcgetattr(own), b""
    # The first terminal that the leader of a session opens becomes its /dev/tty.
    script = f"exec <>{os.ttyname(other)} >&0 2>&0; {command}"
    with subprocess.Popen(
        ["sh", "-c", script], env=environment_in(folder), cwd=folder, start_new_session=True, pass_fds=[other]
    ) as process:
        os.close(other)
        try:
            with suppress(OSError):
                while select.select([own], [], [], 240)[0] and (more := os.read(own, 1 << 16)):
                    output += more
                    if keys and wait_for.encode() in output:
                        os.write(own, keys.encode())
                        keys = ""
            return process.wait(30), output.decode(), termios.tcgetattr(own) == before
        finally:
            process.kill()
            os.close(own)


def test_piped_posts_leave_the_keyboard_live(tmp_path):
    command = f'(cat "{SAMPLE}"; echo broken) | {TDT} replay - --speed max'
    code, output, is_restored = run_in_terminal(command, tmp_path, "ENDED", "q")
    assert (code, is_restored) == (0, True)
    assert "skipped 1 broken record" in output.rpartition("\x1b[?1049l")[2]


def test_ctrl_c_leaves_the_demo(tmp_path):
    code, output, is_restored = run_in_terminal(f"{TDT} demo", tmp_path, "Overview", "\x03")
    assert (code, is_restored) == (0, True)
    assert "\x1b[?1049l" in output


def test_it_ends_with_its_terminal_even_when_no_signal_says_so(tmp_path):
    own, other = pty.openpty()
    termios.tcsetwinsize(other, (24, 80))
    streams, output = dict.fromkeys(["stdin", "stdout", "stderr"], other), b""
    command = [sys.executable, "-m", "tdt_tui", "demo"]
    with subprocess.Popen(command, env=environment_in(tmp_path), cwd=tmp_path, **streams) as process:
        os.close(other)
        try:
            while b"Overview" not in output:
                output += os.read(own, 1 << 16)
            os.close(own)
            assert process.wait(30) == 129
        finally:
            process.kill()


def test_an_empty_file_gets_one_line(tmp_path):
    (tmp_path / "empty.jsonl").touch()
    code, output, _ = run_in_terminal(f"{TDT} replay empty.jsonl", tmp_path)
    assert code == 1
    assert output.count("tdt: ") == 1
    assert "empty.jsonl" in output.rpartition("tdt: ")[2]


def test_without_a_terminal_it_points_to_analyze():
    done = subprocess.run([sys.executable, "-m", "tdt_tui", "demo"], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 1
    assert "tdt analyze" in done.stderr


def test_the_first_frame_needs_nothing_heavy():
    script = "import sys, tdt_tui.cli.replay, tdt_tui.driver.player, tdt_tui.ui.app; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT).stdout.split()
    assert "textual" in modules
    assert not {"numpy", "numba", "sklearn"} & set(modules)


def test_analyze_writes_the_report(tmp_path):
    report, alerts = tmp_path / "report.html", tmp_path / "alerts.jsonl"
    assert main(["analyze", str(SAMPLE), "--report", str(report), "--alerts", str(alerts)]) == 0
    page = report.read_text("utf-8")
    assert page.count('<span class="emerging">emerging') == alerts.read_text("utf-8").count('"kind":"emerging"') > 0
    assert "<section><h3" in page
