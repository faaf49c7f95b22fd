"""Columns, described as data. Those of least rank go first when the screen is narrow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from tdt_tui.ui.lines import Line, Span, cut


@dataclass(frozen=True)
class Column[Item]:
    title: str
    width: int  # For the last column, which holds the free text, the least that it should have.
    cell: Callable[[Item], Span]
    order: Callable[[Item], Any] | None = None
    rank: int = 9
    is_left: bool = False


class Table[Item]:
    def __init__(self, columns: Sequence[Column[Item]], width: int) -> None:
        *self.columns, self.last = columns
        wanted = max(self.last.width, width // 3)
        while self.columns and self.indent + wanted > width:
            self.columns.remove(min(reversed(self.columns), key=lambda column: column.rank))
        self.room = width - self.indent

    @property
    def indent(self) -> int:
        return sum(len(self._aligned(column, "")) + 1 for column in self.columns) + 1

    def heading(self, sorted_by: Column[Item] | None = None, arrow: str = "") -> Line:
        line: Line = []
        for column in self.columns:
            title = self._aligned(column, column.title)
            if column is sorted_by:
                line.append(((title.rstrip() + arrow).ljust(len(title) + 1), "accent bold"))
            else:
                line.append((f"{title} ", "dim"))
        is_last = self.last is sorted_by
        return [*line, (f" {self.last.title}{arrow * is_last}", "accent bold" if is_last else "dim")]

    def row(self, item: Item) -> Line:
        line: Line = []
        for column in self.columns:
            text, role = column.cell(item)
            text = text[: column.width]
            line.append((f"{self._aligned(column, text)} ", role))
        text, role = self.last.cell(item)
        return [*line, (f" {cut(text, self.room)}", role)]

    def column_at(self, x: int) -> Column[Item]:
        for column in self.columns:
            if (x := x - len(self._aligned(column, "")) - 1) < 0:
                return column
        return self.last

    def _aligned(self, column: Column[Item], text: str) -> str:
        if not column.is_left:
            return text.rjust(column.width)
        return " " * (column is not self.columns[0]) + text.ljust(column.width)
