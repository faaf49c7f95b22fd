"""What tdt keeps between runs, in one SQLite file."""

from contextlib import suppress
from pathlib import Path

STORE_HEADER = b"SQLite format 3\0"


def is_store(path: Path) -> bool:
    with suppress(OSError):  # Reading it as a recording will say what is wrong.
        if path.is_file():
            with path.open("rb") as file:
                return file.read(len(STORE_HEADER)) == STORE_HEADER
    return False
