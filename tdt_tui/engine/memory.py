"""Lay arrays out for the processor's cache."""

from math import prod
from typing import Any

import numpy as np

from tdt_tui.engine.compiled import Table

_CACHE_LINE = 64


def aligned_zeros(dtype: Any, *shape: int) -> Table:
    """NumPy starts a large array 16 bytes into a cache line, which would make each row cost two fetches."""
    size = prod(shape) * np.dtype(dtype).itemsize
    room = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    return room[start : start + size].view(dtype).reshape(shape)
