"""Streams of bytes: looking ahead, cutting at record ends, and turning them into text."""

import codecs
import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import IO, TypeAlias

from tdt_tui.sources.problems import RECORD_BYTES, TOO_LARGE, FileLog

Blocks: TypeAlias = Iterator[bytes]
BLOCK_BYTES = 1 << 18  # Small enough that a block and its posts stay in the processor's cache.
# What Windows saves by default in its main regions. A longer list makes short files guess wrong.
_LEGACY_ENCODINGS = ("cp1252", "cp1251", "cp932", "gb18030", "cp949")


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


def as_utf8(blocks: Blocks, encoding: str) -> Blocks:
    """Recode a stream whose encoding is given, or shown by its first bytes."""
    head, blocks = peek(blocks, lambda head: len(head) >= 4)
    if encoding == "auto" and (encoding := json.detect_encoding(head)) == "utf-8":
        return blocks
    texts = codecs.iterdecode(blocks, encoding, "replace")
    return (text.removeprefix("\ufeff").encode(errors="replace") for text in texts)


class TextDecoder:
    """Reads whole lines as UTF-8 or, where they plainly are not, in the encoding that chardet finds."""

    def __init__(self, log: FileLog) -> None:
        self._log = log
        self._legacy = ""

    def __call__(self, lines: bytes) -> str:
        text = lines.decode(errors="replace")
        if "\ufffd" not in text:
            return text
        broken = text.count("\ufffd") - lines.count("\ufffd".encode())
        if 2 * broken <= len(text) - len(text.encode("ascii", "ignore")):
            return text
        if not self._legacy:
            import chardet

            self._legacy = chardet.detect(lines, include_encodings=_LEGACY_ENCODINGS)["encoding"] or "cp1252"
            self._log.note(f"not UTF-8, so read as {self._legacy}; if that is wrong, give --encoding")
        return lines.decode(self._legacy, "replace")
