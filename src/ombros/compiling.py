"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on first use, with the relaxed arithmetic that lets loops vectorise.

    Kernels must not meet NaN, and may call only kernels in their own file, because Numba's cache
    misses edits made elsewhere.
    """
    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "nogil": True}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # A read-only install and a read-only home leave nowhere for the cache.
        return numba.njit(**options)(function)
