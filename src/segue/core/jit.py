"""The one way Segue compiles a loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first use, keep the result on disk, and release the GIL while running.

    Kernels check nothing: their callers do. `options` go to `numba.njit`.
    """

    def compile_lazily(function: Function) -> Function:
        jit = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
        return cast(Function, jit(function))

    return compile_lazily if function is None else compile_lazily(function)
