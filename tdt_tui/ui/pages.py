"""Which panels each page holds, and where they go at each size of terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from textual.geometry import Region

from tdt_tui.driver.frames import Wish
from tdt_tui.ui.lines import Line
from tdt_tui.ui.panel import FAR, Panel
from tdt_tui.ui.panels import alerts, growth, inspection, posts, profile, themes, triage
from tdt_tui.ui.panels.help import Help
from tdt_tui.ui.panels.topics import Topics
from tdt_tui.ui.panels.volume import Volume
from tdt_tui.ui.view import View

type Layout = dict[Panel, Region]
type Part = tuple[Panel | Callable[[Region], Layout], float]  # A whole number is cells; a fraction, a share.

_LARGE = 120, 30


def _split(parts: Sequence[Part], is_across: bool) -> Callable[[Region], Layout]:
    def place(region: Region) -> Layout:
        layout: Layout = {}
        left = region.width if is_across else region.height
        free = max(left - sum(size for _, size in parts if size >= 1), 0)
        sizes = [int(size if size >= 1 else size * free) for _, size in parts]
        sizes[max(range(len(parts)), key=lambda at: parts[at][1] % 1)] += max(left - sum(sizes), 0)
        for (part, _), size in zip(parts, sizes, strict=True):
            size = min(size, region.width if is_across else region.height)
            own, region = region.split_vertical(size) if is_across else region.split_horizontal(size)
            if own.area:
                layout |= {part: own} if isinstance(part, Panel) else part(own)
        return layout

    return place


def down(*parts: Part) -> Callable[[Region], Layout]:
    return _split(parts, is_across=False)


def across(*parts: Part) -> Callable[[Region], Layout]:
    return _split(parts, is_across=True)


REST = 0.999


@dataclass
class Page:
    """On a small terminal it shows one sheet at a time: the first that holds the panel in focus."""

    title: str
    focus: Panel
    large: Callable[[Region], Layout]
    sheets: Sequence[Callable[[Region], Layout]]
    hints: str  # The calls that the footer offers, most useful first.

    def layout(self, region: Region) -> Layout:
        choices = self._choices(region)
        layout = next((layout for layout in choices if self.focus in layout), choices[0])
        if self.focus not in layout:
            self.focus = next((panel for panel in layout if panel.takes_focus), self.focus)
        return layout

    def reset(self, region: Region) -> None:
        """Back to the first panel, and each to its top."""
        panels = self.order(region)
        for panel in panels:
            panel.move(-FAR)
        self.focus = next(iter(panels), self.focus)

    def order(self, region: Region) -> list[Panel]:
        """The same at every size."""
        shown = [panel for layout in self._choices(region) for panel in layout if panel.takes_focus]
        in_sheets = [panel for arrange in self.sheets for panel in arrange(region) if panel in shown]
        return list(dict.fromkeys(in_sheets + shown))

    def strip(self, region: Region) -> Line | None:
        """Names the panels that Tab leads through, when some are out of sight."""
        if len(self._choices(region)) == 1:
            return None
        spans = [(panel.name, "accent badge" if panel is self.focus else "dim") for panel in self.order(region)]
        return [span for name in spans for span in (name, ("  ", ""))][:-1]

    def _choices(self, region: Region) -> list[Layout]:
        is_large = region.width >= _LARGE[0] and region.height >= _LARGE[1]
        return [arrange(region) for arrange in ([self.large] if is_large else self.sheets)]


class Pages(dict[str, Page]):
    def __init__(self, view: View, can_travel: bool) -> None:
        self._view = view
        self.topics, self.history = Topics(view), alerts.Alerts(view, is_full=True)
        self.results, self.thread = posts.Results(view), posts.Thread(view)
        self.marks, self.classics, help_panel = profile.MarkList(view), themes.Classics(view), Help(view)
        self._preview, help_panel.can_travel = inspection.Preview(view), can_travel
        why, keywords, users = alerts.AlertDetail(view, self.history), profile.Keywords(view), profile.KeyUsers(view)
        story = triage.ShiftDetail(view, shift := triage.Shift(view))
        super().__init__(
            overview=self._overview(view),
            topic=self._topic(view),
            alerts=Page(
                "Alerts",
                self.history,
                across((self.history, 0.62), (down((why, 0.5), (growth.Growth(view), 0.5)), 0.38)),
                [down((self.history, 0.6), (why, 0.4))],
                "open acknowledge verdict('right') verdict('wrong') previous_alert filter export",
            ),
            themes=self._themes(view),
            posts=Page(
                "Posts",
                self.results,
                across((self.results, 0.55), (self.thread, 0.45)),
                [down((self.results, REST)), down((self.thread, REST))],
                "filter open inspect copy_post back next_panel(1) export",
            ),
            profile=Page(
                "Profile",
                keywords,
                across((keywords, 0.33), (users, 0.33), (self.marks, 0.34)),
                [down((across((keywords, 0.5), (users, 0.5)), 0.72), (self.marks, 0.28))],
                "next_panel(1) watch mute_word remove_mark undo export",
            ),
            shift=Page(
                "Hand-over",
                shift,
                across((shift, 0.6), (story, 0.4)),
                [down((shift, 0.55), (story, 0.45))],
                "open since note export next_panel(1)",
            ),
            help=Page("", help_panel, down((help_panel, REST)), [down((help_panel, REST))], "back"),
        )

    def wish(self, layout: Layout) -> Wish:
        view = self._view
        if view.page == "overview":
            depth: Literal["brief", "none"] = "brief" if self._preview in layout else "none"
            is_sorted = self.topics.sorted_by is not None
            return Wish(self.topics.rows_wanted, is_sorted, view.filter, view.topic, view.anchor, depth)
        if view.page == "topic":
            return Wish(topic=view.topic, anchor=view.anchor, depth="full")
        if view.page == "alerts":
            return Wish(filter=view.filter, topic=self.history.topic(), depth="brief", thread=self.history.cause())
        if view.page == "shift":
            return Wish(since=view.since)
        if view.page == "posts":
            if self["posts"].focus is self.results and self.thread in layout:
                view.thread = post.id if (post := self.results.post()) else ""
            return Wish(search=view.search, thread=view.thread if self.thread in layout else "")
        theme = themes.chosen_theme(view.frame, view.theme) if view.frame and view.page == "themes" else None
        return Wish(theme=theme.id if theme else 0)

    def _overview(self, view: View) -> Page:
        volume, latest, leading = Volume(view), alerts.Alerts(view, is_full=False), themes.Themes(view)

        def large(region: Region) -> Layout:
            top = across((self.topics, REST), (self._preview, min(max(region.width * 3 // 10, 42), 64)))
            bottom = across((latest, 0.6), (leading, 0.4))
            return down((volume, region.height // 9 + 1), (top, 0.76), (bottom, 0.24))(region)

        def small(region: Region) -> Layout:
            chart: list[Part] = [(volume, 3)] if region.height >= 18 else []
            return down(*chart, (self.topics, 0.7), (latest, 0.3))(region)

        hints = "open filter pause freeze next_alert go_to sort pin mute watch next_panel(1) export"
        return Page("Overview", self.topics, large, [small], hints)

    @staticmethod
    def _topic(view: View) -> Page:
        banner, chart, why = inspection.Banner(view), growth.Growth(view), inspection.Why(view)
        written, signals, words = posts.TopicPosts(view), inspection.Signals(view), inspection.Words(view)
        authors, links, related = inspection.Authors(view), inspection.Links(view), inspection.Relatives(view)
        chart.takes_focus = signals.takes_focus = False
        strands = triage.Strands(view)
        left = down((chart, 0.3), (strands, 0.25), (written, 0.45))
        middle, low = across((authors, 0.5), (words, 0.5)), across((related, 0.58), (links, 0.42))
        right = down((why, 0.32), (signals, 8), (middle, 0.39), (low, 0.29))
        sheets = [
            down((why, 0.45), (chart, 0.55)),
            strands,
            written,
            down((authors, 0.7), (links, 0.3)),
            down((words, REST), (signals, 8)),
            related,
        ]
        return Page(
            "Topic",
            why,
            down((banner, 2), (across((left, 0.47), (right, 0.53)), REST)),
            [down((banner, 2), (sheet, REST)) for sheet in sheets],  # type: ignore[arg-type]
            "next_panel(1) back go_to note export copy_post pin mute verdict('right') verdict('wrong') pause",
        )

    def _themes(self, view: View) -> Page:
        listed, share, words = themes.Themes(view), themes.Share(view), themes.ThemeWords(view)
        its_topics, typical = themes.ThemeTopics(view), themes.TypicalPosts(view)
        right = down((share, 0.45), (across((words, 0.5), (its_topics, 0.5)), 14), (typical, 0.55))
        return Page(
            "Themes",
            listed,
            across((down((listed, 0.5), (self.classics, 0.5)), 0.5), (right, 0.5)),
            [
                down((listed, 0.67), (share, 0.33)),
                down((words, 13), (its_topics, REST)),
                down((typical, REST)),
                down((self.classics, REST)),
            ],
            "next_panel(1) fit_classics open copy_post export pause",
        )
