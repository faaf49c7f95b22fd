"""Each network's JSON, on synthetic records."""

import json
from datetime import UTC, datetime

import pytest

from tdt_tui.errors import InputError
from tdt_tui.posts import Deletion, Post

NOON = datetime(2021, 3, 14, 12, tzinfo=UTC)
ISO, TWITTER, MILLISECONDS = "2021-03-14T12:00:00.000Z", "Sun Mar 14 12:00:00 +0000 2021", 1615723200000
WHOLE, CLIPPED = "Gates &amp; weirs are shut https://t.co/a1", "RT @first_user: Gates &amp; we…"
LINKS = {"urls": [{"url": "https://t.co/a1", "expanded_url": "https://example.org/weir"}]}
TEXT = "Gates & weirs are shut https://example.org/weir"
RETWEET = Post(NOON, f"RT @first_user: {TEXT}", "20", "second_user", 5, "en", retweet_of="10")

V1_ORIGINAL = {
    "id_str": "10",
    "created_at": TWITTER,
    "text": "Gates…",
    "extended_tweet": {"full_text": WHOLE, "entities": LINKS},
    "user": {"screen_name": "first_user"},
}
V1 = {
    "id": 20,
    "id_str": "20",
    "created_at": TWITTER,
    "text": CLIPPED,
    "lang": "en",
    "entities": {"urls": []},
    "in_reply_to_status_id_str": None,
    "user": {"screen_name": "second_user", "followers_count": 5},
    "retweeted_status": V1_ORIGINAL,
}
FIRST_USER = {"id": "1", "username": "first_user"}
SECOND_USER = {"id": "2", "username": "second_user", "public_metrics": {"followers_count": 5}}
V2_ORIGINAL = {"id": "10", "author_id": "1", "text": "Gates…", "note_tweet": {"text": WHOLE, "entities": LINKS}}
V2_BARE = {"id": "20", "author_id": "2", "created_at": ISO, "text": CLIPPED, "lang": "en"}
V2_LINK = {"type": "retweeted", "id": "10"}
V2 = {**V2_BARE, "referenced_tweets": [V2_LINK]}
INCLUDES = {"users": [FIRST_USER, SECOND_USER], "tweets": [V2_ORIGINAL]}
WEB_ORIGINAL = {
    "legacy": {"id_str": "10", "full_text": "Gates…"},
    "note_tweet": {"note_tweet_results": {"result": {"text": WHOLE, "entity_set": LINKS}}},
}
WEB = {
    "core": {"user_results": {"result": {"core": {"screen_name": "second_user"}, "legacy": {"followers_count": 5}}}},
    "legacy": {
        "id_str": "20",
        "created_at": TWITTER,
        "full_text": CLIPPED,
        "lang": "en",
        "retweeted_status_result": {"result": {"tweet": WEB_ORIGINAL}},
    },
}
SAME_RETWEET = {
    "v1 stream": V1,
    "v1 search": {"statuses": [V1], "search_metadata": {"count": 1}},
    "v2 stream": {"data": V2, "includes": INCLUDES, "matching_rules": [{"id": "7"}]},
    "v2 page": {"data": [V2], "includes": INCLUDES, "errors": [{"title": "Not Found"}], "meta": {}},
    "v2 post names": {
        "data": [{**V2_BARE, "referenced_posts": [V2_LINK]}],
        "includes": {"users": INCLUDES["users"], "posts": [V2_ORIGINAL]},
    },
    "v2 flattened": {**V2_BARE, "author": SECOND_USER, "referenced_tweets": [{**V2_LINK, **V2_ORIGINAL}]},
    "zeeschuimer": {"item_id": "20", "source_platform": "twitter.com", "data": WEB},
    "snscrape": {
        "_type": "snscrape.modules.twitter.Tweet",
        "id": 20,
        "date": ISO,
        "rawContent": CLIPPED,
        "lang": "en",
        "user": {"username": "second_user", "followersCount": 5},
        "links": [{"url": "https://example.org/weir", "tcourl": "https://t.co/a1"}],
        "retweetedTweet": {"id": 10, "rawContent": WHOLE, "user": FIRST_USER},
    },
    "flat": {
        "Tweet ID": 20,
        "timestamp": MILLISECONDS,
        "body": f"RT @first_user: {TEXT}",
        "username": "@second_user",
        "followers": "5",
        "language": "en",
        "retweet_of": 10,
        "items": [],
    },
}
FRAMINGS = {
    "lines": lambda record: f"{json.dumps(record)}\n\r\n" * 2,
    "array": lambda record: json.dumps([record, record]),
    "indented array": lambda record: json.dumps([record, record], indent=2),
    "indented objects": lambda record: json.dumps(record, indent=2) * 2,
}


@pytest.mark.parametrize("framing", FRAMINGS)
@pytest.mark.parametrize("kind", SAME_RETWEET)
def test_every_format_gives_the_whole_retweet(read, kind, framing):
    reading = read(FRAMINGS[framing](SAME_RETWEET[kind]))
    assert reading.posts == [RETWEET]
    assert reading.problems == "dropped 1 repeat"


def test_replies_and_quotes_are_linked(read):
    links = [{"type": "replied_to", "id": "3"}, {"type": "quoted", "id": "4"}]
    v1 = {**V1_ORIGINAL, "in_reply_to_status_id_str": "3", "quoted_status_id_str": "4"}
    posts = read([v1, {**V2_BARE, "referenced_tweets": links}]).posts
    assert [(post.reply_to, post.quote_of) for post in posts] == [("3", "4")] * 2


