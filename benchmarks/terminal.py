"""Run a Python process on a pseudo-terminal of 160 by 48, type at it, and time what it paints."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from measuring import ROOT, Cost, megabytes, processor_seconds, python

_QUIET = 0.13  # Longer than the dashboard takes to notice a change in its feed.
_BUSY_SECONDS = 0.015  # Of the processor, within a quiet spell: more than one tick of its clock.


class Terminal:
    def __init__(self, command: list[str], environment: dict[str, str], folder: str) -> None:
        self._own, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
        self.output = b""
        self._started = self._painted = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=other, stdout=other, stderr=other, env=environment, cwd=folder)
        os.close(other)

    def type(self, keys: str) -> None:
        self.output = b""
        self._started = self._painted = time.perf_counter()
        os.write(self._own, keys.encode())

    def until(self, text: str, patience: float = 240) -> float:
        """Seconds from the start, or the latest keys, until the text is painted."""
        while text.encode() not in self.output:
            if time.perf_counter() - self._started > patience:
                raise TimeoutError(f"{text!r} never appeared")
            self._read(0.05)
        return self._painted - self._started

    def until_still(self) -> float:
        """Seconds from the latest keys to the last paint before the process falls idle."""
        while True:
            before = processor_seconds(self.process.pid)
            if not self._read(_QUIET) and processor_seconds(self.process.pid) - before < _BUSY_SECONDS:
                return self._painted - self._started

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def share_of_core(self, seconds: float) -> float:
        before = processor_seconds(self.process.pid)
        self.wait(seconds)
        return (processor_seconds(self.process.pid) - before) / seconds

    def cost_until(self, text: str) -> Cost:
        return Cost(self.until(text), processor_seconds(self.process.pid), megabytes(self.process.pid))

    def quit(self) -> float:
        self.type("q")
        self.drain()
        return time.perf_counter() - self._started

    def drain(self) -> None:
        """Drop what is painted until the process ends, which closes the terminal."""
        with suppress(OSError):
            while os.read(self._own, 1 << 16):
                pass

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._own)

    def _read(self, seconds: float) -> bool:
        if not select.select([self._own], [], [], seconds)[0]:
            return False
        self.output += os.read(self._own, 1 << 16)
        self._painted = time.perf_counter()
        return True


@contextmanager
def terminal(*arguments: object, is_cold: bool = False) -> Iterator[Terminal]:
    """Its marks and exports go to a folder of its own. A cold one has no compiled code."""
    with TemporaryDirectory() as folder:
        settings = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "PYTHONPATH": str(ROOT)}
        folders = dict.fromkeys(["XDG_DATA_HOME"] + ["XDG_CACHE_HOME"] * is_cold, folder)
        opened = Terminal(python(*arguments), os.environ | settings | folders, folder)
        try:
            yield opened
        finally:
            opened.close()
