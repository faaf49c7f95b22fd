"""Strings as arrays, and 64-bit keys for them that are the same in every process."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tdt_tui.engine.compiled import Ints, step

Key = np.uint64
NO_KEY = Key(0)
SEED = Key(0xCBF29CE484222325)
_ODD_MULTIPLIER = Key(0x9E3779B97F4A7C15)


class Strings(NamedTuple):
    """String i is `characters[starts[i] : starts[i + 1]]`, as code points."""

    characters: Ints
    starts: Ints


def pack(strings: Sequence[str]) -> Strings:
    starts = np.zeros(len(strings) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, strings), np.int64, len(strings)), out=starts[1:])
    return Strings(np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.uint32), starts)


@step
def extend(key: Key, value: int | np.integer[Any]) -> Key:
    """The key of a sequence, from the key of all but its last value. High bits are the best mixed."""
    return (((key << Key(23)) | (key >> Key(41))) ^ Key(value)) * _ODD_MULTIPLIER


@step
def key_of(characters: Ints, start: int, end: int) -> Key:
    """The key of a stretch of text exactly as written; NO_KEY for an empty one."""
    key, text = SEED, characters[start:end]
    for third in range(len(text) // 3):  # Three code points fit one step.
        first, second, last = Key(text[3 * third]), Key(text[3 * third + 1]), Key(text[3 * third + 2])
        key = extend(key, first | second << Key(21) | last << Key(42))
    for position in range(len(text) // 3 * 3, len(text)):
        key = extend(key, text[position])
    return key if end > start else NO_KEY


@step
def bucket(key: Key, buckets: int) -> int:
    """Spread keys evenly over `range(buckets)`."""
    return np.int64(((key >> Key(32)) * Key(buckets)) >> Key(32))  # type: ignore[return-value]
