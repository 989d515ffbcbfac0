"""The one way Segue compiles a loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

import numba
from numba.core import event

from segue.core import progress
from segue.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says why the first run is slow. Code that comes from the cache raises no such event."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given:
            self.given = True
            progress.note("Compiling for this processor. This is done once and then kept.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile on first use, keep the result on disk, and release the GIL while running.

    Kernels check nothing: their callers do. `options` go to `numba.njit`.
    """

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        compiled._cache = KernelCache(function)
        return cast(Function, compiled)

    return compile_lazily if function is None else compile_lazily(function)
