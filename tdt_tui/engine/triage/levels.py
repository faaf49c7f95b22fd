"""Whom an alert is for: `page` wakes someone, `desk` is for whoever is on duty, and `digest` can wait a day."""

from collections.abc import Callable
from typing import NamedTuple

from tdt_tui.config import Level
from tdt_tui.engine.snapshot import Label
from tdt_tui.engine.triage.tone import Tone

_HOSTILE = 0.5  # The share of negative posts from which a mere prediction pages.
_WELCOME = 0.6  # Likewise of positive ones, for a major story not to. Damaging facts often read as neutral.


class Case(NamedTuple):
    label: Label | None
    tone: Callable[[], Tone | None]  # Asked only where it decides, since it is slow.
    is_major: bool
    is_watched: bool  # A watch rule has lately fired in the story.
    has_paged: bool


def level_of(case: Case) -> tuple[Level, str]:
    """With the reason, in plain words."""
    if case.label == "mass tagging":
        return "digest", "mass tagging: most of its posts tag a crowd of accounts, or spread one that does"
    if case.label == "ours":
        return "digest", "ours: most of its posts are by the profile's accounts, or retweet them"
    if case.has_paged:
        return "desk", "this story has paged already"
    if case.is_watched:
        return "page", "a watch rule has fired in this story"
    if not (tone := case.tone()):
        return ("page", "it is major, and its tone is unknown") if case.is_major else ("desk", "")
    is_urgent = tone.positive < _WELCOME if case.is_major else tone.negative >= _HOSTILE
    return (
        "page" if is_urgent else "desk",
        f"its latest posts are {tone.negative:.0%} negative, {tone.positive:.0%} positive",
    )


def level_of_update(case: Case, is_sharp: bool) -> tuple[Level, str]:
    """A story that has not paged may yet turn on the organisation, even one that began as its own."""
    if is_sharp and not case.label and not case.has_paged:
        return level_of(case._replace(is_major=False))
    return "desk", ""
