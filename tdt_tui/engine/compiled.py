"""The decorator that turns a function of arrays into a cached numba kernel."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import numpy.typing as npt
import platformdirs

Floats: TypeAlias = npt.NDArray[np.floating[Any]]
Ints: TypeAlias = npt.NDArray[np.integer[Any]]
Table: TypeAlias = Any  # A structured array. Kernels read its fields as attributes, which no type describes.
Row: TypeAlias = Any  # One record of a Table.

Function = TypeVar("Function", bound=Callable[..., Any])

TINY = 1e-12  # Guards every division by a sum that may be zero.


def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


# Numba notices a change only in a kernel's own file, not in the kernels that it calls.
CACHE_FOLDER = platformdirs.user_cache_path("tdt") / _source_digest()


def kernel(function: Function) -> Function:
    """Compile on first call. A kernel releases the GIL, and cannot allocate or return arrays.

    Doing without numba's runtime spares an atomic reference count for every array at every call.
    """
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE_FOLDER)
    try:
        options = {"nogil": True, "cache": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
        return cast(Function, numba.njit(**options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder
