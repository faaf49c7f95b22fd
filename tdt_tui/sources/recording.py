"""The one way to read recordings."""

import os
import weakref
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import attrgetter
from pathlib import Path

from tdt_tui.config import InputSettings
from tdt_tui.errors import ConfigError, InputError
from tdt_tui.posts import Batch, Deletion, Post
from tdt_tui.sources.blocks import file_blocks
from tdt_tui.sources.containers import followed
from tdt_tui.sources.files import FileReader
from tdt_tui.sources.identity import Identities
from tdt_tui.sources.ordering import TimeSorter
from tdt_tui.sources.problems import Problems
from tdt_tui.sources.times import find_zone

BATCH_POSTS = 16_384
_STANDARD_INPUT = "standard input"
_DEFAULTS = InputSettings()


class Recording:
    """Files, folders or standard input (`-`) as batches of posts, in any format that `docs/inputs.md` lists.

    Files are merged and stably sorted by time. A lone pipe or followed file keeps its arrival order,
    unless `sort_pipe` asks to wait for the pipe's end.
    """

    def __init__(
        self,
        paths: Sequence[str | Path],
        settings: InputSettings = _DEFAULTS,
        follow: bool = False,
        sort_pipe: bool = False,
    ) -> None:
        _check_settings(settings)
        self._settings = settings
        self._paths = [None if path == "-" else _readable(Path(path)) for path in paths]
        if not paths:
            raise InputError("no recording was named")
        first = self._paths[0]
        if follow and (len(paths) > 1 or (first and first.is_dir())):
            raise InputError("--follow takes one file")
        is_pipe = first is None or not (first.is_file() or first.is_dir())
        self._follow = follow
        self._as_arriving = follow or (len(paths) == 1 and is_pipe and not sort_pipe)
        if None in self._paths:
            # A copy, since the dashboard puts the terminal on descriptor 0.
            try:
                self._standard_input = os.fdopen(os.dup(0), "rb", buffering=0)
            except OSError as error:
                raise InputError(f"{_STANDARD_INPUT}: {error.strerror}") from None
            weakref.finalize(self, self._standard_input.close)
        self.name = first.name or first.resolve().name if first else _STANDARD_INPUT
        self.name += f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        self._problems = Problems()

    @property
    def skipped(self) -> int:
        """How many broken records have been skipped so far."""
        return self._problems.skipped

    def problems(self) -> list[str]:
        """What was skipped, dropped or assumed so far, as a few lines for a person."""
        return self._problems.lines()

    def __iter__(self) -> Iterator[Batch]:
        self._problems = Problems()
        identities = Identities(self._problems)
        found = False
        for posts, deletions, progress in self._arriving() if self._as_arriving else self._sorted():
            found = found or bool(posts)
            posts = identities.distinct(posts, deletions)
            if posts or (deletions and found) or progress == 1:
                yield Batch(posts, deletions, progress)
        if not found:
            raise InputError("; ".join([f"{self.name} holds no posts", *self.problems()]))

    def _unsorted(self) -> Iterator[Batch]:
        reader = FileReader(self._settings, self._problems, endless=self._follow)
        for path in self._paths:
            if path is None:
                yield from reader.read(_STANDARD_INPUT, file_blocks(self._standard_input))
            elif self._follow and path.is_file():
                yield from reader.read(str(path), followed(path), path)
            else:
                yield from reader.read_path(path)

    def _arriving(self) -> Iterator[Batch]:
        for posts, deletions, _ in self._unsorted():
            while len(posts) > BATCH_POSTS:
                yield Batch(posts[:BATCH_POSTS])
                posts = posts[BATCH_POSTS:]
            yield Batch(posts, sorted(deletions))

    def _sorted(self) -> Iterator[Batch]:
        post_sorter = TimeSorter(Post, attrgetter("created_at"))
        notice_sorter = TimeSorter(Deletion, attrgetter("time"))
        for batch in self._unsorted():
            post_sorter.add(batch.posts, sum([len(post.text) for post in batch.posts]))
            notice_sorter.add(batch.deletions)
        posts, notices = post_sorter.sorted(), notice_sorter.sorted()
        notice = next(notices, None)
        done = 0
        while some := list(islice(posts, BATCH_POSTS)):
            done += len(some)
            due, until, is_last = [], some[-1].created_at, done == post_sorter.count
            while notice and (is_last or notice.time < until):
                due.append(notice)
                notice = next(notices, None)
            yield Batch(some, due, done / post_sorter.count)


def _readable(path: Path) -> Path:
    try:
        path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: Permission denied")
    return path


def _check_settings(settings: InputSettings) -> None:
    find_zone(settings.time_zone)
    try:
        if settings.encoding != "auto":
            b"text".decode(settings.encoding, "replace")
    except LookupError, ValueError:
        raise ConfigError(f"unknown encoding {settings.encoding!r}; give one like cp1252 or utf-16") from None
