"""A Mastodon server: its description, its WebSocket and its timelines."""

import html
import json
import time
from collections import deque

from tests.live.standins.server import StandIn, frame

TOKEN = "standin-user-token-0123456789"
STREAMING = "/api/v1/streaming"


def status_of(post):
    return {
        "id": post.id,
        "created_at": post.created_at.isoformat(),
        "content": f"<p>{html.escape(post.text)}</p>",
        "language": post.lang,
        "in_reply_to_id": post.reply_to or None,
        "account": {"acct": post.author, "followers_count": post.followers},
    }


class MastodonServer(StandIn):
    """The stream takes from `queue`: posts, messages, or bytes to send as a frame. Timelines look in `archive`."""

    def __init__(self, posts=()):
        super().__init__()
        self.queue, self.archive = deque(posts), []
        self.configuration = {"urls": {"streaming": self.url.replace("http", "ws")}}
        self.timelines_status = 200

    def serve(self, exchange):
        if exchange.route == "/api/v2/instance":
            exchange.answer(200, {"configuration": self.configuration})
        elif exchange.headers["Authorization"] != f"Bearer {TOKEN}":
            exchange.answer(401, {"error": "Invalid access token"})
        elif exchange.route.startswith("/api/v1/timelines/"):
            newer = [post for post in self.archive if int(post.id) > int(exchange.first("min_id"))]
            page = newer[: min(int(exchange.first("limit", 20)), 40)]
            exchange.answer(self.timelines_status, [status_of(post) for post in reversed(page)])
        elif self.faults:
            self.faults.popleft()(exchange)
        else:
            self.stream(exchange)

    def stream(self, exchange, most=None):
        exchange.upgrade()
        sent = 0
        while exchange.is_open() and sent != most:
            if not (self.queue and exchange.messages):
                time.sleep(0.005)
                continue
            item, sent = self.queue.popleft(), sent + 1
            if not isinstance(item, bytes | dict):
                stream = [exchange.messages[0]["stream"]]
                item = {"stream": stream, "event": "update", "payload": json.dumps(status_of(item))}
            exchange.wfile.write(frame(item if isinstance(item, bytes) else json.dumps(item).encode()))
