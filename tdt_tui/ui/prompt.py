"""A line at the foot of the screen for typing a filter, a name or a time."""

import asyncio
from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Label

_LONGEST = 1000


class Prompt(Horizontal):
    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self._label, self._input = Label(markup=False), Input(compact=True, select_on_focus=False, max_length=_LONGEST)
        self._input.cursor_blink = False
        self._on_done: Callable[[str], None] | None = None
        self._is_eager = False
        self.on_typed: Callable[[str], None] | None = None  # Told of every keystroke, until the prompt closes.

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._input

    def open(self, label: str, on_done: Callable[[str], None], value: str, default: str, is_eager: bool) -> None:
        """An eager prompt reports every keystroke, and an empty text if it is cancelled."""
        self._on_done, self._is_eager, self.display = on_done, is_eager, True
        self._label.update(label)
        self._input.placeholder, self._input.value = default, value
        self._input.cursor_position = len(value)
        self.screen.set_focus(self._input, scroll_visible=False)

    async def close(self, is_accepted: bool) -> None:
        caught_up = asyncio.Event()  # Keys that were typed quickly may still be in the input's queue.
        self._input.call_later(caught_up.set)
        await caught_up.wait()
        on_done, self._on_done, self.display = self._on_done, None, False
        self.on_typed = None
        self.screen.set_focus(None)
        if on_done and (is_accepted or self._is_eager):
            on_done(self._input.value.strip() if is_accepted else "")

    def on_input_changed(self) -> None:
        if self.on_typed:
            self.on_typed(self._input.value.strip())
        if self._on_done and self._is_eager:
            self._on_done(self._input.value.strip())
