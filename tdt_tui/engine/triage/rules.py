"""Watch rules: how they are typed, which posts they match, and how often they may fire."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from tdt_tui.config import WatchRule
from tdt_tui.engine.alerts.matching import is_from, whole_words, words_in
from tdt_tui.engine.queries.digest import is_retweet
from tdt_tui.errors import ConfigError
from tdt_tui.posts import Post

_CONDITION = re.compile(r'"[^"]*"|(?<![^\s,])(?:(@|(?:is|followers|level):)([^\s,]*))')
_COUNT = re.compile(r"(\d{1,10}(?:\.\d+)?)([km]?)")
_PHRASE = re.compile(r'"([^"]*)"|([^",]+)')
_KINDS = ("original", "reply", "quote", "retweet")
_MOST_IN_A_WINDOW = 3
_KEPT_FIRINGS = 4096


class Firing(NamedTuple):
    rule: str
    topic: int
    time: float


@lru_cache(maxsize=4096)
def parse_rule(text: str) -> WatchRule:
    """Read `gas leak, explod* @name followers:20k is:original is:outside level:page`, or raise ConfigError."""
    fields: dict[str, Any] = {"authors": [], "kinds": []}

    def take(condition: re.Match[str]) -> str:
        field, value = condition.groups()
        if not field:
            return condition[0]
        if field == "@":
            fields["authors"].append(value)
        elif field == "followers:" and (count := _COUNT.fullmatch(value)):
            fields["followers"] = round(float(count[1]) * {"": 1, "k": 1000, "m": 1_000_000}[count[2]])
        elif field == "level:" and value in ("page", "desk", "digest"):
            fields["level"] = value
        elif field == "is:" and value == "outside":
            fields["outside"] = True
        elif field == "is:" and value in _KINDS:
            fields["kinds"].append(value)
        else:
            allowed = {"is:": f"{', '.join(_KINDS)} or outside", "level:": "page, desk or digest"}
            raise ConfigError(f"{field} takes {allowed.get(field, 'a number, such as 20k')}")
        return ","

    phrases = (" ".join("".join(found).split()) for found in _PHRASE.findall(_CONDITION.sub(take, text.casefold())))
    try:
        return msgspec.convert({**fields, "words": list(dict.fromkeys(filter(None, phrases)))}, WatchRule)
    except msgspec.ValidationError:
        raise ConfigError("a rule needs words or @authors of up to 100 characters, or followers:N") from None


def spell_rule(rule: WatchRule) -> str:
    """As it would be typed."""
    words = ", ".join(f'"{word}"' if re.search("[@:,]", word) else word for word in rule.words)
    conditions = [
        *(f"@{author.removeprefix('@')}" for author in rule.authors),
        *[f"followers:{rule.followers}"] * bool(rule.followers),
        *(f"is:{kind}" for kind in rule.kinds),
        *["is:outside"] * rule.outside,
        *[f"level:{rule.level}"] * (rule.level != "desk"),
    ]
    return " ".join(filter(None, [words, *conditions]))


def plain_names(authors: Collection[str]) -> frozenset[str]:
    return frozenset(author.strip().removeprefix("@").casefold() for author in authors)


def kind_of(post: Post) -> str:
    if is_retweet(post):
        return "retweet"
    return "reply" if post.reply_to else "quote" if post.quote_of else "original"


def matches(rule: WatchRule, posts: Sequence[Post], ours: Collection[str]) -> Sequence[int]:
    """The places of the posts that meet every condition. The cheapest go first."""
    places: Sequence[int] = range(len(posts))
    if least := rule.followers:
        places = [at for at, post in enumerate(posts) if post.followers >= least]
    if authors := plain_names(rule.authors):
        places = [at for at in places if posts[at].author.casefold() in authors]
    if rule.words:
        # Plain searches rule out most posts several times as fast as the pattern.
        texts, search = {at: posts[at].text.casefold() for at in places}, whole_words(rule.words).search
        clues = {max(phrase.casefold().split(), key=len).removesuffix("*") for phrase in rule.words}
        everything = "\n".join(texts.values())
        likely = {at for clue in clues if clue in everything for at, text in texts.items() if clue in text}
        places = [at for at in sorted(likely) if search(texts[at])]
    if rule.kinds:
        places = [at for at in places if kind_of(posts[at]) in rule.kinds]
    return [at for at in places if not is_from(posts[at], ours)] if rule.outside else places


def found_words(rules: Sequence[WatchRule], post: Post) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for rule in rules for word in words_in(post, rule.words)))


def reason(rule: WatchRule, post: Post) -> str:
    """It names no author, since an alert outlasts a deleted post."""
    found = ", ".join(f'"{word}"' for word in words_in(post, rule.words))
    parts = [
        "a post" if kind_of(post) == "original" else f"a {kind_of(post)}",
        "by a watched author" * bool(rule.authors),
        f"from an account with {post.followers:,} followers" * bool(rule.followers),
        f"holds {found}" * bool(found),
        f"(rule: {rule.name})" * bool(rule.name),
    ]
    return " ".join(filter(None, parts))


def fire(firings: list[Firing], firing: Firing, window: float, span: float, survivor: Callable[[int], int]) -> bool:
    """Add the firing unless it would nag: a rule fires once a span in a topic, and three times a window in all."""
    in_window = 0
    for rule, topic, time in reversed(firings):
        if firing.time - time > max(span, window):
            break
        if rule == firing.rule:
            in_window += firing.time - time < window
            if in_window == _MOST_IN_A_WINDOW or (firing.topic and survivor(topic) == firing.topic):
                return False
    firings[:] = [*firings[1 - _KEPT_FIRINGS :], firing]
    return True
