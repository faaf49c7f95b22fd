"""The one widget that shows the pages. Only lines that have changed are painted again."""

from collections.abc import Sequence

from rich.segment import Segment
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tdt_tui.ui.actions import Action
from tdt_tui.ui.chrome import Bar, footer, header
from tdt_tui.ui.colours import style_of
from tdt_tui.ui.lines import Line, padded
from tdt_tui.ui.pages import Layout, Page, Pages
from tdt_tui.ui.panel import Panel
from tdt_tui.ui.view import View


class Canvas(Widget):
    ALLOW_SELECT = False

    class Touched(Message):
        """The mouse or a new size has changed what is shown."""

    def __init__(self, view: View, pages: Pages, actions: Sequence[Action], colours: str) -> None:
        super().__init__()
        self.colours = colours
        self.placed: Layout = {}
        self.body = Region()
        self._view, self._pages, self._actions = view, pages, actions
        self._drawn: dict[Panel, list[Line]] = {}
        self._bars: dict[int, Bar] = {}
        self._rows: list[Line] = []

    @property
    def page(self) -> Page:
        return self._pages[self._view.page]

    def redraw(self, only: Sequence[Panel] | None = None) -> None:
        """Draw the header, the footer, and either the given panels or all of them."""
        (width, height), page = self.size, self.page
        if width < 8 or height < 1:
            return
        top = header(self._view, self._pages, width)
        self._bars = {height - 1: footer(self._view, page.hints, self._actions, width), **dict(enumerate(top))}
        self.body = Region(0, len(top), width, max(height - len(top) - 1, 0))
        placed = page.layout(self.body)
        if only is None or placed != self.placed:
            only, self._drawn, self.placed = list(placed), {}, placed
        first = next((panel for panel in placed if panel.is_boxed), None)
        for panel in filter(placed.__contains__, only):
            panel.has_focus = panel is page.focus
            self._drawn[panel] = panel.draw(*placed[panel].size, page.strip(self.body) if panel is first else None)
        rows: list[Line] = [padded(self._bars[y].line, width) if y in self._bars else [] for y in range(height)]
        for panel, region in sorted(placed.items(), key=lambda item: item[1].x):
            for y, line in enumerate(self._drawn[panel], region.y):
                rows[y] += line
        changed = [y for y, row in enumerate(rows) if y >= len(self._rows) or row != self._rows[y]]
        self._rows = rows
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        row = self._rows[y] if y < len(self._rows) else []
        segments = [Segment(text, style_of(self.colours, roles)) for text, roles in row if text]
        return Strip(segments).adjust_cell_length(self.size.width, style_of(self.colours, ""))

    def on_resize(self) -> None:
        self.redraw()
        self.post_message(self.Touched())

    async def on_click(self, event: events.Click) -> None:
        if event.y in self._bars:
            if call := next((call for end, call in self._bars[event.y].calls if event.x < end), ""):
                await self.app.run_action(call)
        elif (panel := self._panel_at(event)) and panel.takes_focus:
            self.page.focus, region = panel, self.placed[panel]
            if panel.click(event.x - region.x - 2, event.y - region.y - 1) and event.chain > 1:
                await self.app.run_action("open")
            self.post_message(self.Touched())

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, -1)

    def _scroll(self, event: events.MouseEvent, steps: int) -> None:
        if panel := self._panel_at(event):
            panel.move(steps)
            self.post_message(self.Touched())

    def _panel_at(self, event: events.MouseEvent) -> Panel | None:
        return next((panel for panel, region in self.placed.items() if region.contains(event.x, event.y)), None)
