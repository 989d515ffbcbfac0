import os
import subprocess
import sys

import numba

import segue
from segue.models.blend.rehearsal import blank_evidence

KERNEL = "from segue.core.jit import kernel\n{}\n@kernel\ndef {}(x):\n    return {}\n"
PROGRAM = """
import sys
from segue.cli.reporter import TerminalReporter
from segue.core import progress
progress.report_to(TerminalReporter())
from loops.outer import outer
print(outer(1), "numba.np.linalg" in sys.modules)
"""


def test_kernels_compile_once_and_again_when_a_callees_constant_changes(tmp_path):
    def run():
        command = [sys.executable, "-B", "-c", PROGRAM]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
        return done.stdout.split(), "Compiling" in done.stderr

    loops = tmp_path / "loops"
    loops.mkdir()
    calls_inner = KERNEL.format("from loops.inner import inner", "outer", "inner(x)")
    (loops / "outer.py").write_text(calls_inner)
    (loops / "inner.py").write_text(
        KERNEL.format("from loops.step import STEP", "inner", "x + STEP")
    )
    (loops / "step.py").write_text("STEP = 1")
    assert run() == (["2", "True"], True)
    assert run() == (["2", "False"], False)
    (loops / "step.py").write_text("STEP = 20")
    assert run() == (["21", "True"], True)


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "loops").mkdir()
    (tmp_path / "loops/outer.py").write_text(KERNEL.format("", "outer", "x + 1"))
    blocked = tmp_path / "loops/__pycache__"
    blocked.touch()  # A file in a folder's place stops even root.
    environment = {"HOME": str(blocked), "NUMBA_CACHE_DIR": str(blocked)}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.startswith("2 ")
    assert "NUMBA_CACHE_DIR" in done.stderr and len(done.stderr.splitlines()) == 1


def run_program(folder, program):
    environment = os.environ | {"NUMBA_NUM_THREADS": "2", "PYTHONPATH": str(folder)}
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stdout.split()


def test_a_kernel_that_another_process_compiles_is_waited_for_and_can_be_built_on(tmp_path):
    source = KERNEL.format("", "first", "x + 1") + KERNEL.format("", "second", "2 * first(x)")
    (tmp_path / "loops.py").write_text(source + "def rehearse():\n    yield first(0)\n")
    program = """
import numba
from loops import first, rehearse, second
from segue.core.jit import compile_apart, is_compiled
print(is_compiled(first), compile_apart(rehearse, [first]), second(1), first(1))
print(len(first.stats.cache_misses), numba.njit(lambda x: max(x, 3))(1))
"""
    assert run_program(tmp_path, program) == ["False", "True", "4", "2", "0", "3"]
    asking = "import loops, segue.core.jit as jit; print(jit.is_compiled(loops.second))"
    assert run_program(tmp_path, asking) == ["True"]


def test_the_rehearsal_has_the_types_of_a_real_model(tmp_path):
    library = segue.Library(tmp_path)
    library.import_demo()
    assert numba.typeof(blank_evidence()) == numba.typeof(library.predictor().evidence)
