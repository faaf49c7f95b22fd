"""Jetstream in both versions, and the public API's profiles."""

import time
from datetime import UTC, datetime, timedelta

import msgspec

from tests.live.standins.server import StandIn, frame

V1, V2 = "/subscribe", "/xrpc/network.bsky.jetstream.subscribeEvents"
POST, REPOST = "app.bsky.feed.post", "app.bsky.feed.repost"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def microseconds(moment):
    return (moment - _EPOCH) // timedelta(microseconds=1)


def uri_of(post):
    return f"at://did:plc:{post.author}/{REPOST if post.retweet_of else POST}/{post.id}"


def commit(moment, uri, record=None):
    did, collection, rkey = uri.removeprefix("at://").split("/")
    body = {"rev": rkey, "operation": "create" if record else "delete", "collection": collection, "rkey": rkey}
    if record:
        body |= {"record": {"$type": collection, "createdAt": "2001-01-01T00:00:00Z", **record}, "cid": "bafy" * 15}
    return {"did": did, "time_us": microseconds(moment), "kind": "commit", "commit": body}


def takedown(moment, did, status="takendown"):
    account = {"active": False, "did": did, "status": status}
    return {"did": did, "time_us": microseconds(moment), "kind": "account", "account": account}


def events_of(posts, uris=None):
    """Version 1 events. `uris` maps the ids of earlier posts, and gains these."""
    uris = {} if uris is None else uris
    for post in posts:
        uris[post.id] = uri_of(post)
        if post.retweet_of:
            record = {"subject": {"uri": uris.get(post.retweet_of, f"at://did:plc:unseen/{POST}/{post.retweet_of}")}}
        else:
            record = {"text": post.text, "langs": [post.lang]}
            if post.reply_to in uris:
                record["reply"] = {"parent": {"uri": uris[post.reply_to]}}
        yield commit(post.created_at, uris[post.id], record)


def encoded(event, route):
    if route == V2:
        kind = event["kind"]
        body = event[kind] if kind == "commit" else {kind: event[kind]}
        head = {"$type": f"network.bsky.jetstream.subscribeEvents#{kind}", "seq": 1, "did": event["did"]}
        event = {"$type": "message", "payload": head | {"time": _EPOCH + timedelta(0, 0, event["time_us"])} | body}
    return frame(msgspec.json.encode(event))


class Jetstream(StandIn):
    """With no cursor it starts from its first event, as if all were yet to happen. Bytes are sent as a frame."""

    def __init__(self, events=(), routes=(V1, V2), pause=0.0):
        super().__init__()
        self.events, self.routes, self.pause = list(events), routes, pause

    def serve(self, exchange):
        if exchange.route == "/xrpc/app.bsky.actor.getProfiles":
            profiles = [{"did": did, "handle": f"{did[8:]}.example"} for did in exchange.query["actors"]]
            exchange.answer(200, {"profiles": profiles})
        elif exchange.route not in self.routes:
            exchange.answer(404)
        elif exchange.route == V2 and "wantedCollections" in exchange.query:
            exchange.answer(400, {"error": "InvalidRequest"})
        elif self.faults:
            self.faults.popleft()(exchange)
        else:
            self.stream(exchange)

    def stream(self, exchange, most=None):
        exchange.upgrade()
        cursor, at, sent = int(exchange.first("cursor", 0)), 0, 0
        while exchange.is_open() and sent != most:
            if at == len(self.events):
                time.sleep(0.005)
                continue
            event, at = self.events[at], at + 1
            if isinstance(event, bytes):
                exchange.wfile.write(b"" if cursor else frame(event))
            elif event["time_us"] >= cursor:
                exchange.wfile.write(encoded(event, exchange.route))
                cursor, sent = 0, sent + 1
                if self.pause:
                    time.sleep(self.pause)
