"""Turn terms into X's rule language, and keep the app's stored rules in step with them."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import tweepy

from tdt_tui.errors import ConfigError
from tdt_tui.sources.live.source import SourceError
from tdt_tui.sources.live.x_api import calling, describe
from tdt_tui.sources.values import Record

RULE_CHARACTERS = 1024
QUERY_CHARACTERS = 512
_ROUTE = "/2/tweets/search/stream/rules"
_OLD_CODES = {"he": "iw", "id": "in"}


class Synced(NamedTuple):
    ids: frozenset[str]  # Of the rules whose matches are wanted.
    others: int  # Rules that are not ours.


def rules_for(terms: Sequence[str], languages: Sequence[str], longest: int) -> list[str]:
    """As few rules as hold all the terms. `@name` stands for posts by that account too."""
    codes = " OR ".join(f"lang:{_OLD_CODES.get(language, language)}" for language in languages)
    frame = f"({{}}) ({codes})" if len(languages) > 1 else f"({{}}) {codes}" if languages else "{}"
    groups: list[str] = []
    for clause in dict.fromkeys(map(_clause, terms)):
        if len(frame.format(clause)) > longest:
            raise ConfigError(f"the term {clause[:30]}… is too long for X, which allows {longest} characters")
        if groups and len(frame.format(joined := f"{groups[-1]} OR {clause}")) <= longest:
            groups[-1] = joined
        else:
            groups.append(clause)
    return [frame.format(group) for group in groups]


def _clause(term: str) -> str:
    if re.fullmatch(r"@\w+", term):
        return f"{term} OR from:{term[1:]}"
    if re.fullmatch(r"[#$]?\w+", term) and term.upper() not in ("OR", "AND"):
        return term
    return '"{}"'.format(" ".join(re.sub(r'["\\]', " ", term).split()))


def sync(client: Any, tag: str, wanted: Sequence[str]) -> Synced:
    """Leave exactly the wanted rules under our tag. No other rule is touched."""
    with calling():
        stored = _stored(client)
        if stale := [rule["id"] for rule in stored if rule.get("tag") == tag and rule["value"] not in wanted]:
            client.delete_rules(stale)
        # X refuses a second rule with the same value, so someone else's serves as it is.
        ids = {rule["value"]: str(rule["id"]) for rule in stored if rule["value"] in wanted}
        if new := [tweepy.StreamRule(value, tag) for value in wanted if value not in ids]:
            answer = client.add_rules(new)
            ids |= {rule["value"]: str(rule["id"]) for rule in answer.get("data") or ()}
            for error in answer.get("errors") or ():
                if error.get("title") != "DuplicateRule":
                    raise SourceError(f"X refused the rule {str(error.get('value'))[:80]!r}: {describe(error)}")
                ids[error.get("value")] = str(error.get("id"))
        others = sum(rule.get("tag") != tag and rule["value"] not in wanted for rule in stored)
        return Synced(frozenset(ids.values()), others)


def _stored(client: Any) -> list[Record]:
    page = client.get_rules()
    rules = list(page.get("data") or ())
    while token := page.get("meta", {}).get("next_token"):
        page = client.request("GET", _ROUTE, params={"pagination_token": token}).json()
        rules += page.get("data") or ()
    return rules
