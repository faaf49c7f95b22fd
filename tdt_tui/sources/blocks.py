"""Streams of bytes: looking ahead, cutting at record ends, and turning them into text."""

import codecs
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

lazy import chardet

from tdt_tui.sources.problems import RECORD_BYTES, TOO_LARGE, FileLog

type Blocks = Iterator[bytes]
BLOCK_BYTES = 1 << 18  # Small enough that a block and its posts stay in the processor's cache.
# Unicode, and what Windows saves by default in its main regions. A longer list makes short files guess wrong.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be cp1252 cp1251 cp932 gb18030 cp949".split()  # noqa: SIM905
_SAMPLE_LINES = 3  # Enough to tell them apart. In a longer sample, one stray byte would rule out UTF-8.


def file_blocks(file: IO[bytes]) -> Blocks:
    return iter(partial(file.read, BLOCK_BYTES), b"")


def peek(blocks: Blocks, enough: Callable[[bytes], object]) -> tuple[bytes, Blocks]:
    """The start of a stream, and the whole stream. A pipe is waited on only until there is `enough`."""
    head = b""
    for block in blocks:
        head += block
        if len(head) >= BLOCK_BYTES or enough(head):
            break
    return head, chain([head], blocks)


def whole_lines(blocks: Blocks, log: FileLog, also_after: bytes = b"\n") -> Iterator[tuple[int, bytes]]:
    """Cut the stream only after line ends, or `also_after`. Each piece comes with the number of its first line."""
    number = 1
    pending = bytearray()
    for block in blocks:
        end = max(block.rfind(b"\n"), block.rfind(also_after)) + 1 or block.rfind(b"\r", 0, -1) + 1
        if not end:
            if len(pending) <= RECORD_BYTES:
                pending += block
            continue
        piece = b"".join((pending, memoryview(block)[:end]))
        if len(pending) > RECORD_BYTES:
            log.skip(number, TOO_LARGE)
            piece = b"".join([b"\n", *block[:end].splitlines(keepends=True)[1:]])
        yield number, piece
        # `replace` finds line ends several times faster than `count` does.
        number += len(piece) - len(piece.replace(b"\n", b"")) or piece.count(b"\r")
        pending = bytearray(block[end:])
    if len(pending) > RECORD_BYTES:
        log.skip(number, TOO_LARGE)
    elif pending:
        yield number, bytes(pending)


def _beyond_ascii(data: bytes) -> bool:
    return not data.isascii() or 0 in data


class TextDecoder:
    """One file's bytes as text, in the encoding that is given or that chardet finds."""

    def __init__(self, log: FileLog, encoding: str = "auto") -> None:
        self._log = log
        self._decoder = None if encoding == "auto" else codecs.getincrementaldecoder(encoding)("replace")

    def __call__(self, data: bytes, final: bool = True) -> str:
        if not self._decoder:
            if not _beyond_ascii(data):  # The encoding makes no difference yet.
                return data.decode()
            lines = (line for line in data.splitlines(keepends=True) if _beyond_ascii(line))
            sample = b"".join(islice(lines, _SAMPLE_LINES))
            found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding=None)["encoding"] or "utf-8"
            self._decoder = codecs.getincrementaldecoder(found)("replace")
            if not found.lower().startswith("utf"):
                self._log.note(f"not UTF-8, so read as {found}; if that is wrong, give --encoding")
        text = self._decoder.decode(data, final)
        if "\ufffd" in text and "\ufffd".encode() not in data:
            self._log.note("bytes that do not fit its encoding were read as U+FFFD; if they are many, give --encoding")
        return text.removeprefix("\ufeff")

    def as_utf8(self, blocks: Blocks) -> Blocks:
        for block in blocks:
            if not self._decoder and not block[-1:].isascii():  # Half a character would mislead chardet.
                block += next(blocks, b"")
            yield self(block, final=False).encode(errors="replace")
        yield self(b"").encode(errors="replace")
