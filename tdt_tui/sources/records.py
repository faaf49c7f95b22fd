"""Recognise a JSON record by its content, and turn it into posts. Live sources share this."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from tdt_tui.posts import Deletion, Post
from tdt_tui.sources import bluesky, mastodon, twitter
from tdt_tui.sources.problems import TOO_DEEP
from tdt_tui.sources.values import Record, as_id, as_text

PAGE_KEYS = ("statuses", "tweets", "posts", "results", "items", "records", "data")
_V2_KEYS = frozenset(
    {"referenced_tweets", "referenced_posts", "note_tweet", "note_post", "__twarc"}
    | {"edit_history_tweet_ids", "edit_history_post_ids"}
)
_NOTICE_KEYS = frozenset(
    {"limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning", "friends", "info", "sent"}
    | {"errors", "error", "message", "meta", "title", "detail", "type", "status", "connection_issue", "__twarc"}
    | {"event", "payload", "stream"}
)
_OTHER_TEXT_KEYS = ("content", "rawContent", "tweet", "body")


def load_json(text: str | bytes) -> Any:
    """Decode JSON, allowing what Python and JavaScript write: NaN, and a lone surrogate, which becomes U+FFFD."""
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        loose = json.dumps(json.loads(text, strict=False), ensure_ascii=False)
        return json.loads(loose.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def items_in(record: Any, now: datetime) -> Iterator[Post | Deletion | Record | ValueError]:
    """What a record holds: posts, deletions, flat records of no known network, and an error for each broken part.

    Notices and keep-alives hold nothing. A deletion that gives no time is dated `now`.
    """
    try:
        if isinstance(record, dict):
            yield from _items_in_object(record, now)
        elif isinstance(record, list):
            for part in record:
                yield from items_in(part, now)
        else:
            yield ValueError("not a JSON object")
    except KeyError as error:
        yield ValueError(f"no field {error}")
    except TypeError, AttributeError, IndexError:
        yield ValueError("a field has the wrong type")
    except RecursionError:
        yield ValueError(TOO_DEEP)
    except ValueError as error:
        yield error


def _items_in_object(record: Record, now: datetime) -> Iterator[Post | Deletion | Record | ValueError]:
    has_text = isinstance(record.get("full_text") or record.get("text"), str)
    is_tweet = has_text and "id_str" in record and (isinstance(record.get("user"), dict) or "entities" in record)
    notice = record.get("delete")
    if isinstance(notice, dict) and "tweet" in notice:
        yield twitter.v2_deletion(notice)
    elif is_tweet or isinstance(notice, dict):
        yield twitter.v1_item(record, now)
    elif has_text and "id" in record and _is_v2(record):
        yield _labelled(twitter.v2_post(record), record)
    elif "content" in record and isinstance(record.get("account"), dict):
        yield _labelled(mastodon.status_post(record), record)
    elif has_text or any(isinstance(record.get(key), str) for key in _OTHER_TEXT_KEYS):
        yield record
    elif "time_us" in record or record.get("$type") in ("message", "error"):
        yield from bluesky.jetstream_items(record)
    elif "legacy" in record:
        yield twitter.v1_item(twitter.web_as_v1(record), now)
    elif record.get("event") == "delete":
        yield Deletion(now, as_id(record["payload"]))
    elif record.get("event") == "update":
        payload = record["payload"]
        yield from items_in(load_json(payload) if isinstance(payload, str) else payload, now)
    elif "includes" in record and "data" in record:
        yield from items_in(twitter.with_includes(record), now)
    elif (inner := _contents(record)) is not None:
        yield from items_in(inner, now)
    elif not record.keys() <= _NOTICE_KEYS:
        yield record


def _is_v2(record: Record) -> bool:
    author = record.get("author")
    if isinstance(author, dict):
        return "author_id" in record and "username" in author
    return not author and (not _V2_KEYS.isdisjoint(record) or ("author_id" in record and "entities" in record))


def _contents(record: Record) -> Any:
    """What a page or wrapper holds, or None if the record is neither."""
    for key in ("tweet", "data"):
        if isinstance(record.get(key), dict):
            return record[key]
    if all(isinstance(column, dict) and "0" in column for column in record.values()):  # As pandas saves a table.
        rows = next(iter(record.values()), ())
        return [{name: column.get(row) for name, column in record.items()} for row in rows]
    return next((record[key] for key in PAGE_KEYS if isinstance(record.get(key), list)), None)


def _labelled(post: Post, record: Record) -> Post:
    label = record.get("label")
    return post if label is None else msgspec.structs.replace(post, label=as_text(label))
