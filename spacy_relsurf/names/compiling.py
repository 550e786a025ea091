"""Compiling with Numba, once for each machine and release."""

import gc
import hashlib
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload

# Counting references to arrays would cost more than the work done on them.
_OPTIONS: Any = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def compiled(function: Callable) -> Any:
    """For a function that allocates nothing.

    It gets a way in from Python, and a file in Numba's cache, only if Python calls it. Those take
    longer to compile than most functions do.
    """

    @cache
    def dispatcher() -> Any:
        # Numba names the cached file after the function, and misses changes to what it calls.
        function.__qualname__ = f"{function.__name__}_{_fingerprint(function)}"
        try:
            return njit(function, cache=True, **_OPTIONS)
        except RuntimeError:  # no folder is writable, not even the user's cache
            return njit(function, **_OPTIONS)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        machine_code = dispatcher()
        if machine_code.overloads or not gc.isenabled():
            return machine_code(*arguments)
        gc.disable()  # collections would take a tenth of the time spent compiling
        try:
            return machine_code(*arguments)
        finally:
            gc.enable()

    # A call that is not inlined copies every field of the tuples of arrays that it is passed.
    inlined = _OPTIONS | {"forceinline": True}
    overload(call, jit_options=inlined, strict=False)(lambda *arguments: function)
    return call


@cache
def _fingerprint(function: Callable) -> str:
    """Of a function's file, and of the compiled functions and the constants that it uses."""
    digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
    for value in map(function.__globals__.get, function.__code__.co_names):
        if callee := getattr(value, "__wrapped__", None):
            digest.update(_fingerprint(callee).encode())
        elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
            digest.update(np.asarray(value).tobytes())
    return digest.hexdigest()[:12]
