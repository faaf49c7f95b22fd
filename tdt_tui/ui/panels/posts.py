"""Posts: those of a topic, those found by a search, and a post's replies."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from tdt_tui.driver.frames import Frame
from tdt_tui.posts import Post
from tdt_tui.ui.lines import Line, compact, counted, cut, spread, stamp, wrap
from tdt_tui.ui.panel import Listing, Opening
from tdt_tui.ui.view import View

if TYPE_CHECKING:
    from tdt_tui.engine.queries.digest import Folded

_LINES = 3  # Of a post that is not under the cursor.
_MOST_REPEATED = 2
_DEEPEST_INDENT = 6


class Entry(NamedTuple):
    post: Post
    label: str = ""
    folded: Folded | None = None
    depth: int = 0


def post_lines(
    view: View, post: Post, width: int, most: int, folded: Folded | None = None, label: str = ""
) -> list[Line]:
    byline: Line = [(f"{label} ", "special bold")] if label else []
    byline += [(f"{stamp(post.created_at)} ", "dim"), (cut(view.handle(post.author), 28), "accent")]
    byline += [(f" {compact(post.followers)}", "dim")] if post.followers else []
    repeats = [f"+{counted(folded.retweets, 'RT')}"] if folded and folded.retweets else []
    repeats += [f"+{folded.copies:,} alike"] if folded and folded.copies else []
    return [spread(byline, [(" ".join(repeats), "good")], width), *wrap(post.text, width, most=most)]


class _Posts(Listing[Entry]):
    def key(self, item: Entry) -> Hashable:
        return item.label, item.post.id

    def item_lines(self, item: Entry, width: int, is_current: bool) -> list[Line]:
        indent = "│ " * min(item.depth, _DEEPEST_INDENT)
        most = max(self.height - 1, 1) if is_current else _LINES
        lines = post_lines(self.view, item.post, width - len(indent), most, item.folded, item.label)
        return [[(indent, "faint"), *line] for line in lines]

    def post(self) -> Post | None:
        entry = self.current()
        return entry.post if entry else None

    def opening(self) -> Opening | None:
        post = self.post()
        return Opening("posts", thread=post.id) if post else None


class TopicPosts(_Posts):
    title = name = "Posts"
    _listed: tuple[Frame, list[Entry]] | None = None

    def items(self, frame: Frame) -> Sequence[Entry]:
        if not self._listed or self._listed[0] is not frame:
            self._listed = frame, self._entries(frame)
        return self._listed[1]

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self.note = "repeats folded; enter opens replies"
        return []

    @staticmethod
    def _entries(frame: Frame) -> list[Entry]:
        if not (dossier := frame.dossier):
            return []
        groups = {folded.post.id: folded for folded in dossier.posts}
        repeated = sorted((folded for folded in dossier.posts if folded.repeats), key=lambda folded: -folded.repeats)
        picks = [("First", dossier.first_post), ("Typical", dossier.detail.topic.headline if dossier.detail else None)]
        picks += [("Repeated", folded.post) for folded in repeated[:_MOST_REPEATED]]
        entries: dict[str, Entry] = {}
        for label, post in picks:
            if post and not any(entry.post.text == post.text for entry in entries.values()):
                entries[post.id] = Entry(post, label, groups.get(post.id))
        latest = [Entry(folded.post, "", folded) for folded in reversed(dossier.posts) if folded.post.id not in entries]
        return [*entries.values(), *(entry._replace(label="Latest") for entry in latest[:1]), *latest[1:]]

    def key(self, item: Entry) -> Hashable:
        return item.post.id


class Results(_Posts):
    name = "Search"

    def items(self, frame: Frame) -> Sequence[Entry]:
        return [Entry(folded.post, "", folded) for folded in frame.found.posts] if frame.found else ()

    def heading(self, frame: Frame, width: int) -> list[Line]:
        self.title = f"Search  /{self.view.search}" if self.view.search else "Search"
        found = frame.found
        self.note = f"{found.count:,} of the latest {found.searched:,} posts, earliest first" if found else ""
        return []

    def when_empty(self, frame: Frame) -> str:
        if self.view.search:
            return f"No post matches “{self.view.search}”."
        return 'Search with /, like this: flood "river bank" @author lang:fr is:major !rain'

    def topic(self) -> int:
        frame, post = self.view.frame, self.post()
        return frame.found.topics.get(post.id, 0) if frame and frame.found and post else 0


class Thread(_Posts):
    title = name = "Replies"

    def items(self, frame: Frame) -> Sequence[Entry]:
        return [Entry(post, depth=depth) for depth, post in frame.thread]

    def heading(self, frame: Frame, width: int) -> list[Line]:
        place = next((at for at, (_, post) in enumerate(frame.thread) if post.id == frame.wish.thread), None)
        replies = None if place is None else len(frame.thread) - place - 1
        self.note = "" if replies is None else f"{replies or 'none':} seen"
        return []

    def when_empty(self, frame: Frame) -> str:
        return "That post is no longer kept." if frame.wish.thread else "A post's replies and quotes show here."

    def topic(self) -> int:
        return 0
