"""The list of topics."""

import re
from collections.abc import Hashable, Sequence
from functools import partial
from time import monotonic

from tdt_tui.driver.frames import Frame, TopicRow
from tdt_tui.durations import format_duration
from tdt_tui.ui.charts import sparkline
from tdt_tui.ui.colours import labelled, sign_of
from tdt_tui.ui.lines import Line, Span, compact, cut, rate
from tdt_tui.ui.panel import Listing, Opening
from tdt_tui.ui.table import Column, Table
from tdt_tui.ui.view import View

_TREND_WINDOWS = 8
_REORDER_EVERY = 1.0
_HELD_AFTER_A_KEY = 3.0
_TWO_LINES_FROM = 20  # Lines in the panel.
_SORTED_ROWS = 60
_ADDRESSEES = re.compile(r"^(RT @\S+ )?(@\S+ +)*(?=\S)")
_URGENCY = ("fading", "growing", "major", "emerging")


def chance(row: TopicRow) -> Span:
    if row.topic.state == "major" or not row.topic.probability:
        return "–", "quiet"
    return f"{row.topic.probability:.0%}", "warning" if row.topic.state == "emerging" else ""


def _signal(name: str, row: TopicRow) -> float:
    return float(getattr(row.topic.signals, name))


def _rate_column(name: str, rank: int) -> Column[TopicRow]:
    value = partial(_signal, name)
    return Column(name, 3, lambda row: (rate(value(row)), "" if value(row) else "quiet"), value, rank)


def _count_column(title: str, width: int, name: str, rank: int, role: str = "") -> Column[TopicRow]:
    value = partial(_signal, name)
    return Column(title, width, lambda row: (compact(value(row)), role if value(row) else "quiet"), value, rank)


def _followers(row: TopicRow) -> int:
    return row.largest_account.followers if row.largest_account else 0


def _originals(row: TopicRow) -> int:
    return row.topic.signals.size - row.topic.signals.retweets


def _tone(row: TopicRow) -> Span:
    return ("", "") if row.negative is None else (f"{row.negative:.0%}", "danger" if row.negative >= 0.5 else "dim")


def _trend(row: TopicRow) -> Span:
    role = sign_of(row.state)[1] if row.state in ("major", "emerging") else "chart"
    return sparkline(row.topic.history, _TREND_WINDOWS), role


def _title(row: TopicRow) -> Span:
    role = "dim" if sign_of(row.state)[1] == "dim" else "strong" if row.state in ("major", "emerging") else ""
    label = f"[{row.topic.label}] " * bool(row.topic.label)
    return f"{'★ ' * row.is_pinned}{label}{row.title or '(no telling words)'}", role


COLUMNS: list[Column[TopicRow]] = [
    Column(
        "State",
        10,
        lambda row: labelled("flood" if row.state == row.topic.flood else row.state),
        lambda row: _URGENCY.index(row.state) if row.state in _URGENCY else -1,
        is_left=True,
    ),
    Column("Odds", 4, chance, lambda row: row.topic.probability * (row.topic.state != "major")),
    # Among equal shares, the larger topic leads.
    Column("Neg", 4, _tone, lambda row: (-1 if row.negative is None else row.negative, row.topic.signals.size), 8),
    _count_column("Posts", 5, "size", 9),
    Column("Orig", 4, lambda row: (compact(_originals(row)), "dim"), _originals, 3),
    _count_column("RTs", 4, "retweets", 5, "dim"),
    _count_column("Users", 5, "authors", 6),
    Column("Top", 4, lambda row: (compact(n), "") if (n := _followers(row)) else ("–", "quiet"), _followers, 4),
    Column(
        "Age", 4, lambda row: (format_duration(row.topic.signals.age).split()[0], "dim"), partial(_signal, "age"), 2
    ),
    Column("Trend", _TREND_WINDOWS, _trend, partial(_signal, "pace"), 7, is_left=True),
    *(_rate_column(name, 8) for name in ("f1", "f2", "f3")),
    *(_rate_column(name, 1) for name in ("f4", "f5", "f6")),
    Column("Topic", 24, _title, lambda row: row.title.casefold()),
]


