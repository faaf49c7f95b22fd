"""The one way to read recordings."""

import gzip
import html
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from tdt_tui.config import InputSettings
from tdt_tui.errors import InputError
from tdt_tui.posts import Batch, Post

BATCH_POSTS = 4096
_DEFAULTS = InputSettings()


class Recording:
    """Files or standard input as batches of posts."""

    def __init__(self, paths: Sequence[str | Path], settings: InputSettings = _DEFAULTS, follow: bool = False) -> None:
        self._paths = [Path(path) for path in paths]
        self._pipe = os.dup(0) if "-" in paths else None
        self.name = "standard input" if self._pipe is not None else self._paths[0].name
        self.skipped = 0
        self._problems: list[str] = []
        for path in self._paths:
            if self._pipe is None and not path.is_file():
                raise InputError(f"{path}: no such file")

    def problems(self) -> list[str]:
        """What was skipped or dropped so far, as lines for a person."""
        return self._problems[:5]

    def __iter__(self) -> Iterator[Batch]:
        if self._pipe is not None:
            with os.fdopen(self._pipe, "rb") as pipe:
                for number, line in enumerate(pipe, 1):
                    yield Batch(list(self._decode(line, number)))
            return
        posts: list[Post] = []
        for path in self._paths:
            content = path.read_bytes()
            lines = (gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content).splitlines()
            posts += [post for number, line in enumerate(lines, 1) for post in self._decode(line, number)]
        if not posts:
            raise InputError(f"{self.name} holds no posts")
        posts.sort(key=lambda post: post.created_at)
        for start in range(0, len(posts), BATCH_POSTS):
            yield Batch(posts[start : start + BATCH_POSTS], progress=min(1, (start + BATCH_POSTS) / len(posts)))

    def _decode(self, line: bytes, number: int) -> Iterator[Post]:
        try:
            post = msgspec.json.decode(line, type=Post)
        except ValueError as error:
            self.skipped += 1
            self._problems.append(f"{self.name}: skipped line {number}: {error}")
        else:
            yield msgspec.structs.replace(post, id=post.id or str(number), text=html.unescape(post.text))
