"""What recordings come in: files, pipes, compression and zip archives. Each is known by its first bytes."""

import os
import re
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
lazy import bz2
lazy import lzma
lazy import mmap
lazy import zipfile
lazy from compression import zstd

lazy from isal import igzip_lib

from tdt_tui.sources.blocks import BLOCK_BYTES, Blocks, file_blocks
from tdt_tui.sources.problems import FileLog

ZIP = b"PK\x03\x04"
ARCHIVE_TWEETS = re.compile(r"(?<![^/])tweets?(-part\d+)?\.js$")
_POLL_SECONDS = 0.1
_ZIP_HEADER = struct.Struct("<8xH8xI4xHH")  # Method, stored size, name length, extra length.
_HIDDEN = re.compile(r"(^|/)(\.[^./]|~\$|__MACOSX/)|/$")
_ARCHIVE_REST = re.compile(r"\.(js|html)$|(^|/)(assets/|\w+_media/|README\.txt$)")


def _inflater(framing: int) -> Any:
    return igzip_lib.IgzipDecompressor(flag=framing)


_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"\x1f\x8b": lambda: _inflater(igzip_lib.DECOMP_GZIP),
    b"BZh": lambda: bz2.BZ2Decompressor(),
    b"\xfd7zX": lambda: lzma.LZMADecompressor(),
    b"\x28\xb5\x2f\xfd": lambda: zstd.ZstdDecompressor(),
}


def decompressor_for(head: bytes) -> Callable[[], Any] | None:
    return next((make for magic, make in _DECOMPRESSORS.items() if head.startswith(magic)), None)


def decompressed(blocks: Blocks, make: Callable[[], Any], log: FileLog, joined: bool = True) -> Blocks:
    """All that a compressed stream holds, up to any damage. `joined` streams may follow one another."""
    stream = None
    for block in blocks:
        while block or (stream and not stream.needs_input):
            if stream is None and not (block := block.lstrip(b"\0")):  # Padding between streams.
                break
            stream = stream or make()
            try:
                output = stream.decompress(block, BLOCK_BYTES)
            except Exception as error:  # The four libraries share no error class.
                log.note_cut(f"damaged ({error})")
                return
            yield output
            block = b""
            if stream.eof:
                if not joined:
                    return
                block, stream = stream.unused_data, None
    if stream:
        log.note_cut()


def followed(path: Path) -> Blocks:
    """A growing file, for ever. One that is replaced or emptied is read again from its start."""
    while True:
        with path.open("rb", buffering=0) as file:
            while True:
                replaced = _replaced(path, file)
                yield from file_blocks(file)
                if replaced:
                    break
                time.sleep(_POLL_SECONDS)
        yield b"\n"


def _replaced(path: Path, file: IO[bytes]) -> bool:
    try:
        now = path.stat()
    except FileNotFoundError:
        return False
    return not os.path.samestat(now, os.fstat(file.fileno())) or now.st_size < file.tell()


@contextmanager
def seekable(blocks: Blocks, path: Path | None) -> Iterator[IO[bytes]]:
    """The file at `path`, or a temporary copy of a stream that has none."""
    with path.open("rb") if path else TemporaryFile() as file:
        if not path:
            file.writelines(blocks)
            file.seek(0)
        yield file


def wanted_members(names: list[str]) -> list[str]:
    """Of the files in a folder or zip, those to read: not the hidden, nor an account archive's other parts."""
    shown = sorted(name for name in names if not _HIDDEN.search(name))
    if any(map(ARCHIVE_TWEETS.search, shown)):
        return [name for name in shown if ARCHIVE_TWEETS.search(name) or not _ARCHIVE_REST.search(name)]
    return shown


def zip_members(file: IO[bytes], log: FileLog) -> dict[str, Blocks]:
    """Each member's bytes, read when asked for, one member at a time."""

    def member(name: str) -> Blocks:
        try:
            with archive.open(name) as content:
                yield from file_blocks(content)
        except Exception as error:  # Any decompressor's error, or a password that is needed.
            log.note_cut(f"{name} is damaged or locked ({error})")

    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile, NotImplementedError, ValueError, OSError:
        log.note_cut()
        return _salvaged_members(file, log)
    return {name: member(name) for name in archive.namelist()}


def _salvaged_members(file: IO[bytes], log: FileLog) -> dict[str, Blocks]:
    """A cut zip has lost the index at its end, but each member still has a header of its own."""

    def member(start: int, method: int, size: int) -> Blocks:
        end = start + size if size else len(content)
        blocks = (content[at : min(at + BLOCK_BYTES, end)] for at in range(start, min(end, len(content)), BLOCK_BYTES))
        return (
            decompressed(blocks, lambda: _inflater(igzip_lib.DECOMP_DEFLATE), log, joined=False) if method else blocks
        )

    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    members = {}
    at = 0
    while 0 <= (at := content.find(ZIP, at)) <= len(content) - _ZIP_HEADER.size:
        method, size, name_length, extra_length = _ZIP_HEADER.unpack_from(content, at)
        at += _ZIP_HEADER.size + name_length
        name = content[at - name_length : at].decode(errors="replace")
        members[name] = member(at + extra_length, method, size)
        at += size
    return members
