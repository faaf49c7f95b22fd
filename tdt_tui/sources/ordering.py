"""A stable sort by time whose memory does not grow with the recording."""

import heapq
import weakref
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import chain
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any, Generic, TypeVar

import msgspec

from tdt_tui.errors import InputError

Item = TypeVar("Item")
_IN_MEMORY_BYTES = 4 << 20
_RUN_ITEMS = 16_384
_PAGE_ITEMS = 128  # A merge holds one page of every run.


class Spool(Generic[Item]):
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


class TimeSorter(Generic[Item]):
    """Sorts runs in memory, spools them and merges them. Input that is already in order makes one run."""

    def __init__(self, kind: type[Item], time_of: Callable[[Item], datetime]) -> None:
        self.count = 0
        self._time_of = time_of
        self._spool: Spool[Any] = Spool(list[kind])  # type: ignore[valid-type]
        self._unsorted: list[Item] = []
        self._runs: list[list[tuple[int, int]]] = [[]]
        self._latest: datetime | None = None

    def add(self, items: Iterable[Item]) -> None:
        in_order_so_far = not self._unsorted
        self._unsorted += items
        if in_order_so_far:
            self._unsorted.sort(key=self._time_of)
        if len(self._unsorted) >= _RUN_ITEMS or (in_order_so_far and self._continues_run()):
            self._spill()

    def sorted(self) -> Iterator[Item]:
        self._spill()
        runs = [chain.from_iterable(map(self._spool.get, pages)) for pages in self._runs]
        return runs[0] if len(runs) == 1 else heapq.merge(*runs, key=self._time_of)

    def _continues_run(self) -> bool:
        return bool(self._unsorted) and (self._latest is None or self._time_of(self._unsorted[0]) >= self._latest)

    def _spill(self) -> None:
        if not self._unsorted:
            return
        self._unsorted.sort(key=self._time_of)
        if not self._continues_run():
            self._runs.append([])
        items, self._unsorted = self._unsorted, []
        self._latest = self._time_of(items[-1])
        self._runs[-1] += [self._spool.put(items[at : at + _PAGE_ITEMS]) for at in range(0, len(items), _PAGE_ITEMS)]
        self.count += len(items)
