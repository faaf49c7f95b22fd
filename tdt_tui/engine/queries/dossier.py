"""All that is known of one topic. What comes from the archive outlasts the topic itself."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

from tdt_tui.engine.engine import Engine
from tdt_tui.engine.queries.archive import Archive
from tdt_tui.engine.queries.digest import Author, Folded, fold, leading_authors, leading_links
from tdt_tui.engine.snapshot import Topic, TopicDetail
from tdt_tui.posts import Post

_BRIEF_POSTS = 150
_FOLDED_POSTS = 3000
_LISTED = 30
_RELATED = 5
_LEAST_SHARED_AUTHORS = 2
_TRACE_POINTS = 24


@dataclass(frozen=True, slots=True)
class Related:
    topic: Topic
    cosine: float | None = None  # Of their words.
    shared_authors: int | None = None


@dataclass(frozen=True, slots=True)
class Dossier:
    """The fields with defaults are filled only in a full one."""

    id: int
    detail: TopicDetail | None  # None once the topic has ended.
    times: tuple[float, ...]  # Of its archived posts, in order.
    first_post: Post | None
    posts: tuple[Folded, ...]  # In order of first appearance.
    authors: tuple[Author, ...] = ()
    links: tuple[tuple[str, int], ...] = ()
    related: tuple[Related, ...] = ()
    past_rates: tuple[tuple[float, ...], ...] = ()  # f1 to f6 at evenly spaced windows, oldest first.


def compile_dossier(engine: Engine, archive: Archive, topic: int, is_full: bool) -> Dossier:
    detail, places = engine.inspect(topic), archive.places(topic) if topic else []
    times = tuple(sorted([archive.posts[place].created_at.timestamp() for place in places]))
    posts = archive.shown(places if is_full else places[:1] + places[1:][-_BRIEF_POSTS:])
    if detail and not posts:
        posts = list(detail.latest_posts)
    first_post = (detail and detail.first_post) or next(iter(posts), None)
    folded = tuple(fold(posts[:_BRIEF_POSTS] + posts[_BRIEF_POSTS:][-_FOLDED_POSTS:]))
    if not is_full:
        return Dossier(topic, detail, times, first_post, folded)
    lookup = engine.lookup
    alike = lookup.alike(topic, _RELATED) if detail else []
    audience = [(other, count) for other, count in _audience(archive, topic, posts) if lookup.is_live(other)]
    return Dossier(
        topic,
        detail,
        times,
        first_post,
        folded,
        authors=leading_authors(posts, _LISTED),
        links=leading_links(posts, _LISTED),
        related=(
            *(Related(lookup.topic(other), cosine=cosine) for other, cosine in alike),
            *(Related(lookup.topic(other), shared_authors=count) for other, count in islice(audience, _RELATED)),
        ),
        past_rates=lookup.past_rates(topic, _TRACE_POINTS) if detail else (),
    )


def _audience(archive: Archive, topic: int, posts: list[Post]) -> list[tuple[int, int]]:
    """Other topics by how many of this one's authors have posted in them."""
    authors = {post.author for post in posts} - {""}
    places = [place for place, post in enumerate(archive.posts) if post.author in authors]
    visits = zip(archive.topics[places].tolist(), (archive.posts[place].author for place in places), strict=True)
    counts = Counter(other for other, _ in dict.fromkeys(visits) if other != topic)
    return [(other, count) for other, count in counts.most_common() if count >= _LEAST_SHARED_AUTHORS]
