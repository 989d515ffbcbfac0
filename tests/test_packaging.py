import ast
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package_and_no_compiled_kernel(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("segue/")}
    files = [f for f in (ROOT / "src/segue").rglob("*.*") if "__pycache__" not in f.parts]
    assert packed == {file.relative_to(ROOT / "src").as_posix() for file in files}


def packages_imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_declared_packages_are_the_imported_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lists = [project["dependencies"], *project["optional-dependencies"].values()]
    declared = {canonicalize_name(Requirement(line).name) for lines in lists for line in lines}
    names = {name for file in (ROOT / "src").rglob("*.py") for name in packages_imported_by(file)}
    providers = {"torch": ["torch"], **packages_distributions()}  # Its extra is seldom installed.
    imported = {
        canonicalize_name(providers[name][0])
        for name in names - sys.stdlib_module_names - {"segue"}
    }
    assert imported | {"tzdata"} == declared  # zoneinfo imports tzdata.


def test_only_the_kernel_modules_import_numba_and_llvm():
    files = (ROOT / "src").rglob("*.py")
    users = [f.name for f in files if {"numba", "llvmlite"} & set(packages_imported_by(f))]
    assert sorted(users) == ["compiling.py", "jit.py"]
