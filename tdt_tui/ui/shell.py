"""The app's plumbing: ask the feed for frames, show them, and announce alerts."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from math import inf
from time import monotonic, thread_time
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message

from tdt_tui.config import DashboardSettings
from tdt_tui.driver.feed import Feed, Status
from tdt_tui.driver.frames import Frame, Wish
from tdt_tui.driver.worker import explain
from tdt_tui.errors import TdtError
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.ui.actions import ACTIONS, available
from tdt_tui.ui.canvas import Canvas
from tdt_tui.ui.colours import NO_COLOUR, sign_of, textual_theme
from tdt_tui.ui.lines import counted, cut
from tdt_tui.ui.pages import Pages
from tdt_tui.ui.panel import Panel
from tdt_tui.ui.panels.profile import ABOUT_ALERTS
from tdt_tui.ui.prompt import Prompt
from tdt_tui.ui.view import LastSeen, View
lazy from tdt_tui.driver.workspace import Workspace

_FROZEN = "snapshot", "volume", "rows", "matching", "alerts"
_POLL = 0.1
_FRAME_SPACING = 0.25
_HURRIED_SPACING = 0.5
_LONGEST_SPACING = 2.0
_REST_PER_WORK = 15  # A frame is followed by so many times its cost in peace, to leave the processor to the engine.
_MESSAGE_SECONDS = 4.0
_TOAST_TEXT = 44
_TOAST_SECONDS = 6.0
_TOAST_SPACING = 3.0


class Answered(Message):
    def __init__(self, future: Future[Any], then: Callable[[Any], object]) -> None:
        super().__init__()
        self.future, self.then = future, then


class Shell(App[None]):
    CSS_PATH = "dashboard.tcss"
    AUTO_FOCUS = None
    TITLE = "tdt"
    # Priority bindings run in the order typed, even when one key opens the prompt for the next.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(",".join(action.keys.split()), action.call, action.label, priority=True) for action in ACTIONS
    ]

    def __init__(self, feed: Feed, settings: DashboardSettings) -> None:
        colours = NO_COLOUR if os.environ.get("NO_COLOR") else settings.theme
        super().__init__(ansi_color=True if colours == NO_COLOUR else None)
        self.feed, self.rings_bell = feed, settings.bell
        self.actions = available(feed.transport is not None)
        self.view = View(feed.status, feed.author_name)
        self.pages = Pages(self.view, feed.transport is not None)
        self.canvas, self.prompt = Canvas(self.view, self.pages, self.actions, colours), Prompt()
        self.awaited_after: int | None = None  # After running to an alert, its topic is selected.
        self._is_asking = self._is_outdated = self._has_toast = False
        self._deferred: list[Callable[[Workspace], str]] = []
        self._revision, self._wish = 0, Wish()
        self._newest_alert: int | None = None
        self._next_frame = self._next_header = self._next_toast = 0.0
        self._message_until = inf
        for theme in ("dark", "light"):
            self.register_theme(textual_theme(theme))
        self.use_colours(colours)

    @property
    def failure(self) -> str:
        return self.feed.status.failure or self.view.failure

    @property
    def is_settled(self) -> bool:
        """Whether the screen shows all that the feed has to say."""
        is_current = self._revision == self.feed.status.revision
        is_wanted = self._wish == self.pages.wish(self.canvas.placed) and not self._is_outdated
        return (
            is_current
            and is_wanted
            and not (self._is_asking or self._deferred)
            and self.view.status == self.feed.status
        )

    def compose(self) -> ComposeResult:
        yield self.canvas
        yield self.prompt

    def on_ready(self) -> None:
        self.feed.start()
        self.set_interval(_POLL, self.poll)

    def use_colours(self, colours: str) -> None:
        self.canvas.colours = colours
        self.theme = f"tdt-{colours}" if colours in ("dark", "light") else "ansi-dark"
        self.canvas.refresh()

    def ask[Answer](self, question: Callable[[Workspace], Answer], then: Callable[[Answer], object]) -> None:
        self.when_done(self.feed.ask(question), then)

    def when_done[Answer](self, future: Future[Answer], then: Callable[[Answer], object]) -> None:
        future.add_done_callback(lambda _: self.post_message(Answered(future, then)))

    def change(self, change: Callable[[Workspace], str]) -> None:
        """Do something to the workspace, say what it returns, and show the result."""

        def done(message: str) -> None:
            self.say(message)
            self.renew()

        if self.feed.status.phase == "rewinding":
            self._deferred.append(change)
        elif self.view.frame:
            self.ask(change, done)

    def say(self, message: str, is_bad: bool = False) -> None:
        self.view.message, self.view.is_message_bad = message, is_bad
        self._message_until = monotonic() + _MESSAGE_SECONDS * (1 + is_bad)
        self.canvas.redraw(only=())

    def dismiss_toast(self) -> None:
        if self._has_toast:
            self._has_toast = False
            self.clear_notifications()

    def renew(self) -> None:
        """Fetch a whole frame, even if the view is frozen."""
        self._is_outdated = True
        self.shown_changed()

    def shown_changed(self) -> None:
        self.canvas.redraw()
        self.request_frame()

    def request_frame(self, is_due: bool = False) -> None:
        wish, feed = self.pages.wish(self.canvas.placed), self.feed
        if self._is_asking or not feed.status.revision or feed.status.phase == "rewinding":
            return
        if not (is_due or self._is_outdated or wish != self._wish):
            return

        def question(workspace: Workspace) -> tuple[Status, Frame, float]:
            started = thread_time()
            return feed.status, workspace.frame(wish), thread_time() - started

        is_whole = self._is_outdated or not self.view.is_frozen or not self.view.frame
        self._is_asking, self._is_outdated, self._wish = True, False, wish
        self.ask(question, lambda answer: self._show(*answer, is_whole))

    def on_canvas_touched(self) -> None:
        self.shown_changed()

    def on_answered(self, message: Answered) -> None:
        error = message.future.exception()
        if error is None:
            message.then(message.future.result())
        elif isinstance(error, TdtError):
            self.say(str(error), is_bad=True)
        else:
            self.view.failure = explain(error)
            self.canvas.redraw()

    def poll(self) -> None:
        now, view, status = monotonic(), self.view, self.feed.status
        if status.failure and not status.revision:
            self.exit()  # With nothing to look at, one line says it better.
        if now > self._message_until:
            view.message, self._message_until = "", inf
            self.canvas.redraw(only=())
        while self._deferred and status.phase != "rewinding":
            self.change(self._deferred.pop(0))
        is_turn = status.phase != view.status.phase
        is_still = status.phase in ("paused", "ended", "failed")
        if status != view.status and (is_turn or is_still or now >= self._next_header):
            view.status, self._next_header = status, now + _FRAME_SPACING
            self.canvas.redraw(only=None if is_turn else ())
        if view.page == "overview" and self.pages.topics.is_stale:
            self.canvas.redraw()
        if is_still or now >= self._next_frame:
            self.request_frame(is_due=status.revision != self._revision)

    def _show(self, status: Status, frame: Frame, cost: float, is_whole: bool) -> None:
        self._is_asking, view, started = False, self.view, thread_time()
        if status.phase == "rewinding":
            self._is_outdated = True
            return
        old, fresh = view.frame, frame
        if not old and (kept := sum(mark.kind not in ABOUT_ALERTS for mark in frame.marks)):
            self.say(f"{counted(kept, 'mark')} from earlier runs still in force; 6 lists them")
        if old and not is_whole and frame.wish == old.wish:
            frame = replace(old, unacknowledged=frame.unacknowledged)
        if old and not is_whole and (frame.wish.filter, frame.wish.rows) == (old.wish.filter, old.wish.rows):
            frame = replace(frame, **{name: getattr(old, name) for name in _FROZEN})
        is_asked_for = frame.wish == self.pages.wish(self.canvas.placed)
        if frame.selected_row and frame.dossier and frame.dossier.first_post:
            view.last_seen = LastSeen(frame.selected, frame.selected_row.title, frame.dossier.first_post.id)
        if view.topic == frame.wish.topic and view.topic not in (0, frame.selected):
            if not view.follows_top and old and old.snapshot.posts <= frame.snapshot.posts:
                self.say(f"Topic {view.topic} has merged into topic {frame.selected}")
            view.topic = frame.selected
        is_jump = status.phase in ("paused", "ended") and status.revision != self._revision
        if is_jump or not old or old.wish.filter != frame.wish.filter or old.marks != frame.marks:
            self.pages.topics.release()
        view.frame, view.status, self._revision = frame, self.feed.status, status.revision
        self._announce(status, fresh)
        self.canvas.redraw()
        is_hurried = status.phase == "seeking" or status.speed == inf
        rest = _REST_PER_WORK * (cost + 2 * (thread_time() - started)) / (1 if is_hurried else 3)
        self._next_frame = monotonic() + min(
            max(_HURRIED_SPACING if is_hurried else _FRAME_SPACING, rest), _LONGEST_SPACING
        )
        if not is_asked_for or self._is_outdated:
            self.request_frame()

    def _announce(self, status: Status, frame: Frame) -> None:
        alerts = frame.snapshot.alerts
        newest = alerts[-1].number if alerts else 0
        if self.awaited_after is not None and status.phase == "paused" and newest > self.awaited_after:
            self.select(alerts[-1].topic)
            self.awaited_after, self._next_toast, self._newest_alert = None, 0.0, newest - 1
        if status.phase == "seeking" or monotonic() < self._next_toast:
            return
        seen, self._newest_alert = self._newest_alert, newest
        if seen is None or self._newest_alert <= seen:
            return
        alert, more = alerts[-1], self._newest_alert - seen - 1
        pages = "PAGE · " * any(new.level == "page" for new in alerts[-more - 1 :])
        chance = f", {alert.probability:.0%} chance" if alert.kind == "emerging" else ""
        self.dismiss_toast()
        self._has_toast = True
        self.notify(
            cut(frame.names.get(alert.topic) or ", ".join(alert.words), _TOAST_TEXT),
            title=f"{pages}{sign_of(alert.kind)[0]} {alert.kind}{chance}{f', and {more} more' * bool(more)} · o opens",
            severity="error" if pages or (alert.kind == "major" and not alert.story) else "warning",
            timeout=_TOAST_SECONDS,
            markup=False,
        )
        self._next_toast = monotonic() + _TOAST_SPACING
        if self.rings_bell and any(new.level != "digest" for new in alerts[-more - 1 :]):
            self.bell()

    def select(self, topic: int) -> None:
        if topic:
            self.view.topic, self.view.follows_top = topic, False

    @property
    def panel(self) -> Panel:
        return self.canvas.page.focus

    def enquire(
        self,
        label: str,
        on_done: Callable[[str], None],
        value: str = "",
        hint: str = "",
        default: str = "",
        is_eager: bool = False,
    ) -> None:
        self.view.prompt_help = f"enter accepts · esc cancels{f' · {hint}' * bool(hint)}"
        self.prompt.open(label, on_done, safe_text(value), default, is_eager)

    async def close_prompt(self, is_accepted: bool) -> None:
        self.view.prompt_help = ""
        await self.prompt.close(is_accepted)
        self.canvas.redraw()  # A prompt that closed before it was laid out causes no resize.
