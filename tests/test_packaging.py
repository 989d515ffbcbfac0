import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_of_the_package_and_no_compiled_kernel(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if name.startswith("segue/")}
    files = [f for f in (ROOT / "src/segue").rglob("*.*") if "__pycache__" not in f.parts]
    assert packed == {file.relative_to(ROOT / "src").as_posix() for file in files}
