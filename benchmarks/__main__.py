"""Run each topic in a process of its own, so that none inherits another's memory."""

import pkgutil
import subprocess
import sys
from importlib import import_module

from benchmarks import topics
from benchmarks.harness import UnavailableError


def run_topic(name: str) -> None:
    print(f"\n## {name}", flush=True)
    try:
        for figure in import_module(f"{topics.__name__}.{name}").run():
            value = f"{figure.value:.4g} {figure.unit}"
            print(f"| {figure.name} | {value} | {figure.verdict} | {figure.detail} |", flush=True)
    except UnavailableError as reason:
        print(f"skipped: {reason}")


if __name__ == "__main__":
    names = sys.argv[1:] or [module.name for module in pkgutil.iter_modules(topics.__path__)]
    if len(names) == 1:
        run_topic(names[0])
    else:
        runs = [subprocess.run([sys.executable, "-m", "benchmarks", name]) for name in names]
        sys.exit(any(run.returncode for run in runs))
