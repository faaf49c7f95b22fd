"""Tweets as Twitter's APIs, its archive and its web pages give them."""

from datetime import datetime, timedelta
from typing import Annotated

import msgspec

from tdt_tui.posts import EPOCH, Deletion, Post
from tdt_tui.sources.times import parse_time, tweet_time
from tdt_tui.sources.values import (
    Record,
    as_count,
    as_id,
    as_text,
    expand_links,
    retweet_text,
    unescape,
)

_NOTHING: Record = {}
_MILLISECOND = timedelta(milliseconds=1)
_Milliseconds = Annotated[int, msgspec.Meta(gt=10**12, lt=7 * 10**12)]


class _Link(msgspec.Struct, gc=False):
    url: str = ""
    expanded_url: str | None = None


class Entities(msgspec.Struct, gc=False):
    urls: tuple[_Link, ...] | None = None
    media: tuple[_Link, ...] | None = None

    def expand(self, text: str) -> str:
        if "://t.co/" not in text:
            return text
        return expand_links(text, {link.url: link.expanded_url for link in (self.urls or ()) + (self.media or ())})


class _Body(msgspec.Struct, gc=False):
    text: str | None = None
    full_text: str | None = None
    entities: Entities | None = None

    def whole_text(self) -> str:
        text = self.full_text or self.text
        if text is None:
            raise ValueError("no text")
        return self.entities.expand(unescape(text)) if self.entities else unescape(text)


class _User(msgspec.Struct, gc=False):
    screen_name: str = ""
    followers_count: int | None = None


class _Original(_Body):
    id_str: str | int = ""
    user: _User | None = None
    extended_tweet: _Body | None = None


class _Status(msgspec.Struct, gc=False):
    id_str: str = ""
    id: int | str = ""


class _Notice(msgspec.Struct, gc=False):
    status: _Status | None = None
    timestamp_ms: _Milliseconds | None = None


class V1Record(_Original):
    """A tweet or delete notice of API v1.1, or an archive's tweet. Decoding steps over the other nine tenths."""

    created_at: str | int = ""
    timestamp_ms: _Milliseconds | None = None
    lang: str | None = None
    retweeted_status: _Original | None = None
    in_reply_to_status_id_str: str | int | float | None = None
    quoted_status_id_str: str | int | float | None = None
    label: str | int | None = None
    delete: _Notice | None = None

    def item(self, now: datetime) -> Post | Deletion:
        if notice := self.delete:
            time = EPOCH + _MILLISECOND * notice.timestamp_ms if notice.timestamp_ms else now
            return Deletion(time, notice.status.id_str or str(notice.status.id) if notice.status else "")
        post_id, user, original = str(self.id_str), self.user or _NOBODY, self.retweeted_status
        if original:
            whole = (original.extended_tweet or original).whole_text()
            text = retweet_text(self.full_text or self.text or "", (original.user or _NOBODY).screen_name, whole)
        else:
            text = (self.extended_tweet or self).whole_text()
        return Post(
            created_at=EPOCH + _MILLISECOND * self.timestamp_ms
            if self.timestamp_ms
            else tweet_time(str(self.created_at), post_id),
            text=text,
            id=post_id,
            author=user.screen_name,
            followers=as_count(user.followers_count or 0),
            lang=self.lang or "",
            retweet_of=str(original.id_str) if original else "",
            reply_to=as_id(self.in_reply_to_status_id_str) if self.in_reply_to_status_id_str else "",
            quote_of=as_id(self.quoted_status_id_str) if self.quoted_status_id_str and not original else "",
            label=None if self.label is None else str(self.label),
        )


_NOBODY = _User()


def v1_item(record: Record, now: datetime) -> Post | Deletion:
    return msgspec.convert(record, V1Record, strict=False).item(now)


def web_as_v1(result: Record) -> Record:
    """A GraphQL result from the web site, as Zeeschuimer captures it."""
    result = result.get("tweet", result)
    tweet = {"id_str": result.get("rest_id"), **result["legacy"]}
    user = _nested(result, "core", "user_results", "result")
    tweet["user"] = {**_nested(user, "legacy"), **_nested(user, "core")}
    if note := _nested(result, "note_tweet", "note_tweet_results", "result"):
        tweet["extended_tweet"] = {"text": note["text"], "entities": note.get("entity_set")}
    if original := _nested(tweet, "retweeted_status_result", "result"):
        tweet["retweeted_status"] = web_as_v1(original)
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


def v2_deletion(notice: Record) -> Deletion:
    """From the compliance stream."""
    return Deletion(parse_time(as_text(notice["event_at"])), as_id(notice["tweet"]["id"]))


def _v2_text(tweet: Record) -> str:
    return msgspec.convert(tweet.get("note_tweet") or tweet.get("note_post") or tweet, _Body).whole_text()
