"""What the desk needs of a story: our answer, its strands, and the hand-over."""

from collections.abc import Hashable, Sequence

from tdt_tui.driver.frames import Frame, ShiftRow
from tdt_tui.engine.queries.digest import is_retweet
from tdt_tui.engine.snapshot import Strand
from tdt_tui.posts import Post
from tdt_tui.ui.colours import sign_of
from tdt_tui.ui.lines import Line, Span, compact, cut, flowed, stamp, wrap
from tdt_tui.ui.panel import Listing, Opening, Panel
from tdt_tui.ui.panels.alerts import alert_lines
from tdt_tui.ui.panels.posts import post_lines
from tdt_tui.ui.table import Column, Table
from tdt_tui.ui.view import View


def response_lines(view: View, frame: Frame, answer: Post | None, note: str, width: int) -> list[Line]:
    lines = wrap(f"Note: {note}", width, "special", most=3) if note else []
    if answer:
        return lines + post_lines(view, answer, width, 2, label="Ours, via" if is_retweet(answer) else "Our latest")
    return lines + [[("Our latest ", "special bold"), ("none seen", "warning")]] * bool(frame.snapshot.profile.accounts)


class Strands(Listing[Strand]):
    title, name = "Our answer, and strands", "Desk"

    def items(self, frame: Frame) -> Sequence[Strand]:
        return frame.dossier.detail.strands[::-1] if frame.dossier and frame.dossier.detail else ()

    def key(self, item: Strand) -> Hashable:
        return item.time, item.post_id

    def heading(self, frame: Frame, width: int) -> list[Line]:
        row, self.note = frame.selected_row, "W writes a note"
        return response_lines(self.view, frame, row.answer, row.note, width) if row else []

    def item_lines(self, item: Strand, width: int, is_current: bool) -> list[Line]:
        sign, role = sign_of("update") if item.alert else (" ", "")
        lead = f"{sign} {stamp(item.time):>12} {f'+{compact(item.posts)}':>5} "
        words = f"{f'[{item.label}] ' * bool(item.label)}{', '.join(item.words)}"
        return [[(lead, role or "dim"), (cut(words, width - len(lead)), "")]]

    def when_empty(self, frame: Frame) -> str:
        if frame.snapshot.profile.accounts:
            return "No strands. They are followed once a story is alerted."
        return "Set profile.accounts to see your own latest post here, and the strands of an alerted story."

    def opening(self) -> Opening | None:
        strand = self.current()
        return Opening("posts", thread=strand.post_id) if strand else None


def _answered(row: ShiftRow) -> Span:
    if row.is_unanswered:
        return "before turn" if row.answer else "none seen", "warning"
    return stamp(row.answer.created_at) if row.answer else row.alerts[-1].alert.label or "", "dim"


_COLUMNS: list[Column[ShiftRow]] = [
    Column("Level", 6, lambda row: (row.level, sign_of(row.level)[1]), is_left=True),
    Column("First alert", 12, lambda row: (stamp(row.alerts[0].alert.time), "dim"), rank=2),
    Column("News", 18, lambda row: (row.news or "still running", "" if row.news else "dim"), is_left=True),
    Column("Our answer", 12, _answered, is_left=True),
    Column("Story", 24, lambda row: (f"{'✎ ' * bool(row.note)}{row.main.title}", "strong" * (row.level == "page"))),
]


class Shift(Listing[ShiftRow]):
    title = name = "Hand-over"

    def items(self, frame: Frame) -> Sequence[ShiftRow]:
        return frame.shift

    def key(self, item: ShiftRow) -> Hashable:
        return item.alerts[0].alert.number

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self._table, rows = Table(_COLUMNS, width), frame.shift
        self.note = f"since {stamp(frame.since) if frame.since and frame.since.year > 1970 else 'the start'}"
        counts: list[Line] = [
            [(f"{sum(row.is_opened for row in rows):,} opened", "")],
            [(f"{sum(row.turns > 0 for row in rows):,} turned", "accent")],
            [(f"{sum(row.is_unanswered for row in rows):,} unanswered", "warning")],
        ]
        return [*flowed(counts[: 2 + bool(frame.snapshot.profile.accounts)], width, " · "), self._table.heading()]

    def item_lines(self, item: ShiftRow, width: int, is_current: bool) -> list[Line]:
        return [self._table.row(item)]

    def when_empty(self, frame: Frame) -> str:
        return "Nothing has opened, turned or gone unanswered. H sets an earlier time."

    def topic(self) -> int:
        row = self.current()
        return row.main.alert.topic if row else 0

    def post(self) -> Post | None:
        row = self.current()
        return row.answer if row else None

    def opening(self) -> Opening | None:
        if not (row := self.current()):
            return None
        return Opening("topic", self.topic()) if self.topic() else Opening("posts", thread=row.main.alert.post_ids[-1])


class ShiftDetail(Panel):
    title = name = "Story"

    def __init__(self, view: View, shift: Shift) -> None:
        super().__init__(view)
        self._shift = shift

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (row := self._shift.current()):
            return []
        lines = wrap(row.main.title, width, "strong", most=2)
        lines += response_lines(self.view, frame, row.answer, row.note, width)
        for alert in reversed(row.alerts):
            lines += alert_lines(alert, width)
            lines += wrap(", ".join(alert.alert.words), width, "dim", indent="  ") * (alert.alert.kind == "update")
        return lines

    def topic(self) -> int:
        return self._shift.topic()
