"""Mastodon statuses."""

import re

from tdt_tui.posts import Post
from tdt_tui.sources.times import parse_time
from tdt_tui.sources.values import Record, as_count, as_id, as_text, retweet_text, unescape

# Servers sanitise content down to a few well-formed tags, so patterns are enough.
_QUOTE_FALLBACK = re.compile(r'<(p|span) class="quote-inline">(?:(?!<\1 class="quote-inline">).)*?</a></\1>', re.DOTALL)
_BREAK = re.compile(r"<br ?/?>|</(?:p|li|blockquote|pre|h\d)>")
_TAG = re.compile(r"<[^<>]*>")


def status_post(status: Record) -> Post:
    original = status.get("reblog")
    quote = status.get("quote") or {}
    return Post(
        created_at=parse_time(as_text(status["created_at"])),
        text=retweet_text("", original["account"]["acct"], _text(original)) if original else _text(status),
        id=as_id(status["id"]),
        author=as_text(status["account"].get("acct") or status["account"].get("username")),
        followers=as_count(status["account"].get("followers_count")),
        lang=as_text((original or status).get("language")),
        retweet_of=as_id(original["id"]) if original else "",
        reply_to=as_id(status.get("in_reply_to_id")),
        quote_of=as_id(quote.get("quoted_status_id") or (quote.get("quoted_status") or quote).get("id")),
    )


def _text(status: Record) -> str:
    """The content warning, then the content as plain text."""
    content = _QUOTE_FALLBACK.sub("", status["content"]) if status.get("quote") else status["content"]
    text = unescape(_TAG.sub("", _BREAK.sub("\n", content)))
    return f"{status.get('spoiler_text') or ''}\n{text}".strip()
