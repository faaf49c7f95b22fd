"""Read where an operator wants to go in time."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

lazy from dateutil.parser import parse

from tdt_tui.durations import parse_duration

_ENDS = {"start": datetime.min.replace(year=2, tzinfo=UTC), "end": datetime.max.replace(year=9998, tzinfo=UTC)}
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[/.-]\d\d?\b")


def parse_destination(text: str, now: datetime) -> datetime | float:
    """A moment, or seconds from now. What is left out of a date comes from `now`. Raises ValueError."""
    if text.lower() in _ENDS:
        return _ENDS[text.lower()]
    with suppress(ValueError):
        if lengths := re.findall(r"[^dhms]+[dhms]|.+", text.lower().lstrip("+-").replace(" ", "")):
            return sum(map(parse_duration, lengths)) * (-1.0 if text.startswith("-") else 1.0)
    if _DAY_OR_MONTH_FIRST.match(text):
        raise ValueError(f"“{text}” can be read in two ways. Write it like 3 Dec or 2020-12-03")
    candidates: list[datetime] = []
    for year in (now.year, now.year + 1, now.year - 1):
        with suppress(ValueError, OverflowError):
            midnight = datetime(year, now.month, min(now.day, 31 if year == now.year else 28), tzinfo=UTC)
            candidates.append(parse(text, default=midnight).astimezone(UTC))
    if not candidates or text[0] in "+-":
        raise ValueError(f"“{text}” is not a time. Try -2h, 18:05 or 3 Dec 18:05")
    return min(candidates, key=lambda time: abs(time - now))


def parse_since(text: str, now: datetime) -> datetime | float:
    """Likewise, but in the past: `18:05` in the morning is last night's."""
    since = parse_destination(text, now)
    if isinstance(since, datetime) and now < since <= now + timedelta(days=1):
        return since - timedelta(days=1)
    return since
