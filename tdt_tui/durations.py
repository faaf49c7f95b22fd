"""Lengths of time as people write them: `90s`, `5m`, `24h`, `7d`."""

import re

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_UNITS = {"d": DAY, "h": HOUR, "m": MINUTE, "s": 1}


def parse_duration(text: str) -> float:
    """Return seconds, or raise ValueError."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([dhms])", text.strip().lower())
    if not match:
        raise ValueError(f"not a duration: {text!r}")
    return float(match[1]) * _UNITS[match[2]]


def format_duration(seconds: float) -> str:
    """Write the two largest units, as in `1h 30m`. A single day reads better as `24h`."""
    rest = round(seconds)
    parts: list[str] = []
    for unit, length in _UNITS.items():
        if unit == "d" and rest < 2 * DAY:
            continue
        count, rest = divmod(rest, length)
        if count or parts:
            parts.append(f"{count}{unit}" if count else "")
    return " ".join(parts[:2]).strip() or "0s"
