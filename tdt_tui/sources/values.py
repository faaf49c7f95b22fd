"""Single values as files spell them: text, links, ids and counts."""

import html
import re
from collections.abc import Mapping
from html.entities import html5
from typing import Any

from tdt_tui.posts import MOST_FOLLOWERS

type Record = Mapping[str, Any]  # A decoded JSON object.

MISSING = frozenset({"", "NA", "N/A", "#N/A", "NaN", "nan", "NaT", "None", "null", "NULL", "<NA>", "[]"})
SHORT_LINK = re.compile(r"https?://t\.co/[A-Za-z0-9]+")
RETWEET_MARK = re.compile(r"RT @([^\s:]+): ?")
_EXACT_FLOATS = 10**15  # Spreadsheets keep 15 digits.
# The semicolon is required, so that a link's `&copy=1` survives.
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_GUARDED_ID = re.compile(r"""(?:[x']|=")(\d+)"?|(\d+)\.0+""")
_RUINED_ID = re.compile(r"\d(?:[.,]\d+)?E\+\d+|\d[.,]\d+E\d+", re.IGNORECASE)
_THOUSANDS_MARK = re.compile(r"[\s,.'](?=\d{3}\b)")


def unescape(text: str) -> str:
    """Undo one level of HTML entities."""
    if "&" not in text:
        return text
    if text.count("&") == text.count("&amp;"):
        return text.replace("&amp;", "&")
    return _ENTITY.sub(lambda entity: html5.get(entity[1]) or _numbered(entity[0]), text)


def _numbered(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" else entity


def escape(text: str) -> str:
    """Protect only what `unescape` would change."""
    return _ENTITY.sub(r"&amp;\1", text)


def expand_links(text: str, longer: Mapping[str, str | None]) -> str:
    """Replace t.co links, given the address behind each."""
    return SHORT_LINK.sub(lambda link: longer.get(link[0]) or link[0], text)


def retweet_text(own: str, name: str, original: str) -> str:
    """`RT @name: text`, from the retweet's own clipped text and whatever is known of the original."""
    if mark := RETWEET_MARK.match(own):
        name, own = mark[1], own[mark.end() :]
    return f"RT @{name}: {original or own}" if name else original or own


def as_text(value: Any) -> str:
    """A typed value as a CSV file would hold it."""
    if value is None or value != value:  # NaN differs from itself.
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value)) if abs(value) < _EXACT_FLOATS else f"{value:.15e}"
    return str(value)


def as_id(value: Any) -> str:
    """An id without the guards that protect it from spreadsheets, or "" if it is missing or was rounded."""
    text = as_text(value).strip()
    if text.isdigit():
        return text
    if text in MISSING or _RUINED_ID.fullmatch(text):
        return ""
    guarded = _GUARDED_ID.fullmatch(text)
    return guarded[1] or guarded[2] if guarded else text


def as_count(value: Any) -> int:
    """A follower count, or 0 if there is none to read."""
    try:
        count = int(float(_THOUSANDS_MARK.sub("", value) if isinstance(value, str) else value))
    except ValueError, TypeError, OverflowError:
        return 0
    return max(0, min(count, MOST_FOLLOWERS))
