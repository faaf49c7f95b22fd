"""The lines above and below a page: the feed's health, the tabs, and the keys."""

from collections.abc import Sequence
from datetime import UTC
from math import isinf
from typing import NamedTuple

from tdt_tui.driver.feed import Status
from tdt_tui.durations import format_duration
from tdt_tui.ui.actions import Action
from tdt_tui.ui.lines import Line, compact, counted, cut, padded, spread, tinted, width_of, wrap
from tdt_tui.ui.pages import Pages
from tdt_tui.ui.view import View

_PHASES = {
    "playing": ("▶ playing", "good"),
    "live": ("● live", "good"),
    "paused": (" PAUSED ", "warning badge"),
    "seeking": ("» seeking", "accent"),
    "rewinding": ("« rewinding", "accent"),
    "ended": (" ENDED ", "accent badge"),
    "failed": (" FAILED ", "danger badge"),
}
_ALWAYS = ("page('help')", "quit")


class Bar(NamedTuple):
    line: Line
    calls: Sequence[tuple[int, str]] = ()  # What a click does, up to each column.


def header(view: View, pages: Pages, width: int) -> list[Bar]:
    bars = [Bar(tinted(padded(_health(view, width), width), "bar")), _tabs(view, pages, width)]
    if failure := view.status.failure or view.failure:
        lines = wrap(f"Stopped: {failure}. What is shown is the last data; q quits.", width, most=3, indent=" ")
        bars += [Bar(tinted(padded(line, width), "danger badge")) for line in lines]
    elif view.status.notices:
        bars += map(Bar, wrap(" · ".join(view.status.notices), width, "warning", most=1 + (width < 120), indent=" "))
    return bars


def _health(view: View, width: int) -> Line:
    status, snapshot = view.status, view.frame.snapshot if view.frame else None
    time = (snapshot and snapshot.time) if view.is_frozen or not status.time else status.time
    phase = _PHASES.get(status.phase, (f"○ {status.phase}", "warning"))
    # Each part has a rank, and the lowest go first when the line is too long.
    parts: list[tuple[int, Line]] = [
        (4, [("tdt", "accent bold")]),
        (6, [(cut(status.source, max(width // 5, 12)), "strong")]),
        (9, [phase if status.is_healthy or status.failure else (phase[0], "warning")]),
        (9, [(" FROZEN ", "special badge")] * view.is_frozen),
        *_pace(status),
    ]
    if time:
        time = time.astimezone(UTC)
        date = "" if status.connection and width < 120 else f"{time.day} {time:%b %Y} "
        parts.append((8, [(f"{date}{time:%H:%M:%S}", ""), (" UTC", "dim")]))
    if status.progress is not None:
        length = max(width // 12, 6)
        done = round(status.progress * length)
        parts.append((5, [("━" * done, "accent"), ("─" * (length - done), "dim"), (f" {status.progress:.0%}", "")]))
    if snapshot and snapshot.time:
        scales = snapshot.scales
        parts.append((3, [(f"{snapshot.posts:,}", ""), (" posts", "dim")]))
        parts.append((2, [(compact(snapshot.pace), ""), ("/h", "dim")]))
        parts.append((1, [("major ", "dim"), (f"{scales.major_posts:,} in {format_duration(scales.major_span)}", "")]))
    parts = [part for part in parts if part[1]]
    while len(parts) > 1 and sum(width_of(line) + 2 for _, line in parts) > width:
        parts.remove(min(parts, key=lambda part: part[0]))
    gap = " " * min(2 + (width - sum(width_of(line) + 2 for _, line in parts)) // len(parts), 4)
    return [(" ", ""), *[span for _, line in parts for span in (*line, (gap, ""))][:-1]]


def _pace(status: Status) -> list[tuple[int, Line]]:
    parts: list[tuple[int, Line]] = []
    if status.speed and status.time:
        speed = "max" if isinf(status.speed) else f"{status.speed:,.10g}×"
        parts.append((7, [(speed, ""), (" with gaps" * (not status.skips_gaps), "dim")]))
    if status.connection:
        parts.append((9, [(cut(status.connection, 40), "good" if status.is_healthy else "danger bold")]))
    if status.lag is not None:
        parts.append((8, [("lag ", "dim"), (format_duration(max(status.lag, 0)), "")]))
    if status.rate is not None:
        parts.append((7, [(f"{status.rate:.1f}" if status.rate < 10 else compact(status.rate), ""), ("/s", "dim")]))
    if status.gaps:
        parts.append((8, [(counted(status.gaps, "gap"), "warning")]))
    return parts


def _tabs(view: View, pages: Pages, width: int) -> Bar:
    unseen = view.frame.unacknowledged if view.frame else 0
    badge: Line = [(f" ▲ {counted(unseen, 'new alert') if width > 100 else f'{unseen} new'} ", "warning badge")]
    line: Line = []
    calls = []
    for number, (name, page) in enumerate(pages.items(), 1):
        if page.title:
            is_open = name == view.page
            line += [(f" {number} ", "accent badge" if is_open else "accent")]
            title = f"{page.title}{' ' * (is_open or width > 100)}" * (is_open or width >= 80)
            line += [(title, "accent badge" if is_open else "dim")]
            calls.append((width_of(line), "inspect" if name == "topic" else f"page('{name}')"))
    return Bar(spread(line, badge if unseen else [], width), [*calls, (width, "page('alerts')" if unseen else "")])


def footer(view: View, hints: str, actions: Sequence[Action], width: int) -> Bar:
    if view.message:
        role = "danger bold" if view.is_message_bad else "strong"
        return Bar(tinted(padded([(f" {cut(view.message, width - 1)}", role)], width), "bar"))
    if view.prompt_help:
        return Bar(tinted(padded([(f" {view.prompt_help}", "dim")], width), "bar"))
    hint_of = {"pause": "play" * (view.status.phase == "paused"), "filter": "search" * (view.page == "posts")}
    by_call = {action.call: action._replace(hint=hint_of.get(action.call) or action.hint) for action in actions}
    wanted = [by_call[call] for call in (*hints.split(), "command_palette", *_ALWAYS) if call in by_call]
    lines: list[Line] = [
        [(f" {action.shown_keys[0]}", "accent bold"), (f" {action.hint} ", "dim")] for action in wanted
    ]
    while len(wanted) > len(_ALWAYS) and sum(map(width_of, lines)) > width:
        del wanted[-len(_ALWAYS) - 1], lines[-len(_ALWAYS) - 1]
    line: Line = []
    calls = []
    for action, hint in zip(wanted, lines, strict=True):
        line += hint
        calls.append((width_of(line), action.call))
    return Bar(tinted(padded(line, width), "bar"), calls)
