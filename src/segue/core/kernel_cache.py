"""numba's disk cache, made quicker to load from and aware of what a kernel calls.

This is the only module that leans on numba's internals; `tests/core/test_kernels.py` holds it to
its purpose.
"""

import re
import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._module = function.__module__

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy: a third of a short command's time.
        # Finished machine code needs only the runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # numba watches only a kernel's own file, but callees and constants are compiled into it.
        return super()._index_key(signature, codegen), _checksum(self._module)


@cache
def _checksum(name: str) -> int:
    """Of a module's source, and of all that it imports from its own package."""
    source = Path(str(sys.modules[name].__file__)).read_text("utf-8")
    used = re.findall(rf"^from ({name.partition('.')[0]}\.[\w.]+) import", source, re.MULTILINE)
    return zlib.crc32(source.encode(), sum(map(_checksum, used)) % 2**32)
