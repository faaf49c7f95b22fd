"""A stable sort by time whose memory does not grow with the recording."""

import heapq
import weakref
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

import msgspec

from tdt_tui.errors import InputError

_IN_MEMORY_BYTES = 4 << 20
_RUN_BYTES = 96 << 20  # Roughly what is sorted in memory at once.
_ITEM_BYTES = 250
_PAGE_ITEMS = 256  # A merge holds one page of every run.


class Spool[Item]:
    """Keeps values as MessagePack, in a nameless temporary file once they are many."""

    def __init__(self, kind: type[Item]) -> None:
        self._decoder = msgspec.msgpack.Decoder(kind)
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._end = 0
        weakref.finalize(self, self._file.close)

    def put(self, value: Item) -> tuple[int, int]:
        start = self._end
        try:
            if self._file.tell() != start:
                self._file.seek(start)
            self._end += self._file.write(msgspec.msgpack.encode(value))
        except OSError as error:
            raise InputError(f"cannot sort in {gettempdir()}: {error.strerror}; set TMPDIR to another folder") from None
        return start, self._end - start

    def get(self, place: tuple[int, int]) -> Item:
        self._file.seek(place[0])
        return self._decoder.decode(self._file.read(place[1]))


class TimeSorter[Item]:
    """Sorts in memory what fits there. More is sorted in runs, which are spooled and then merged."""

    def __init__(self, kind: type[Item], time_of: Callable[[Item], datetime]) -> None:
        self.count = 0
        self._time_of = time_of
        self._spool: Spool[Any] = Spool(list[kind])  # type: ignore[valid-type]
        self._runs: list[list[tuple[int, int]]] = []  # The places of each one's pages.
        self._run_end: datetime | None = None
        self._held: list[Item] = []
        self._held_bytes = 0

    def add(self, items: Sequence[Item], text_length: int = 0) -> None:
        self.count += len(items)
        self._held += items
        self._held_bytes += _ITEM_BYTES * len(items) + text_length
        if self._held_bytes > _RUN_BYTES:
            self._spill()

    def sorted(self) -> Iterator[Item]:
        if self._runs:
            self._spill()
            runs = (chain.from_iterable(map(self._spool.get, places)) for places in self._runs)
            return heapq.merge(*runs, key=self._time_of)
        # Each page is let go of once it has been read.
        pages = self._take_pages()[::-1]
        return chain.from_iterable(pages.pop() for _ in range(len(pages)))

    def _spill(self) -> None:
        """What follows on from the last run joins it, so a recording that is already in order needs no merging."""
        if pages := self._take_pages():
            if not self._run_end or self._time_of(pages[0][0]) < self._run_end:
                self._runs.append([])
            self._runs[-1] += map(self._spool.put, pages)
            self._run_end = self._time_of(pages[-1][-1])

    def _take_pages(self) -> list[list[Item]]:
        items, self._held, self._held_bytes = self._held, [], 0
        items.sort(key=self._time_of)
        return [items[at : at + _PAGE_ITEMS] for at in range(0, len(items), _PAGE_ITEMS)]
