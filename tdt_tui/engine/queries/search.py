"""Find posts, their replies, and the topics that hold them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import numpy.typing as npt

from tdt_tui.engine.compiled import Ints
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.queries.digest import Folded, fold
from tdt_tui.engine.queries.query import Term
from tdt_tui.posts import Post

_CACHED_TERMS = 32
_FOLDED_POSTS = 3000
_THREAD_POSTS = 300
_LEAST_SHARE = 0.1  # Of a topic's posts, for a word or a language to be the topic's. A passing mention is not enough.


@dataclass(frozen=True, slots=True)
class Found:
    """The earliest matches."""

    count: int
    searched: int
    posts: tuple[Folded, ...]
    topics: dict[str, int]  # By post id.


class Search:
    """Each term's matches are remembered, so a keystroke or a new batch costs only what is new."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._known: dict[tuple[str, str], tuple[int, Ints]] = {}  # The position scanned to, and those that match.

    def places(self, terms: Sequence[Term], in_state: Callable[[str], Ints]) -> list[int]:
        archive = self._archive
        wanted = np.full(len(archive.posts), bool(terms))
        for term in terms:
            holds = np.isin(archive.topics, in_state(term.text)) if term.field == "state" else self._holds(term)
            wanted &= holds == term.is_wanted
        return list(np.flatnonzero(wanted).tolist())

    def digest(self, matches: list[int]) -> Found:
        archive, places = self._archive, matches[:_FOLDED_POSTS]
        topics = {
            archive.posts[at].id: topic for at, topic in zip(places, archive.topics[places].tolist(), strict=True)
        }
        return Found(len(matches), len(archive.posts), tuple(fold(archive.shown(places))), topics)

    def topics(self, term: Term) -> Ints:
        """Those in which the author has posted, or the word or language is usual."""
        all_topics = self._archive.topics
        topics, matches = np.unique(all_topics[self._holds(term)], return_counts=True)
        if term.field == "author":
            return topics
        _, sizes = np.unique(all_topics[np.isin(all_topics, topics)], return_counts=True)
        return topics[matches >= _LEAST_SHARE * sizes]

    def _holds(self, term: Term) -> npt.NDArray[np.bool_]:
        posts, dropped = self._archive.posts, self._archive.dropped
        shorter = (self._known.get((term.field, term.text[:end])) for end in range(len(term.text), 0, -1))
        scanned, positions = next(filter(None, shorter), (0, np.zeros(0, np.int64)))
        places = (positions[positions >= dropped] - dropped).tolist()
        if self._known.pop((term.field, term.text), None) is None:
            places = _matching(term, posts, places)
        places += _matching(term, posts, range(max(scanned - dropped, 0), len(posts)))
        matches = np.array(places, np.int64)
        self._known[term.field, term.text] = dropped + len(posts), matches + dropped
        if len(self._known) > _CACHED_TERMS:
            del self._known[next(iter(self._known))]
        holds = np.zeros(len(posts), bool)
        holds[matches] = True
        return holds


def _matching(term: Term, posts: Sequence[Post], places: Sequence[int]) -> list[int]:
    text = term.text
    if term.field == "word":
        return [at for at in places if text in posts[at].text.casefold()]
    return [at for at in places if getattr(posts[at], term.field).casefold().startswith(text)]


def thread(archive: Archive, post_id: str) -> tuple[tuple[int, Post], ...]:
    """What the post answers, the post, then its replies and quotes in reading order, each with its depth."""
    posts = archive.posts
    place = next((at for at in range(len(posts) - 1, -1, -1) if posts[at].id == post_id), None)
    if place is None:
        return ()
    post = posts[place]
    members = {post.id, post.retweet_of} - {""}
    replies: defaultdict[str, list[Post]] = defaultdict(list)
    for later in islice(posts, place + 1, None):
        if (parent := later.reply_to or later.quote_of) in members and not later.retweet_of and later.id not in members:
            members.add(later.id)
            replies[post.id if parent == post.retweet_of else parent].append(later)
    parent = post.reply_to or post.quote_of
    lines = [(0, earlier) for earlier in islice(posts, place) if earlier.id == parent][:1] if parent else []
    waiting = [(len(lines), post)]
    while waiting and len(lines) < _THREAD_POSTS:
        depth, current = waiting.pop()
        lines.append((depth, current))
        waiting += [(depth + 1, reply) for reply in reversed(replies[current.id])]
    return tuple((depth, member) for depth, member in lines if archive.is_shown(member))
