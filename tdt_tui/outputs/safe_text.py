"""Make text from outside harmless on a terminal."""

import re

# Controls, lone surrogates, and the marks, overrides and isolates that reorder a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
# Terminals disagree on the width of emoji with selectors, keycaps, skin tones or joiners.
_UNSTEADY_WIDTH = re.compile("[\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d[\u2190-\u2bff\U0001f000-\U0001faff]")


def safe_text(text: str) -> str:
    """Return one line that prints as itself, at a width that terminals agree on."""
    return _UNSTEADY_WIDTH.sub("", _UNSAFE.sub("", " ".join(text.split())))
