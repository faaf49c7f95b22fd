"""Themes: their shares over time, their words and topics, and the classic models beside them."""

from collections.abc import Hashable, Sequence
from itertools import dropwhile

from tdt_tui.driver.frames import Frame, TopicRow
from tdt_tui.engine.snapshot import Theme
from tdt_tui.posts import Post
from tdt_tui.ui.charts import columns, sparkline, stretched
from tdt_tui.ui.colours import sign_of
from tdt_tui.ui.lines import Line, compact, counted, cut, flowed, rate, spread, wrap
from tdt_tui.ui.panel import Listing, Opening, Panel
from tdt_tui.ui.panels.inspection import weighted
from tdt_tui.ui.panels.posts import post_lines
from tdt_tui.ui.table import Column, Table

_LEAST_UPDATES = 16


def _joined(words: Sequence[tuple[str, float]]) -> str:
    return ", ".join(word for word, _ in words)


COLUMNS: list[Column[Theme]] = [
    Column("", 3, lambda theme: ("new" * (theme.state == "new"), "good bold")),
    Column("Share", 5, lambda theme: (f"{theme.share:.0%}", "")),
    Column("Trend", 10, lambda theme: (sparkline(theme.history, 10), "chart"), rank=7, is_left=True),
    Column("f1  f2  f3 ", 11, lambda theme: (" ".join(map(rate, theme.rates)), "dim"), rank=3),
    Column("Drift", 5, lambda theme: (f"{theme.drift:.2f}", "dim"), rank=2),
    Column("Words", 30, lambda theme: (_joined(theme.words), "strong" if theme.state == "new" else "")),
]


def chosen_theme(frame: Frame, theme: int) -> Theme | None:
    themes = frame.snapshot.themes
    return next((other for other in themes if other.id == theme), themes[0] if themes else None)


class Themes(Listing[Theme]):
    title = name = "Themes"

    def items(self, frame: Frame) -> Sequence[Theme]:
        self.chosen = self.view.theme or None
        return frame.snapshot.themes

    def key(self, item: Theme) -> Hashable:
        return item.id

    def choose(self, item: Theme | None) -> None:
        self.view.theme = item.id if item else 0

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self._table, themes = Table(COLUMNS, width), frame.snapshot.themes
        self.note = f"{len(themes)} running, {sum(theme.state == 'new' for theme in themes)} new" if themes else ""
        return [self._table.heading()] if self.height > 5 else []

    def item_lines(self, item: Theme, width: int, is_current: bool) -> list[Line]:
        return [self._table.row(item)]

    def when_empty(self, frame: Frame) -> str:
        return "Themes appear once a few hundred posts have been seen."

    def opening(self) -> Opening | None:
        return Opening("themes")

    def topic(self) -> int:
        return 0

    def post(self) -> Post | None:
        theme = self.current()
        return next(iter(theme.typical_posts), None) if theme else None


class Share(Panel):
    title = name = "Share"
    takes_focus = False

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (theme := chosen_theme(frame, self.view.theme)) or height < 2:
            return []
        self.title = f"Share of the stream: {_joined(theme.words[:3])}"
        lifetime = len(list(dropwhile(lambda share: not share, theme.history)))
        history = theme.history[-min(max(lifetime + 2, _LEAST_UPDATES), width - 5) :]
        rows = columns(stretched(history, width - 5), height - 1)
        labels = [f"{max(history, default=0):.0%}", *[""] * height]
        lines: list[Line] = [
            [(f"{label:>4} ", "dim"), (row, "chart")] for label, row in zip(labels, rows, strict=False)
        ]
        return [*lines, spread([(f"     {counted(len(history), 'update')} ago", "dim")], [("now", "dim")], width)]


class ThemeWords(Panel):
    title = name = "Words"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (theme := chosen_theme(frame, self.view.theme)):
            return []
        lost = wrap(f"lost: {', '.join(theme.lost)}", width, "danger") if theme.lost else []
        return weighted(theme.words, width, theme.gained) + lost


class TypicalPosts(Panel):
    title, name = "Typical posts", "Posts"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        theme = chosen_theme(frame, self.view.theme)
        return [
            line for post in (theme.typical_posts if theme else ()) for line in post_lines(self.view, post, width, 3)
        ]


class ThemeTopics(Listing[tuple[TopicRow, float]]):
    title, name = "Its topics", "Topics"

    def items(self, frame: Frame) -> Sequence[tuple[TopicRow, float]]:
        return frame.theme_topics

    def key(self, item: tuple[TopicRow, float]) -> Hashable:
        return item[0].topic.id

    def heading(self, frame: Frame, width: int) -> list[Line]:
        return [[("Share Posts", "dim")]] if frame.theme_topics else []

    def item_lines(self, item: tuple[TopicRow, float], width: int, is_current: bool) -> list[Line]:
        row, share = item
        counts = f"{share:>5.0%} {compact(row.topic.signals.size):>5} "
        return [[(counts, ""), sign_of(row.state), (f" {cut(row.title, width - 14)}", "")]]

    def when_empty(self, frame: Frame) -> str:
        return "No leading topic draws much on it."

    def topic(self) -> int:
        item = self.current()
        return item[0].topic.id if item else 0

    def opening(self) -> Opening | None:
        return Opening("topic", self.topic()) if self.topic() else None


class Classics(Panel):
    title, name = "Classic models", "Classic"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        view = self.view
        lines = wrap(view.fitting, width, "warning")
        if not view.fits and not lines:
            return wrap("Press F to fit SVD, NMF and LDA to the latest posts, in the background.", width, "dim")
        for fit in view.fits:
            scores = counted(fit.posts, "post"), f"NPMI {fit.npmi:.2f}", f"diversity {fit.diversity:.2f}"
            lines += flowed([[(fit.model.upper(), "strong")], *([(score, "dim")] for score in scores)], width)
            for theme in fit.themes:
                against = f" | against {_joined(theme.opposite[:2])}" if theme.opposite else ""
                words = _joined(theme.words[:4] if against else theme.words) + against
                lines.append([(f"{theme.share:>4.0%} ", "dim"), (cut(words, width - 5), "")])
        return lines
