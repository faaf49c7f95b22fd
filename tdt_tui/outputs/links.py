"""A post's address on its network, where its id tells which that is."""

import re

from tdt_tui.durations import DAY
from tdt_tui.posts import Post

_BLUESKY = re.compile(r"at://([\w:.%-]+)/app\.bsky\.feed\.post/([\w:.~-]+)", re.ASCII)
_SNOWFLAKE_EPOCH = 1_288_834_974.657  # A tweet's id holds the milliseconds since then, above its low 22 bits.


def link_to(post: Post) -> str:
    """Empty if none is known."""
    if match := _BLUESKY.fullmatch(post.id) or _BLUESKY.fullmatch(post.retweet_of):
        return f"https://bsky.app/profile/{match[1]}/post/{match[2]}"
    if re.fullmatch(r"[0-9]{15,20}", post.id):
        made = _SNOWFLAKE_EPOCH + (int(post.id) >> 22) / 1000
        if abs(made - post.created_at.timestamp()) < DAY:
            return f"https://x.com/i/web/status/{post.id}"
    return ""
