"""Call a kernel without numba's look at the types of its arguments."""

from collections.abc import Callable
from typing import Any

import numba


def with_fixed_types(kernel: Any) -> Callable[..., None]:
    """Every call must have the types of the first. For the hot loop, checking them costs more than a post does."""
    compiled = None

    def call(*arguments: object) -> None:
        nonlocal compiled
        compiled = compiled or kernel.compile(tuple(map(numba.typeof, arguments)))
        compiled(*arguments)

    return call
