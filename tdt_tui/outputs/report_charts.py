"""The report's charts, as inline SVG. They hold numbers and dates alone, never text from posts."""

from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np

from tdt_tui.durations import DAY, HOUR, MINUTE, format_duration
from tdt_tui.engine.compiled import Floats
from tdt_tui.engine.snapshot import Alert

_STEPS = np.array([1, 5, 15, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 7 * DAY])
_LEAD_EDGES = (0, MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY)
_SIGNS = {"emerging": "▲", "major": "●"}
_BAR_PIXELS = 4
_TOP, _BOTTOM = 16, 44


def volume_chart(times: Floats, weight: int, alerts: Sequence[Alert], width: int, height: int) -> str:
    if not len(times):
        return ""
    least = (times[-1] - times[0]) * _BAR_PIXELS / width
    step = float(next((step for step in _STEPS if step >= least), np.ceil(least / DAY) * DAY))
    start = times[0] // step * step
    counts = np.bincount(((times - start) // step).astype(int)) * weight
    across, floor = width / len(counts), height - _BOTTOM
    shapes = [_bars(counts.tolist(), across, floor, floor - _TOP)]
    shapes.append(f'<text y="11">up to {counts.max():,} posts in {format_duration(step)}</text>')
    for alert in alerts:
        x = min(max((alert.time.timestamp() - start) / step * across, 5), width - 5)
        if alert.kind in _SIGNS:
            shapes.append(_label(_SIGNS[alert.kind], x, floor + 13 + 11 * (alert.kind == "major"), kind=alert.kind))
    ticks = width // 220
    for tick in range(ticks + 1):
        time = datetime.fromtimestamp(start + len(counts) * step * tick / ticks, UTC)
        anchor = "start" if tick == 0 else "end" if tick == ticks else "middle"
        shapes.append(_label(f"{time.day} {time:%b %H:%M}", width * tick / ticks, height - 4, anchor))
    return _svg(width, height, "Posts over time", shapes)


def lead_chart(leads: Sequence[float]) -> str:
    if not leads:
        return "<p>No story was alerted before it became major.</p>"
    counts = np.bincount(
        np.searchsorted(_LEAD_EDGES, leads, side="right").clip(1) - 1, minlength=len(_LEAD_EDGES)
    ).tolist()
    width, height, floor = 1000, 130, 110
    across = width / len(counts)
    names = [f"under {format_duration(edge)}" for edge in _LEAD_EDGES[1:]] + ["longer"]
    shapes = [_bars(counts, across, floor, floor - _TOP)]
    for place, (name, count) in enumerate(zip(names, counts, strict=True)):
        x, y = (place + 0.43) * across, floor - 4 - (floor - _TOP) * count / max(counts)
        shapes += _label(str(count or ""), x, y), _label(name, x, height - 4)
    return _svg(width, height, "Stories by lead time", shapes)


def share_chart(shares: Sequence[float]) -> str:
    return _svg(180, 22, "Share over time", [_bars(shares, 180 / max(len(shares), 1), 21, 20)])


def _label(text: str, x: float, y: float, anchor: str = "middle", kind: str = "") -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{text}</text>'


def _bars(values: Sequence[float], across: float, floor: float, tallest: float) -> str:
    scale = tallest / (max(values, default=0) or 1)
    path = "".join(
        f"M{place * across:.1f} {floor}v-{max(value * scale, 1):.1f}h{across * 0.86:.1f}V{floor}z"
        for place, value in enumerate(values)
        if value
    )
    return f'<path d="{path}"/><line x2="{len(values) * across:.0f}" y1="{floor}" y2="{floor}"/>'


def _svg(width: int, height: int, label: str, shapes: Sequence[str]) -> str:
    return f'<svg role="img" aria-label="{label}" viewBox="0 0 {width} {height}">{"".join(shapes)}</svg>'