def test_a_line_that_only_looks_plain_keeps_its_links(read):
    bare = {"id": "19", "created_at": ISO, "text": "First"}
    assert read([bare, {**bare, "id": "20", "referenced_tweets": [V2_LINK]}]).posts[1].retweet_of == "10"


def test_notices_are_not_posts_and_deletions_are_passed_on(read):
    deletion = {"delete": {"status": {"id": 20, "id_str": "20"}, "timestamp_ms": str(MILLISECONDS + 1000)}}
    notices = [{"limit": {"track": 4}}, {"errors": [{"title": "operational-disconnect"}]}, {"meta": {"count": 0}}]
    reading = read([V1, *notices, deletion])
    assert (reading.posts, reading.problems) == ([RETWEET], "")
    assert reading.deletions == [Deletion(NOON.replace(second=1), "20")]


def test_a_post_that_follows_its_own_deletion_is_not_given(read):
    deletion = {"delete": {"status": {"id_str": "20"}, "timestamp_ms": str(MILLISECONDS - 1)}}
    assert read([deletion, V1, V1_ORIGINAL]).ids == ["10"]


def test_counts_are_refused_as_holding_no_posts(read):
    with pytest.raises(InputError, match="holds no posts"):
        read([{"data": [{"start": ISO, "end": ISO, "tweet_count": 3}], "meta": {}}])


def test_the_time_comes_from_a_snowflake_when_there_is_none(read):
    snowflake = str((MILLISECONDS - 1288834974657) << 22)
    assert read([{"data": {"id": snowflake, "text": "x", "edit_history_tweet_ids": []}}]).posts[0].created_at == NOON
    assert read(f"id,text\n{snowflake},x\n").posts[0].created_at == NOON


@pytest.mark.parametrize("version", [1, 2])
def test_jetstream(read, version):
    def frame(collection, key, operation="create", **record):
        commit = {"operation": operation, "collection": f"app.bsky.feed.{collection}", "rkey": key, "record": record}
        if version == 1:
            return {"did": "did:x", "time_us": MILLISECONDS * 1000, "kind": "commit", "commit": commit}
        return {"$type": "message", "payload": {"$type": "x#commit", "did": "did:x", "time": ISO, **commit}}

    facet = {"index": {"byteStart": 9, "byteEnd": 25}, "features": [{"uri": "https://example.org/weir"}]}
    links = {"reply": {"parent": {"uri": "at://p"}}, "embed": {"record": {"record": {"uri": "at://q"}}}}
    uri = "at://did:x/app.bsky.feed.post/a"
    reading = read(
        [
            frame("post", "a", text="é &amp; example.org/w...", facets=[facet], langs=["fr"], **links),
            frame("like", "b", subject={"uri": uri}),
            frame("repost", "c", subject={"uri": uri}),
            frame("post", "a", "delete"),
        ]
    )
    assert reading.posts == [
        Post(NOON, "é &amp; https://example.org/weir", uri, "did:x", lang="fr", reply_to="at://p", quote_of="at://q"),
        Post(NOON, "", "at://did:x/app.bsky.feed.repost/c", "did:x", retweet_of=uri),
    ]
    assert reading.deletions == [Deletion(NOON, uri)]


STATUS = {
    "id": "10",
    "created_at": ISO,
    "spoiler_text": "Floods",
    "language": "en",
    "account": {"acct": "first_user@example.org", "followers_count": 5},
    "quote": {"quoted_status": {"id": "4"}},
    "content": '<p class="quote-inline">RE: <a href="x">x</a></p><p>1 &lt; 2 &amp;amp;<br />see <a href="x">'
    '<span class="invisible">https://</span><span>example.org/w</span></a></p><p><a>#<span>weir</span></a></p>',
}
STATUS_TEXT = "Floods\n1 < 2 &amp;\nsee https://example.org/w\n#weir"


def test_mastodon_statuses_and_boosts(read):
    boost = {"id": "20", "created_at": ISO, "content": "", "account": {"acct": "second_user"}, "reblog": STATUS}
    assert read([STATUS, boost]).posts == [
        Post(NOON, STATUS_TEXT, "10", "first_user@example.org", 5, "en", quote_of="4"),
        Post(NOON, f"RT @first_user@example.org: {STATUS_TEXT}", "20", "second_user", lang="en", retweet_of="10"),
    ]


def test_mastodon_streams(read):
    events = [("update", json.dumps(STATUS)), ("status.update", json.dumps(STATUS)), ("delete", "10")]
    frames = [{"stream": ["public"], "event": event, "payload": payload} for event, payload in events]
    sent_events = ":)\n" + "".join(f"event: {event}\ndata: {payload}\n\n:thump\n" for event, payload in events)
    for reading in read(frames), read(sent_events):
        assert (reading.texts, reading.deletions, reading.problems) == ([STATUS_TEXT], [Deletion(NOON, "10")], "")


def test_fields_can_be_named(read):
    record = {"when": ISO, "doc": {"words": "Shut"}, "story": 3}
    with pytest.raises(InputError, match=r"'when', 'doc\.words', 'story'; give --text-column"):
        read([record])
    (post,) = read([record], text_column="doc.words", time_column="when", label_column="story").posts
    assert (post.created_at, post.text, post.label) == (NOON, "Shut", "3")


def test_a_table_as_pandas_saves_it(read):
    assert read(json.dumps({"text": {"0": "a", "1": "b"}, "date": {"0": ISO, "1": ISO}})).texts == ["a", "b"]
