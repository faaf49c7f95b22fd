"""The dashboard: moving about its pages, and about the stream's time."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import SystemCommand
from textual.screen import Screen

from tdt_tui.config import DashboardSettings
from tdt_tui.driver.feed import Feed, Transport
from tdt_tui.outputs.safe_text import safe_text
from tdt_tui.ui.colours import NO_COLOUR, THEMES
from tdt_tui.ui.handover import Handover
from tdt_tui.ui.marking import Marking
from tdt_tui.ui.panel import FAR, Opening
from tdt_tui.ui.times import parse_destination, parse_since

_QUERY_HINT = 'word "a phrase" @author lang:fr is:major !not'


class Dashboard(Marking, Handover):
    def __init__(self, feed: Feed, settings: DashboardSettings) -> None:
        super().__init__(feed, settings)
        self._offered = {action.call.partition("(")[0] for action in self.actions}
        self._trail: list[tuple[str, int]] = []  # The pages that Esc goes back to, each with its topic.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            self.feed.give_way()
            self.view.message = ""
            self.dismiss_toast()
        await super().on_event(event)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if len(self.screen_stack) > 1:
            return action == "quit"
        if action not in self._offered:
            return action == "pause" and not self.prompt.display
        return not self.prompt.display or action in ("open", "back", "quit", "move")

    def get_system_commands(self, screen: Screen[object]) -> list[SystemCommand]:
        return [
            SystemCommand(
                action.label, f"{action.group}: {' or '.join(action.shown_keys)}", partial(self.run_action, action.call)
            )
            for action in self.actions
            if action.call != "command_palette"
        ]

    def action_page(self, name: str) -> None:
        if name == self.view.page == "help":
            self._go_back()
        elif name != self.view.page:
            self._open(Opening(name))
        if name == "posts" and not self.view.search:
            self.action_filter()

    def action_inspect(self) -> None:
        if topic := self.panel.topic() or (self.view.page != "posts" and self.view.topic):
            self._open(Opening("topic", topic))
        else:
            self.say("No topic is selected")

    def action_open_newest(self) -> None:
        alerts = self.view.frame.snapshot.alerts if self.view.frame else ()
        if alerts:
            self._open(
                Opening("topic", alerts[-1].topic)
                if alerts[-1].topic
                else Opening("posts", thread=alerts[-1].post_ids[-1])
            )
        else:
            self.say("There has been no alert yet")

    async def action_open(self) -> None:
        if self.prompt.display:
            await self.close_prompt(is_accepted=True)
        elif opening := self.panel.opening():
            self._open(opening)

    async def action_back(self) -> None:
        view, page = self.view, self.canvas.page
        if self.prompt.display:
            await self.close_prompt(is_accepted=False)
        elif view.page == "posts" and page.focus is self.pages.thread and self._trail[-1:] == [("posts", view.topic)]:
            page.focus = self.pages.results
            self._go_back()
        elif view.page != "overview":
            self._go_back()
        elif view.filter:
            self._set_filter("")
        else:
            self.action_end(-1)

    def action_move(self, steps: int) -> None:
        self.panel.move(steps)
        self.canvas.redraw(only=[self.panel] if self.view.page in ("overview", "topic") else None)
        self.call_after_refresh(self.request_frame)

    def action_turn(self, pages: int) -> None:
        self.action_move(pages * max(self.panel.height - 1, 2))

    def action_end(self, direction: int) -> None:
        self.action_move(direction * FAR)

    def action_next_panel(self, steps: int) -> None:
        page = self.canvas.page
        if page.focus in (order := page.order(self.canvas.body)):
            page.focus = order[(order.index(page.focus) + steps) % len(order)]
        self.shown_changed()

    def action_filter(self) -> None:
        if self.view.page == "posts":
            self.canvas.page.focus = self.pages.results
            self.enquire("Search posts", self._set_search, self.view.search, _QUERY_HINT, is_eager=True)
            return
        if self.view.page not in ("overview", "alerts"):
            self._open(Opening("overview"))
        self.enquire("Filter", self._set_filter, self.view.filter, _QUERY_HINT, is_eager=True)

    def action_sort(self) -> None:
        self.pages.topics.sort_by_next()
        self._open(Opening("overview"))

    def action_reverse(self) -> None:
        self.pages.topics.sort(self.pages.topics.sorted_by, not self.pages.topics.is_reversed)
        self._open(Opening("overview"))

    def action_freeze(self) -> None:
        self.view.is_frozen = not self.view.is_frozen
        if not self.view.is_frozen:
            self.renew()
        self.say("Frozen. Posts are still taken in. Press f to thaw it" if self.view.is_frozen else "")

    def action_next_theme(self) -> None:
        if self.canvas.colours == NO_COLOUR:
            self.say("NO_COLOR is set")
        else:
            self.use_colours(THEMES[(THEMES.index(self.canvas.colours) + 1) % len(THEMES)])
            self.say(f"Colours: {self.canvas.colours}. Set dashboard.theme to keep them")

    def action_toggle_bell(self) -> None:
        self.rings_bell = not self.rings_bell
        self.say(f"The bell is {'on' if self.rings_bell else 'off'}")

    def action_pause(self) -> None:
        if self.feed.transport:
            self._travel(lambda transport: transport.toggle_pause())
        else:
            self.action_freeze()

    def action_step(self, windows: int) -> None:
        self._travel(lambda transport: transport.step(windows))

    def action_speed(self, steps: int) -> None:
        if self.feed.transport:
            self.feed.transport.change_speed(steps)

    def action_skip_gaps(self) -> None:
        self.say("Quiet gaps are played in full" if self.view.status.skips_gaps else "Quiet gaps are skipped")
        if self.feed.transport:
            self.feed.transport.toggle_gaps()

    def action_next_alert(self) -> None:
        alerts = self.view.frame.snapshot.alerts if self.view.frame else ()
        self._travel(lambda transport: transport.run_to_alert(self.view.filter), alerts[-1].number if alerts else 0)

    def action_previous_alert(self) -> None:
        frame = self.view.frame
        earlier = (row for row in frame.alerts if row.alert.time != frame.snapshot.time) if frame else iter(())
        row = self.panel.alert() if self.view.page == "alerts" and self.pages.history.chosen else next(earlier, None)
        if row:
            self.select(row.alert.topic)
            self._travel(lambda transport: transport.go_to(row.alert.time))
        else:
            self.say("There is no earlier alert")

    def action_go_to(self) -> None:
        self.enquire("Go to", self._go_to, hint="-2h, +30m, 18:05, 3 Dec 18:05, start, end")

    def _go_to(self, text: str) -> None:
        if not text or not (now := self.feed.status.time):
            return
        try:
            where = parse_destination(text, now)
        except ValueError as error:
            self.say(str(error), is_bad=True)
            return
        self._travel(lambda transport: transport.shift(where) if isinstance(where, float) else transport.go_to(where))

    def action_since(self) -> None:
        self.enquire("Hand-over since", self._set_since, hint="8h, 18:05, 3 Dec 18:05, start")

    def _set_since(self, text: str) -> None:
        if text and (frame := self.view.frame) and frame.snapshot.time:
            try:
                self.view.since = parse_since(text, frame.snapshot.time)
                self._open(Opening("shift"))
            except ValueError as error:
                self.say(str(error), is_bad=True)

    def _travel(self, move: Callable[[Transport], None], awaited_after: int | None = None) -> None:
        if self.feed.transport:
            if self.view.is_frozen:
                self.action_freeze()
            self.awaited_after = awaited_after
            move(self.feed.transport)

    def _set_filter(self, text: str) -> None:
        if text != self.view.filter:
            self.view.filter, self.view.follows_top = text, self.view.follows_top or bool(text)
            self.shown_changed()

    def _set_search(self, text: str) -> None:
        self.view.search = text
        self.shown_changed()

    def _open(self, opening: Opening) -> None:
        view = self.view
        if opening.page == "overview":
            self._trail.clear()
        elif opening.page != view.page or opening.topic not in (0, view.topic) or opening.thread:
            self._trail = [*self._trail[-50:], (view.page, view.topic)]
        if opening.topic and (opening.topic != view.topic or view.page != "topic"):
            self.pages["topic"].reset(self.canvas.body)
        view.page = opening.page
        self.select(opening.topic)
        if opening.search or opening.thread:
            view.search, view.thread = safe_text(opening.search) or view.search, opening.thread
            self.canvas.page.focus = self.pages.thread if opening.thread else self.pages.results
        self.shown_changed()

    def _go_back(self) -> None:
        page, topic = self._trail.pop() if self._trail else ("overview", 0)
        self.view.page = page
        if page == "topic":
            self.select(topic)
        self.shown_changed()
