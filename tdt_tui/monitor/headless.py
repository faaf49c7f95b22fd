"""A monitor with no screen: alerts go to standard output, and changes of health to standard error."""

import re
import signal
import sys
import time
from functools import cache

from tdt_tui.durations import MINUTE, format_duration
from tdt_tui.engine.warming import COMPILING, load_kernels, when_compiling
from tdt_tui.monitor.monitor import Monitor
from tdt_tui.outputs.notify.destinations import Printer
from tdt_tui.outputs.safe_text import safe_text

_REPORT_SECONDS = 10 * MINUTE


def run_headless(monitor: Monitor, printer: Printer) -> None:
    """Until SIGTERM, Ctrl+C or a failure."""
    with when_compiling(cache(lambda: _say(COMPILING))):
        load_kernels()
    stopping, source = monitor.source.stopping, monitor.source
    for number in signal.SIGTERM, signal.SIGINT:
        signal.signal(number, lambda *_: stopping.set())
    _say(f"reading {source.name} into {monitor.log.database.path}")
    told: set[str] = set()
    report_at = time.monotonic() + _REPORT_SECONDS
    try:
        monitor.open()
        while not stopping.is_set() and not printer.is_closed:
            time.sleep(monitor.step())
            told = _tell_news(monitor, told)
            if time.monotonic() > report_at:
                report_at += _REPORT_SECONDS
                _say(_summary(monitor))
    finally:
        monitor.close()
    _say(f"stopped: {_summary(monitor)}")


def _tell_news(monitor: Monitor, told: set[str]) -> set[str]:
    """A line whose figures alone have changed is no news."""
    lines = ["connected"] * monitor.source.is_connected + monitor.health.notices()
    by_gist = {line if line.startswith("last gap") else re.sub(r"\d[\d,.]*", "0", line): line for line in lines}
    for gist, line in by_gist.items():
        if gist not in told and line != monitor.source.failure:
            _say(line)
    return set(by_gist)


def _summary(monitor: Monitor) -> str:
    health = monitor.health
    lag = [] if health.lag is None else [f"lag {format_duration(health.lag)}"]
    return "; ".join([f"{health.posts:,} posts", *lag, f"{health.gaps:,} gaps", *health.notices()])


def _say(line: str) -> None:
    sys.stderr.write(f"tdt: {safe_text(line)}\n")
    sys.stderr.flush()
