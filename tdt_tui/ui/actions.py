"""Every action, once. The bindings, the footer, the help and the palette are all made from this table."""

from typing import NamedTuple

_SHOWN = {"up": "↑", "down": "↓", "pageup": "pgup", "pagedown": "pgdn", "escape": "esc", "comma": ","}
TIME = "Time"


class Action(NamedTuple):
    group: str
    keys: str  # As Textual names them, with spaces between.
    call: str
    label: str
    hint: str = ""  # In the footer.

    @property
    def shown_keys(self) -> list[str]:
        return [_SHOWN.get(key, key).replace("ctrl+", "^").replace("shift+", "⇧") for key in self.keys.split()]


_TABLE: dict[str, list[tuple[str, ...]]] = {
    "Go": [
        ("1", "page('overview')", "Overview"),
        ("2 i", "inspect", "Inspect the selected topic", "topic"),
        ("3", "page('alerts')", "Alerts and their outcomes"),
        ("4", "page('themes')", "Themes"),
        ("5", "page('posts')", "Search the posts"),
        ("6", "page('profile')", "Profile and your marks"),
        ("7", "page('shift')", "Hand-over since a time"),
        ("enter", "open", "Open what is under the cursor", "open"),
        ("escape", "back", "Go back, or clear the filter", "back"),
        ("? f1", "page('help')", "Help", "help"),
        (": ctrl+p", "command_palette", "Palette of all actions", "actions"),
        ("q ctrl+c", "quit", "Quit", "quit"),
    ],
    "Move": [
        ("down j", "move(1)", "Down"),
        ("up k", "move(-1)", "Up"),
        ("pagedown", "turn(1)", "Down a page"),
        ("pageup", "turn(-1)", "Up a page"),
        ("g home", "end(-1)", "To the top, and follow it"),
        ("G end", "end(1)", "To the bottom"),
        ("tab", "next_panel(1)", "Next panel", "panel"),
        ("shift+tab", "next_panel(-1)", "Previous panel"),
    ],
    TIME: [
        ("space", "pause", "Pause or play", "pause"),
        ("n", "next_alert", "Run to the next alert (filter applies)", "next alert"),
        ("N", "previous_alert", "Rewind to the last or selected alert", "rewind to it"),
        (".", "step(1)", "Step a window forward"),
        ("comma", "step(-1)", "Step a window back"),
        ("t", "go_to", "Go to a time, or rewind: -2h", "time"),
        ("+ =", "speed(1)", "Faster"),
        ("-", "speed(-1)", "Slower"),
        ("z", "skip_gaps", "Skip quiet gaps, or sit through them"),
    ],
    "Topics": [
        ("/", "filter", "Filter, or on Posts search", "filter"),
        ("s", "sort", "Sort by the next column", "sort"),
        ("S", "reverse", "Reverse the order"),
        ("p", "pin", "Pin or unpin the topic", "pin"),
        ("r", "rename", "Rename the topic"),
        ("W", "note", "Write a note on the topic", "note"),
        ("m", "mute", "Mute or unmute the topic", "mute"),
        ("M", "mute_word", "Mute a word or an @author", "mute word"),
        ("w", "watch", "Watch a word, or make a rule", "watch"),
        ("u", "undo", "Undo the latest mark", "undo"),
        ("d", "remove_mark", "Remove the selected mark (on Profile)", "remove"),
    ],
    "Alerts": [
        ("o", "open_newest", "Open the newest alert's topic"),
        ("a", "acknowledge", "Acknowledge the alert", "acknowledge"),
        ("A", "acknowledge_all", "Acknowledge all alerts"),
        ("y", "verdict('right')", "Mark the alert right, for training", "right"),
        ("x", "verdict('wrong')", "Mark the alert wrong, for training", "wrong"),
        (">", "sensitivity(-0.05)", "More sensitive: earlier alerts"),
        ("<", "sensitivity(0.05)", "Less sensitive: fewer false alarms"),
        ("b", "toggle_bell", "Bell on or off"),
    ],
    "View and hand-over": [
        ("f", "freeze", "Freeze the view; posts keep coming in", "freeze"),
        ("c", "copy_post", "Copy the post", "copy"),
        ("C", "copy_link", "Copy the post's link"),
        ("H", "since", "Set the time that the hand-over starts", "since"),
        ("e", "export", "Export this page: CSV, JSON, Markdown", "export"),
        ("R", "report", "Write the HTML report"),
        ("F", "fit_classics", "Fit SVD, NMF and LDA to recent posts", "classic models"),
        ("T", "next_theme", "Dark, light or terminal colours"),
    ],
}
ACTIONS = [Action(group, *row) for group, rows in _TABLE.items() for row in rows]


def available(can_travel: bool) -> list[Action]:
    """With no replay to pause, the space bar freezes the view."""
    if can_travel:
        return ACTIONS
    others = (action for action in ACTIONS if action.group != TIME)
    return [action._replace(keys="space f") if action.call == "freeze" else action for action in others]
