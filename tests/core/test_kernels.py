import subprocess
import sys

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