class Topics(Listing[TopicRow]):
    title = name = "Topics"

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.sorted_by: Column[TopicRow] | None = None  # None is by heat.
        self.is_reversed = False
        self._table = Table(COLUMNS, 200)
        self._rows: list[TopicRow] = []
        self._source: Frame | None = None
        self._held_until = 0.0
        self._is_unsorted = False
        self._must_show_cursor = False

    @property
    def rows_wanted(self) -> int:
        if self.sorted_by or self.is_reversed:
            return max(_SORTED_ROWS, self._page_rows)
        return (self.offset // self._page_rows + 1) * self._page_rows + self._page_rows // 2 * (2 if self.offset else 1)

    @property
    def is_stale(self) -> bool:
        """Whether the order was held, and may now catch up."""
        return self._is_unsorted and monotonic() >= self._held_until

    def sort(self, column: Column[TopicRow] | None, is_reversed: bool = False) -> None:
        self.sorted_by, self.is_reversed, self._must_show_cursor = column, is_reversed, True
        self.release()

    def sort_by_next(self) -> None:
        choices = [None, *self._table.columns, self._table.last]
        self.sort(choices[(choices.index(self.sorted_by) + 1) % len(choices)] if self.sorted_by in choices else None)

    def release(self) -> None:
        self._held_until, self._source = 0.0, None

    def items(self, frame: Frame) -> Sequence[TopicRow]:
        if frame.wish.rows and (frame is not self._source or self.is_stale):
            self._arrange(frame)
        if self.view.follows_top and self._rows:
            self.view.topic = self._rows[0].topic.id
        self.chosen = self.view.topic
        return self._rows

    def key(self, item: TopicRow) -> Hashable:
        return item.topic.id

    def choose(self, item: TopicRow | None) -> None:
        self.view.follows_top = item is None
        self.view.topic = item.topic.id if item else self.view.topic
        self._held_until, self._must_show_cursor = monotonic() + _HELD_AFTER_A_KEY, True

    def click(self, x: int, y: int) -> bool:
        if y == 0:
            column = self._table.column_at(x)
            self.sort(column, column is self.sorted_by and not self.is_reversed)
        return super().click(x, y)

    def opening(self) -> Opening | None:
        return Opening("topic", self.topic()) if self.topic() else None

    def topic(self) -> int:
        row = self.current()
        return row.topic.id if row else 0

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self._table, view = Table(COLUMNS, width), self.view
        self.title = f"Topics  /{view.filter}" if view.filter else "Topics"
        live = f"{frame.matching:,} of {frame.snapshot.live_topics:,}" if view.filter else f"{frame.matching:,} live"
        self.note = f"{live}, by {self.sorted_by.title.lower() if self.sorted_by else 'heat'}"
        return [self._table.heading(self.sorted_by, "↑" if self.is_reversed else "↓")]

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        row = self.current()
        if self._has_two_lines or not row or height < 6:
            return super().lines(frame, width, height)
        lines = super().lines(frame, width, height - 1)
        return [*lines, *[[]] * (height - 1 - len(lines)), [("» ", "accent"), self._headline(row, width - 2)]]

    def item_lines(self, item: TopicRow, width: int, is_current: bool) -> list[Line]:
        line = self._table.row(item)
        return [line, [(" " * 11 + "» ", "quiet"), self._headline(item, width - 13)]] if self._has_two_lines else [line]

    def when_empty(self, frame: Frame) -> str:
        if self.view.filter:
            return (
                f"No live topic matches “{self.view.filter}”. Esc clears the filter; 5 searches the posts themselves."
            )
        return "No topic is running."

    @property
    def _has_two_lines(self) -> bool:
        return self.height >= _TWO_LINES_FROM

    @property
    def _page_rows(self) -> int:
        return max(self.height // (1 + self._has_two_lines), 8)

    def _headline(self, row: TopicRow, width: int) -> Span:
        post = row.topic.headline
        return cut(_ADDRESSEES.sub("", post.text) if post else "(its posts were deleted)", width), "dim"

    def _arrange(self, frame: Frame) -> None:
        rows = list(frame.rows)
        if self.sorted_by and self.sorted_by.order:
            rows.sort(key=self.sorted_by.order, reverse=self.sorted_by is not COLUMNS[-1])
        rows = sorted(rows[::-1] if self.is_reversed else rows, key=lambda row: not row.is_pinned)
        self._is_unsorted = monotonic() < self._held_until
        if self._is_unsorted:
            places = {row.topic.id: place for place, row in enumerate(self._rows)}
            rows.sort(key=lambda row: places.get(row.topic.id, len(places)))
        else:
            self._held_until = monotonic() + _REORDER_EVERY
        self._rows, self._source = rows, frame

    def _visible(self, items: Sequence[TopicRow], current: int, width: int, room: int) -> list[tuple[int, list[Line]]]:
        """Only a key scrolls the list. A chosen topic that sinks out of sight waits on the last row."""
        count = max(room // (1 + self._has_two_lines), 1)
        if self._must_show_cursor or current < self.offset:
            self.offset = min(max(self.offset, current - count + 1), current)
        self._must_show_cursor = False
        self.offset = max(min(self.offset, len(items) - count), 0)
        indexes = list(range(self.offset, min(self.offset + count, len(items))))
        if current not in indexes:
            indexes[-1] = current
        return [(index, self.item_lines(items[index], width, index == current)) for index in indexes]
