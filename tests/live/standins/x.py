"""X API v2: stream rules, the filtered stream and recent search."""

import itertools
import json
import time
from collections import deque
from datetime import datetime

from tdt_tui.sources.values import escape
from tests.live.standins.server import StandIn

TOKEN = "AAAAstandin%2Bbearer0123456789"
STREAM, RULES, SEARCH = "/2/tweets/search/stream", "/2/tweets/search/stream/rules", "/2/tweets/search/recent"
_RULES_A_PAGE = 2


def tweet_of(post):
    links = [("retweeted", post.retweet_of), ("replied_to", post.reply_to)]
    return {
        "id": post.id,
        "text": escape(post.text),
        "created_at": post.created_at.isoformat().replace("+00:00", "Z"),
        "author_id": f"id-{post.author}",
        "lang": post.lang,
        "edit_history_tweet_ids": [post.id],
        "referenced_tweets": [{"type": kind, "id": target} for kind, target in links if target],
    }


def user_of(post):
    return {"id": f"id-{post.author}", "username": post.author, "public_metrics": {"followers_count": post.followers}}


class XApi(StandIn):
    """The stream takes from `queue`: posts, messages, or bytes to send as they are. Search looks in `archive`."""

    def __init__(self, posts=(), rules=(), pause=0.0):
        super().__init__()
        self.queue, self.archive, self.pause = deque(posts), [], pause
        self.rules, self.billed, self._ids = list(rules), 0, itertools.count(100)

    def serve(self, exchange):
        if exchange.headers["Authorization"] != f"Bearer {TOKEN}":
            exchange.answer(401, {"title": "Unauthorized", "type": "about:blank", "status": 401})
        elif exchange.route == RULES:
            self._change_rules(exchange) if exchange.body else self._list_rules(exchange)
        elif self.faults:
            self.faults.popleft()(exchange)
        elif exchange.route == SEARCH:
            self._search(exchange)
        elif not self.rules:
            exchange.answer(409, {"title": "ConnectionException"})
        else:
            self.stream(exchange)

    def stream(self, exchange, most=None):
        exchange.start_chunks()
        sent = 0
        while exchange.is_open() and sent != most:
            if not self.queue:
                exchange.chunk(b"\r\n")
                time.sleep(0.05)
                continue
            item, sent = self.queue.popleft(), sent + 1
            if not isinstance(item, bytes | dict):
                matched = [{"id": self.rules[-1]["id"], "tag": self.rules[-1].get("tag")}]
                item = {"data": tweet_of(item), "includes": {"users": [user_of(item)]}, "matching_rules": matched}
                self.billed += 1
            exchange.chunk((item if isinstance(item, bytes) else json.dumps(item).encode()) + b"\r\n")
            if isinstance(item, dict) and "errors" in item:
                return
            time.sleep(self.pause)

    def _list_rules(self, exchange):
        start = int(exchange.first("pagination_token", 0))
        page = self.rules[start : start + _RULES_A_PAGE]
        more = {"next_token": str(start + _RULES_A_PAGE)} if self.rules[start + _RULES_A_PAGE :] else {}
        exchange.answer(200, ({"data": page} if page else {}) | {"meta": {"result_count": len(page), **more}})

    def _change_rules(self, exchange):
        change = json.loads(exchange.body)
        doomed = change.get("delete", {}).get("ids", ())
        self.rules[:] = [rule for rule in self.rules if rule["id"] not in doomed and "delete_all" not in exchange.query]
        added, errors = [], []
        for rule in change.get("add", ()):
            if len(rule["value"]) > 1024 or rule["value"].count("(") != rule["value"].count(")"):
                errors.append({"value": rule["value"], "title": "UnprocessableEntity", "details": ["Unmatched ("]})
            else:
                added.append(rule | {"id": str(next(self._ids))})
        self.rules += added
        exchange.answer(201 if added else 200, {"data": added, "errors": errors, "meta": {}})

    def _search(self, exchange):
        size = int(exchange.first("max_results", 10))
        if not 10 <= size <= 100 or len(exchange.first("query")) > 512:
            return exchange.answer(400, {"errors": [{"message": "out of range"}]})
        since, before = int(exchange.first("since_id", 0)), int(exchange.first("next_token", 2**63))
        start = datetime.fromisoformat(exchange.first("start_time", "2006-01-01T00:00:00Z"))
        found = [post for post in reversed(self.archive) if since < int(post.id) < before and post.created_at >= start]
        page, meta = found[:size], {"result_count": len(found[:size])}
        if not page:
            return exchange.answer(200, {"meta": meta})
        self.billed += len(page)
        meta |= {"newest_id": page[0].id} | ({"next_token": page[-1].id} if found[size:] else {})
        includes = {"users": list(map(user_of, page))}
        return exchange.answer(200, {"data": list(map(tweet_of, page)), "includes": includes, "meta": meta})
