"""The history of alerts, and one alert in full."""

from collections.abc import Hashable, Sequence

from tdt_tui.driver.frames import AlertRow, Frame
from tdt_tui.durations import format_duration
from tdt_tui.engine.snapshot import Alert, Score, TimeToMajor
from tdt_tui.posts import Post
from tdt_tui.ui.colours import labelled, sign_of
from tdt_tui.ui.lines import Line, Span, compact, counted, cut, flowed, rate, roughly, stamp, wrap
from tdt_tui.ui.panel import Listing, Opening, Panel
from tdt_tui.ui.table import Column, Table
from tdt_tui.ui.view import View


def outcome(alert: Alert) -> Span:
    if not alert.outcome:
        return "", ""
    text, role = labelled(alert.outcome)
    return text if alert.lead is None else f"{text} +{roughly(alert.lead)}", role


def expectation(wait: TimeToMajor) -> str:
    expected, soonest, latest = map(roughly, (wait.expected, wait.soonest, wait.latest))
    return f"Expected to be major in {expected} ({soonest} to {latest})."


def bullets(reasons: Sequence[str], width: int) -> list[Line]:
    blocks = [wrap(reason, width - 2) for reason in reasons]
    return [[("  " if at else "• ", "accent"), *line] for block in blocks for at, line in enumerate(block)]


def _score(score: Score) -> list[Line]:
    counts = [
        (counted(score.hits, "hit"), "good"),
        (counted(score.false_alarms, "false alarm"), "warning"),
        (f"{score.misses:,} missed", "danger"),
        (f"{score.pending:,} pending", "dim"),
    ]
    lead = [] if score.median_lead is None else [[(f"median lead {roughly(score.median_lead)}", "")]]
    return [*([count] for count in counts), *lead]


def _title(row: AlertRow) -> Span:
    tags = row.verdict, "page" * (row.alert.level == "page"), row.alert.label
    role = sign_of("page")[1] if row.alert.level == "page" else "dim" if row.alert.level == "digest" else "strong"
    return "".join(f"[{tag}] " for tag in tags if tag) + row.title, "" if row.is_acknowledged else role


COLUMNS: list[Column[AlertRow]] = [
    Column("", 3, lambda row: ("", "") if row.is_acknowledged else ("new", "accent bold")),
    Column("Time", 12, lambda row: (stamp(row.alert.time), "dim")),
    Column("Kind", 12, lambda row: labelled(row.alert.kind), is_left=True),
    Column("Odds", 4, lambda row: (f"{row.alert.probability:.0%}" * (row.alert.kind == "emerging"), ""), rank=4),
    Column("Posts", 5, lambda row: (compact(row.alert.signals.size), ""), rank=3),
    Column("Outcome, lead", 14, lambda row: outcome(row.alert), rank=7, is_left=True),
    Column("Topic", 24, _title),
]


class Alerts(Listing[AlertRow]):
    title = name = "Alerts"

    def __init__(self, view: View, is_full: bool) -> None:
        super().__init__(view)
        self._is_full = is_full

    def items(self, frame: Frame) -> Sequence[AlertRow]:
        return frame.alerts

    def key(self, item: AlertRow) -> Hashable:
        return item.alert.number

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self._table, score = Table(COLUMNS, width), _score(frame.snapshot.score)
        self.title = f"Alerts  /{self.view.filter}" if self.view.filter else "Alerts"
        if not self._is_full:
            self.note = " · ".join(text for ((text, _),) in score[:3])
            return [self._table.heading()] if self.height > 5 else []
        self.note = f"raised from a chance of {frame.snapshot.controls.probability:.0%}"
        return [*flowed(score, width, " · "), self._table.heading()]

    def item_lines(self, item: AlertRow, width: int, is_current: bool) -> list[Line]:
        return [self._table.row(item)]

    def when_empty(self, frame: Frame) -> str:
        if self.view.filter:
            return f"No alert matches “{self.view.filter}”."
        scales = frame.snapshot.scales
        return f"None yet. Major means {scales.major_posts:,} posts within {format_duration(scales.major_span)}."

    def alert(self) -> AlertRow | None:
        return self.current()

    def topic(self) -> int:
        row = self.current()
        return row.alert.topic if row else 0

    def cause(self) -> str:
        """The id of the one post that raised the alert, if one did."""
        row = self.current()
        return row.alert.headline_id if self._is_full and row and row.alert.kind in ("watch", "update") else ""

    def post(self) -> Post | None:
        frame, cause = self.view.frame, self.cause()
        if frame and cause:
            return next((post for _, post in frame.thread if post.id == cause), None)
        return super().post() if frame and frame.selected == self.topic() else None

    def opening(self) -> Opening | None:
        row = self.current()
        if row and not row.alert.topic:
            return Opening("posts", thread=row.alert.post_ids[-1])
        return Opening("topic", row.alert.topic) if row else None


def alert_lines(row: AlertRow, width: int) -> list[Line]:
    """What was known when it was raised, and how it turned out."""
    alert = row.alert
    parts = [[labelled(alert.kind)], [(stamp(alert.time), "")], [(f"at {counted(alert.signals.size, 'post')}", "")]]
    parts += [[(alert.level, sign_of(alert.level)[1])]] if alert.level != "desk" else []
    parts += [[(f"{alert.probability:.0%} chance", "")]] if alert.kind == "emerging" else []
    parts += [[outcome(alert)]] if alert.outcome else []
    parts += [[(f"you marked it {row.verdict}", "special")]] if row.verdict else []
    wait = wrap(expectation(alert.time_to_major), width, "dim", indent="  ") if alert.time_to_major else []
    return [*flowed(parts, width), *bullets(alert.reasons, width), *wait]


class AlertDetail(Panel):
    title = name = "Why"
    takes_focus = False

    def __init__(self, view: View, alerts: Alerts) -> None:
        super().__init__(view)
        self._alerts = alerts

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not (row := self._alerts.current()):
            return []
        signals = [[(f"f{n} ", "dim"), (rate(getattr(row.alert.signals, f"f{n}")), "")] for n in range(1, 7)]
        lines = [[(cut(row.title, width), "strong")], *alert_lines(row, width), *flowed(signals, width)]
        if post := self._alerts.post():
            lines += wrap(f"» {post.text}", width, "dim")
        return lines[:height]
