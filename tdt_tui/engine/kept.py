"""The posts that may still be shown or cited, by serial number."""

from collections.abc import Iterable, Sequence

from tdt_tui.posts import Post

_SLACK = 1 << 15  # Posts or deletions that may pile up between sweeps.


class KeptPosts:
    def __init__(self, posts: dict[int, Post] | None = None) -> None:
        self.by_serial = posts or {}
        self._deleted: set[str] = set()
        self._sweep_at = len(self.by_serial) + _SLACK

    def add(self, first_serial: int, posts: Sequence[Post]) -> None:
        self.by_serial.update(enumerate(posts, first_serial))

    def delete(self, post_ids: Iterable[str]) -> None:
        self._deleted.update(post_ids)

    def shown(self, serials: Iterable[int]) -> list[Post]:
        """Those of the posts that are kept and not deleted."""
        posts = filter(None, map(self.by_serial.get, serials))
        return [post for post in posts if post.text and post.id not in self._deleted]

    def ids(self, serials: Iterable[int]) -> tuple[str, ...]:
        """A post with no id goes by its serial number."""
        return tuple(self.by_serial[serial].id or str(serial) for serial in serials)

    @property
    def is_untidy(self) -> bool:
        return len(self.by_serial) + len(self._deleted) > self._sweep_at

    def sweep(self, wanted: Iterable[int]) -> None:
        """Drop every other post, and leave only the time and id of deleted ones."""
        self.by_serial = {serial: post for serial in wanted if (post := self.by_serial.get(serial))}
        if self._deleted:
            for serial, post in self.by_serial.items():
                if post.id in self._deleted:
                    self.by_serial[serial] = Post(post.created_at, "", post.id)
        self._deleted = set()
        self._sweep_at = len(self.by_serial) * 5 // 4 + _SLACK
