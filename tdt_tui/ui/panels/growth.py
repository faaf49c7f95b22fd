"""A topic's rise toward the threshold, and what is forecast."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from math import log1p
from typing import NamedTuple

from tdt_tui.driver.frames import Frame
from tdt_tui.durations import format_duration
from tdt_tui.ui.charts import Plot, columns, runs
from tdt_tui.ui.colours import sign_of
from tdt_tui.ui.lines import Line, compact, flowed, spread, stamp, wrap
from tdt_tui.ui.panel import Panel
from tdt_tui.ui.view import View

_MARGIN = 6
_LINEAR_UP_TO = 4  # Times the threshold. Past that, a logarithmic scale keeps the early rise in sight.
_QUIET_SHARE = 0.15  # Of the chart, at most, for the silence since its last post.


class _Moment(NamedTuple):
    time: float
    sign: str
    role: str
    label: str


def _moments(view: View, frame: Frame, first: float) -> list[_Moment]:
    detail = frame.dossier.detail if frame.dossier else None
    times = {row.alert.kind: row.alert.time for row in view.alerts_of(frame.selected)}
    alerted = (detail and detail.alerted_at) or times.get("emerging")
    major = (detail and detail.major_at) or times.get("major")
    moments = [_Moment(first, "○", "accent", f"detected {stamp(first)}")]
    if alerted:
        moments.append(_Moment(alerted.timestamp(), *sign_of("emerging"), f"alerted {stamp(alerted)}"))
    if major:
        moments.append(_Moment(major.timestamp(), *sign_of("major"), f"major {stamp(major)}"))
    return moments


def growth_lines(view: View, frame: Frame, width: int, height: int, with_legend: bool = True) -> list[Line]:
    dossier, scales = frame.dossier, frame.snapshot.scales
    if not (dossier and dossier.times and frame.snapshot.time) or width < 30:
        return (
            wrap("Its posts are older than those kept.", width, "dim")
            if dossier and frame.has_begun and not dossier.times
            else []
        )
    times, detail = dossier.times, dossier.detail
    threshold, span = (detail.major_posts, detail.major_span) if detail else (scales.major_posts, scales.major_span)
    wait = detail.time_to_major if detail else None
    length = max(times[-1] - times[0], scales.window / 4)
    now = min(frame.snapshot.time.timestamp(), float("inf") if wait else times[-1] + _QUIET_SHARE * length)
    start = times[0] - length / 50
    end = max(now + (wait.expected if wait else 0), times[0] + length)
    moments = _moments(view, frame, detail.topic.first_seen.timestamp() if detail else times[0])
    if wait:
        moments.append(_Moment(end, "◌", "warning", f"forecast {stamp(now + wait.expected)}"))
    legend = flowed([[(f"{m.sign} ", m.role), (m.label, "dim")] for m in moments], width) if with_legend else []
    bars = 2 if height > 12 else 1
    plot = Plot(width - _MARGIN, max(height - len(legend) - bars - 1 - (height > 10), 2))

    def across(time: float) -> float:
        return (time - start) / (end - start)

    steps = [start + (end - start) * step / (2 * plot.width - 1) for step in range(2 * plot.width)]
    counts = [(time, _between(times, time - span, time)) for time in [*(step for step in steps if step < now), now]]
    top = max(threshold, *(count for _, count in counts))

    def up(count: float) -> float:
        if top <= _LINEAR_UP_TO * threshold:
            return count / top
        return log1p(_LINEAR_UP_TO * count / threshold) / log1p(_LINEAR_UP_TO * top / threshold)

    plot.level(up(threshold), "danger")
    for moment in moments[1:]:
        plot.upright(across(moment.time), "faint")
    if wait:
        slope = (threshold - counts[-1][1]) / max(wait.expected, 1)
        ahead = [(across(time), up(counts[-1][1] + slope * (time - now))) for time in steps[::2] if time > now]
        plot.curve(ahead, "warning", is_joined=False)
    plot.curve([(across(time), up(count)) for time, count in counts], "accent")

    labels = {0: (compact(top), "dim"), plot.height - 1: ("0", "dim")}
    labels[plot.row(up(threshold))] = compact(threshold), "danger"
    lines = []
    for row, line in enumerate(plot.lines()):
        label, role = labels.get(row, ("", ""))
        lines.append([(f"{label:>4} ", role), ("┤" if label else "│", "faint"), *line])
    edges = [start + (end - start) * column / plot.width for column in range(plot.width)]
    volume = [_between(times, *edge) for edge in pairwise([*edges, end])]
    for label, bar_row in zip(["new", ""], columns(volume, bars), strict=False):
        lines.append([(f"{label:>4} ", "dim"), ("│", "faint"), (bar_row, "chart")])
    axis = [("─", "faint")] * plot.width
    for moment in moments:
        axis[plot.column(across(moment.time))] = moment.sign, moment.role
    lines.append([("     └", "faint"), *runs(axis)])
    if height > 10:
        lines.append(spread([(" " * _MARGIN + stamp(start), "dim")], [(stamp(end), "dim")], width))
    return (lines + legend)[:height]


def _between(times: Sequence[float], start: float, end: float) -> int:
    return bisect_right(times, end) - bisect_right(times, start)


class Growth(Panel):
    title = name = "Growth"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        detail = frame.dossier.detail if frame.dossier else None
        scales = detail or frame.snapshot.scales
        self.note = f"posts within {format_duration(scales.major_span)}; {scales.major_posts:,} is major"
        return growth_lines(self.view, frame, width, height)
