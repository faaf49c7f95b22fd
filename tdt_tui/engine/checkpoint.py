"""An engine as a zip file of plain arrays and one JSON record."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tdt_tui.config import Config
from tdt_tui.engine.alerts.desk import DeskRecord
from tdt_tui.engine.compiled import Table, version_of
from tdt_tui.errors import InputError, OutputError
from tdt_tui.posts import Post

_RECORD = "engine.json"


class Record(msgspec.Struct):
    """What is not an array."""

    config: Config
    posts: dict[int, Post]
    desk: DeskRecord
    merged_into: dict[int, int]


def named_arrays(group: Any, name: str) -> Iterator[tuple[str, Table]]:
    """Flatten named tuples of arrays."""
    if isinstance(group, np.ndarray):
        yield name, group
    else:
        for field, member in group._asdict().items():
            yield from named_arrays(member, f"{name}.{field}")


def write(path: Path, record: Record, arrays: Mapping[str, Table]) -> None:
    """An earlier checkpoint at `path` stays whole until the new one is."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = version_of("engine").encode()
            archive.writestr(_RECORD, msgspec.json.encode(record))
            for name, array in arrays.items():
                archive.writestr(name, array.reshape(-1).view(np.uint8).data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OutputError(f"{path}: {error.strerror}") from None


def read_record(path: Path) -> Record:
    with _opened(path) as archive:
        return msgspec.json.decode(archive.read(_RECORD), type=Record)


def fill(path: Path, arrays: Mapping[str, Table]) -> None:
    with _opened(path) as archive:
        for name, array in arrays.items():
            array[...] = np.frombuffer(archive.read(name), array.dtype).reshape(array.shape)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if archive.comment != version_of("engine").encode():
                raise InputError(f"{path}: not a checkpoint of this version of tdt; feed the posts again instead")
            yield archive
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{path}: not a readable checkpoint: {error}") from None
