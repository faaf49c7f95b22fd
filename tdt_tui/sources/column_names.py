"""Which column holds what, by the names that tools and published sets use."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tdt_tui.config import InputSettings
from tdt_tui.sources.problems import excerpt

# Best first. Case, spaces and punctuation do not count, and `a.b` is also the field `b` within `a`.
_NAMES = {
    "text": "extended_tweet.full_text note_tweet.text full_text text raw_content tweet_text tweet content post_text"
    " original_tweet body message tweets post texte texto",
    "time": "created_at tweet_created_at tweet_created created_utc created_time created date_time timestamp_ms"
    " timestamp tweet_timestamp tweet_time tweet_at tweet_date post_date posted_at published_at publish_date"
    " date datum fecha time",
    "clock": "time uhrzeit heure hora",
    "id": "id_str tweet_id status_id post_id id uri",
    "author": "author.username user.screen_name user.username author.handle screen_name username from_user handle"
    " author user autor auteur name author_id user_id",
    "label": "label event_id",
    "followers": "followers followers_count user.followers_count user_followers author.public_metrics.followers_count"
    " author.followers",
    "lang": "lang language tweet_language",
    "retweet_of": "retweet_of referenced_tweets.retweeted.id retweeted_status.id_str retweeted_status_id"
    " retweet_status_id retweeted_tweet.id retweet_id",
    "reply_to": "in_reply_to_status_id_str in_reply_to_status_id referenced_tweets.replied_to.id reply_to_status_id"
    " in_reply_to_tweet_id in_reply_to_id reply_to_sid reply_to",
    "quote_of": "quote_of referenced_tweets.quoted.id quoted_status_id_str quoted_status_id quoted_tweet.id",
    "original_text": "retweet_text retweeted_status.extended_tweet.full_text retweeted_status.full_text"
    " retweeted_status.text retweeted_tweet.raw_content retweeted_tweet.content",
    "original_author": "retweeted_username retweet_screen_name retweeted_status.user.screen_name"
    " retweeted_tweet.user.username",
    "links": "urls_expanded_url outlinks entities.urls entities_str links urls",
    "short_links": "urls_t.co tcooutlinks",
    "twarc": "__twarc.version __twarc.retrieved_at",
}
_NAMED_BY_OPTION = ("text", "time", "id", "author", "label")
_MOST_LISTED = 30

Columns = dict[str, list[int]]


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_KEYS = {role: [_key(name) for name in names.split()] for role, names in _NAMES.items()}


def find_columns(header: Sequence[str], settings: InputSettings) -> Columns:
    """For each role that has any, the positions of its columns, best first."""
    positions = {_key(name): position for position, name in reversed(list(enumerate(header)))}
    columns = {role: [positions[key] for key in keys if key in positions] for role, keys in _KEYS.items()}
    for role in _NAMED_BY_OPTION:
        if name := getattr(settings, f"{role}_column"):
            numbered = [position for position in range(len(header)) if name == str(position + 1)]
            chosen = (
                [header.index(name)] if name in header else [positions[_key(name)]] if _key(name) in positions else []
            )
            columns[role] = numbered or chosen
            for other in columns.keys() - {role}:
                if not getattr(settings, f"{other}_column", ""):
                    columns[other] = [position for position in columns[other] if position not in columns[role]]
    # Later columns only fill gaps in the first, which for times would mix days, clocks and zones.
    columns["time"] = columns["time"][:1]
    columns["clock"] = [position for position in columns["clock"] if position not in columns["time"]][:1]
    return {role: found for role, found in columns.items() if found}


def missing_role(columns: Columns, settings: InputSettings) -> str:
    """A role that is needed or was asked for, and has no column. An id may stand in for the time."""
    needed = ["text", *(role for role in _NAMED_BY_OPTION if getattr(settings, f"{role}_column"))]
    needed += [] if "id" in columns else ["time"]
    return next((role for role in needed if role not in columns), "")


def how_to_name(role: str, header: Sequence[str], settings: InputSettings, noun: str = "column") -> str:
    """Say that a column is missing, which there are, and what to do."""
    named = getattr(settings, f"{role}_column")
    listed = [f"{f'{n} ' if noun == 'column' else ''}{excerpt(name, 30)}" for n, name in enumerate(header, 1) if name]
    present = ", ".join(listed[:_MOST_LISTED]) + (", …" if len(listed) > _MOST_LISTED else "")
    problem = f"no {noun} {named!r}" if named else f"no {role} {noun}"
    also = " and --time-column" if role == "text" and "time" not in find_columns(header, settings) else ""
    return f"{problem} among {present}; give --{role}-column{also}" + (
        ", by name or number" if noun == "column" else ""
    )
