"""A recording's batches, read ahead on a thread and kept so that they can be played again."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Queue
from typing import NamedTuple

from tdt_tui.posts import Batch, Deletion, Post
from tdt_tui.sources.ordering import Spool

_READ_AHEAD = 4
_POSTS_PER_SPOOL = 1 << 22


class Cursor(NamedTuple):
    """The next page, post and deletion to play."""

    page: int = 0
    post: int = 0
    deletion: int = 0


class Page(NamedTuple):
    posts: list[Post]
    deletions: list[Deletion]
    progress: tuple[float, float] | None  # At its start and its end.


class _Spooled(NamedTuple):
    spool: Spool[Page]
    place: tuple[int, int]
    end: int  # Posts up to its last.


class Tape:
    """The latest `held_posts` stay in memory, where the archive has them anyway."""

    def __init__(self, batches: Iterable[Batch], held_posts: int, on_arrival: Callable[[], None]) -> None:
        self.is_whole = False
        self._arrivals: Queue[Batch | Exception | None] = Queue(_READ_AHEAD)
        self._held_posts = held_posts
        self._held: OrderedDict[int, Page] = OrderedDict()
        self._spooled: dict[int, _Spooled] = {}
        self._spool, self._spool_start = Spool(Page), 0
        self._pages = self._posts = self._posts_spooled = 0
        self._progress = 0.0
        self._open: tuple[int, Page] | None = None
        threading.Thread(target=self._read, args=(batches, on_arrival), name="reader", daemon=True).start()

    def page(self, number: int) -> Page | None:
        """None if it has not arrived, lies past the end, or is forgotten."""
        if number == self._pages:
            self._take_arrival()
        if number not in self._spooled:
            return self._held.get(number)
        if not self._open or self._open[0] != number:
            self._open = number, self._spooled[number].spool.get(self._spooled[number].place)
        return self._open[1]

    def back_from(self, number: int) -> Iterator[tuple[int, Page]]:
        """That page, if it has arrived, and those before it."""
        number = min(number, self._pages - 1)
        while page := self.page(number):
            yield number, page
            number -= 1

    def forget_before(self, posts: int) -> None:
        self._spooled = {number: entry for number, entry in self._spooled.items() if entry.end >= posts}

    def _take_arrival(self) -> None:
        try:
            batch = self._arrivals.get_nowait()
        except Empty:
            return
        if isinstance(batch, Exception):
            raise batch
        if batch is None:
            self.is_whole = True
            return
        progress = None if batch.progress is None else (self._progress, batch.progress)
        self._held[self._pages] = Page(list(batch.posts), list(batch.deletions), progress)
        self._pages += 1
        self._posts += len(batch.posts)
        self._progress = batch.progress or 0.0
        while self._posts - self._posts_spooled > self._held_posts:
            self._spool_oldest()

    def _spool_oldest(self) -> None:
        number, page = self._held.popitem(last=False)
        if self._posts_spooled - self._spool_start > _POSTS_PER_SPOOL:  # A file goes once its pages are forgotten.
            self._spool, self._spool_start = Spool(Page), self._posts_spooled
        self._posts_spooled += len(page.posts)
        self._spooled[number] = _Spooled(self._spool, self._spool.put(page), self._posts_spooled)

    def _read(self, batches: Iterable[Batch], on_arrival: Callable[[], None]) -> None:
        try:
            for batch in batches:
                self._arrivals.put(batch)
                on_arrival()
            self._arrivals.put(None)
        except Exception as error:
            self._arrivals.put(error)
        on_arrival()
