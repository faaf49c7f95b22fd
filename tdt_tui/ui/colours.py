"""What each role looks like in each theme. A colour always comes with a word or a sign that says the same."""

from functools import cache

from rich.style import Style
from textual.theme import Theme

THEMES = ("dark", "light", "terminal")
NO_COLOUR = "no colour"

_LOOKS = {
    #            dark                 light                 terminal            no colour
    "":         ("#d5dae3 on #12151b", "#262b33 on #fbfaf7", "default on default", "none"),
    "dim":      ("#8891a1",            "#68707d",            "dim",              "dim"),
    "quiet":    ("#59616f",            "#a0a5ad",            "dim",              "dim"),
    "faint":    ("#39414f",            "#c9cbd0",            "dim",              "dim"),
    "strong":   ("bold #f2f5fa",       "bold #0d1117",       "bold",             "bold"),
    "bold":     ("bold",               "bold",               "bold",             "bold"),
    "accent":   ("#6cb2f5",            "#1762b8",            "blue",             "none"),
    "chart":    ("#4580b8",            "#6a9fd8",            "blue",             "none"),
    "good":     ("#7fcb8f",            "#1b7a3a",            "green",            "none"),
    "warning":  ("#f0b752",            "#a85f00",            "yellow",           "bold"),
    "danger":   ("#f47a78",            "#c22b2f",            "red",              "bold"),
    "special":  ("#c39bf0",            "#7a3fc2",            "magenta",          "none"),
    "bar":      ("on #1c212b",         "on #ebeae5",         "none",             "none"),
    "chosen":   ("on #25364d",         "on #d9e7f8",         "not dim default reverse", "not dim reverse"),
    "held":     ("on #1c212b",         "on #efeee9",         "bold",             "bold"),
    "badge":    ("bold reverse",       "bold reverse",       "bold reverse",     "bold reverse"),
}  # fmt: skip

# The sign and role of each state of a topic, kind of alert, level and outcome.
_SIGNS = {
    "major": ("●", "danger"),
    "emerging": ("▲", "warning"),
    "watch": ("◆", "special"),
    "update": ("»", "accent"),
    "persistent": ("~", "special"),
    "page": ("!", "danger bold"),
    "desk": ("·", ""),
    "growing": ("+", "good"),
    "fading": ("·", "dim"),
    "hit": ("✓", "good"),
    "false alarm": ("✗", "warning"),
    "miss": ("!", "danger"),
    "pending": ("…", "dim"),
}


def sign_of(state: str) -> tuple[str, str]:
    return _SIGNS.get(state, ("-", "dim"))


def labelled(state: str) -> tuple[str, str]:
    sign, role = sign_of(state)
    return f"{sign} {state}", role


@cache
def style_of(theme: str, roles: str) -> Style:
    column = (*THEMES, NO_COLOUR).index(theme)
    return Style.combine(Style.parse(_LOOKS[role][column]) for role in ("", *roles.split()))


def textual_theme(theme: str) -> Theme:
    """For the parts that Textual draws itself: toasts, the prompt and the palette."""
    looks = {role: style_of(theme, role) for role in _LOOKS}
    ink = {role: look.color.name for role, look in looks.items() if look.color}
    paper = {role: look.bgcolor.name for role, look in looks.items() if look.bgcolor}
    return Theme(
        f"tdt-{theme}",
        primary=ink["accent"],
        accent=ink["accent"],
        warning=ink["warning"],
        error=ink["danger"],
        success=ink["good"],
        foreground=ink[""],
        background=paper[""],
        surface=paper["bar"],
        panel=paper["chosen"],
        dark=theme == "dark",
    )
