"""Rows for the dashboard, driven through a pseudo-terminal."""

from collections.abc import Iterator
from statistics import median, quantiles

from measuring import TDT, cost
from table import TENFOLD, Bench, line
from terminal import Terminal, terminal

_BARE_APP = """
from textual.app import App
from textual.widgets import Label
class Bare(App):
    def compose(self):
        yield Label("Overview")
Bare().run()
"""
_ESCAPE, _ENTER = "\x1b", "\r"
# At the end of a stream, in this order. Keys before a slash lead up to the one that is timed.
_ACTIONS = {
    "pages": ["2", "3", "4", "6", "?", "1", _ENTER, _ESCAPE, ":", _ESCAPE],
    "moving": ["j", "k", "\x1b[6~", "\x1b[5~", "G", "g", "\t", "\x1b[Z"],
    "sorting, filter and search": ["s", "S", "/", "o", "n", _ENTER, f"5 /{'home' + _ENTER}", f"1 /{_ESCAPE}"],
    "marks": ["p", "m", "u", f"rName /{_ENTER}", f"Mhome /{_ENTER}", f"wschool /{_ENTER}"],
    "alerts": ["o", "3 /a", "A", "y", "x", ">", "<"],
    "view and export": ["1 /f", "f", "T", "2 /c", f"e /{_ENTER}", f"1R /{_ENTER}"],
    "time": [",", ".", "N", "n", f"t-2h /{_ENTER}", "-", "z"],
}
_KEY_NAMES = {_ESCAPE: "Esc", _ENTER: "Enter", "\x1b[6~": "PgDn", "\x1b[5~": "PgUp", "\t": "Tab", "\x1b[Z": "⇧Tab"}


def replay(bench: Bench) -> Iterator[str]:
    """The whole of a stream at full speed, and then every group of actions with all of it taken in."""
    costs, slowest = [], []
    for size in TENFOLD:
        with terminal(*TDT, "replay", bench.inputs.file(size, "jsonl.gz"), "--speed", "max") as screen:
            costs.append(screen.cost_until("ENDED"))
            screen.until_still()
            slowest.append(
                {group: max(_act(screen, keys) for keys in all_keys) for group, all_keys in _ACTIONS.items()}
            )
    yield bench.row("`replay --speed max`", TENFOLD, costs)
    for group in _ACTIONS:
        cells = (f"{1000 * seconds:,.0f} ms (`{keys}`)" for seconds, keys in (times[group] for times in slowest))
        yield line(f"Dashboard: {group}", cells, notes="the slowest action, from key to last repaint")


def _act(screen: Terminal, keys: str) -> tuple[float, str]:
    before, _, timed = keys.rpartition(" /")
    if before:
        screen.type(before)
        screen.until_still()
    screen.type(timed)
    return screen.until_still(), " ".join([before, _KEY_NAMES.get(timed, timed.replace(_ENTER, " Enter"))]).strip()


def first_frame(bench: Bench) -> Iterator[str]:
    def seconds(*arguments: object, is_cold: bool = False) -> float:
        with terminal(*arguments, is_cold=is_cold) as screen:
            return screen.until("Overview")

    ours = *TDT, "replay", bench.inputs.london
    rounds = [(seconds("-c", _BARE_APP), seconds(*ours), seconds(*ours, is_cold=True)) for _ in range(bench.rounds + 1)]
    bare, warm, cold = map(min, zip(*rounds, strict=True))
    notes = f"{warm / bare:.2f}× a bare Textual app's; before compilation {cold / bare:.2f}×"
    yield line("Dashboard: first frame", ["", f"{warm:.2f} s"], notes=notes)


def against_headless(bench: Bench) -> Iterator[str]:
    def shown() -> float:
        with terminal(*TDT, "replay", london, "--speed", "max") as screen:
            return bench.seconds(screen.cost_until("ENDED"))

    london = bench.inputs.london
    rounds = [(bench.seconds(cost(*TDT, "analyze", london)), shown()) for _ in range(bench.rounds)]
    headless, ours = map(min, zip(*rounds, strict=True))
    notes = f"{headless / ours:.0%} of the speed of plain `analyze`, start-up included"
    yield line("Dashboard: against headless", ["", f"{ours:.2f} s"], notes=notes)


def keys(bench: Bench) -> Iterator[str]:
    busy: list[float] = []
    for _ in range(bench.rounds + 1):
        with terminal(*TDT, "replay", bench.inputs.london, "--speed", "max") as screen:
            screen.until("by heat")
            busy += _key_times(screen, 1000)
    with terminal(*TDT, "replay", bench.inputs.london) as screen:
        screen.until("by heat")
        screen.type("t+9d\r")
        screen.until("PAUSED")
        screen.until_still()
        idle = median(_key_times(screen, 20))
        screen.wait(4.5)  # Until the last message has gone.
        share, leaving = screen.share_of_core(3), screen.quit()
    notes = (
        f"median of {len(busy)}, {median(busy) / idle:.1f}× idle; 95th percentile {quantiles(busy, n=20)[-1]:.0f} ms"
    )
    yield line("Dashboard: a key at full speed", ["", f"{median(busy):.0f} ms"], notes=notes)
    yield line("Dashboard: paused", ["", f"{share:.1%} of a core"], notes=f"`q` leaves in {leaving:.2f} s")


def _key_times(screen: Terminal, most: int) -> list[float]:
    """Each is a cursor move followed by `b`, whose message tells this repaint from those that the stream causes."""
    times: list[float] = []
    while len(times) < most and b"ENDED" not in screen.output:
        screen.type("kb" if len(times) % 2 else "jb")
        times.append(1000 * screen.until(f"bell is {'off' if len(times) % 2 else 'on'}"))
        screen.wait(0.07)
    return times


def seeks(bench: Bench) -> Iterator[str]:
    agency, times = bench.inputs.data / "streams/agency.jsonl.gz", []
    whole = bench.best(lambda: cost(*TDT, "analyze", agency)).seconds
    with terminal(*TDT, "replay", agency) as screen:
        screen.until("by heat")
        for place, sign in (("end", "ENDED"), ("-1h", "PAUSED"), ("end", "ENDED"), ("-40d", "PAUSED")):
            screen.type(f"t{place}\r")
            times.append(screen.until(sign))
            screen.until_still()
    notes = f"in `agency`, 55,308 posts; {max(times) / whole:.2f}× `analyze` of it all"
    yield line("Dashboard: the slowest seek", ["", f"{max(times):.2f} s"], notes=notes)
