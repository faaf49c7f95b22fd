"""Every key, and what the screen's words mean."""

from itertools import groupby, zip_longest

from tdt_tui.driver.frames import Frame
from tdt_tui.ui.actions import Action, available
from tdt_tui.ui.lines import Line, padded, wrap
from tdt_tui.ui.panel import Panel
from tdt_tui.ui.panels.inspection import MEANINGS

_COLUMN = 50
_KEYS = 11
_TERMS = {
    "topic": "one story; a post has at most one",
    "theme": "a set of words; a post mixes several",
    "▲ emerging": "predicted to become major",
    "● major": "has had the threshold's posts in time",
    "◆ watch": "a post matched a watch rule",
    "» update": "an alerted story has turned",
    "~ persist.": "slow, but many authors over days",
    "page": "wakes someone; then desk, and digest",
    "[ours]": "driven by the profile's own accounts",
    "Neg": "the share of negative posts, in English",
    "flood": "copy-paste, or one account; no alerts",
    "Odds": "the chance of becoming major",
    "Orig, RTs": "original posts, and retweets",
    "Users, Top": "authors, and most followers among them",
    **MEANINGS,
}
_QUERIES = {
    "flood": "a word, or part of one",
    '"a b"': "a phrase",
    "@name": "an author",
    "lang:fr": "a language",
    "is:major": "a state, or pinned or muted",
    "!rain": "anything but",
}


class Help(Panel):
    title = name = "Help"
    can_travel = True

    def lines(self, frame: Frame, width: int, height: int) -> list[Line]:
        return self.before_data(width)

    def before_data(self, width: int) -> list[Line]:
        self.note = "esc closes"
        groups = groupby(available(self.can_travel), key=lambda action: action.group)
        sections = [(title, {_keys(action): action.label for action in actions}) for title, actions in groups]
        count = max(width // _COLUMN, 1)
        columns: list[list[Line]] = [[] for _ in range(count)]
        for title, entries in (*sections, ("Filter and search", _QUERIES), ("On screen", _TERMS)):
            column = min(columns, key=len)
            column += wrap(title, width, "strong")
            column += [[(term.ljust(_KEYS), "accent"), (meaning, "")] for term, meaning in entries.items()] + [[]]
        rows = zip_longest(*columns, fillvalue=[])
        return [[span for line in row for span in padded(line, width // count)] for row in rows]


def _keys(action: Action) -> str:
    return " ".join(action.shown_keys)
