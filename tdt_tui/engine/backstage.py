"""A second thread for the stages before and after the hot loop."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from tdt_tui.engine.text.reading import Reading, read_posts
from tdt_tui.posts import Post

CHUNK_POSTS = 1024
_CHUNKS_AHEAD = 3


class Backstage:
    """Does jobs in the order given, and has done them all on leaving. For a single chunk, no thread is worth it."""

    def __init__(self, posts: Sequence[Post]) -> None:
        self._chunks = [posts[start : start + CHUNK_POSTS] for start in range(0, len(posts) or 1, CHUNK_POSTS)]
        self._thread = ThreadPoolExecutor(1) if len(self._chunks) > 1 else None
        self._jobs: list[Future[None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread:
            self._thread.shutdown()
        for job in self._jobs:
            job.result()

    def chunks(self) -> Iterator[tuple[Sequence[Post], Reading]]:
        if not self._thread:
            yield self._chunks[0], read_posts(self._chunks[0])
            return
        pending = deque(self._thread.submit(read_posts, chunk) for chunk in self._chunks[:_CHUNKS_AHEAD])
        for number, chunk in enumerate(self._chunks):
            if number + _CHUNKS_AHEAD < len(self._chunks):
                pending.append(self._thread.submit(read_posts, self._chunks[number + _CHUNKS_AHEAD]))
            yield chunk, pending.popleft().result()

    def do(self, job: Callable[[], None]) -> None:
        if self._thread:
            self._jobs.append(self._thread.submit(job))
        else:
            job()
