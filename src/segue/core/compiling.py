"""Spares numba the work on a kernel that nothing would use. See `jit` on its private names.

numba optimises each function in three rounds and turns it into machine code, and then does all that
again in each of its callers. Here that is done only for what Python calls, callees included.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

_WAY_IN = "_ZN7cpython"
"""Begins the name of the function through which Python calls a kernel."""
_COUNTING = "NRT_incref"


class KernelCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        with _sparing(self.state.targetctx.codegen()):
            return super().compile_extra(function)


@contextmanager
def _sparing(codegen: Any) -> Iterator[None]:
    """Other users of numba are not affected, as it lets only one thread compile at a time."""

    def set_env(name: str, environment: Any) -> None:
        if codegen._engine.is_symbol_defined(name):  # Without machine code, it has no place.
            type(codegen).set_env(codegen, name, environment)

    earlier = codegen._library_class, codegen.set_env
    codegen._library_class, codegen.set_env = _Library, set_env
    try:
        yield
    finally:
        codegen._library_class, codegen.set_env = earlier


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """Code that counts references keeps all its rounds, as it takes those to prune the counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        if _has(module, _COUNTING):
            super()._optimize_functions(module)

    def _optimize_final_module(self) -> None:
        if _has(self._final_module, _COUNTING):
            super()._optimize_final_module()
        elif _has(self._final_module, _WAY_IN):
            passes, builder = self._codegen._module_pass_manager()
            passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        # A callee from the cache comes with its machine code, and with its module for linking.
        if self._shared_module is not None or _has(self._final_module, _WAY_IN):
            super()._finalize_final_module()
        self._finalized = True


def _has(module: Any, name: str) -> bool:
    return any(function.name.startswith(name) for function in module.functions)
