"""What an operator can tell the engine. A command is part of the log: it acts between the posts it is given between.

Commands and `Controls` are msgspec structs, so `msgspec.json` writes them, and reads them back as `Command`.
"""

from typing import Literal

import msgspec
from msgspec.structs import replace

from tdt_tui.engine.triage.rules import parse_rule, spell_rule
from tdt_tui.errors import ConfigError

MOST_WORDS = 1000  # In each list.
_LONGEST_WORD = 100


class Mute(msgspec.Struct, frozen=True, tag=True):
    """Raise no alert about a topic, or about topics whose latest posts mostly hold a word or come from an author."""

    what: Literal["topic", "word", "author"]
    target: int | str
    undo: bool = False


class Watch(msgspec.Struct, frozen=True, tag=True):
    """Raise a `watch` alert when a post matches a rule, written as `parse_rule` reads it. The simplest is a word."""

    rule: str
    undo: bool = False


class SetSensitivity(msgspec.Struct, frozen=True, tag=True):
    """Change `alerts.probability`. Each topic is held to it from its next judgement."""

    probability: float


type Command = Mute | Watch | SetSensitivity


class Controls(msgspec.Struct, frozen=True):
    """What the commands so far come to. Words and authors are in lower case, and authors have no `@`."""

    probability: float
    muted_topics: tuple[int, ...] = ()
    muted_words: tuple[str, ...] = ()
    muted_authors: tuple[str, ...] = ()
    watch_rules: tuple[str, ...] = ()  # Those in the config come on top.


def obey(controls: Controls, command: Command) -> Controls:
    """The controls after a command. One that makes no sense raises ConfigError."""
    if isinstance(command, SetSensitivity):
        if not 0 < command.probability < 1:
            raise ConfigError(f"the chance that raises an alert must be between 0 and 1, not {command.probability}")
        return replace(controls, probability=command.probability)
    target: int | str
    if isinstance(command, Watch):
        field, target = "watch_rules", spell_rule(parse_rule(command.rule))
    elif command.what == "topic":
        if not isinstance(command.target, int):
            raise ConfigError(f"a topic is muted by its number, not {command.target!r}")
        field, target = "muted_topics", command.target
    elif command.what == "author":
        field, target = "muted_authors", _plain(str(command.target).strip().removeprefix("@"))
    else:
        field, target = "muted_words", _plain(str(command.target))
    others = tuple(other for other in getattr(controls, field) if other != target)
    if len(others) >= MOST_WORDS and not command.undo and field != "muted_topics":
        raise ConfigError(f"there can be at most {MOST_WORDS:,} {field.replace('_', ' ')}")
    return replace(controls, **{field: others if command.undo else (*others, target)[-MOST_WORDS:]})


def _plain(text: str) -> str:
    plain = " ".join(text.casefold().split())
    if not 0 < len(plain) <= _LONGEST_WORD:
        raise ConfigError(f"a word or author must have from 1 to {_LONGEST_WORD} characters")
    return plain
