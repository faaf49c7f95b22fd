"""Lines of text with roles in place of colours. No markup is ever parsed, so text from outside stays text."""

from collections.abc import Iterable
from datetime import UTC, datetime

from rich.cells import cell_len, chop_cells, set_cell_size

from tdt_tui.durations import MINUTE, format_duration
from tdt_tui.outputs.safe_text import safe_text

type Span = tuple[str, str]  # Text, and its roles with spaces between: see `colours.py`.
type Line = list[Span]

_LONGEST_TEXT = 4000


def cells(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def width_of(line: Line) -> int:
    return sum(cells(text) for text, _ in line)


def cut(text: str, width: int) -> str:
    """Make text from outside safe, and no wider than `width`."""
    text = safe_text(text[:_LONGEST_TEXT])
    return text if cells(text) <= width else set_cell_size(text, width - 1).rstrip() + "…" if width > 0 else ""


def fit(text: str, width: int, right: bool = False) -> str:
    """Like `cut`, but exactly that wide."""
    text = cut(text, width)
    padding = " " * (width - cells(text))
    return padding + text if right else text + padding


def wrap(text: str, width: int, role: str = "", most: int = 1000, indent: str = "") -> list[Line]:
    width = max(width - len(indent), 2)
    rows: list[str] = []
    used = width
    for word in safe_text(text[:_LONGEST_TEXT]).split():
        length = cells(word)
        if used + 1 + length <= width:
            rows[-1] += f" {word}"
            used += 1 + length
        elif len(rows) > most:
            break
        else:
            rows += chop_cells(word, width) if length > width else [word]
            used = cells(rows[-1])
    if len(rows) > most:
        rows[most - 1 :] = [cut(f"{rows[most - 1]} {rows[most]}", width)]
    return [[(indent + row, role)] for row in rows]


def padded(line: Line, width: int) -> Line:
    """Exactly `width` cells. Everything painted passes through here, so nothing unprintable gets further."""
    spans: Line = []
    for text, role in line:
        if not text.isprintable():
            text = " ".join(map(safe_text, text.split(" ")))
        length = cells(text)
        if length > width:
            return [*spans, (set_cell_size(text, width - 1) + "…" if width else "", role)]
        spans.append((text, role))
        width -= length
    return [*spans, (" " * width, "")] if width else spans


def spread(left: Line, right: Line, width: int) -> Line:
    """`right` is dropped if both do not fit."""
    room = width - width_of(left) - width_of(right)
    return [*left, (" " * room, ""), *right] if room > 0 else left


def tinted(line: Line, role: str) -> Line:
    return [(text, f"{own} {role}") for text, own in line]


def flowed(parts: Iterable[Line], width: int, gap: str = "  ") -> list[Line]:
    """As many parts to a line as fit."""
    lines: list[Line] = []
    for part in parts:
        if lines and width_of(lines[-1]) + len(gap) + width_of(part) <= width:
            lines[-1] += [(gap, "dim"), *part]
        else:
            lines.append(list(part))
    return lines


def compact(number: float) -> str:
    """At most four characters: 950, 1.2k, 34k, 5.6M."""
    for unit in ("", "k", "M", "G"):
        if number < 999.5:
            return f"{number:.1f}{unit}" if unit and number < 9.95 else f"{number:.0f}{unit}"
        number /= 1000
    return "lots"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def roughly(seconds: float) -> str:
    return format_duration(seconds if seconds < 5 * MINUTE else round(seconds / MINUTE) * MINUTE)


def rate(value: float) -> str:
    return "1.0" if value >= 0.995 else f"{value:.2f}"[1:]


def stamp(time: datetime | float, seconds: bool = False) -> str:
    time = time.astimezone(UTC) if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return f"{time.day} {time:%b %H:%M}" + (f"{time::%S}" if seconds else "")
