"""The one way Segue compiles a loop, and the one processor instruction that numba does not offer.

Only this module and `compiling` import numba or LLVM. They lean on numba's private names, so
`pyproject.toml` allows one minor version. Run `tests/core/test_kernels.py` before the next.
"""

import re
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from segue.core import progress
from segue.core.compiling import KernelCompiler
from segue.core.threads import thread_count

Function = TypeVar("Function", bound=Callable[..., Any])

# Collecting garbage and tidying up at the end would only slow so short a process.
_REHEARSAL = """
import gc, os
gc.disable()
from {} import {} as rehearse
for _ in rehearse():
    print(flush=True)
os._exit(0)
"""


class _KernelCache(FunctionCache):  # type: ignore[misc]
    awaited: threading.Event | None = None
    """Set once another process has compiled the kernel, or has failed to."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._module = function.__module__

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self.awaited:
            self.awaited.wait()
        # numba would first import its whole compiler, and SciPy: a third of a short command's time.
        # Finished machine code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def has_code(self, codegen: Any) -> bool:
        """For this processor and this source, with any types of arguments."""
        (_, processor, _), checksum = self._index_key(None, codegen)
        with self._guard_against_spurious_io_errors():
            keys = self._cache_file._load_index()
            return any((key[1], source) == (processor, checksum) for key, source in keys)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only a kernel's own file, but callees and constants are compiled into it.
        return super()._index_key(signature, codegen), _checksum(self._module)


@cache
def _checksum(name: str) -> int:
    """Of a module's source, and of all that it imports from its own package."""
    source = Path(str(sys.modules[name].__file__)).read_text("utf-8")
    used = re.findall(rf"^from ({name.partition('.')[0]}\.[\w.]+) import", source, re.MULTILINE)
    return zlib.crc32(source.encode(), sum(map(_checksum, used)) % 2**32)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says why the first run is slow. Code that comes from the cache raises no such event."""

    given = False
    kept = True

    def on_start(self, started: event.Event) -> None:
        if not self.given:
            self.given = True
            progress.note(
                "Compiling for this processor. Each part is compiled once, and then kept."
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
def kernel(
    function: Any = None, /, *, allocates: bool = True, inner: bool = False, **options: Any
) -> Any:
    """Compile on first use, keep the result on disk, and release the GIL while running.

    Kernels check nothing: their callers do. One that never `allocates` does without reference
    counts. An `inner` one, which only kernels call, is compiled only as a part of those.
    Other `options` go to `numba.njit`.
    """
    if not allocates:
        options["_nrt"] = False
    if inner:
        options["no_cpython_wrapper"] = True
    options |= {"no_cfunc_wrapper": True, "pipeline_class": KernelCompiler}

    def compile_lazily(function: Function) -> Function:
        compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
        try:
            if not inner:
                compiled._cache = _KernelCache(function)
        except RuntimeError:
            # No folder can be written, as for a service account without a home.
            _notice.kept = False
        return cast(Function, compiled)

    return compile_lazily if function is None else compile_lazily(function)


inlined = kernel(allocates=False, inner=True, forceinline=True)
"""LLVM copies it into its callers. numba's own `inline` takes far longer to compile."""


def specialised(function: Function, *arguments: Any) -> Function:
    """A kernel's code for arguments of exactly these types, which it then takes on trust."""
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def is_compiled(function: Any) -> bool:
    """Whether a kernel has code, here or on disk, or soon will have."""
    if function.overloads or not isinstance(cache := function._cache, _KernelCache):
        return bool(function.overloads)
    return bool(cache.awaited or cache.has_code(function.targetctx.codegen()))


def compile_apart(rehearse: Callable[[], Iterator[None]], kernels: Sequence[Any]) -> bool:
    """Start a process in which `rehearse` compiles the kernels, and yields after each.

    Their first calls wait for it; if it fails, they compile as usual. False where it cannot help.
    """
    if thread_count() < 2 or not _notice.kept or not sys.executable:
        return False
    program = _REHEARSAL.format(rehearse.__module__, rehearse.__name__)
    events = [threading.Event() for _ in kernels]

    def follow() -> None:
        command, unused = [sys.executable, "-P", "-c", program], subprocess.DEVNULL
        with (
            suppress(OSError),
            subprocess.Popen(command, stdin=unused, stdout=subprocess.PIPE, stderr=unused) as other,
        ):
            for done, _ in zip(events, other.stdout or (), strict=False):
                done.set()
        for done in events:
            done.set()

    for function, done in zip(kernels, events, strict=True):
        function._cache.awaited = done
    threading.Thread(target=follow, daemon=True).start()
    return True


def _prefetch(context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        for_reading, into_every_cache, as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, for_reading, into_every_cache, as_data])
        return context.get_dummy_value()

    return types.void(array, types.int64), emit


prefetch = intrinsic(_prefetch)
"""`prefetch(array, index)` starts loading an item into the cache. Any index is harmless."""

lowest_bit = trailing_zeros
"""`lowest_bit(word)` is the place of the lowest set bit, in the type of the word."""
