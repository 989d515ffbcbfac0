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
    kept = True

    def on_start(self, started: event.Event) -> None:
        if not self.given:
            self.given = True
            progress.note(
                "Compiling for this processor. This is done once and then kept."
                if self.kept
                else "Compiling for this processor. To do that only once, "
                "set NUMBA_CACHE_DIR to a folder that you can write to."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)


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
        try:
            compiled._cache = KernelCache(function)
        except RuntimeError:
            # No folder can be written, as for a service account without a home.
            _notice.kept = False
        return cast(Function, compiled)

    return compile_lazily if function is None else compile_lazily(function)
