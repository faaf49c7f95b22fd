"""An engine as a zip file of plain arrays and one JSON record, each compressed with Zstandard."""

import zipfile
from collections.abc import Iterator, Mapping
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

from tdt_tui.config import Config
from tdt_tui.engine.alerts.desk import DeskRecord
from tdt_tui.engine.compiled import Table, version_of
from tdt_tui.errors import InputError, OutputError
from tdt_tui.posts import Post

type Target = Path | str | IO[bytes]

_RECORD = "engine.json"
_LEVEL = -3  # The stream waits while a checkpoint is taken, so speed counts for more than size.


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


def write(target: Target, record: Record, arrays: Mapping[str, Table]) -> None:
    """An earlier checkpoint at a path stays whole until the new one is."""
    if not isinstance(target, str | Path):
        _write(target, record, arrays)
        return
    partial = Path(f"{target}.partial")
    try:
        _write(partial, record, arrays)
        partial.replace(target)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OutputError(f"{target}: {error.strerror}") from None


def read_record(source: Target) -> Record:
    with _opened(source) as archive:
        return msgspec.json.decode(zstd.decompress(archive.read(_RECORD)), type=Record)


def fill(source: Target, arrays: Mapping[str, Table]) -> None:
    with _opened(source) as archive:
        for name, array in arrays.items():
            with zstd.open(archive.open(name)) as member:
                if member.readinto(_bytes_of(array)) != array.nbytes:
                    raise EOFError(f"{name} is cut short")


def _write(target: Target, record: Record, arrays: Mapping[str, Table]) -> None:
    with zipfile.ZipFile(target, "w") as archive:
        archive.comment = version_of("engine").encode()
        archive.writestr(_RECORD, zstd.compress(msgspec.json.encode(record), _LEVEL))
        for name, array in arrays.items():
            archive.writestr(name, zstd.compress(_bytes_of(array), _LEVEL))


def _bytes_of(array: Table) -> memoryview:
    return memoryview(array.reshape(-1).view(np.uint8))


@contextmanager
def _opened(source: Target) -> Iterator[zipfile.ZipFile]:
    name = source if isinstance(source, str | Path) else "checkpoint"
    try:
        with zipfile.ZipFile(source) as archive:
            if archive.comment != version_of("engine").encode():
                raise InputError(f"{name}: not a checkpoint of this version of tdt; feed the posts again instead")
            yield archive
    except (OSError, zipfile.BadZipFile, zstd.ZstdError, KeyError, ValueError, EOFError) as error:
        raise InputError(f"{name}: not a readable checkpoint: {error}") from None
