"""Tweets as Twitter's APIs, its archive and its web pages give them."""

from collections.abc import Iterator
from typing import Any, TypedDict

from tdt_tui.posts import Post
from tdt_tui.sources.times import tweet_time
from tdt_tui.sources.values import Record, as_count, as_id, as_text, expand_links, retweet_text, unescape

_NOTHING: Record = {}


class _Link(TypedDict, total=False):
    url: Any
    expanded_url: Any


class _Entities(TypedDict, total=False):
    urls: list[_Link] | None
    media: list[_Link] | None


class _User(TypedDict, total=False):
    screen_name: Any
    followers_count: Any


class _Body(TypedDict, total=False):
    text: Any
    full_text: Any
    entities: _Entities | None


class _Original(_Body, total=False):
    id_str: Any
    user: _User | None
    extended_tweet: _Body | None


class V1Fields(_Original, total=False):
    """All that `v1_post` reads. Decoding into this steps over the other nine tenths of a tweet."""

    created_at: Any
    timestamp_ms: Any
    lang: Any
    retweeted_status: _Original | None
    in_reply_to_status_id_str: Any
    quoted_status_id_str: Any
    label: Any
    delete: Any


def v1_post(tweet: Record) -> Post:
    """API v1.1, and the account archive."""
    user = tweet.get("user") or _NOTHING
    text = _whole_text(tweet.get("extended_tweet") or tweet)
    original = tweet.get("retweeted_status") or _NOTHING
    if original:
        name = (original.get("user") or _NOTHING).get("screen_name") or ""
        text = retweet_text(text, name, _whole_text(original.get("extended_tweet") or original))
    post_id = as_id(tweet["id_str"])
    return Post(
        created_at=tweet_time(as_text(tweet.get("timestamp_ms") or tweet.get("created_at")), post_id),
        text=text,
        id=post_id,
        author=as_text(user.get("screen_name")),
        followers=as_count(user.get("followers_count", 0)),
        lang=as_text(tweet.get("lang")),
        retweet_of=as_id(original["id_str"]) if original else "",
        reply_to=as_text(tweet.get("in_reply_to_status_id_str")),
        quote_of="" if original else as_text(tweet.get("quoted_status_id_str")),
    )


def _whole_text(body: Record) -> str:
    text = body.get("full_text") or body["text"]
    if not isinstance(text, str):
        raise ValueError("the text is not a string")
    return expand_links(unescape(text), entity_links(body.get("entities") or _NOTHING))


def entity_links(entities: Record) -> Iterator[tuple[str, str | None]]:
    for kind in ("urls", "media"):
        for link in entities.get(kind) or ():
            yield link.get("url"), link.get("expanded_url")


def web_post(result: Record) -> Post:
    """A GraphQL result from the web site, as Zeeschuimer captures it."""
    return v1_post(_web_as_v1(result))


def _web_as_v1(result: Record) -> Record:
    result = result.get("tweet", result)
    tweet = {"id_str": result.get("rest_id"), **result["legacy"]}
    user = _nested(result, "core", "user_results", "result")
    tweet["user"] = {**_nested(user, "legacy"), **_nested(user, "core")}
    if note := _nested(result, "note_tweet", "note_tweet_results", "result"):
        tweet["extended_tweet"] = {"text": note["text"], "entities": note.get("entity_set")}
    if original := _nested(tweet, "retweeted_status_result", "result"):
        tweet["retweeted_status"] = _web_as_v1(original)
    return tweet


def _nested(record: Record, *keys: str) -> Record:
    for key in keys:
        record = record.get(key) or _NOTHING
    return record


def with_includes(page: Record) -> list[Record]:
    """The tweets of a v2 response, with authors and referenced tweets written in, as `twarc2 flatten` has them."""
    includes = _nested(page, "includes")
    users = {user["id"]: user for user in includes.get("users", ())}

    def with_author(tweet: Record) -> Record:
        return {"author": users.get(tweet.get("author_id")), **tweet}

    referenced = {tweet["id"]: with_author(tweet) for tweet in includes.get("tweets") or includes.get("posts") or ()}
    tweets = page["data"] if isinstance(page["data"], list) else [page["data"]]
    return [
        {
            **with_author(tweet),
            "referenced_tweets": [{**referenced.get(link["id"], _NOTHING), **link} for link in _references(tweet)],
        }
        for tweet in tweets
    ]


def _references(tweet: Record) -> list[Record]:
    return tweet.get("referenced_tweets") or tweet.get("referenced_posts") or []


def v2_post(tweet: Record) -> Post:
    """API v2, flattened. X's documents call the same fields both `tweet` and `post`."""
    author = _nested(tweet, "author")
    linked = {reference["type"]: reference for reference in _references(tweet)}
    text = _v2_text(tweet)
    original = linked.get("retweeted") or linked.get("reposted") or _NOTHING
    if original:
        name = _nested(original, "author").get("username", "")
        text = retweet_text(text, name, _v2_text(original) if "text" in original else "")
    post_id = as_id(tweet["id"])
    return Post(
        created_at=tweet_time(as_text(tweet.get("created_at")), post_id),
        text=text,
        id=post_id,
        author=as_text(author.get("username") or tweet.get("username") or tweet.get("author_id")),
        followers=as_count(_nested(author, "public_metrics").get("followers_count", 0)),
        lang=as_text(tweet.get("lang")),
        retweet_of=as_id(original.get("id")),
        reply_to=as_id(_nested(linked, "replied_to").get("id")),
        quote_of=as_id(_nested(linked, "quoted").get("id")),
    )


def _v2_text(tweet: Record) -> str:
    return _whole_text(tweet.get("note_tweet") or tweet.get("note_post") or tweet)
