"""Charts made of block and braille characters."""

from collections.abc import Sequence
from itertools import groupby
from math import ceil

from tdt_tui.ui.lines import Line

_BLOCKS = " ▁▂▃▄▅▆▇█"
_HEADROOM = 1.34  # Keeps the sparklines of neighbouring rows apart.
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))  # By column, then from the bottom up.


def columns(values: Sequence[float], height: int, top: float | None = None) -> list[str]:
    """A bar for each value, as rows from the top down. Anything above zero shows."""
    top = top or max(values, default=0) or 1
    levels = [ceil(min(value / top, 1) * 8 * height) for value in values]
    return ["".join(_BLOCKS[min(max(level - 8 * row, 0), 8)] for level in levels) for row in reversed(range(height))]


def sparkline(values: Sequence[float], width: int, top: float | None = None) -> str:
    """The latest values, with the newest at the right edge."""
    values = values[-width:]
    return columns(values, 1, (top or max(values, default=0)) * _HEADROOM)[0].rjust(width)


def stretched(values: Sequence[float], width: int) -> list[float]:
    return [values[column * len(values) // width] for column in range(width)] if values else []


def bar(share: float, width: int) -> str:
    whole, part = divmod(max(round(min(share, 1) * width * 2), share > 0), 2)
    return ("━" * whole + "╸" * part).ljust(width)


def runs(cells: Sequence[tuple[str, str]]) -> Line:
    return [("".join(text for text, _ in run), role) for role, run in groupby(cells, key=lambda cell: cell[1])]


class Plot:
    """Curves in braille over rules in box characters. Positions run from 0 to 1, upward and to the right."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._cells = [[(" ", "")] * width for _ in range(height)]
        self._dots: dict[tuple[int, int], int] = {}

    def column(self, x: float) -> int:
        return _step(x, 2 * self.width) // 2

    def row(self, y: float) -> int:
        """Counted from the top."""
        return self.height - 1 - _step(y, 4 * self.height) // 4

    def level(self, y: float, role: str) -> None:
        self._cells[self.row(y)] = [("┄", role)] * self.width

    def upright(self, x: float, role: str) -> None:
        for row in self._cells:
            row[self.column(x)] = ("┊", role)

    def curve(self, points: Sequence[tuple[float, float]], role: str, is_joined: bool = True) -> None:
        before = None
        for x, y in points:
            across, up = _step(x, 2 * self.width), _step(y, 4 * self.height)
            before = before if is_joined and before is not None else up
            for height in range(min(before + 1, up), max(before - 1, up) + 1):
                cell = self.height - 1 - height // 4, across // 2
                self._dots[cell] = self._dots.get(cell, 0) | _DOTS[across % 2][height % 4]
                self._cells[cell[0]][cell[1]] = chr(0x2800 + self._dots[cell]), role
            before = up

    def lines(self) -> list[Line]:
        return list(map(runs, self._cells))


def _step(position: float, steps: int) -> int:
    return min(max(round(position * (steps - 1)), 0), steps - 1)
