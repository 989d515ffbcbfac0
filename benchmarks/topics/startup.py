"""What a person waits for at the command line, beside the cost of importing numba and Polars."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Figure, best_time, corpus_path

SEGUE = Path(sys.executable).with_name("segue")
GENERATE = ["generate", "--from", "Wiz Khalifa - Black And Yellow", "-n", "30"]


def seconds(command, repeats=7, **environment):
    def run_once():
        subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)

    return best_time(run_once, repeats)


def run():
    with tempfile.TemporaryDirectory() as folder:
        library = {"SEGUE_LIBRARY": f"{folder}/library"}
        took = seconds([SEGUE, "import", corpus_path("yes_complete")], 1, **library)
        yield Figure("segue import yes_complete", took, "s")
        floor = seconds([sys.executable, "-c", "import numba, polars"])
        for model in ("blend", "hierarchical"):
            took = seconds([SEGUE, *GENERATE, "--model", model], **library)
            detail = f"{took:.3f} s against {floor:.3f} s"
            name = f"warm segue generate, {model}, against importing numba and Polars"
            yield Figure(name, took / floor, at_most=2, detail=detail)
        yield Figure("segue --help", seconds([SEGUE, "--help"]), "s")
        cache = {"NUMBA_CACHE_DIR": f"{folder}/kernels"}
        yield Figure("segue demo, first run", seconds([SEGUE, "demo"], 1, **cache), "s")
        fresh = library | {"NUMBA_CACHE_DIR": f"{folder}/other kernels"}
        took = seconds([SEGUE, *GENERATE], 1, **fresh)
        yield Figure("segue generate from a fitted model, first run", took, "s")
        yield Figure("segue demo, later runs", seconds([SEGUE, "demo"], 3, **cache), "s")
