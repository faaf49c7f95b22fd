"""Time the dashboard through a pseudo-terminal, against `tdt analyze` and a bare Textual app, in one run. Linux only.

python benchmarks/dashboard.py FOLDER    # FOLDER holds streams/london.jsonl.gz and streams/agency.jsonl.gz
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

RUNS = 3
TDT = sys.executable, "-m", "tdt_tui"
BARE_APP = """
from textual.app import App
from textual.widgets import Label
class Bare(App):
    BINDINGS = [("q", "quit")]
    def compose(self):
        yield Label("Overview")
Bare().run()
"""


class Terminal:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        self._own, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
        self.output, self.started = b"", time.perf_counter()
        self.process = subprocess.Popen(command, stdin=other, stdout=other, stderr=other, env=environment)
        os.close(other)

    def type(self, keys: str) -> None:
        self.output, self.started = b"", time.perf_counter()
        os.write(self._own, keys.encode())

    def until(self, text: str, patience: float = 180) -> float:
        """Seconds from the start, or the latest keys, until the text is painted."""
        while text.encode() not in self.output:
            if time.perf_counter() - self.started > patience:
                raise TimeoutError(f"{text!r} never appeared")
            self._read(0.05)
        return time.perf_counter() - self.started

    def wait(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            self._read(left)

    def quit(self) -> float:
        self.type("q")
        with suppress(OSError):  # The terminal closes as the process ends.
            self.wait(10)
        return time.perf_counter() - self.started

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _read(self, seconds: float) -> None:
        if select.select([self._own], [], [], seconds)[0]:
            self.output += os.read(self._own, 1 << 16)


@contextmanager
def terminal(*command: object, is_cold: bool = False) -> Iterator[Terminal]:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_DATA_HOME": folder}
        opened = Terminal(list(map(str, command)), environment | ({"XDG_CACHE_HOME": folder} if is_cold else {}))
        try:
            yield opened
        finally:
            opened.process.kill()
            opened.process.wait()


def analyze(path: Path) -> float:
    started = time.perf_counter()
    subprocess.run([*TDT, "analyze", path], check=True, capture_output=True)
    return time.perf_counter() - started


def first_frame(*command: object, is_cold: bool = False) -> float:
    with terminal(*command, is_cold=is_cold) as screen:
        return screen.until("Overview")


def replay(path: Path) -> float:
    with terminal(*TDT, "replay", path, "--speed", "max") as screen:
        return screen.until("ENDED")


def key_times(screen: Terminal, most: int) -> list[float]:
    """Each is a cursor move followed by `b`, whose message tells this repaint from those that the stream causes."""
    times: list[float] = []
    while len(times) < most and b"ENDED" not in screen.output:
        screen.type("kb" if len(times) % 2 else "jb")
        times.append(1000 * screen.until(f"bell is {'off' if len(times) % 2 else 'on'}"))
        screen.wait(0.07)
    return times


def main() -> None:
    london, agency = (Path(sys.argv[1], "streams", f"{name}.jsonl.gz") for name in ("london", "agency"))
    replay(agency)  # Compiles whatever is not cached.

    runs = [
        (
            first_frame(sys.executable, "-c", BARE_APP),
            first_frame(*TDT, "replay", london),
            first_frame(*TDT, "replay", london, is_cold=True),
        )
        for _ in range(RUNS)
    ]
    bare, warm, cold = map(median, zip(*runs, strict=True))
    print(f"first frame: {warm:.2f} s, {warm / bare:.2f}x a bare app's; before compilation {cold / bare:.2f}x")

    headless, shown = map(median, zip(*((analyze(london), replay(london)) for _ in range(RUNS)), strict=True))
    print(f"london: analyze {headless:.2f} s, replay {shown:.2f} s, {headless / shown:.0%} of headless speed")

    busy: list[float] = []
    for _ in range(RUNS):
        with terminal(*TDT, "replay", london, "--speed", "max") as screen:
            screen.until("by heat")
            busy += key_times(screen, 1000)
    with terminal(*TDT, "replay", london) as screen:
        screen.until("by heat")
        screen.type("t+9d\r")
        screen.until("PAUSED")
        screen.wait(1)
        idle = median(key_times(screen, 30))
        screen.wait(5)
        before = screen.processor_seconds()
        screen.wait(4)
        print(f"paused: {(screen.processor_seconds() - before) / 4:.1%} of a core; q leaves in {screen.quit():.2f} s")
    print(
        f"key to repaint: idle {idle:.1f} ms; at full speed {median(busy):.1f} ms ({median(busy) / idle:.1f}x), "
        f"95th percentile {quantiles(busy, n=20)[-1]:.1f} ms, over {len(busy)} keys"
    )

    whole, seeks = median(analyze(agency) for _ in range(RUNS)), []
    with terminal(*TDT, "replay", agency) as screen:
        screen.until("by heat")
        for place, sign in (("end", "ENDED"), ("-1h", "PAUSED"), ("end", "ENDED"), ("-40d", "PAUSED")):
            screen.type(f"t{place}\r")
            seeks.append(screen.until(sign))
            screen.wait(0.5)
    print(f"agency: analyze {whole:.2f} s, slowest seek {max(seeks):.2f} s ({max(seeks) / whole:.2f}x)")


if __name__ == "__main__":
    main()
