"""A recording's batches, read ahead on a thread and kept on disk so that they can be played again."""

import threading
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Queue
from typing import NamedTuple

from tdt_tui.posts import Batch, Deletion, Post
from tdt_tui.sources.ordering import Spool

_READ_AHEAD = 4
_POSTS_PER_SPOOL = 1 << 18


class Cursor(NamedTuple):
    """The next page, post and deletion to play."""

    page: int = 0
    post: int = 0
    deletion: int = 0


class Page(NamedTuple):
    posts: list[Post]
    deletions: list[Deletion]
    progress: tuple[float, float] | None  # At its start and its end.


class Tape:
    def __init__(self, batches: Iterable[Batch], on_arrival: Callable[[], None]) -> None:
        self.is_whole = False
        self._arrivals: Queue[Batch | Exception | None] = Queue(_READ_AHEAD)
        self._places: dict[int, tuple[Spool[Page], tuple[int, int], int]] = {}  # The last is the posts to its end.
        self._spool, self._spooled = Spool(Page), 0
        self._pages = self._posts = 0
        self._progress = 0.0
        self._open: tuple[int, Page] | None = None
        threading.Thread(target=self._read, args=(batches, on_arrival), name="reader", daemon=True).start()

    def page(self, number: int) -> Page | None:
        """None if it has not arrived, or lies past the end."""
        if number == self._pages:
            self._take_arrival()
        if number >= self._pages:
            return None
        if not self._open or self._open[0] != number:
            spool, place, _ = self._places[number]
            self._open = number, spool.get(place)
        return self._open[1]

    def back_from(self, number: int) -> Iterator[tuple[int, Page]]:
        """That page, if it has arrived, and those before it."""
        for earlier in range(min(number, self._pages - 1), next(iter(self._places), 0) - 1, -1):
            spool, place, _ = self._places[earlier]
            yield earlier, spool.get(place)

    def forget_before(self, posts: int) -> None:
        self._places = {page: place for page, place in self._places.items() if place[-1] >= posts}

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
        page = Page(list(batch.posts), list(batch.deletions), progress)
        if self._posts - self._spooled > _POSTS_PER_SPOOL:  # A spool's file goes once its pages are forgotten.
            self._spool, self._spooled = Spool(Page), self._posts
        self._posts += len(page.posts)
        self._places[self._pages] = self._spool, self._spool.put(page), self._posts
        self._open = self._pages, page
        self._pages += 1
        self._progress = batch.progress or 0.0

    def _read(self, batches: Iterable[Batch], on_arrival: Callable[[], None]) -> None:
        try:
            for batch in batches:
                self._arrivals.put(batch)
                on_arrival()
            self._arrivals.put(None)
        except Exception as error:
            self._arrivals.put(error)
        on_arrival()
