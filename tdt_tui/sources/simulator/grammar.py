"""Random sentences from the rules in `phrases/`.

A rule is a set of alternatives, separated by `|` or line breaks. Inside one, `[a|b]` is a further choice, `<name>`
stands for another rule, and `<Name>` for the same with a capital letter. Repeating an alternative makes it likelier.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Reference(NamedTuple):
    rule: str
    capitalised: bool


type Choice = list[str | list[str | Reference | Choice]]
type Rules = dict[str, Choice]
# Only `Random.random` is promised to give the same numbers in every Python version, so all chance comes from it.
type Chance = Callable[[], float]

_TOKEN = re.compile(r"<\w+>|[][|\n]|[^][|\n<]+")


@cache
def load(name: str) -> dict[str, Rules]:
    """The rules of each table in a phrase file."""
    tables = tomllib.loads((Path(__file__).parent / "phrases" / f"{name}.toml").read_text(encoding="utf-8"))
    return {
        title: {rule: parse(iter(_TOKEN.findall(source.strip("\n")))) for rule, source in table.items()}
        for title, table in tables.items()
    }


def parse(tokens: Iterator[str]) -> Choice:
    """Read alternatives up to the closing bracket or the end."""
    phrases: list[list[str | Reference | Choice]] = [[]]
    for token in tokens:
        if token == "]":
            break
        if token in "|\n":
            phrases.append([])
        elif token == "[":
            phrases[-1].append(parse(tokens))
        elif token[0] == "<":
            phrases[-1].append(Reference(token[1:-1].lower(), token[1].isupper()))
        else:
            phrases[-1].append(token)
    return [parts[0] if len(parts) == 1 and isinstance(parts[0], str) else parts or "" for parts in phrases]


def expand(choice: Choice, rules: Rules, chance: Chance) -> str:
    phrase = choice[int(chance() * len(choice))]
    if isinstance(phrase, str):
        return phrase
    text = ""
    for part in phrase:
        if isinstance(part, str):
            text += part
        elif isinstance(part, list):
            text += expand(part, rules, chance)
        else:
            words = expand(rules[part.rule], rules, chance)
            text += words[:1].upper() + words[1:] if part.capitalised else words
    return text


def settle(facts: Rules, rules: Rules, chance: Chance) -> Rules:
    """`rules`, plus each fact fixed to one wording, so that every post of a story names the same place."""
    settled = dict(rules)
    for name, choice in facts.items():
        settled[name] = [expand(choice, settled, chance)]
    return settled
