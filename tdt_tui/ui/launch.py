"""Take over the terminal, run the dashboard, and leave cleanly."""

import os
import sys
import threading
from pathlib import Path

from tdt_tui.config import DashboardSettings
from tdt_tui.driver.feed import Feed
from tdt_tui.errors import TdtError
from tdt_tui.outputs.safe_text import safe_text
lazy from tdt_tui.ui.app import Dashboard

_SWITCH_INTERVAL = 0.001  # How long the engine's Python may keep a key waiting.
_HANG_UP_POLL = 0.5
_HUNG_UP = 129  # As a shell reports SIGHUP.


def need_terminal(instead: str = "tdt analyze") -> None:
    """Put the keyboard on descriptor 0. Call it after a piped recording has taken its own copy."""
    problem = TdtError(f"the dashboard needs a terminal; without one, use `{instead}`")
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        raise problem
    if not os.isatty(0):
        try:
            with Path("/dev/tty").open("rb") as keyboard:
                os.dup2(keyboard.fileno(), 0)
        except OSError:
            raise problem from None


def run_dashboard(feed: Feed, settings: DashboardSettings) -> int:
    """Return the exit code. If a thread is still compiling or reading, exit with it at once instead."""
    sys.setswitchinterval(_SWITCH_INTERVAL)
    app, has_left = Dashboard(feed, settings), threading.Event()
    threading.Thread(target=_end_with_terminal, args=[has_left], name="terminal").start()
    try:
        app.run()
    finally:
        has_left.set()
        has_stopped = feed.stop()
    for line in (*feed.status.notices, app.failure):
        if line:
            print(f"tdt: {safe_text(line)}", file=sys.stderr, flush=True)  # noqa: T201
    code = 1 if app.failure else app.return_code or 0
    if not has_stopped or any(thread.daemon for thread in threading.enumerate()):
        os._exit(code)  # Shutting the interpreter down under native code that is still running can crash.
    return code


def _end_with_terminal(has_left: threading.Event) -> None:
    """No SIGHUP comes under a parent such as make. Textual would then spin on the dead terminal for ever."""
    while not has_left.wait(_HANG_UP_POLL):
        if not os.isatty(0):
            os._exit(_HUNG_UP)
