"""Boil many posts down: fold repeats, and count authors and links."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tdt_tui.posts import Post

_RETWEET = re.compile(r"RT @([\w.@-]+): ")
_LINK = re.compile(r"https?://[^\s…]+[\w/=](?=[^\w…]*(?:\s|$))")
_NOISE = re.compile(r"https?://\S*|[@#]\w+|[\W\d_]+")
_OPENING_LETTERS = 60  # Few enough to lie within a clipped retweet.
_LEAST_LETTERS = 12


@dataclass(slots=True)
class Folded:
    """A post that stands for its retweets and near-duplicates."""

    post: Post
    retweets: int = 0
    copies: int = 0

    @property
    def repeats(self) -> int:
        return self.retweets + self.copies


@dataclass(frozen=True, slots=True)
class Author:
    name: str
    posts: int
    retweeted: int
    followers: int


def is_retweet(post: Post) -> bool:
    return bool(post.retweet_of) or post.text.startswith("RT @")


def fold(posts: Iterable[Post]) -> list[Folded]:
    """In order of first appearance. Posts are alike if they open with the same letters, tags and links aside."""
    groups: list[Folded] = []
    by_id: dict[str, Folded] = {}
    by_text: dict[str, Folded] = {}
    for post in posts:
        group = by_id.get(post.retweet_of) if post.retweet_of else None
        if group is None and post.text:
            group = by_text.setdefault(opening(post.text), Folded(post))
        if group is None:
            continue
        by_id[post.retweet_of or post.id] = group
        if group.post is post:
            groups.append(group)
        elif is_retweet(post):
            group.retweets += 1
        else:
            group.copies += 1
    return groups


def opening(text: str) -> str:
    body = text[prefix.end() :] if (prefix := _RETWEET.match(text)) else text
    letters = _NOISE.sub("", body[:400])[:_OPENING_LETTERS].casefold()
    return letters if len(letters) >= _LEAST_LETTERS else body


def leading_authors(posts: Sequence[Post], most: int) -> tuple[Author, ...]:
    """By their posts plus the retweets that they drew, then by followers."""
    written = Counter(post.author for post in posts)
    followers = {post.author: post.followers for post in posts}
    owners = {post.id: post.author for post in posts}
    retweeted = Counter(
        owners.get(post.retweet_of) or (prefix[1] if (prefix := _RETWEET.match(post.text)) else "")
        for post in posts
        if is_retweet(post)
    )
    names = [name for name in {**written, **retweeted} if name]
    names.sort(key=lambda name: (written[name] + retweeted[name], followers.get(name, 0)), reverse=True)
    return tuple(Author(name, written[name], retweeted[name], followers.get(name, 0)) for name in names[:most])


def leading_links(posts: Iterable[Post], most: int) -> tuple[tuple[str, int], ...]:
    """With the number of posts that hold each. A link cut short by a retweet is left out."""
    links = Counter(link for post in posts if "://" in post.text for link in dict.fromkeys(_LINK.findall(post.text)))
    return tuple(links.most_common(most))
