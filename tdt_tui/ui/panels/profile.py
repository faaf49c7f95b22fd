"""The profile, as given and as learnt, and the operator's marks."""

from collections.abc import Hashable, Sequence

from tdt_tui.driver.frames import Frame
from tdt_tui.store.marks import Mark
from tdt_tui.ui.charts import bar
from tdt_tui.ui.lines import Line, cut, wrap
from tdt_tui.ui.panel import Listing, Opening, Panel

ABOUT_ALERTS = ("acknowledged", "verdict")


def _ranking(title: str, entries: Sequence[tuple[str, float]], width: int) -> list[Line]:
    top, length = max((score for _, score in entries), default=1) or 1, min(width // 4, 16)
    rows: list[Line] = [
        [(bar(score / top, length), "chart"), (f" {cut(name, width - length - 1)}", "")] for name, score in entries
    ]
    return [*wrap(title, width, "dim"), *(rows or [[("None yet.", "dim")]])]


def _given(names: Sequence[str], setting: str, width: int) -> list[Line]:
    if names:
        return [*wrap(f"Given: {', '.join(names)}", width, "strong"), []]
    return [*wrap(f"profile.{setting} is not set, so the stream's own stand in.", width, "dim"), []]


class Keywords(Panel):
    title = name = "Keywords"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        profile = frame.snapshot.profile
        lines = _given(profile.keywords, "keywords", width)
        lines += _ranking("Learnt: used far more than in earlier windows", profile.dynamic_keywords, width)
        if profile.leading_words:
            lines += [[], *_ranking("Leading: used by most authors", profile.leading_words, width)]
        return lines


class KeyUsers(Panel):
    title = name = "Key users"

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        profile, handle = frame.snapshot.profile, self.view.handle
        users = [(handle(name), authority) for name, authority in profile.key_users]
        lines = _given(list(map(handle, profile.accounts)), "accounts", width)
        return lines + _ranking("Learnt: by authority over retweets, replies and mentions", users, width)


def describe(mark: Mark) -> str:
    if mark.kind == "sensitivity":
        return f"alert from a chance of {float(mark.value):.0%}"
    if mark.kind in ABOUT_ALERTS:
        return f"{mark.kind} {mark.value}".strip()
    if mark.kind == "note":
        return f"note on topic {mark.subject.split()[0]}: {mark.value}"
    subject = f"topic {mark.subject.split()[0]}" if mark.post_ids else f"“{mark.subject}”"
    return f"{mark.kind.removesuffix(' topic')} {subject}" + (f" as “{mark.value}”" if mark.value else "")


class MarkList(Listing[Mark]):
    title, name = "Your marks", "Marks"

    def items(self, frame: Frame) -> Sequence[Mark]:
        return [mark for mark in reversed(frame.marks) if mark.kind not in ABOUT_ALERTS]

    def key(self, item: Mark) -> Hashable:
        return item.kind, item.subject

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self.note = "d removes one"
        return [[(cut(f"config: watch “{rule}”", width), "dim")] for rule in frame.given_rules[: self.height // 2]]

    def item_lines(self, item: Mark, width: int, is_current: bool) -> list[Line]:
        return [[(cut(describe(item), width), "")]]

    def when_empty(self, frame: Frame) -> str:
        return "Pins, names, notes, mutes and watch rules are listed here, and kept for the next run."

    def topic(self) -> int:
        frame, mark = self.view.frame, self.current()
        return frame.marked_topics.get(mark.subject, 0) if frame and mark and mark.post_ids else 0

    def opening(self) -> Opening | None:
        return Opening("topic", self.topic()) if self.topic() else None
