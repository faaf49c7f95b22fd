"""Compiled kernels and built tables, kept in the user's cache folder."""

import hashlib
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import numpy.typing as npt
import platformdirs
from llvmlite import ir
from numba.extending import intrinsic, register_jitable

type Floats = npt.NDArray[np.floating[Any]]
type Ints = npt.NDArray[np.integer[Any]]
type Table = Any  # A structured array. Kernels read its fields as attributes, which no type describes.
type Row = Any  # One record of a Table.


TINY = 1e-12  # Guards every division by a sum that may be zero.

# Doing without numba's runtime spares an atomic reference count for every array at every call.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


_CACHE = platformdirs.user_cache_path("tdt")
_ENGINE_IMPORT = re.compile(r"^from tdt_tui\.engine\.([\w.]+) import", re.MULTILINE)


@cache
def _sources(module: str) -> frozenset[str]:
    """The text of one of the engine's modules, and of all those that it builds on."""
    text = Path(__file__).parent.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8")
    return frozenset([text]).union(*map(_sources, _ENGINE_IMPORT.findall(text)))


def version_of(module: str) -> str:
    """Changes with a module such as `text.lexicon`, or any that it imports. Numba watches only a kernel's own file."""
    return hashlib.sha256("".join(sorted(_sources(module))).encode()).hexdigest()[:16]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call. A kernel releases the GIL, and can neither allocate arrays nor return them."""
    module, compiled = function.__module__.removeprefix("tdt_tui.engine."), numba.njit(nogil=True, **_OPTIONS)(function)
    users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE / f"{module}-{version_of(module)}")
    with suppress(RuntimeError):  # No folder can be written to, so every run compiles.
        compiled.enable_caching()
    numba.config.CACHE_DIR = users_folder
    return cast(Function, compiled)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """A part of a kernel. Python cannot call it, which makes it quicker to compile and to import."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def shared[Function: Callable[..., Any]](function: Function) -> Function:
    """A small formula that both kernels and plain Python call."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, table: Any, index: Any) -> Any:
    """`prefetch(table, index)` starts loading a row that will be wanted soon, so that waits for memory overlap."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        rows = context.make_array(signature.args[0])(context, builder, arguments[0])
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        offset = builder.mul(arguments[1], builder.extract_value(rows.strides, 0))
        call = builder.module.declare_intrinsic(
            "llvm.prefetch", [byte], ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        )
        builder.call(call, [builder.gep(builder.bitcast(rows.data, byte), [offset]), word(0), word(3), word(1)])

    return numba.void(table, numba.int64), generate


def cached_array(name: str, build: Callable[[], Table]) -> Table:
    """Map a read-only table from the cache, building it on first use."""
    path = _CACHE / f"tables-{version_of('text.lexicon')}" / f"{name}.npy"
    if not path.exists():
        table = build()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Renamed into place, so that another process never maps half a file.
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
                np.save(partial, table)
            Path(partial.name).replace(path)
        except OSError:
            table.setflags(write=False)
            return table
    return np.asarray(np.load(path, mmap_mode="r"))
