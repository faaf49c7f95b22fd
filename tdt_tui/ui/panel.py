"""A panel is a titled box of lines. A listing is one with a cursor."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from tdt_tui.driver.frames import AlertRow, Frame
from tdt_tui.posts import Post
from tdt_tui.ui.lines import Line, cut, padded, tinted, width_of, wrap
from tdt_tui.ui.view import View

FAR = 1 << 30

_BEFORE_DATA = {
    "compiling": "Compiling the engine. This can take a minute, on the first run only.",
    "waiting": "Waiting for the first posts…",
    "live": "Waiting for the first posts…",
    "failed": "No posts were read.",
    "ended": "The stream held no posts.",
}


class Opening(NamedTuple):
    """Where Enter leads."""

    page: str
    topic: int = 0
    search: str = ""
    thread: str = ""


class Panel:
    title = ""
    name = ""  # In the strip of a narrow page.
    is_boxed = True
    takes_focus = True

    def __init__(self, view: View) -> None:
        self.view = view
        self.note = ""  # At the right of the top border.
        self.offset = 0
        self.height = 1
        self.has_focus = False

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        """The whole content. What is longer than `height` scrolls."""
        raise NotImplementedError

    def move(self, steps: int) -> None:
        self.offset = max(self.offset + steps, 0)

    def click(self, x: int, y: int) -> bool:
        """Return whether it fell on an item."""
        return False

    def opening(self) -> Opening | None:
        return None

    def topic(self) -> int:
        return self.view.topic

    def alert(self) -> AlertRow | None:
        return next(iter(self.view.alerts_of(self.topic())), None)

    def post(self) -> Post | None:
        frame = self.view.frame
        return frame.selected_row.topic.headline if frame and frame.selected_row else None

    def draw(self, width: int, height: int, strip: Line | None = None) -> list[Line]:
        """Exactly that many cells. `strip` stands in place of the title."""
        inner, self.height = max(width - (4 if self.is_boxed else 2), 1), max(height - 2 * self.is_boxed, 0)
        frame = self.view.frame
        lines = self.lines(frame, inner, self.height) if frame and frame.snapshot.posts else self.before_data(inner)
        note = self.note
        if len(lines) > self.height:
            self.offset = min(self.offset, len(lines) - self.height)
            note = "↓ more" if self.offset + self.height < len(lines) else "↑ more"
            lines = lines[self.offset : self.offset + self.height]
        lines = [padded(line, inner) for line in lines] + [[(" " * inner, "")]] * (self.height - len(lines))
        if not self.is_boxed:
            return [[(" ", ""), *line, (" ", "")] for line in lines]
        edge = "accent" if self.has_focus else "faint"
        title = strip or [(cut(self.title, inner - 2), "accent bold" if self.has_focus else "bold")]
        top: Line = [("╭─ ", edge), *title, (" ", "")]
        right: Line = [(f" {cut(note, inner)} ", "dim")] if note else []
        right = right if width_of(top) + width_of(right) + 2 <= width else []
        top = [*top, ("─" * (width - width_of(top) - width_of(right) - 2), edge), *right, ("─╮", edge)]
        rows = [[("│ ", edge), *line, (" │", edge)] for line in lines]
        return [padded(top, width), *rows, [(f"╰{'─' * (width - 2)}╯", edge)]][:height]

    def before_data(self, width: int) -> list[Line]:
        return wrap(_BEFORE_DATA.get(self.view.status.phase, "Starting…"), width, "dim") if self.has_focus else []


class Listing[Item](Panel):
    """The cursor stays with its item however the list changes. Until it is moved, it stays at the top."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.chosen: Hashable = None
        self._shown: list[int | None] = []  # The index of the item on each line.

    def items(self, frame: Frame) -> Sequence[Item]:
        raise NotImplementedError

    def key(self, item: Item) -> Hashable:
        raise NotImplementedError

    def item_lines(self, item: Item, width: int, is_current: bool) -> list[Line]:
        raise NotImplementedError

    def heading(self, frame: Frame, width: int) -> list[Line]:
        return []

    def when_empty(self, frame: Frame) -> str:
        return "None."

    def choose(self, item: Item | None) -> None:
        self.chosen = None if item is None else self.key(item)

    def current(self) -> Item | None:
        items = self.items(self.view.frame) if self.view.frame else ()
        return items[self.index(items)] if items else None

    def index(self, items: Sequence[Item]) -> int:
        if self.chosen is None:
            return 0
        return next((at for at, item in enumerate(items) if self.key(item) == self.chosen), 0)

    def move(self, steps: int) -> None:
        if items := self.items(self.view.frame) if self.view.frame else ():
            if 1 < abs(steps) < FAR:  # A page holds fewer items than lines.
                steps = round(steps * len(set(self._shown) - {None}) / max(self.height, 1)) or steps // abs(steps)
            self.choose(None if steps == -FAR else items[min(max(self.index(items) + steps, 0), len(items) - 1)])

    def click(self, x: int, y: int) -> bool:
        index = self._shown[y] if 0 <= y < len(self._shown) else None
        items = self.items(self.view.frame) if self.view.frame else ()
        if index is not None and index < len(items):
            self.choose(items[index])
        return index is not None

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        items, lines = self.items(frame), self.heading(frame, width)
        self._shown = [None] * len(lines)
        if not items:
            return (lines + wrap(self.when_empty(frame), width, "dim"))[:height]
        current = self.index(items)
        for index, block in self._visible(items, current, width, height - len(lines)):
            if index == current and (self.has_focus or self.chosen is not None):
                block = [tinted(padded(line, width), "chosen" if self.has_focus else "held") for line in block]
            lines += block
            self._shown += [index] * len(block)
        return lines[:height]

    def _visible(self, items: Sequence[Item], current: int, width: int, room: int) -> list[tuple[int, list[Line]]]:
        blocks = [(current, self.item_lines(items[current], width, True))]
        room -= len(blocks[0][1])
        for index in range(current - 1, self.offset - 1, -1):
            if len(block := self.item_lines(items[index], width, False)) > room:
                break
            blocks.insert(0, (index, block))
            room -= len(block)
        self.offset = blocks[0][0]
        for index in range(current + 1, len(items)):
            if room <= 0:
                break
            blocks.append((index, self.item_lines(items[index], width, False)))
            room -= len(blocks[-1][1])
        return blocks
