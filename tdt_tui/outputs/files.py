"""Open the files that results go to."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tdt_tui.errors import OutputError


@contextmanager
def reporting(name: object) -> Iterator[None]:
    """Turn a failure to write, such as a full disk, into one line."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise OutputError(f"{name}: {error.strerror}") from None


def refuse_overwriting(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Stop if a result would be written over an input, or over another result."""
    taken = [Path(path) for path in inputs if path != "-"]
    for output in map(Path, outputs):
        for other in taken:
            if _is_same_file(output, other) or (output.is_file() and other.resolve() in output.resolve().parents):
                raise OutputError(f"{output} is also an input or another output; name a different file")
        taken.append(output)


def _is_same_file(path: Path, other: Path) -> bool:
    if path.exists() and other.exists():
        return path.is_file() and path.samefile(other)
    return path.resolve() == other.resolve()


class OutputFile:
    """A file, or standard output for `-`. An earlier file of that name is kept until there is something to write."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._is_started = False
        self._is_new = not os.path.lexists(path)
        with reporting(path):
            self._file: IO[bytes] = sys.stdout.buffer if path == "-" else Path(path).open("ab")  # noqa: SIM115

    def write(self, data: bytes) -> None:
        with reporting(self._path):
            if not self._is_started and self._path != "-" and Path(self._path).is_file():
                self._file.truncate(0)
            self._is_started = True
            self._file.write(data)
            self._file.flush()

    def close(self) -> None:
        if self._path != "-":
            with reporting(self._path):
                self._file.close()
                if self._is_new and not self._is_started:  # The run failed, and an empty file would pass for a result.
                    Path(self._path).unlink(missing_ok=True)
