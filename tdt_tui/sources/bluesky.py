"""Bluesky's Jetstream events, in both versions."""

from datetime import datetime, timedelta

from tdt_tui.posts import EPOCH, Deletion, Post
from tdt_tui.sources.times import YEARS, parse_time
from tdt_tui.sources.values import Record, as_text

_POST = "app.bsky.feed.post"
_REPOST = "app.bsky.feed.repost"


def jetstream_items(frame: Record) -> list[Post | Deletion]:
    """The post, repost or deletion in a frame, if any. A repost has no text, only `retweet_of`."""
    event = frame.get("payload", frame)
    commit = event.get("commit") or event
    if commit.get("collection") not in (_POST, _REPOST):
        return []
    post_id = f"at://{event['did']}/{commit['collection']}/{commit['rkey']}"
    time = event_time(event)
    if commit["operation"] != "create":
        return [Deletion(time, post_id)] if commit["operation"] == "delete" else []
    record = commit["record"]
    quoted = record.get("embed", {}).get("record", {})
    post = Post(
        created_at=time,
        text=_with_whole_links(record),
        id=post_id,
        author=as_text(event["did"]),
        lang=as_text((record.get("langs") or [""])[0]),
        retweet_of=as_text(record.get("subject", {}).get("uri")),
        reply_to=as_text(record.get("reply", {}).get("parent", {}).get("uri")),
        quote_of=as_text(quoted.get("record", quoted).get("uri")),  # With media, a quote is one level deeper.
    )
    return [post]


def event_time(event: Record) -> datetime:
    """The server's time, since `createdAt` is whatever the client wrote."""
    micros = event.get("time_us")
    time = EPOCH + timedelta(0, 0, micros) if type(micros) is int and 0 < micros < 10**16 else None
    return time if time and time.year in YEARS else parse_time(as_text(micros or event["time"]))


def _with_whole_links(record: Record) -> str:
    """Clients shorten a link's text and keep its address in a facet, placed by UTF-8 offsets."""
    if not record.get("facets") and isinstance(plain := record.get("text", ""), str):
        return plain
    text: bytes = record.get("text", "").encode()
    links = [
        (facet["index"]["byteStart"], facet["index"]["byteEnd"], feature["uri"].encode())
        for facet in record.get("facets") or ()
        for feature in facet["features"]
        if "uri" in feature
    ]
    for start, end, address in sorted(links, reverse=True):
        shown = text[start:end]
        # A link may also sit on ordinary words, which must stay.
        if b"." in shown and shown.rstrip(".…".encode()) in address:
            text = text[:start] + address + text[end:]
    return text.decode(errors="replace")
